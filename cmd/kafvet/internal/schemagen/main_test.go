package main

import (
	"os"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kafvet/kafvet/internal/config"
)

func TestSchemasAreCurrent(t *testing.T) {
	files, err := generate("../../../..")
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range files {
		got, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(string(want), string(got)); diff != "" {
			t.Errorf("%s is stale; run go generate ./cmd/kafvet (-want +got):\n%s", path, diff)
		}
	}
}

func TestEveryConfigKeyHasHelp(t *testing.T) {
	for _, mapping := range []any{config.File{}, config.Tier{}, config.Rule{}, config.Waiver{}, config.Cluster{}} {
		owner := reflect.TypeOf(mapping)
		for field := range owner.Fields() {
			key := field.Tag.Get("yaml")
			isKey := field.IsExported() && key != "-" && key != ",inline"
			if isKey && help[owner.Name()+"."+key] == "" {
				t.Errorf("help has no entry for %s.%s", owner.Name(), key)
			}
		}
	}
}
