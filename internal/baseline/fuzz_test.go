package baseline

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Any file that Read accepts must survive a round trip through Encode.
func FuzzRead(f *testing.F) {
	f.Add([]byte(`{"schema_version": 1, "baseline": [{"rule":"a","cluster":"c",` +
		`"resource":{"kind":"topic","name":"t"},"key":"k","severity":"error","measure":1.5}]}`))
	f.Add([]byte("\ufeff{\"baseline\": [null,\n<<<<<<< HEAD\n]}"))
	f.Add([]byte(`{"schema_version": 2, "baseline": {}}`))
	path := filepath.Join(f.TempDir(), "baseline.json")
	f.Fuzz(func(t *testing.T, data []byte) {
		rewrite := func(data []byte) ([]byte, error) {
			if err := os.WriteFile(path, data, 0o600); err != nil {
				t.Fatal(err)
			}
			entries, err := Read(path)
			if err != nil {
				return nil, err
			}
			return Encode(entries)
		}
		once, err := rewrite(data)
		if err != nil {
			if !strings.HasPrefix(err.Error(), path+":") {
				t.Errorf("%q does not name the file", err)
			}
			return
		}
		if twice, err := rewrite(once); err != nil || !bytes.Equal(once, twice) {
			t.Errorf("%s became %s, %v", once, twice, err)
		}
	})
}
