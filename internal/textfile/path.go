package textfile

import (
	"errors"
	"os"
	"path/filepath"
)

// DisplayPath returns a path as reports show it: with forward slashes, and relative
// to the working folder if it is inside it or was given that way.
func DisplayPath(path string) string {
	path = filepath.Clean(path)
	if wd, err := os.Getwd(); err == nil && filepath.IsAbs(path) {
		if rel, err := filepath.Rel(wd, path); err == nil && filepath.IsLocal(rel) {
			path = rel
		}
	}
	return filepath.ToSlash(path)
}

// RepoRoot returns the root of the git repository that holds a folder, or "".
func RepoRoot(dir string) string {
	dir, err := filepath.Abs(dir)
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return ""
}

// Relative returns path relative to a folder, with forward slashes. If that is impossible, it returns path unchanged.
func Relative(from, path string) string {
	from, fromErr := filepath.Abs(from)
	abs, pathErr := filepath.Abs(path)
	rel, err := filepath.Rel(from, abs)
	if errors.Join(fromErr, pathErr, err) != nil {
		return path
	}
	return filepath.ToSlash(rel)
}

// Within reports whether path is root or lies below it.
func Within(root, path string) bool { return filepath.IsLocal(Relative(root, path)) }
