//go:build e2e

package e2e

import "testing"

// This test waits out the limit of a minute.
func TestPolicyThatNeverEnds(t *testing.T) {
	t.Parallel()
	policy := writeFile(t, t.TempDir()+"/slow.rego", `package kafvet.rules.slow

many := numbers.range(1, 10000)

findings contains {"resource": {"kind": "cluster", "name": input.name}, "message": "found"} if {
	some a in many
	some b in many
	some c in many
	a + b + c < 0
}
`)
	kafvet(t, "check", "--policy", policy, "../examples/healthy").WantRefusal(t,
		"slow.rego:1: rule slow did not finish within 1m")
}
