package source

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// Git's modes for links and submodules.
const (
	linkMode      = "120000"
	submoduleMode = "160000"
)

// gitFS is a file system of git's blobs, each read when it is opened. It leaves following links to the [Tree].
type gitFS struct {
	files map[string]*gitFile
	// readers holds a running git process for each repository. start launches one when it is first needed.
	readers map[string]*blobReader
	start   func(repo string) (*blobReader, error)
	// err is git's first failure. It is kept so that a file which git cannot read is not mistaken for a missing one.
	err error
}

func newGitFS(ctx context.Context) *gitFS {
	return &gitFS{
		files:   map[string]*gitFile{},
		readers: map[string]*blobReader{},
		start:   func(repo string) (*blobReader, error) { return startBlobReader(ctx, repo) },
	}
}

func (g *gitFS) addBlob(repo, path, mode, id string) {
	file := &gitFile{repo: repo, id: id}
	if mode == linkMode {
		file.mode = fs.ModeSymlink
	}
	g.add(path, file)
}

// add adds a file and the folders above it, unless there is one at that absolute path already.
func (g *gitFS) add(path string, file *gitFile) {
	if g.files[fsName(path)] != nil {
		return
	}
	file.name = filepath.Base(path)
	g.files[fsName(path)] = file
	if parent := filepath.Dir(path); parent != path {
		g.add(parent, &gitFile{mode: fs.ModeDir})
		folder := g.files[fsName(parent)]
		folder.children = append(folder.children, fs.FileInfoToDirEntry(file))
	}
}

// submodule returns the commit of a submodule whose files could not be listed, or "".
func (g *gitFS) submodule(path string) string {
	if folder := g.files[fsName(path)]; folder != nil {
		return folder.id
	}
	return ""
}

func (g *gitFS) Lstat(name string) (fs.FileInfo, error) {
	if file := g.files[name]; file != nil {
		return file, nil
	}
	return nil, fs.ErrNotExist
}

func (g *gitFS) Stat(name string) (fs.FileInfo, error) {
	info, err := g.Lstat(name)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return nil, fs.ErrNotExist // the link is dangling, or the Tree would have followed it
	}
	return info, err
}

func (g *gitFS) ReadDir(name string) ([]fs.DirEntry, error) {
	if folder := g.files[name]; folder != nil && folder.IsDir() {
		return slices.SortedFunc(slices.Values(folder.children), compareNames), nil
	}
	return nil, fs.ErrNotExist
}

func (g *gitFS) ReadLink(name string) (string, error) {
	target, err := g.read(name)
	return string(target), err
}

func (g *gitFS) Open(name string) (fs.File, error) {
	data, err := g.read(name)
	if err != nil {
		return nil, err
	}
	return openBlob{bytes.NewReader(data), g.files[name]}, nil
}

func (g *gitFS) read(name string) (data []byte, err error) {
	file := g.files[name]
	if file == nil || file.IsDir() {
		return nil, fs.ErrNotExist
	}
	reader := g.readers[file.repo]
	if reader == nil {
		reader, err = g.start(file.repo)
	}
	if err == nil {
		g.readers[file.repo] = reader
		data, err = reader.read(file.id)
	}
	if err != nil {
		g.err = cmp.Or(g.err, fmt.Errorf("--since: git cannot read its copy of %s: %w", file.name, err))
	}
	return data, err
}

func (g *gitFS) close() error {
	for _, reader := range g.readers {
		_ = errors.Join(reader.requests.Close(), reader.process.Wait()) // every read has been checked
	}
	return g.err
}

func compareNames(a, b fs.DirEntry) int { return cmp.Compare(a.Name(), b.Name()) }

// gitFile is a blob or a folder, and is its own [fs.FileInfo]. Its size is always 0, because a partial clone would have
// to fetch the blob to learn the size.
type gitFile struct {
	name     string
	mode     fs.FileMode
	repo, id string
	children []fs.DirEntry
}

func (f *gitFile) Name() string       { return f.name }
func (f *gitFile) Size() int64        { return 0 }
func (f *gitFile) Mode() fs.FileMode  { return f.mode }
func (f *gitFile) ModTime() time.Time { return time.Time{} }
func (f *gitFile) IsDir() bool        { return f.mode.IsDir() }
func (f *gitFile) Sys() any           { return nil }

type openBlob struct {
	io.Reader
	info fs.FileInfo
}

func (b openBlob) Stat() (fs.FileInfo, error) { return b.info, nil }
func (b openBlob) Close() error               { return nil }

// blobReader is a running git cat-file.
type blobReader struct {
	process  *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Reader
}

func startBlobReader(ctx context.Context, repo string) (*blobReader, error) {
	process := exec.CommandContext(ctx, "git", "-C", repo, "cat-file", "--batch")
	requests, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	answers, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &blobReader{process, requests, bufio.NewReader(answers)}, process.Start()
}

func (r *blobReader) read(id string) ([]byte, error) {
	if _, err := fmt.Fprintln(r.requests, id); err != nil {
		return nil, err
	}
	header, err := r.answers.ReadString('\n')
	if err != nil {
		return nil, err
	}
	var size int
	if _, err := fmt.Sscanf(header, id+" blob %d\n", &size); err != nil {
		return nil, errors.New("the object is missing")
	}
	data := make([]byte, size+1) // a newline follows
	_, err = io.ReadFull(r.answers, data)
	return data[:size], err
}
