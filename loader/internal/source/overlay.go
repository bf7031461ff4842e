package source

import (
	"errors"
	"io/fs"
	"slices"
)

// overlayFS has all the files of upper, and those of lower that upper lacks.
type overlayFS struct{ upper, lower fs.FS }

// layerFor returns the file system from which a name is read.
func (o overlayFS) layerFor(name string) fs.FS {
	if _, err := fs.Lstat(o.lower, name); err != nil {
		return o.upper
	}
	if _, err := fs.Lstat(o.upper, name); errors.Is(err, fs.ErrNotExist) {
		return o.lower
	}
	return o.upper
}

func (o overlayFS) Open(name string) (fs.File, error)      { return o.layerFor(name).Open(name) }
func (o overlayFS) Stat(name string) (fs.FileInfo, error)  { return fs.Stat(o.layerFor(name), name) }
func (o overlayFS) Lstat(name string) (fs.FileInfo, error) { return fs.Lstat(o.layerFor(name), name) }
func (o overlayFS) ReadLink(name string) (string, error)   { return fs.ReadLink(o.layerFor(name), name) }

func (o overlayFS) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(o.layerFor(name), name)
	more, _ := fs.ReadDir(o.lower, name) // lower may not have the folder
	entries = append(entries, more...)
	slices.SortStableFunc(entries, compareNames)
	return slices.CompactFunc(entries, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() }), err
}
