package source

import (
	"errors"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

// memoryTree returns a tree of empty files, and of links written as "name -> target".
func memoryTree(paths ...string) *Tree {
	fsys := fstest.MapFS{}
	for _, path := range paths {
		if name, target, isLink := strings.Cut(path, " -> "); isLink {
			fsys[name] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(target)}
		} else {
			fsys[path] = &fstest.MapFile{}
		}
	}
	return Memory(fsys)
}

func TestWalk(t *testing.T) {
	for name, c := range map[string]struct {
		files     []string
		selection Selection
		want      []string
	}{
		"each place that links to a folder": {
			[]string{"dev/t -> ../shared", "prod/t -> ../shared", "shared/a"},
			Selection{Paths: []string{"."}},
			[]string{"dev/t/a is shared/a", "prod/t/a is shared/a", "shared/a"},
		},
		"links that loop": {
			[]string{"a/f", "a/up -> ..", "a/to-b -> ../b", "b/to-a -> ../a", "b/g", "self -> self"},
			Selection{Paths: []string{"a", "self"}},
			[]string{"self fails", "a/f", "a/to-b/g is b/g"},
		},
		"a file that is named and in a folder": {
			[]string{"a/f", "a/g"},
			Selection{Paths: []string{"a", "a/g", "a"}},
			[]string{"a/g named", "a/f"},
		},
		"tools' folders": {
			[]string{".git/config", "node_modules/x/f", "m/.terraform/f", "mount/..data/f", "mount/f -> ..data/f"},
			Selection{Paths: []string{"."}},
			[]string{"mount/f is mount/..data/f"},
		},
		"exclusions": {
			[]string{"a/f", "a/test/f", "b/test/f", "c/f.tmp"},
			Selection{
				Paths:   []string{".", "b/test"},
				Matched: []string{"c/f.tmp"},
				Exclude: []Exclude{{".", []string{"test/", "*.tmp"}}},
			},
			[]string{"a/f", "b/test/f"},
		},
		"exclusions that are listed": {
			[]string{"a/test/f", "b/test/f"},
			Selection{Paths: []string{".", "b/test"}, Exclude: []Exclude{{".", []string{"test/"}}}, ListExcluded: true},
			[]string{"a/test/f excluded", "b/test/f"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, e := range memoryTree(c.files...).Walk(t.Context(), c.selection) {
				got = append(got, describe(e))
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func describe(e Entry) string {
	switch {
	case e.Err != nil:
		return e.Path + " fails"
	case e.Excluded != "":
		return e.Path + " excluded"
	case e.Named:
		return e.Path + " named"
	case e.Target != e.Path:
		return e.Path + " is " + e.Target
	}
	return e.Path
}

func TestWalkLimitsLinksToFolders(t *testing.T) {
	files := []string{"p/f"}
	for folder := 'a'; folder < 'p'; folder++ {
		files = append(files, string(folder)+"/x -> ../"+string(folder+1), string(folder)+"/y -> ../"+string(folder+1))
	}
	entries := memoryTree(files...).Walk(t.Context(), Selection{Paths: []string{"a"}})
	if last := entries[len(entries)-1]; !errors.Is(last.Err, errTooManyLinks) {
		t.Errorf("the last of %d entries is %+v", len(entries), last)
	}
}

func TestGlob(t *testing.T) {
	tree := memoryTree("teams/a/topics/f", "teams/b/deep/topics/f", "teams/c -> a", "[x]/f", "[x]/g", "loop -> .")
	for pattern, want := range map[string]string{
		"teams/*/topics":   "teams/a/topics teams/c/topics",
		"**/topics":        "teams/a/topics teams/b/deep/topics",
		"./teams/{a,b}/":   "teams/a teams/b",
		"[x]":              "[x]",
		"[x]/*":            "[x]/f [x]/g",
		"teams/d":          "",
		"teams/*/nothing/": "",
	} {
		if got, err := tree.Glob(pattern); err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s matches %q, want %q: %v", pattern, got, want, err)
		}
	}
	if _, err := tree.Glob("teams/[a"); err == nil {
		t.Error("a malformed pattern gives no error")
	}
}

func TestCanonical(t *testing.T) {
	tree := memoryTree(
		"home/repo/prod/f", "home/repo/current -> prod", "home/repo/g -> prod/f", "link -> home/repo",
		"etc/kafka -> ../opt", "opt/f",
	)
	tree.repo, tree.wd = "/home/repo", "/home/repo/prod"
	for written, want := range map[string]string{
		"./f": "f", "../prod/": ".", "/home/repo/prod/f": "f", "/link/prod": ".",
		"../../repo/prod": ".", "../../../link": "..",
		"../current": ".", "../current/f": "f", "gone/../f": "f", "gone/f": "gone/f",
		"../g":       "../g",
		"/etc/kafka": "/etc/kafka",
	} {
		if got := tree.Canonical(written); got != want {
			t.Errorf("%s is spelt %s, want %s", written, got, want)
		}
	}
}
