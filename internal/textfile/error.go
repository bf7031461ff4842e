package textfile

import (
	"errors"
	"fmt"
	"io/fs"
)

// Error is a fault in a file.
type Error struct {
	File string
	// Line is 0 if the fault is in the file as a whole.
	Line int
	Err  error
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.File, e.Err)
	}
	return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an [Error] at a line of a file or, for line 0, about the whole file.
func Errorf(file string, line int, format string, args ...any) error {
	return &Error{File: file, Line: line, Err: fmt.Errorf(format, args...)}
}

// ReadError turns an error from opening or reading a file into an [Error].
func ReadError(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return Errorf(DisplayPath(pathErr.Path), 0, "cannot read: %w", pathErr.Err)
	}
	return err
}
