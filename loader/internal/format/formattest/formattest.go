// Package formattest runs a format on the txtar archives of its package's testdata.
package formattest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// Archives returns the archives in testdata, by name.
func Archives(tb testing.TB) map[string]*txtar.Archive {
	tb.Helper()
	paths, err := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		tb.Fatal("no archives in testdata", err)
	}
	all := map[string]*txtar.Archive{}
	for _, path := range paths {
		if all[filepath.Base(path)], err = txtar.ParseFile(path); err != nil {
			tb.Fatal(err)
		}
	}
	return all
}

// Compare runs a format on each archive in testdata. The archive's comment must list the unclaimed files, followed by
// what describe writes about the result. With UPDATE set, it rewrites the comments.
func Compare(t *testing.T, f format.Format, describe func(*strings.Builder, format.Result)) {
	t.Helper()
	for name, archive := range Archives(t) {
		t.Run(name, func(t *testing.T) {
			var out strings.Builder
			result, unclaimed := Read(f, archive.Files)
			for _, name := range unclaimed {
				fmt.Fprintln(&out, "unclaimed", name)
			}
			describe(&out, result)
			checkComment(t, filepath.Join("testdata", name), archive, out.String())
		})
	}
}

// checkComment compares an archive's comment with got. With UPDATE set, it first saves got as the comment.
func checkComment(t *testing.T, path string, archive *txtar.Archive, got string) {
	t.Helper()
	if os.Getenv("UPDATE") != "" {
		archive.Comment = []byte(got)
		if err := os.WriteFile(path, txtar.Format(archive), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(string(archive.Comment), got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// Read gives a format the files that it claims, and returns the names of the rest.
// A file whose name starts with "+" is not offered, but can be opened.
func Read(f format.Format, files []txtar.File) (result format.Result, unclaimed []string) {
	var claimed []source.File
	for _, given := range files {
		if file := source.NewFile(given.Name, given.Data); !strings.HasPrefix(given.Name, "+") && f.Claims(file) {
			claimed = append(claimed, file)
		} else {
			unclaimed = append(unclaimed, given.Name)
		}
	}
	return f.Read(claimed, Tree(files)), unclaimed
}

// Tree returns a tree that has some files, and no others.
func Tree(files []txtar.File) *source.Tree {
	fsys := fstest.MapFS{}
	for _, f := range files {
		fsys[strings.TrimPrefix(f.Name, "+")] = &fstest.MapFile{Data: f.Data}
	}
	return source.Memory(fsys)
}
