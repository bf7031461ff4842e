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
	// Claims reports whether a file is in this format, even if the file is broken. It is called for every file, so it must
	// be quick.
	Claims(file source.File) bool
	// Read reads all the claimed files together, as they may refer to each other. They are sorted by path.
	Read(files []source.File, tree Tree) Result
}

// Listing is a format whose files grow with a cluster, and so may be far larger than what people write.
type Listing interface {
	Format
	// ClaimsHead reports whether a file that starts with head is in this format.
	ClaimsHead(head source.File) bool
}

// Streamer is a [Listing] that can read a large file piece by piece.
// It is given such a file with [source.File.IsTruncated] set.
type Streamer interface {
	Listing
	// CanStream reports whether the format is certain to claim a file that starts with head, and can stream it.
	CanStream(head source.File) bool
}

// Tree lets a format open the files that its own files refer to, from the same state of the repository. [source.Tree]
// implements it.
type Tree interface {
	// ReadFile's error is [fs.ErrNotExist] if there is no such file.
	ReadFile(path string) (source.File, error)
	ReadDir(path string) ([]fs.DirEntry, error)
	// Target returns a path without the links in it.
	Target(path string) string
	// Name returns a path from the root of the repository, for use in a name that must not depend on the working folder.
	Name(path string) string
	// InRepository reports whether path leads to a file in the same repository as the file other.
	InRepository(path, other string) bool
}

// Result is what a format found in its files. If it does not mention a claimed file, that file is taken to belong to
// some other program, unless its text shows that it configures Kafka. In that case it is listed as unread.
type Result struct {
	Parts
	// Environments are the parts of files that can be evaluated in several ways, once for each way.
	Environments []Environment
	// Used are the files that were read, but that hold no part themselves. No later format reads them again.
	Used   []Use
	Unread []Unread
	// Lifecycles holds the lifecycle of each Terraform module, by folder.
	Lifecycles map[string]*Lifecycle
	// Errors are all of type textfile.Error. Whatever they do not affect is still in the result.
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
	// For is the file whose parts it affects, or "" if it affects none.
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

// mentionedFiles returns the files that appear anywhere in the result.
func (r *Result) mentionedFiles() map[string]bool {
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
	if fileErr, ok := errors.AsType[*textfile.Error](err); ok {
		return fileErr.File, true
	}
	return "", false
}

// AddUnreadRest records the rest of a partly read file as unread, if that rest configures Kafka too. To keep the line
// numbers right, pass the whole file with the lines that were read blanked out.
func (r *Result) AddUnreadRest(path string, rest []byte) {
	if found, ok := sniff.Find(path, rest); ok {
		r.Unread = append(r.Unread, Unread{File: path, Line: found.Line, Reason: found.Reason, Text: rest})
	}
}
