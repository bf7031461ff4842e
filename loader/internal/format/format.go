// Package format is the loader's third stage. It offers each file to the formats, gathers the parts that they find,
// and records what became of every file that configures Kafka.
//
// Each format is a package below this one. It knows nothing of the others, or of how parts form clusters.
package format

import (
	"errors"
	"io/fs"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/render"
	"github.com/kafvet/kafvet/loader/internal/sniff"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// Format reads one kind of file.
type Format interface {
	// Name is how kafvet inputs shows the format.
	Name() string
	// Claims reports whether a file is this format's. That includes a broken file that plainly was.
	// It is asked of every file, and so must be quick.
	Claims(file source.File) bool
	// Read reads all the claimed files together, as they may refer to each other. They are sorted by path.
	Read(files []source.File, tree Tree) Result
}

// Listing is a format whose files grow with a cluster, and so may be far larger than what people write.
type Listing interface {
	Format
	// Starts reports whether a file that starts in this way is the format's.
	Starts(head source.File) bool
}

// Streamer is a [Listing] that can read a large file piece by piece.
// It is given such a file with [source.File.IsCut] set.
type Streamer interface {
	Listing
	// Streams reports whether it is sure to claim a file that begins in this way.
	Streams(head source.File) bool
}

// Tree gives a format the files that its own refer to, from the same state of the repository. A [source.Tree] is one.
type Tree interface {
	// ReadFile's error is [fs.ErrNotExist] if there is no such file.
	ReadFile(path string) (source.File, error)
	ReadDir(path string) ([]fs.DirEntry, error)
	// Target returns a path without the links in it.
	Target(path string) string
	// Name returns a path from the root of the repository, for use in a name that must not depend on the working folder.
	Name(path string) string
	// InRepository reports whether a path leads to a file in the same repository as another does.
	InRepository(path, of string) bool
}

// Result is what a format makes of its files. A claimed file that it does not mention is taken to be some other
// program's, unless its text shows that it configures Kafka: then it is listed as unread.
type Result struct {
	Parts
	// Environments are the parts of files that can be evaluated in several ways, once for each way.
	Environments []Environment
	// Used are the files that were read, and in which no part stands. No later format reads them again by themselves.
	Used   []Use
	Unread []Unread
	// Lifecycles holds those of Terraform's modules, by folder.
	Lifecycles map[string]*Lifecycle
	// Errors are each a textfile.Error. What they do not affect is still in the result.
	Errors []error
}

// Environment is the parts that files give in one environment.
type Environment struct {
	render.Environment
	Parts
	// Uses are the files that a renderer made the parts from.
	Uses []string
}

// Use says that a file was read for the sake of another, as an env_file is for a Compose file.
type Use struct {
	File string
	// For is a file that holds parts on which it bears, or "" if there are none.
	For string
}

// Unread is Kafka's config that kafvet cannot judge.
type Unread struct {
	File string
	Line int
	// Reason names the thing and, where there is a way, says how to have it judged. It quotes no value.
	Reason string
	// Text, if set, is the only piece of the file that this is about. A review lets the rest of the file change.
	Text []byte
}

// mentioned returns the files of which the result says anything.
func (r *Result) mentioned() map[string]bool {
	files := map[string]bool{}
	for _, file := range r.Files() {
		files[file] = true
	}
	for _, use := range r.Used {
		files[use.File] = true
	}
	for _, unread := range r.Unread {
		files[unread.File] = true
	}
	for _, err := range r.Errors {
		if file, ok := fileOf(err); ok {
			files[file] = true
		}
	}
	return files
}

// fileOf returns the file that an error is about, and false if it names none.
func fileOf(err error) (string, bool) {
	if fault, ok := errors.AsType[*textfile.Error](err); ok {
		return fault.File, true
	}
	return "", false
}

// Leave records as unread the rest of a file that a format has read in part, if that rest configures Kafka too.
// It must have the file's line numbers: blank the lines that were read.
func (r *Result) Leave(path string, rest []byte) {
	if found, ok := sniff.Find(path, rest); ok {
		r.Unread = append(r.Unread, Unread{File: path, Line: found.Line, Reason: found.Reason, Text: rest})
	}
}
