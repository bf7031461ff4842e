// Package textfile deals with users' text files: how they were saved, and how they are named in output.
package textfile

import (
	"bytes"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader returns a file's text without its byte order mark, and as UTF-8 if the mark says UTF-16.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Decode is [NewReader] for a file that is already in memory.
func Decode(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // the decoders replace what is invalid
	return text
}

// Mark is a file's byte order mark. Java's properties, log4j and logrotate all misread a file that has one.
type Mark int

// The marks.
const (
	NoMark Mark = iota
	UTF8Mark
	UTF16Mark
)

// MarkOf returns the mark at the start of a file's bytes.
func MarkOf(data []byte) Mark {
	switch {
	case bytes.HasPrefix(data, []byte("\xef\xbb\xbf")):
		return UTF8Mark
	case bytes.HasPrefix(data, []byte("\xff\xfe")), bytes.HasPrefix(data, []byte("\xfe\xff")):
		return UTF16Mark
	}
	return NoMark
}

// NotText is the cause to give for a file that [IsBinary].
const NotText = "it is not text; if it is UTF-16 with no byte order mark, save it as UTF-8"

// IsBinary reports whether decoded text has a NUL byte near its start.
func IsBinary(text []byte) bool { return bytes.IndexByte(text[:min(len(text), 512)], 0) >= 0 }

// Lines splits text at every kind of line end.
func Lines(text []byte) []string {
	return strings.Split(strings.ReplaceAll(strings.ReplaceAll(string(text), "\r\n", "\n"), "\r", "\n"), "\n")
}
