package kafkatest

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

// Corpus returns the files below a folder of the corpus of real users' files.
// They belong to their authors, so they are not in this repository. The test is
// skipped unless KAFVET_CORPUS says where they are.
func Corpus(tb testing.TB, folder string) []string {
	tb.Helper()
	root := os.Getenv("KAFVET_CORPUS")
	if root == "" {
		tb.Skip("KAFVET_CORPUS is not set")
	}
	var files []string
	check(tb, filepath.WalkDir(filepath.Join(root, folder), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, path)
		}
		return err
	}))
	if len(files) == 0 {
		tb.Fatalf("the corpus has no files in %s", folder)
	}
	return files
}
