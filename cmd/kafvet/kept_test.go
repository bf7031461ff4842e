package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/kafvet/kafvet/internal/baseline"
)

// forEachKeptRelease runs a test for each folder of testdata/kept, in a copy of the inputs from which an earlier kafvet
// wrote that folder. Users have files like these, so when a test here fails, fix the program and never the files.
func forEachKeptRelease(t *testing.T, test func(t *testing.T, dir string)) {
	t.Helper()
	root, err := filepath.Abs("testdata/kept")
	must(t, err)
	for _, dir := range mustGlob(t, root, "*") {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			inputs, err := txtar.ParseFile(filepath.Join(dir, "inputs.txtar"))
			must(t, err)
			t.Chdir(t.TempDir())
			must(t, txtar.Write(inputs, "."))
			test(t, dir)
		})
	}
}

func mustGlob(t *testing.T, dir, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, pattern))
	if len(paths) == 0 {
		t.Fatalf("no %s in %s: %v", pattern, dir, err)
	}
	return paths
}

// object is a JSON object as it is in a file, independent of today's types.
type object = map[string]any

func parseObject(t *testing.T, text string) (o object) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&o); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return o
}

// wantKept checks that today has everything that old has. It may have more fields, and the fields named in mayDiffer
// may have other values of the same type.
func wantKept(t *testing.T, path string, old, today any, mayDiffer ...string) {
	t.Helper()
	if reflect.TypeOf(old) != reflect.TypeOf(today) {
		t.Errorf("%s was %.200s, and is %.200s", path, fmt.Sprint(old), fmt.Sprint(today))
		return
	}
	switch old := old.(type) {
	case object:
		for key, value := range old {
			now := today.(object)[key]
			if !slices.Contains(mayDiffer, key) || reflect.TypeOf(value) != reflect.TypeOf(now) {
				wantKept(t, path+"."+key, value, now, mayDiffer...)
			}
		}
	case []any:
		if len(old) != len(today.([]any)) {
			t.Errorf("%s has other members (-old +today):\n%s", path, cmp.Diff(old, today))
			return
		}
		for i, member := range old {
			wantKept(t, fmt.Sprintf("%s[%d]", path, i), member, today.([]any)[i], mayDiffer...)
		}
	default:
		if old != today {
			t.Errorf("%s was %v, and is %v", path, old, today)
		}
	}
}

// wantKeptReport checks that a run gives an old report again, apart from its wording and from rules that came later.
func wantKeptReport(t *testing.T, path string, args []string, mayDiffer ...string) {
	t.Helper()
	old, today := parseObject(t, readFile(t, path)), parseObject(t, kafvet(t, append(args, "-f", "json")...).Stdout)
	existed := map[any]bool{}
	for _, rule := range old["rules"].([]any) {
		existed[rule.(object)["id"]] = true
	}
	for _, name := range []string{"findings", "suppressed", "unknown", "rules"} {
		if list, ok := today[name].([]any); ok {
			today[name] = slices.DeleteFunc(list, func(member any) bool {
				return !existed[member.(object)["rule"]] && !existed[member.(object)["id"]]
			})
		}
	}
	applyCorrections(path, old, today)
	mayDiffer = append(mayDiffer,
		"kafvet_version", "policy_digest", "message", "fix", "cause", "reason", "notes", "controls")
	wantKept(t, filepath.Base(path), old, today, mayDiffer...)
}

func TestKeptSnapshotsLoseNothing(t *testing.T) {
	forEachKeptRelease(t, func(t *testing.T, dir string) {
		t.Helper()
		for _, path := range mustGlob(t, dir, "*.snapshot.json") {
			old, today := parseObject(t, readFile(t, path)), parseObject(t, kafvet(t, "snapshot", path).Stdout)
			wantKept(t, filepath.Base(path), old, today, "errors")
		}
	})
}

func TestKeptSnapshotsGiveTheirReports(t *testing.T) {
	forEachKeptRelease(t, func(t *testing.T, dir string) {
		t.Helper()
		for _, path := range mustGlob(t, dir, "*.snapshot.json") {
			name := writeFile(t, filepath.Base(path), readFile(t, path)) // an error names it
			wantKeptReport(t, strings.TrimSuffix(path, "snapshot.json")+"report.json", []string{"check", name}, "collected_at")
		}
	})
}

// Each config uses every key that its release had.
func TestKeptConfigsGiveTheirReports(t *testing.T) {
	forEachKeptRelease(t, func(t *testing.T, dir string) {
		t.Helper()
		mayDiffer := []string{"collected_at", "observed", "assumed"} // today may read more of the same files
		wantKeptReport(t, filepath.Join(dir, "inputs.report.json"), []string{"check"}, mayDiffer...)
		wantKeptReport(t, filepath.Join(dir, "gate.json"), []string{"gate", "saved", "--stop", "2"}, mayDiffer...)
	})
}

func TestKeptBaselinesStillAccept(t *testing.T) {
	forEachKeptRelease(t, func(t *testing.T, dir string) {
		t.Helper()
		path := filepath.Join(dir, "baseline.json")
		entries, err := baseline.Read(path)
		must(t, err)
		text, err := baseline.Encode(entries)
		must(t, err)
		if diff := cmp.Diff(readFile(t, path), string(text)); diff != "" || len(entries) == 0 {
			t.Errorf("%d entries, and written again (-old +today):\n%s", len(entries), diff)
		}

		accepted := map[any]bool{}
		for _, f := range check(t, "--baseline", path).Suppressed {
			accepted[f.Fingerprint] = true
		}
		for _, f := range parseObject(t, readFile(t, filepath.Join(dir, "inputs.report.json")))["findings"].([]any) {
			if !accepted[f.(object)["fingerprint"]] {
				t.Errorf("no longer accepted: %v", f)
			}
		}
	})
}

// A formatter such as jq -S puts schema_version last, but kafvet recognises a snapshot over 4 MiB by its start alone.
func TestKeptSnapshotsAreFoundWithSortedKeys(t *testing.T) {
	forEachKeptRelease(t, func(t *testing.T, dir string) {
		t.Helper()
		for _, path := range mustGlob(t, dir, "*.snapshot.json") {
			snapshot := parseObject(t, readFile(t, path))
			sorted, err := json.Marshal(snapshot)
			must(t, err)
			writeFile(t, "sorted/large.json", string(sorted)+strings.Repeat("\n", 4<<20))
			got := kafvet(t, "snapshot", "sorted")
			if got.Stdout == "" {
				t.Fatalf("%s: %s", filepath.Base(path), got.Stderr)
			}
			wantKept(t, filepath.Base(path), snapshot["clusters"], parseObject(t, got.Stdout)["clusters"])
		}
	})
}

func TestNewerFormatIsRefusedByName(t *testing.T) {
	healthy, err := filepath.Abs("../../examples/healthy")
	must(t, err)
	forEachKeptRelease(t, func(t *testing.T, dir string) {
		t.Helper()
		newer := func(from, to, version string) string {
			return writeFile(t, to, strings.Replace(readFile(t, from), version+": 1", version+": 2", 1))
		}
		must(t, os.CopyFS("mixed", os.DirFS(healthy)))
		snapshot := newer(filepath.Join(dir, "live.snapshot.json"), "mixed/next.json", `"schema_version"`)
		nextBaseline := newer(filepath.Join(dir, "baseline.json"), "next.json", `"schema_version"`)
		otherBaseline := writeFile(t, "other.json", `{"baseline": {}, "schema_version": 2}`)
		nextConfig := newer(".kafvet.yaml", "next.yaml", "version")
		otherConfig := writeFile(t, "other.yaml", "tiers: all\nnew_key: 1\nversion: 2\n")
		for _, c := range []struct {
			args    []string
			refusal string
		}{
			{[]string{snapshot}, "mixed/next.json: the snapshot has schema_version 2"},
			{[]string{"mixed"}, "mixed/next.json: the snapshot has schema_version 2"},
			{[]string{"--baseline", nextBaseline}, "next.json: the baseline has schema_version 2"},
			{[]string{"--baseline", otherBaseline}, "other.json: the baseline has schema_version 2"},
			{[]string{"--config", nextConfig}, "next.yaml: the file has version 2"},
			{[]string{"--config", otherConfig}, "other.yaml: the file has version 2"},
		} {
			got := kafvet(t, append([]string{"check"}, c.args...)...)
			want := "kafvet: " + c.refusal + ", and this kafvet reads up to 1: upgrade kafvet\n"
			if got.Code != 2 || got.Stderr != want {
				t.Errorf("%q: exit %d and %q, want 2 and %q", c.args, got.Code, got.Stderr, want)
			}
		}
	})
}
