package source

import (
	"bytes"
	"io"
	"io/fs"
)

// WithEdits returns a tree in which some files have new content, whichever path or link they are opened by.
func (t *Tree) WithEdits(files map[string][]byte) *Tree {
	if len(files) == 0 {
		return t
	}
	fsys := editedFS{t.fsys, make(map[string][]byte, len(files))}
	for path, content := range files {
		fsys.files[fsName(t.abs(t.Target(path)))] = content
	}
	edited := *t
	edited.fsys = fsys
	return &edited
}

// editedFS replaces only the content of a file. Stat still gives the size on the disk, which readers use only as a
// hint.
type editedFS struct {
	base  fs.FS
	files map[string][]byte
}

func (e editedFS) Open(name string) (fs.File, error) {
	file, err := e.base.Open(name)
	if content, ok := e.files[name]; ok && err == nil {
		return editedFile{file, bytes.NewReader(content)}, nil
	}
	return file, err
}

func (e editedFS) Stat(name string) (fs.FileInfo, error)      { return fs.Stat(e.base, name) }
func (e editedFS) Lstat(name string) (fs.FileInfo, error)     { return fs.Lstat(e.base, name) }
func (e editedFS) ReadLink(name string) (string, error)       { return fs.ReadLink(e.base, name) }
func (e editedFS) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(e.base, name) }

type editedFile struct {
	fs.File
	content io.Reader
}

func (f editedFile) Read(p []byte) (int, error) { return f.content.Read(p) }
