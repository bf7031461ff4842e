package source

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// maxLinkedFolders stops links that multiply: ten folders that each link twice to the next make a thousand paths.
const maxLinkedFolders = 10_000

var errTooManyLinks = errors.New("it is past the limit of 10,000 links to folders")

// ExternalFolderError says that a walk did not enter a folder because its files are elsewhere: it is a link out of the
// repository, or a submodule that is not checked out.
type ExternalFolderError struct {
	Reason string
	// Destination is the link's target or the submodule's commit. It changes when the folder does.
	Destination string
}

func (e *ExternalFolderError) Error() string { return e.Reason }

// toolFolders hold the state and downloads of other tools. A walk does not descend into them.
var toolFolders = []string{".git", ".hg", ".svn", ".terraform", "node_modules"}

// Selection says which files a walk visits.
type Selection struct {
	// Paths are files and folders, as [Tree.Clean] spells them, or [StdinPath].
	Paths []string
	Stdin io.Reader
	// Matched are more files and folders. They count as found in a folder, and not as named by the user.
	Matched []string
	// Exclude is what to leave out of folders, besides what git ignores.
	Exclude []Exclude
	// Skipped are files and folders to pass over when walking a folder, because they are the other side of a comparison.
	Skipped []string
	// Listed are files and folders to which no .gitignore applies.
	Listed PathSet
	// ListExcluded keeps what is left out among the entries, with the reason.
	ListExcluded bool
}

// Walk returns the selected files, each path once. The result does not depend on the order of the given paths. It
// follows links to folders in the repository, so a file appears once for each place that links to it.
func (t *Tree) Walk(ctx context.Context, selection Selection) []Entry {
	w := &walker{tree: t, Selection: selection, index: map[string]int{}}
	var folders []Entry
	for _, name := range slices.Sorted(slices.Values(selection.Paths)) {
		if entry := w.namedEntry(name); entry.IsFolder {
			folders = append(folders, entry)
		} else {
			w.add(entry) // before the folders, so that it counts as named if one of them has it too
		}
	}
	excluded := t.parseExcludes(selection.Exclude)
	for _, name := range slices.Sorted(slices.Values(selection.Matched)) {
		entry := t.entry(name, false)
		if excluded.match(t.abs(entry.Path), entry.IsFolder) {
			entry.Excluded = ExcludedByConfig
		}
		switch {
		case entry.Excluded != "" && !selection.ListExcluded:
		case entry.IsFolder:
			folders = append(folders, entry)
		default:
			w.add(entry)
		}
	}
	for _, folder := range folders {
		target := t.abs(folder.Target)
		w.rules = t.newIgnoreRules(folder.Path, selection)
		w.boundary = cmp.Or(t.repoRoot(target), target)
		if t.inProject(target) {
			w.boundary = cmp.Or(t.repo, t.wd)
		}
		w.walk(ctx, folder, w.rules.inherited(), nil)
	}
	return w.entries
}

type walker struct {
	Selection
	tree    *Tree
	entries []Entry
	index   map[string]int // into entries, by absolute path
	links   int            // how many links to folders have been followed

	// rules and boundary belong to the selected folder that is being walked. Links to folders outside the boundary are not
	// followed.
	rules    ignoreRules
	boundary string
}

func (w *walker) namedEntry(name string) Entry {
	if name != StdinPath {
		return w.tree.entry(name, true)
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(w.Stdin), nil }
	return Entry{Path: StdinName, Target: StdinName, Named: true, open: open}
}

func (w *walker) add(e Entry) {
	abs := w.tree.abs(e.Path)
	if at, seen := w.index[abs]; !seen {
		w.index[abs] = len(w.entries)
		w.entries = append(w.entries, e)
	} else if w.entries[at].Excluded != "" { // the walk of an outer folder excluded it, but the user named an inner one
		w.entries[at] = e
	}
}

// walk adds everything below a folder. ancestors holds the targets of the folders that led to it.
func (w *walker) walk(ctx context.Context, folder Entry, ignored gitignorePatterns, ancestors []string) {
	children, err := w.tree.ReadDir(folder.Path)
	if len(children) == 0 && w.tree.submodule != nil {
		if commit := w.tree.submodule(w.tree.abs(folder.Target)); commit != "" {
			err = &ExternalFolderError{
				Reason:      "it is a submodule that is not checked out; run git submodule update --init",
				Destination: commit,
			}
		}
	}
	if err != nil {
		folder.Err, folder.Listed = err, w.Listed.Has(folder.Path)
		w.add(folder)
		return
	}
	ignored = w.rules.enter(folder.Path, children, ignored)
	ancestors = append(ancestors, w.tree.abs(folder.Target))
	for _, child := range children {
		e := w.childEntry(folder, child)
		if ctx.Err() != nil || e.IsFolder && isToolFolder(child.Name()) || w.isSkipped(e.Path) {
			continue
		}
		e.Excluded = cmp.Or(folder.Excluded, w.rules.exclusion(e, ignored))
		switch {
		case e.Excluded != "" && !w.ListExcluded:
		case !e.IsFolder:
			w.add(e)
		case child.IsDir():
			w.walk(ctx, e, ignored, ancestors)
		default:
			w.followLink(ctx, e, ignored, ancestors)
		}
	}
}

func isToolFolder(name string) bool {
	// Kubernetes keeps a mounted ConfigMap's files in ..data and the like, and links to them.
	return slices.Contains(toolFolders, name) || strings.HasPrefix(name, "..")
}

func (w *walker) isSkipped(name string) bool {
	return slices.ContainsFunc(w.Skipped, func(skipped string) bool { return w.tree.abs(skipped) == w.tree.abs(name) })
}

func (w *walker) followLink(ctx context.Context, link Entry, ignored gitignorePatterns, ancestors []string) {
	target := w.tree.abs(link.Target)
	switch {
	case slices.ContainsFunc(ancestors, func(folder string) bool { return within(target, folder) }):
		return // it leads back up
	case !within(w.boundary, target):
		link.Err = &ExternalFolderError{
			Reason:      "it is a link to a folder outside the repository, which kafvet reads only if you name it",
			Destination: link.Target,
		}
	case w.links == maxLinkedFolders:
		link.Err = errTooManyLinks
	default:
		w.links++
		link.InLinkedFolder = true
		w.walk(ctx, link, ignored, ancestors)
		return
	}
	link.Listed = w.Listed.Has(link.Path)
	w.add(link)
}

// linkEntry describes a link in a folder. A commit holds nothing outside its repository, so the disk says whether
// a link that leaves it leads to a folder. The two sides of a review then agree on that link.
func (t *Tree) linkEntry(name string, folder Entry) Entry {
	e := t.entry(name, false)
	if e.Err == nil || t.disk == nil {
		return e
	}
	target, err := fs.ReadLink(t.fsys, fsName(filepath.Join(t.abs(folder.Target), path.Base(name))))
	if !filepath.IsAbs(target) {
		target = filepath.Join(t.abs(folder.Target), target)
	}
	target = t.disk.Target(target)
	if err == nil && !t.inProject(t.abs(target)) && t.disk.IsFolder(target) {
		e.Target, e.IsFolder, e.Err = target, true, nil
	}
	return e
}

func (w *walker) childEntry(folder Entry, child fs.DirEntry) Entry {
	t, name := w.tree, path.Join(folder.Path, child.Name())
	if abs := t.abs(name); !filepath.IsLocal(name) && t.inProject(abs) {
		name = t.displayPath(abs) // the walk has come down into the working folder
	}
	var e Entry
	if child.Type()&fs.ModeSymlink != 0 {
		e = t.linkEntry(name, folder)
	} else { // the folder's target is known, so there is no need to resolve the whole path again
		target := filepath.Join(t.abs(folder.Target), child.Name())
		open := func() (io.ReadCloser, error) { return t.fsys.Open(fsName(target)) }
		e = Entry{Path: name, Target: t.displayPath(target), open: open}
		e.setInfo(child.Info())
	}
	e.InLinkedFolder = folder.InLinkedFolder
	return e
}
