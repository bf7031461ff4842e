package loader

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/config"
	"github.com/kafvet/kafvet/internal/kafkatest"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// sample is a file of testdata/samples.txtar. Its folder there names the expected outcome: read, unread, broken or
// other.
type sample struct{ outcome, name, text string }

func samples(t *testing.T) (all []sample) {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/samples.txtar")
	must(t, err)
	for _, file := range archive.Files {
		outcome, name, _ := strings.Cut(file.Name, "/")
		all = append(all, sample{outcome, name, string(file.Data)})
	}
	return all
}

// repository is a randomly generated repository in the working folder.
type repository struct {
	random  *rand.Rand
	folders []string
	files   map[string]sample // by path
	// excluded is a folder that the config leaves out, and listed the folders of each of its clusters.
	excluded string
	listed   map[string][]string
}

func oneOf[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func newRepository(t *testing.T, random *rand.Rand, from []sample) *repository {
	t.Helper()
	r := &repository{random: random, folders: []string{"."}, files: map[string]sample{}, listed: map[string][]string{}}
	for i := range 2 + random.IntN(7) {
		folder := path.Join(oneOf(random, r.folders), fmt.Sprint("d", i))
		r.folders = append(r.folders, folder)
		writeFile(t, path.Join(folder, ".keep"), "")
	}
	for i := range 4 + random.IntN(16) {
		s := oneOf(random, from)
		file := path.Join(oneOf(random, r.folders), fmt.Sprint("f", i+1, "-", s.name))
		r.files[file] = s
		writeFile(t, file, strings.ReplaceAll(s.text, "NNN", fmt.Sprint(i+1)))
	}
	r.addLinks(t)
	r.addConfig(t)
	return r
}

// addLinks adds links to folders, which may loop, and to files.
func (r *repository) addLinks(t *testing.T) {
	t.Helper()
	for i := range r.random.IntN(4) {
		from, target, name := oneOf(r.random, r.folders), oneOf(r.random, r.folders), fmt.Sprint("link", i)
		if r.random.IntN(3) == 0 {
			target = oneOf(r.random, slices.Sorted(maps.Keys(r.files)))
			name += "-" + path.Base(target)
		}
		way, err := filepath.Rel(from, target)
		must(t, err)
		must(t, os.Symlink(way, path.Join(from, name)))
	}
}

func (r *repository) addConfig(t *testing.T) {
	t.Helper()
	var text strings.Builder
	if r.random.IntN(3) == 0 {
		r.excluded = oneOf(r.random, r.folders[1:])
		fmt.Fprintf(&text, "exclude: [/%s]\n", r.excluded)
	}
	text.WriteString("clusters:\n")
	for i := range r.random.IntN(3) {
		name, first, second := fmt.Sprint("listed-", i), oneOf(r.random, r.folders), oneOf(r.random, r.folders[1:])
		r.listed[name] = []string{first, second}
		fmt.Fprintf(&text, "- {name: %s, paths: [%s, '**/%s']}\n", name, first, path.Base(second))
	}
	writeFile(t, ".kafvet.yaml", text.String())
}

func isUnder(folder, file string) bool { return folder == "." || strings.HasPrefix(file, folder+"/") }

// wantedStatus returns "" for a file that must not be listed.
func (r *repository) wantedStatus(file string) Status {
	switch outcome := r.files[file].outcome; {
	case outcome == "other":
		return ""
	case r.excluded != "" && isUnder(r.excluded, file):
		return StatusExcluded
	case outcome == "read":
		return StatusRead
	}
	return StatusUnread
}

func (r *repository) checkAccounting(t *testing.T, result *Result) {
	t.Helper()
	inputs := map[string]Input{}
	for _, input := range result.Inputs {
		if _, repeated := inputs[input.File]; repeated {
			t.Errorf("%s is listed twice", input.File)
		}
		inputs[input.File] = input
	}
	for file, s := range r.files {
		input, want := inputs[file], r.wantedStatus(file)
		if input.Status != want {
			t.Errorf("%s is %q (%s), want %q", file, input.Status, input.Reason, want)
		}
		isUnread := slices.ContainsFunc(result.Unread, func(u cluster.UnreadFile) bool { return u.File == file })
		hasError := slices.ContainsFunc(result.Errors, func(err error) bool {
			return strings.HasPrefix(err.Error(), file+":")
		})
		if isUnread != (want == StatusUnread) || hasError != (want == StatusUnread && s.outcome == "broken") {
			t.Errorf("%s is %s, but in unread: %t, and in errors: %t", file, want, isUnread, hasError)
		}
		if want == StatusRead {
			r.checkJudged(t, input, result.Documents)
		}
	}
}

// checkJudged checks that a file which counts as read appears in the document of each of its clusters, and that it is
// in every cluster that the config lists it under.
func (r *repository) checkJudged(t *testing.T, input Input, docs []*cluster.Document) {
	t.Helper()
	if len(input.Clusters) == 0 {
		t.Errorf("%s is read, and in no cluster", input.File)
	}
	base := path.Base(input.File)
	number, _, _ := strings.Cut(base[1:], "-")
	trace := regexp.MustCompile(regexp.QuoteMeta(base) + `|\bsample-` + number + `\b`)
	for _, name := range input.Clusters {
		at := slices.IndexFunc(docs, func(doc *cluster.Document) bool { return doc.Name == name })
		if at < 0 {
			t.Fatalf("%s is in the cluster %s, which has no document", input.File, name)
		}
		if !trace.MatchString(encode(t, docs[at])) {
			t.Errorf("nothing of %s is in the cluster %s", input.File, name)
		}
	}
	for name, folders := range r.listed {
		isListed := slices.ContainsFunc(folders, func(folder string) bool { return isUnder(folder, input.File) })
		// A snapshot is a cluster by itself, and so is saved output beside a plan.
		mayStandAlone := input.Format == "snapshot" || input.Format == "saved-output"
		if isListed && !mayStandAlone && !slices.Contains(input.Clusters, name) {
			t.Errorf("%s is listed under %s, and is in %q", input.File, name, input.Clusters)
		}
	}
}

func encode(t *testing.T, docs ...*cluster.Document) string {
	t.Helper()
	for _, doc := range docs {
		doc.CollectedAt = time.Time{}
	}
	text, err := json.MarshalIndent(docs, "", " ")
	must(t, err)
	return string(text)
}

func TestEveryFileIsAccountedFor(t *testing.T) {
	kafkatest.Need(t, "git")
	all := samples(t)
	seen := map[string]bool{}
	for seed := range uint64(40) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Chdir(t.TempDir())
			r := newRepository(t, rand.New(rand.NewPCG(seed, 12)), all)
			git(t, "init", "--quiet")
			git(t, "add", "--all")
			git(t, "commit", "--quiet", "--message", "all")
			cfg, err := config.Find()
			must(t, err)
			opts := Options{Paths: []string{"."}, Config: cfg, ListExcluded: true}

			fromDisk := Read(t.Context(), opts)
			r.checkAccounting(t, fromDisk)
			for _, input := range fromDisk.Inputs {
				seen[input.Format] = true
			}

			fromGit := readCommit(t, opts)
			if diff := cmp.Diff(fromDisk.Inputs, fromGit.Inputs, cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("inputs (-disk +git):\n%s", diff)
			}
			if disk, git := encode(t, fromDisk.Documents...), encode(t, fromGit.Documents...); disk != git {
				t.Errorf("documents (-disk +git):\n%s", cmp.Diff(disk, git))
			}
		})
	}
	for _, format := range (&scope{}).formats() {
		if !seen[format.Name()] {
			t.Errorf("the format %s read no file; testdata/samples.txtar needs one under read/, "+
				"which the format must claim with any prefix on its name", format.Name())
		}
	}
}

// readCommit removes the files from the disk, and then loads them from HEAD.
func readCommit(t *testing.T, opts Options) *Result {
	t.Helper()
	git(t, "rm", "-r", "--quiet", ".")
	disk, err := source.Disk(t.Context())
	must(t, err)
	tree, err := disk.AtCommit(t.Context(), "HEAD")
	must(t, err)
	loaded, err := load(t.Context(), newScope(tree, opts))
	must(t, err)
	must(t, tree.Close())
	return loaded.result()
}

func git(t *testing.T, args ...string) {
	t.Helper()
	identity := []string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"}
	kafkatest.Run(t, "git", append(identity, args...)...)
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o750))
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
