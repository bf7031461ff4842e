package source

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/kafvet/kafvet/internal/textfile"
)

// Contains reports whether the text has one of some words, or cannot be read far enough to tell.
// It holds only a little of the text at a time.
func Contains(text io.Reader, words ...string) bool {
	overlap := len(slices.MaxFunc(words, func(a, b string) int { return len(a) - len(b) }))
	window := make([]byte, overlap+64<<10)
	for kept := 0; ; kept = copy(window, window[len(window)-overlap:]) {
		n, err := io.ReadFull(text, window[kept:])
		if slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(window[:kept+n], []byte(word)) }) {
			return true
		}
		if err != nil {
			return !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF)
		}
	}
}

// Lacks reports whether a large file is sure not to have a word. It searches no small file, and none that is too large
// to be read.
func (e Entry) Lacks(word string) bool {
	if e.size < 1<<20 || e.size > textfile.MaxSize {
		return false
	}
	r, err := e.Open()
	if err != nil {
		return false
	}
	defer r.Close() //nolint:errcheck // it was only read
	return !Contains(r, word)
}
