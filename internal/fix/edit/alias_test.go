package edit

import "testing"

func TestAliases(t *testing.T) {
	runCases(t, "a.yaml", []string{"\n", "\r\n"}, []editCase{
		{"under the same key", "a: {k: &x «1→2»}\nb: {k: *x}\n", set(1, "k", "1", "2"), nil},
		{"defined under a name of its own", "x-n: &x «1→2»\na: {k: *x}\nb: {k: *x}\n", set(1, "k", "1", "2"), nil},
		{"under another key", "a: {k: &x 1}\nb: {k: *x, other: *x}\n", set(1, "k", "1", "2"), ErrAliased},
		{"in a list", "a: {k: &x 1}\nb: [*x]\n", set(1, "k", "1", "2"), ErrAliased},
		{"of the same variable", "- {name: K, value: &x «1→2»}\n- {name: K, value: *x}\n", set(1, "K", "1", "2"), nil},
		{"of another variable", "- {name: K, value: &x 1}\n- {name: L, value: *x}\n", set(1, "K", "1", "2"), ErrAliased},
	})
}
