package clients

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/format/formattest"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// Each archive in testdata holds some files. Its comment lists the clients in them, without Kafka's defaults.
func TestFormat(t *testing.T) {
	for name, archive := range formattest.Archives(t) {
		for saved, save := range map[string]func(string) string{
			"plain":   func(text string) string { return text },
			"windows": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		} {
			t.Run(name+"/"+saved, func(t *testing.T) {
				var files []source.File
				for _, f := range archive.Files {
					files = append(files, source.NewFile(f.Name, []byte(save(string(f.Data)))))
				}
				if diff := cmp.Diff(string(archive.Comment), describe(t, files)); diff != "" {
					t.Errorf("(-want +got):\n%s", diff)
				}
			})
		}
	}
}

func describe(t *testing.T, files []source.File) string {
	t.Helper()
	var out strings.Builder
	claimed := slices.DeleteFunc(files, func(f source.File) bool { return !Format{}.Claims(f) })
	result := Format{}.Read(claimed, formattest.Tree(nil))
	parts, errs := result.Clients, result.Errors
	if text, err := json.Marshal(parts); err != nil || strings.Contains(fmt.Sprint(string(text), errs), "MARKER") {
		t.Errorf("a secret got out, or %v: %s %v", err, text, errs)
	}
	for _, part := range parts {
		for _, c := range part.Clients {
			fmt.Fprintln(&out, strings.TrimSpace(fmt.Sprint(c.File, " ", c.Kind, " ", c.Profile)))
			for _, key := range slices.Sorted(maps.Keys(c.Origins)) {
				value, origin := c.Config[key], c.Origins[key]
				switch {
				case origin.Source == cluster.FromFile && value.IsZero():
					fmt.Fprintf(&out, "  %s? %s:%d\n", key, origin.File, origin.Line)
				case origin.Source == cluster.FromFile:
					fmt.Fprintf(&out, "  %s=%s %s:%d\n", key, value, origin.File, origin.Line)
				case value.IsZero() && (key == "acks" || key == "enable.idempotence"):
					fmt.Fprintf(&out, "  %s?\n", key)
				}
			}
			for _, secret := range c.Secrets {
				fmt.Fprintf(&out, "  secret %s:%d\n", secret.File, secret.Line)
			}
		}
	}
	for _, err := range errs {
		fmt.Fprintln(&out, "error", err)
	}
	return out.String()
}

func TestToMilliseconds(t *testing.T) {
	for text, want := range map[string]string{
		"250": "250", "250ms": "250", "3s": "3000", "5M": "300000", "1d": "86400000",
		"PT1M2.5S": "62500", "3 s": "3 s", "PT": "PT",
	} {
		if got := toMilliseconds(text); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, archive := range formattest.Archives(f) {
		for _, file := range archive.Files {
			f.Add(filepath.Ext(file.Name) == ".yml", file.Data)
		}
	}
	f.Fuzz(func(t *testing.T, yaml bool, data []byte) {
		file := source.NewFile(map[bool]string{true: "application.yml", false: "application.properties"}[yaml], data)
		if !(Format{}).Claims(file) {
			return
		}
		result := Format{}.Read([]source.File{file}, formattest.Tree(nil))
		parts, errs := result.Clients, result.Errors
		if len(parts[0].Clients)+len(errs) == 0 {
			t.Error("a claimed file gave neither a client nor an error")
		}
		for _, c := range parts[0].Clients {
			for key := range c.Origins {
				isGap := func(g cluster.Gap) bool { return g.Resource == c.Resource() && g.Key == key }
				if c.Config[key].IsZero() != slices.ContainsFunc(parts[0].Gaps, isGap) {
					t.Errorf("%s of %s must have a value or a gap, and not both", key, c.Name)
				}
			}
		}
	})
}
