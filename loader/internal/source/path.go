package source

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

func (t *Tree) abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(t.wd, path)
}

// inProject reports whether an absolute path is in the working folder or its repository.
func (t *Tree) inProject(abs string) bool { return within(cmp.Or(t.repo, t.wd), abs) }

// displayPath returns an absolute path as reports show it: relative to the working folder, if it is in the project.
func (t *Tree) displayPath(abs string) string {
	if t.inProject(abs) {
		return relative(t.wd, abs)
	}
	return filepath.ToSlash(abs)
}

// Clean returns a path as reports spell it. It resolves the links that lead into the working folder or its repository,
// and keeps the links inside them. A path that leads elsewhere stays as it is written.
func (t *Tree) Clean(name string) string {
	if name == StdinPath {
		return name
	}
	if t.disk != nil {
		return t.disk.Clean(name)
	}
	folder, steps := splitPath(t.wd, name)
	for len(steps) > 0 && (!t.inProject(folder) || steps[0] == "..") {
		next, err := t.evalSymlinks(filepath.Join(folder, steps[0]))
		if err != nil {
			break
		}
		folder, steps = next, steps[1:]
	}
	if abs := filepath.Join(folder, filepath.Join(steps...)); t.inProject(abs) {
		return t.displayPath(abs)
	}
	return path.Clean(filepath.ToSlash(name))
}

// Canonical is like [Tree.Clean], but also resolves links to folders within the working folder or its repository. It
// keeps a link to a file, because a file's neighbours can decide what it means.
func (t *Tree) Canonical(name string) string {
	name = t.Clean(name)
	folder, file := name, ""
	if !t.IsFolder(name) {
		folder, file = path.Split(name)
	}
	if target, err := t.evalSymlinks(folder); err == nil && t.inProject(target) && name != StdinPath {
		return t.displayPath(filepath.Join(target, file))
	}
	return name
}

// Target returns the file that a path leads to, as reports show it. Two paths to one file have the same target.
func (t *Tree) Target(name string) string {
	if target, err := t.evalSymlinks(name); err == nil {
		return t.displayPath(target)
	}
	return name
}

// IsFolder reports whether a path leads to a folder.
func (t *Tree) IsFolder(path string) bool {
	info, err := t.Stat(path)
	return err == nil && info.IsDir()
}

// Name returns a path from the root of the working folder's repository, so that names and fingerprints do not depend
// on where kafvet runs. A path outside that repository stays as it is.
func (t *Tree) Name(path string) string {
	if abs := t.abs(path); t.repo != "" && within(t.repo, abs) {
		return relative(t.repo, abs)
	}
	return path
}

// Abs returns a path as an absolute one with forward slashes. It follows no links.
func (t *Tree) Abs(path string) string { return filepath.ToSlash(t.abs(path)) }

// Within reports whether path equals folder or lies below it. It follows no links.
func (t *Tree) Within(folder, path string) bool { return within(t.abs(folder), t.abs(path)) }

// InRepository reports whether path leads to a file in the same repository as the file other. Outside git, the working
// folder counts as the repository. If other is outside that too, the parent of other's folder counts instead.
func (t *Tree) InRepository(path, other string) bool {
	target := t.abs(t.Target(other))
	root := t.repoRoot(target)
	switch {
	case t.repo != "" && within(t.repo, target): // a submodule may use the files around it
		root = t.repo
	case root != "":
	case within(t.wd, target):
		root = t.wd
	default:
		root = filepath.Dir(filepath.Dir(target))
	}
	return within(root, t.abs(t.Target(path)))
}

// Glob returns the paths that a pattern matches, as [Tree.Clean] spells them. In a pattern, * stays within a name and
// ** crosses folders. A path that exists matches itself, whatever characters it holds.
func (t *Tree) Glob(pattern string) ([]string, error) {
	pattern = t.Clean(pattern)
	base, rest := pattern, ""
	for !t.exists(base) && base != path.Dir(base) {
		base, rest = path.Dir(base), path.Join(path.Base(base), rest)
	}
	if rest == "" {
		return []string{pattern}, nil
	}
	var options []doublestar.GlobOption
	if strings.Contains(rest, "**") {
		options = append(options, doublestar.WithNoFollow()) // links may loop
	}
	fromBase := *t
	fromBase.wd, _ = t.evalSymlinks(base)
	matches, err := doublestar.Glob(&fromBase, rest, options...)
	for i, match := range matches {
		matches[i] = path.Join(base, match)
	}
	return matches, err
}

// exists reports whether a path exists. It is also true if permission is denied, so that the attempt to read the path
// reports the error.
func (t *Tree) exists(path string) bool {
	_, err := t.Stat(path)
	return err == nil || errors.Is(err, fs.ErrPermission)
}

// repoRoot returns the root of the git repository that holds an absolute path, or "".
func (t *Tree) repoRoot(abs string) string {
	for ; abs != filepath.Dir(abs); abs = filepath.Dir(abs) {
		if t.isRepoRoot(abs) {
			return abs
		}
	}
	return ""
}

func (t *Tree) isRepoRoot(abs string) bool {
	_, err := fs.Lstat(t.fsys, fsName(filepath.Join(abs, ".git")))
	return err == nil
}

// within reports whether path equals folder or lies below it. Both are clean and absolute.
func within(folder, path string) bool {
	const separator = string(filepath.Separator)
	rest, ok := strings.CutPrefix(path, folder)
	return ok && (rest == "" || strings.HasPrefix(rest, separator) || strings.HasSuffix(folder, separator))
}

// relative returns the relative path from one absolute path to another on the same volume.
func relative(from, to string) string {
	rel, _ := filepath.Rel(from, to)
	return filepath.ToSlash(rel)
}
