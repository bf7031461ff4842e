package source

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/kafvet/kafvet/internal/textfile"
)

// Exclude holds patterns to leave out. They work as if they were in a .gitignore file in Folder.
type Exclude struct {
	Folder   string
	Patterns []string
}

// Exclusion says why a file is left out.
type Exclusion string

// The exclusions.
const (
	ExcludedByConfig Exclusion = "the config's exclude matches it"
	IgnoredByGit     Exclusion = "git ignores it"
)

// gitignorePatterns are lines of .gitignore files, the outermost file's first. They match absolute paths.
type gitignorePatterns []gitignore.Pattern

func parsePatterns(folder string, lines []string) (patterns gitignorePatterns) {
	for _, line := range lines {
		if strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "#") {
			patterns = append(patterns, gitignore.ParsePattern(line, segments(folder)))
		}
	}
	return patterns
}

func (p gitignorePatterns) match(path string, isFolder bool) bool {
	return len(p) > 0 && gitignore.NewMatcher(p).Match(segments(path), isFolder)
}

// ignoreRules say what the walk of one folder leaves out. Its paths are absolute.
type ignoreRules struct {
	tree     *Tree
	root     string
	excluded gitignorePatterns
	listed   PathSet
}

func (t *Tree) newIgnoreRules(root string, selection Selection) ignoreRules {
	r := ignoreRules{tree: t, root: t.abs(root), listed: selection.Listed}
	for _, exclude := range selection.Exclude {
		// A folder that the user names is read even if these patterns exclude it.
		if patterns := t.parseExclude(exclude); !patterns.match(r.root, true) {
			r.excluded = append(r.excluded, patterns...)
		}
	}
	return r
}

func (t *Tree) parseExclude(exclude Exclude) gitignorePatterns {
	return parsePatterns(t.abs(t.Clean(exclude.Folder)), exclude.Patterns)
}

func (t *Tree) parseExcludes(excludes []Exclude) (patterns gitignorePatterns) {
	for _, exclude := range excludes {
		patterns = append(patterns, t.parseExclude(exclude)...)
	}
	return patterns
}

// ExcludeMatcher returns a function that reports whether the selection's patterns exclude a file, even one that the
// walk did not visit. If the user names an excluded file or folder, nothing in it counts as excluded.
func (t *Tree) ExcludeMatcher(selection Selection) func(path string) bool {
	patterns := t.parseExcludes(selection.Exclude)
	named := t.NewPathSet(slices.DeleteFunc(slices.Clone(selection.Paths), func(path string) bool {
		return !patterns.match(t.abs(path), t.IsFolder(path))
	})...)
	return func(path string) bool { return patterns.match(t.abs(path), false) && !named.Covers(path) }
}

// inherited returns the patterns of the .gitignore files above the root, unless they match the root itself.
func (r ignoreRules) inherited() (patterns gitignorePatterns) {
	repo := r.tree.repoRoot(r.root)
	for folder := r.root; repo != "" && folder != repo; {
		folder = filepath.Dir(folder)
		patterns = append(r.readGitignore(folder), patterns...)
	}
	if patterns.match(r.root, true) {
		return nil
	}
	return patterns
}

// enter returns the patterns that apply inside a folder, given those that apply in its parent.
func (r ignoreRules) enter(folder string, children []fs.DirEntry, patterns gitignorePatterns) gitignorePatterns {
	has := func(name string) bool {
		return slices.ContainsFunc(children, func(child fs.DirEntry) bool { return child.Name() == name })
	}
	if has(".git") {
		patterns = nil
	}
	if has(".gitignore") {
		patterns = slices.Concat(patterns, r.readGitignore(r.tree.abs(folder)))
	}
	return patterns
}

func (r ignoreRules) readGitignore(folder string) gitignorePatterns {
	if r.tree.tracked == nil {
		return nil
	}
	file, _ := r.tree.ReadFile(filepath.Join(folder, ".gitignore")) // a failure only means that more is read
	return parsePatterns(folder, textfile.Lines(file.Text))
}

// exclusion returns why a file or folder is left out, or "".
func (r ignoreRules) exclusion(e Entry, ignored gitignorePatterns) Exclusion {
	path := r.tree.abs(e.Path)
	switch {
	case r.excluded.match(path, e.IsFolder):
		return ExcludedByConfig
	case ignored.match(path, e.IsFolder) && !r.isListed(path) && !r.isTracked(e):
		return IgnoredByGit
	}
	return ""
}

// isListed reports whether a path is listed, or lies above or below one that is.
func (r ignoreRules) isListed(path string) bool {
	return r.listed.Covers(path) || r.listed.HasBelow(path)
}

// isTracked reports whether git tracks a file, in which case no .gitignore applies to it.
func (r ignoreRules) isTracked(e Entry) bool {
	folder := r.tree.abs(r.tree.Target(filepath.Dir(e.Path)))
	return r.tree.tracked(filepath.Join(folder, filepath.Base(e.Path)))
}
