package source

import (
	"bufio"
	"bytes"
	"io"
	"io/fs"

	"github.com/kafvet/kafvet/internal/textfile"
)

const (
	// StdinPath stands for stdin among the paths that the user gives.
	StdinPath = "-"
	// StdinName is the path that reports show for it.
	StdinName = "stdin"
)

// Entry is a file that a walk has found, but that has not been read yet.
type Entry struct {
	// Path is how reports name the file. It has forward slashes.
	Path string
	// Target is Path with its links resolved. All paths to one file have the same target.
	Target string
	// Named means that the user gave the path of this file itself, and not of a folder above it.
	Named bool
	// InLinkedFolder means that the walk reached the file through a link to a folder.
	InLinkedFolder bool
	// Excluded is set if the file is left out.
	Excluded Exclusion
	// Err is set if the file, or the folder at Path, cannot be opened.
	Err      error
	IsFolder bool
	// Listed is set only on a folder with an error. It means that the folder itself is in [Selection.Listed].
	Listed bool

	size int64
	open func() (io.ReadCloser, error)
}

// File is an entry with its text.
type File struct {
	Entry
	// Text is the file without its byte order mark, and in UTF-8 if it was in UTF-16.
	Text []byte
	// IsTruncated means that Text is only the start of the file. Use [Entry.Open] to read all of it.
	IsTruncated bool
	Mark        textfile.Mark
	// Origins has an item for each line of a rendered text. It is nil if the file was not rendered.
	Origins []Origin
}

// NewFile returns a file that is in memory, and in no tree.
func NewFile(path string, data []byte) File {
	return File{Entry: Entry{Path: path, Target: path}, Text: textfile.Decode(data), Mark: textfile.MarkOf(data)}
}

// Reader reads a file's text in steps, so that its start can decide how much of the rest to read.
type Reader struct {
	// File holds the text that [Reader.ReadHead] and [Reader.ReadUpTo] have read.
	File
	// Reader gives the text after that.
	io.Reader
	io.Closer
}

// Open opens the file. Its errors and the reader's are [fs.PathError]s.
func (e Entry) Open() (*Reader, error) {
	if e.Err != nil {
		return nil, pathError(e.Path, e.Err)
	}
	file, err := e.open()
	if err != nil {
		return nil, pathError(e.Path, err)
	}
	buffered := bufio.NewReader(file)
	start, _ := buffered.Peek(len("\ufeff")) // the next read repeats any error
	return &Reader{File{Entry: e, Mark: textfile.MarkOf(start)}, textfile.NewReader(buffered), file}, nil
}

// ReadHead reads the first n bytes of text, and reports whether that is all of it.
func (r *Reader) ReadHead(n int64) (whole bool, err error) {
	r.Text, err = textfile.ReadRest(r.Path, r.Text, io.LimitReader(r.Reader, n+1), min(r.size, n+1), n+1)
	return int64(len(r.Text)) <= n, pathError(r.Path, err)
}

// Truncate keeps only the first n bytes of the text, so that the file can be streamed later. It does nothing, and
// reports false, if the file is over the limit or its size is unknown, as for a pipe or a git blob.
func (r *Reader) Truncate(n int, limit int64) bool {
	r.IsTruncated = r.size > 0 && r.size <= limit
	if r.IsTruncated {
		r.Text = bytes.Clone(r.Text[:n])
	}
	return r.IsTruncated
}

// ReadUpTo reads the rest of the text. If the file is over the limit, the error is [textfile.Refused].
func (r *Reader) ReadUpTo(limit int64) (err error) {
	r.Text, err = textfile.ReadRest(r.Path, r.Text, r.Reader, r.size, limit)
	return pathError(r.Path, err)
}

// ReadFile reads a file that another refers to. It refuses a pipe, and a file over [textfile.MaxSize].
func (t *Tree) ReadFile(path string) (File, error) {
	return t.entry(path, false).ReadAll(textfile.MaxSize)
}

// ReadAll reads the file. If it is over the limit, the error is [textfile.Refused].
func (e Entry) ReadAll(limit int64) (File, error) {
	r, err := e.Open()
	if err != nil {
		return File{}, err
	}
	defer r.Close() //nolint:errcheck // it was only read
	err = r.ReadUpTo(limit)
	return r.File, err
}

// entry describes the file or folder at a path.
func (t *Tree) entry(path string, named bool) Entry {
	e := Entry{Path: path, Target: t.Target(path), Named: named}
	info, err := t.Stat(path)
	e.setInfo(info, err)
	e.open = func() (io.ReadCloser, error) { return t.Open(path) }
	return e
}

func (e *Entry) setInfo(info fs.FileInfo, err error) {
	switch {
	case err != nil:
		e.Err = err
	case info.IsDir():
		e.IsFolder = true
	case !info.Mode().IsRegular() && !e.Named:
		e.Err = textfile.ErrIrregular
	default:
		e.size = info.Size()
	}
}
