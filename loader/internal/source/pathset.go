package source

import "path/filepath"

// PathSet is a set of files and folders in a tree. A look-up takes the same time however large the set is.
type PathSet struct {
	tree *Tree
	// ancestors holds the folders above the members. Both maps have absolute paths.
	members, ancestors map[string]bool
}

// NewPathSet returns the set of some paths.
func (t *Tree) NewPathSet(paths ...string) PathSet {
	set := PathSet{t, map[string]bool{}, map[string]bool{}}
	for _, path := range paths {
		abs := t.abs(path)
		set.members[abs] = true
		for folder := filepath.Dir(abs); !set.ancestors[folder]; folder = filepath.Dir(folder) {
			set.ancestors[folder] = true
		}
	}
	return set
}

// IsEmpty reports whether the set has no paths. It works on the zero PathSet.
func (s PathSet) IsEmpty() bool { return len(s.members) == 0 }

// Has reports whether a path is itself in the set.
func (s PathSet) Has(path string) bool { return !s.IsEmpty() && s.members[s.tree.abs(path)] }

// Covers reports whether a path is in the set, or below a folder that is. It follows no links.
func (s PathSet) Covers(path string) bool {
	if s.IsEmpty() {
		return false
	}
	abs := s.tree.abs(path)
	for !s.members[abs] && abs != filepath.Dir(abs) {
		abs = filepath.Dir(abs)
	}
	return s.members[abs]
}

// HasBelow reports whether something in the set lies below a folder.
func (s PathSet) HasBelow(folder string) bool { return !s.IsEmpty() && s.ancestors[s.tree.abs(folder)] }
