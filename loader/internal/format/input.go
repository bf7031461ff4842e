package format

import (
	"bytes"
	"crypto/sha256"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// State is what became of a file.
type State int

// The states, in rising order of precedence. A file to which several apply gets the highest.
const (
	// Judged means that all of the file that configures Kafka was read.
	Judged State = iota + 1
	// Rendered means that the file is a renderer's input, and that all the Kafka config rendered from it was read.
	Rendered
	// Unsupported means that kafvet cannot judge the file, or a piece of it.
	Unsupported
	// Broken means that there is an error about the file.
	Broken
	// Excluded means that the file was left out on purpose.
	Excluded
)

// Input is the record of a file that configures Kafka, or of one that might but cannot be opened.
type Input struct {
	source.Entry
	State State
	// Format is the name of the format that claimed or used the file, or "".
	Format string
	// Line and Reason say why the state is not Judged.
	Line   int
	Reason string
	// UsedFor are the files for whose sake it was read.
	UsedFor []string
	// Waivers are the kafvet:ignore comments in it.
	Waivers []cluster.Waiver
	// UnjudgedDigest is a hash of the text that is Unsupported. A review uses it to tell whether that text has changed.
	UnjudgedDigest [sha256.Size]byte
	// Idle means that the file is a template, and is Unsupported because it renders to nothing.
	Idle bool
}

// mark sets the file's state, unless its current state has the same or a higher precedence.
func (in *Input) mark(state State, line int, reason string) {
	if state > in.State {
		in.State, in.Line, in.Reason = state, line, reason
	}
}

// addUnjudged adds a text to the digest. It ignores blank lines and line endings, because edits to the rest of the file
// change those.
func (in *Input) addUnjudged(text []byte) {
	digest := sha256.New()
	digest.Write(in.UnjudgedDigest[:])
	for line := range bytes.Lines(text) {
		if line = bytes.TrimRight(line, " \t\r\n"); len(line) > 0 && string(line) != "---" {
			digest.Write(line)
			digest.Write([]byte("\n"))
		}
	}
	digest.Sum(in.UnjudgedDigest[:0])
}
