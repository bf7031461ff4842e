package source

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
)

// Disk returns the tree of this machine's files. Relative paths start from the process's working folder.
func Disk(ctx context.Context) (*Tree, error) {
	wd, err := os.Getwd()
	if err == nil {
		wd, err = filepath.EvalSymlinks(wd)
	}
	if err != nil {
		return nil, err
	}
	t := &Tree{fsys: diskFS{}, wd: wd}
	t.repo = t.repoRoot(wd)

	indexes := map[string]gitIndex{} // by repository, each read when it is first needed
	indexOf := func(root string) gitIndex {
		if _, ok := indexes[root]; !ok && root != "" {
			indexes[root] = readIndex(ctx, root)
		}
		return indexes[root]
	}
	t.tracked = func(path string) bool { return indexOf(t.repoRoot(filepath.Dir(path))).paths[path] }
	t.submodule = func(path string) string {
		root := t.repoRoot(path)
		if root == "" || !t.exists(filepath.Join(root, ".gitmodules")) { // most empty folders are no submodules
			return ""
		}
		return indexOf(root).submodules[path]
	}
	return t, nil
}

// diskFS is like os.DirFS("/"), but it covers all Windows volumes and accepts names that are not UTF-8.
type diskFS struct{}

func (diskFS) path(name string) string {
	if filepath.VolumeName(name) == "" {
		name = "/" + name
	}
	return filepath.FromSlash(name)
}

func (d diskFS) Open(name string) (fs.File, error)          { return os.Open(d.path(name)) }
func (d diskFS) Stat(name string) (fs.FileInfo, error)      { return os.Stat(d.path(name)) }
func (d diskFS) Lstat(name string) (fs.FileInfo, error)     { return os.Lstat(d.path(name)) }
func (d diskFS) ReadLink(name string) (string, error)       { return os.Readlink(d.path(name)) }
func (d diskFS) ReadDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(d.path(name)) }
