package source

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/kafvet/kafvet/internal/textfile"
)

// ContainsAny reports whether the text contains any of the words. It also reports true if a read fails, as the rest
// might contain one. It keeps only a small window of the text in memory.
func ContainsAny(text io.Reader, words ...string) bool {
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

// Lacks reports whether a large file certainly does not contain a word. For a small file, or one too large to be read,
// it reports false without searching.
func (e Entry) Lacks(word string) bool {
	if e.size < 1<<20 || e.size > textfile.MaxSize {
		return false
	}
	r, err := e.Open()
	if err != nil {
		return false
	}
	defer r.Close() //nolint:errcheck // it was only read
	return !ContainsAny(r, word)
}
