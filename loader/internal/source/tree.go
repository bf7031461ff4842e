// Package source is the loader's first stage: one tree of files, whether they are on the disk, in a git revision or
// in memory. It follows links, applies ignore rules and limits sizes. It knows nothing of Kafka.
package source

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
)

// maxLinks is how many links one path may pass through, as on Linux.
const maxLinks = 40

var errLinkLoop = errors.New("too many levels of symbolic links")

// Tree is a file system with a working folder. It is an [fs.FS], but also accepts paths that are absolute or start with
// "..", since reports show such paths.
type Tree struct {
	// fsys holds the whole file system. Its names are absolute paths without the first slash.
	fsys fs.FS
	// wd is the working folder, and repo the root of its git repository or "". Both are absolute and have no links.
	wd, repo string
	// tracked reports whether git tracks anything at or below an absolute path. It is nil if no .gitignore applies.
	tracked func(path string) bool
	// submodule returns the commit of the submodule at an absolute path, or "". It is nil in memory.
	submodule func(path string) string
	// disk is set only in the tree of a commit. It resolves the links outside the repository, which no commit holds.
	disk  *Tree
	close func() error
}

// Memory returns a tree whose working folder is the root of fsys.
func Memory(fsys fs.FS) *Tree { return &Tree{fsys: fsys, wd: string(filepath.Separator)} }

// Close ends any git process of the tree. It returns the first error that git gave.
func (t *Tree) Close() error {
	if t.close == nil {
		return nil
	}
	return t.close()
}

// Open opens a file.
func (t *Tree) Open(path string) (fs.File, error) { return follow(t, path, fs.FS.Open) }

// Stat describes a file, or the target of a link.
func (t *Tree) Stat(path string) (fs.FileInfo, error) { return follow(t, path, fs.Stat) }

// ReadDir lists a folder, sorted by name.
func (t *Tree) ReadDir(path string) ([]fs.DirEntry, error) { return follow(t, path, fs.ReadDir) }

// follow applies an operation to the file that a path leads to. An error names the path as it was given.
func follow[T any](t *Tree, path string, operation func(fs.FS, string) (T, error)) (result T, err error) {
	target, err := t.evalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		target, err = t.abs(path), nil // the OS can open a link such as /dev/fd/3, whose target is not a path
	}
	if err == nil {
		result, err = operation(t.fsys, fsName(target))
	}
	return result, pathError(path, err)
}

// evalSymlinks returns a path as an absolute one with no links in it.
func (t *Tree) evalSymlinks(path string) (string, error) {
	resolved, rest := splitPath(t.wd, path)
	for links := 0; len(rest) > 0; {
		next := filepath.Join(resolved, rest[0])
		rest = rest[1:]
		info, err := fs.Lstat(t.fsys, fsName(next))
		if err != nil {
			return "", err
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			resolved = next
			continue
		}
		links++
		if links > maxLinks {
			return "", errLinkLoop
		}
		target, err := fs.ReadLink(t.fsys, fsName(next))
		if err != nil {
			return "", err
		}
		var steps []string
		resolved, steps = splitPath(resolved, target)
		rest = append(steps, rest...)
	}
	return resolved, nil
}

// splitPath returns the folder that a path starts from, and the names that lead on from there.
func splitPath(wd, path string) (start string, steps []string) {
	if !filepath.IsAbs(path) {
		return wd, segments(path)
	}
	volume := filepath.VolumeName(path)
	return volume + string(filepath.Separator), segments(path[len(volume):])
}

func segments(path string) []string {
	return strings.FieldsFunc(filepath.ToSlash(path), func(r rune) bool { return r == '/' })
}

// fsName returns the name that an absolute path has in a tree's file system.
func fsName(abs string) string {
	if name := strings.TrimPrefix(filepath.ToSlash(abs), "/"); name != "" {
		return name
	}
	return "."
}

// pathError returns an error as an [fs.PathError] that names a path.
func pathError(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return &fs.PathError{Op: "open", Path: path, Err: err}
}
