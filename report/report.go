// Package report writes an audit's result, in a format for each kind of reader.
package report

import (
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/spell"
)

// Options are what a report needs beside the result.
type Options struct {
	// Version is kafvet's.
	Version string
	// Time is that of the run. Each cluster has the time at which it was read.
	Time time.Time
	// Strict means that an unknown or an unread file counts against the run.
	Strict bool
	// RepoPath, if set, turns a finding's path into one from the root of its repository.
	RepoPath func(string) string

	// The rest are for text.

	Color   bool
	Verbose bool
	Width   int // to wrap at; by default 100
}

// repoLocation returns a finding's path in its repository, and its line. The tools that read reports drop a finding
// that has no file, so one from a live cluster is given a made-up path.
func (o Options) repoLocation(f audit.Finding) (path string, line int) {
	if f.Location == nil {
		resource := string(f.Resource.Kind) + "/" + url.PathEscape(f.Resource.Name)
		return "kafka/" + url.PathEscape(f.Cluster) + "/" + resource, 1
	}
	return o.inRepo(f.Location.File, f.Location.Line)
}

// inRepo returns a file's path in its repository, and a line that is at least 1.
func (o Options) inRepo(file string, line int) (string, int) {
	if o.RepoPath != nil {
		file = o.RepoPath(file)
	}
	return file, max(1, line)
}

// isStrictCheck reports whether the run is check --strict.
// The gate is strict about unknowns, but never about unread files.
func (o Options) isStrictCheck(result *audit.Result) bool { return o.Strict && result.Verdict == "" }

// Writer writes a result in one format.
type Writer func(io.Writer, *audit.Result, Options) error

var writers = map[string]Writer{
	"text":       writeText,
	"json":       writeJSON,
	"sarif":      writeSARIF,
	"junit":      writeJUnit,
	"markdown":   writeMarkdown,
	"github":     writeGitHub,
	"gitlab":     writeGitLab,
	"html":       writeHTML,
	"prometheus": writePrometheus,
}

// Formats returns the names of the formats, sorted.
func Formats() []string { return slices.Sorted(maps.Keys(writers)) }

// For returns the writer of a format.
func For(format string) (Writer, error) {
	if writer, ok := writers[format]; ok {
		return writer, nil
	}
	hint := spell.Hint(format, Formats())
	return nil, fmt.Errorf("the format %q is not one of %s%s", format, strings.Join(Formats(), ", "), hint)
}

// gateNotes returns the gate's verdict and what it rests on, or nil for the result of a check.
func gateNotes(result *audit.Result) []string {
	if result.Verdict == "" {
		return nil
	}
	return append([]string{"the verdict is " + string(result.Verdict)}, result.Notes...)
}

// counted returns a count and its noun, such as "1 topic" or "2 topics".
func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
