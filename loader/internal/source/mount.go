package source

import (
	"io/fs"
	"path/filepath"
)

// Mount makes a file or folder appear at the path of another.
type Mount struct {
	tree *Tree
	// from is the real path, and at is the path where it appears. Both are absolute and have no links.
	from, at string
}

// NewMount makes from appear at the path at. It returns nil unless both are folders, or both are regular files with the
// same extension.
func (t *Tree) NewMount(from, at string) *Mount {
	fromInfo, fromErr := t.Stat(from)
	atInfo, atErr := t.Stat(at)
	switch {
	case fromErr != nil || atErr != nil:
		return nil
	case fromInfo.IsDir() && atInfo.IsDir():
	case !fromInfo.Mode().IsRegular() || !atInfo.Mode().IsRegular() || filepath.Ext(from) != filepath.Ext(at):
		return nil
	}
	m := &Mount{tree: t, from: t.abs(t.Target(from)), at: t.abs(t.Target(at))}
	// If the paths end in the same name, their parents are two copies of one tree, so the whole parent is mounted.
	for m.from != m.at && filepath.Base(m.from) == filepath.Base(m.at) {
		m.from, m.at = filepath.Dir(m.from), filepath.Dir(m.at)
	}
	return m
}

// Tree returns the tree with the mount in it.
func (m *Mount) Tree() *Tree {
	mounted := *m.tree
	mounted.fsys = mountFS{m}
	return &mounted
}

// Source returns the real path behind a path of the mounted tree, spelt as in reports.
func (m *Mount) Source(path string) string { return m.tree.displayPath(m.source(m.tree.abs(path))) }

// source is Source for absolute paths. A path outside the mount point, such as ../base, is redirected too if it exists
// beside the real folder.
func (m *Mount) source(abs string) string {
	moved := filepath.Join(m.from, relative(m.at, abs))
	if within(m.at, abs) {
		return moved
	}
	if _, err := fs.Lstat(m.tree.fsys, fsName(moved)); err != nil || within(abs, m.at) {
		return abs
	}
	return moved
}

type mountFS struct{ *Mount }

func (m mountFS) name(name string) string { return fsName(m.source(diskFS{}.path(name))) }

func (m mountFS) Open(name string) (fs.File, error)      { return m.tree.fsys.Open(m.name(name)) }
func (m mountFS) Stat(name string) (fs.FileInfo, error)  { return fs.Stat(m.tree.fsys, m.name(name)) }
func (m mountFS) Lstat(name string) (fs.FileInfo, error) { return fs.Lstat(m.tree.fsys, m.name(name)) }
func (m mountFS) ReadLink(name string) (string, error)   { return fs.ReadLink(m.tree.fsys, m.name(name)) }
func (m mountFS) ReadDir(name string) ([]fs.DirEntry, error) {
	return fs.ReadDir(m.tree.fsys, m.name(name))
}
