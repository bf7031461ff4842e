package main

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
)

var collectedAt = regexp.MustCompile(`"collected_at": *"[^"]*"`)

// mixedInputs makes a working folder with files of every format, sound and broken, and returns their paths.
func mixedInputs(t *testing.T) (files []string) {
	t.Helper()
	dir := t.TempDir()
	must(t, os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("../../examples")))
	must(t, os.RemoveAll(filepath.Join(dir, "examples", "custom-rule", ".kafvet.yaml")))
	must(t, os.CopyFS(filepath.Join(dir, "captures"), os.DirFS("testdata/captures")))
	archives, err := filepath.Glob("../../loader/internal/format/*/testdata/*.txtar")
	must(t, err)
	for _, path := range archives {
		archive, err := txtar.ParseFile(path)
		must(t, err)
		format := filepath.Base(filepath.Dir(filepath.Dir(path)))
		for _, f := range archive.Files {
			if filepath.IsLocal(f.Name) && f.Name != "want" {
				writeFile(t, filepath.Join(dir, format, filepath.Base(path), f.Name), string(f.Data))
			}
		}
	}
	t.Chdir(dir)
	must(t, filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, path)
		}
		return err
	}))
	return files
}

func TestOrderOfPathsDoesNotShow(t *testing.T) {
	files := mixedInputs(t)
	random := rand.New(rand.NewPCG(8, 8))
	for round := range 10 {
		// Files, some of their folders, and two snapshots of clusters with one name.
		paths := []string{
			writeFile(t, "twin.json", kafvet(t, "snapshot", "examples/quickstart/broker-1.properties").Stdout),
			"examples/quickstart",
			writeFile(t, "twin-2.json", kafvet(t, "snapshot", "examples/quickstart/broker-2.properties").Stdout),
		}
		for range 8 {
			file := files[random.IntN(len(files))]
			paths = append(paths, file, filepath.Dir(files[random.IntN(len(files))]), filepath.Dir(file))
		}
		command := []string{"snapshot"}
		if round%5 == 0 {
			command = []string{"check", "-f", "json"}
		}
		outcomes := make([]outcome, 2)
		for i := range outcomes {
			random.Shuffle(len(paths), func(a, b int) { paths[a], paths[b] = paths[b], paths[a] })
			outcomes[i] = kafvet(t, slices.Concat(command, paths)...)
			outcomes[i].Stdout = collectedAt.ReplaceAllString(outcomes[i].Stdout, "")
		}
		if a, b := outcomes[0], outcomes[1]; a != b || a.Stdout == "" {
			t.Fatalf("%s of %q depends on the order:\n%s", command[0], paths, cmp.Diff(a.Stdout+a.Stderr, b.Stdout+b.Stderr))
		}
	}
}

// A snapshot of a snapshot is the same bytes, and gives the findings of its source.
func TestSnapshotRoundTrips(t *testing.T) {
	var folders []string
	for _, file := range mixedInputs(t) {
		folders = append(folders, filepath.Dir(file))
	}
	slices.Sort(folders)
	folders = slices.Compact(folders)
	toCheck := rand.New(rand.NewPCG(8, 8)).Perm(len(folders))[:12]
	saved, roundTrips := filepath.Join(t.TempDir(), "snapshot.json"), 0
	for i, folder := range folders {
		first := kafvet(t, "snapshot", folder)
		if first.Code != 0 {
			continue
		}
		roundTrips++
		second := kafvet(t, "snapshot", writeFile(t, saved, first.Stdout))
		if first.Stdout != second.Stdout || second.Code != 0 {
			t.Errorf("%s: (-first +second):\n%s%s", folder, cmp.Diff(first.Stdout, second.Stdout), second.Stderr)
		}
		if !slices.Contains(toCheck, i) {
			continue
		}
		// A Terraform plan is a change, which a snapshot does not hold.
		if source := kafvet(t, "check", "-f", "json", "--save-snapshot", saved, folder); source.Code != 2 {
			if again := kafvet(t, "check", "-f", "json", saved); source.Stdout != again.Stdout || source.Code != again.Code {
				t.Errorf("%s: (-source +snapshot):\n%s%s", folder, cmp.Diff(source.Stdout, again.Stdout), again.Stderr)
			}
		}
	}
	if roundTrips < 30 {
		t.Errorf("only %d folders gave a snapshot", roundTrips)
	}
}
