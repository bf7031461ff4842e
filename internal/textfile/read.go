package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// The limits on a file's size.
const (
	// MaxSize is for what people write, and what their tools render from it.
	MaxSize = 64 << 20
	// MaxListingSize is for files that grow with a cluster. It holds a snapshot of some ten million partitions.
	MaxListingSize = 1<<31 - 1
)

// refusalError says why kafvet declines to read a file that it could open.
type refusalError string

func (r refusalError) Error() string { return string(r) }

// ErrIrregular is the error for a pipe, a socket or a device, which might block on open or never end.
var ErrIrregular error = refusalError(
	"it is a pipe, a socket or a device, which kafvet reads only if you name it as an argument",
)

// Refused reports whether a file was left unread for its size or its kind.
func Refused(err error) bool {
	_, ok := errors.AsType[refusalError](err)
	return ok
}

// Read reads a file that the user has named, which may be a pipe. Any error is an [fs.PathError].
func Read(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	return ReadRest(path, nil, f, info.Size(), limit)
}

// ReadRegular reads a file that kafvet found by itself, or that another file refers to. It never blocks on a pipe.
func ReadRegular(path string) ([]byte, error) {
	if err := CheckRegular(path); err != nil {
		return nil, err
	}
	return Read(path, MaxSize)
}

// CheckRegular returns [ErrIrregular] if a path is neither a regular file nor a folder.
func CheckRegular(path string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return &fs.PathError{Op: "open", Path: path, Err: ErrIrregular}
	}
	return nil
}

// ReadRest appends the rest of a file to head, the part already read. Size is that of the whole file, or 0 if it is
// unknown. If the file is over the limit, ReadRest returns what it has read so far, and an error that is [Refused].
func ReadRest(path string, head []byte, r io.Reader, size, limit int64) ([]byte, error) {
	size = max(size, int64(len(head)))
	if size <= limit {
		whole := bytes.NewBuffer(append(make([]byte, 0, size+bytes.MinRead), head...))
		_, err := whole.ReadFrom(io.LimitReader(r, limit+1-int64(len(head))))
		head = whole.Bytes()
		if err != nil || int64(len(head)) <= limit {
			return head, err
		}
	}
	tooLarge := refusalError(fmt.Sprintf("it is over the limit of %d MiB", (limit+1)>>20))
	return head, &fs.PathError{Op: "read", Path: path, Err: tooLarge}
}
