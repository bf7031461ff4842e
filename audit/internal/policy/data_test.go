package policy

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/internal/textfile"
)

// Whatever YAML is accepted as data must be JSON.
func FuzzData(f *testing.F) {
	f.Add([]byte("a: &a {1: 2027-06-30, n: [.inf, 0x10, 1e400, 9007199254740993, ~, !!binary aGk=]}\n" +
		"b: {<<: *a, true: x}\n"))
	f.Add([]byte("a: &a [*a]"))
	f.Add([]byte("? [a]\n: b\n---\n{\"c\": 1}"))
	path := filepath.Join(f.TempDir(), "data.yaml")
	f.Fuzz(func(t *testing.T, text []byte) {
		if err := os.WriteFile(path, text, 0o600); err != nil {
			t.Fatal(err)
		}
		data, err := readData([]string{path})
		if err != nil && !strings.HasPrefix(err.Error(), textfile.DisplayPath(path)+":") {
			t.Errorf("%q does not name the file", err)
		}
		if _, err := json.Marshal(data); err != nil {
			t.Error(err)
		}
	})
}
