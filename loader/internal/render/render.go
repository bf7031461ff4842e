// Package render is the loader's second stage. It turns kustomizations, charts and templates into the files that get
// deployed, and records where each rendered line was written. It knows nothing of Kafka.
//
// Each renderer is a package below this one. None opens a connection, runs a plug-in or reads outside the repository.
package render

import (
	"context"
	"slices"

	"github.com/kafvet/kafvet/loader/internal/source"
)

// Renderer renders one kind of source.
type Renderer interface {
	// Name is the label that kafvet inputs shows for the files that this renderer has rendered.
	Name() string
	// Render renders each source among the entries that may yield a wanted file.
	Render(ctx context.Context, in Input) Result
}

// Input is what a renderer is given.
type Input struct {
	Tree *source.Tree
	// Entries are the files to search for sources. A source may also use other files in the repository.
	Entries []source.Entry
	Values  *Values
	// Wanted reports whether a file, rendered or not, is of interest. It is fast, and false for nearly every file.
	Wanted func(source.File) bool
}

// Result is what a renderer has made.
type Result struct {
	Outputs []Output
	Unread  []Unread
	Idle    []IdleTemplate
	// LooksLikeValues holds tests of whether a file looks like values for a source that was rendered.
	LooksLikeValues []func(source.File) bool
	// Errors are all of type textfile.Error. The result still holds everything that they do not affect.
	Errors []error
}

// Output is one environment, rendered.
type Output struct {
	Environment
	// Renderer is the name of the renderer. [Run] sets it.
	Renderer string
	// Files are the rendered files. Each has [source.File.Origins], and the path of the file that most of it comes from. A
	// value that cannot be known is written as [Unknown].
	Files []source.File
	// Inputs are the files that were rendered. Files covers their content, so no format reads them as written.
	Inputs []string
}

// Unknown is the placeholder in a rendered file for a value that only the deployer has.
const Unknown = "${unknown}"

// Unread is a source, or a piece of one, that could not be rendered.
type Unread struct {
	File string
	Line int
	// Reason says what was not rendered and, if possible, how to get it rendered. It never quotes a value.
	Reason string
	// Text is everything that the missing output depends on. A review fails if it changes.
	Text []byte
}

// IdleTemplate is a wanted template that prints nothing in any environment. It counts as unread if what it
// could print matters.
type IdleTemplate struct {
	Unread
	// Texts are the template's own text and the definitions that it includes, keeping only the wanted ones.
	Texts []source.File
}

// Add appends another result.
func (r *Result) Add(other Result) {
	r.Outputs = append(r.Outputs, other.Outputs...)
	r.Unread = append(r.Unread, other.Unread...)
	r.Idle = append(r.Idle, other.Idle...)
	r.LooksLikeValues = append(r.LooksLikeValues, other.LooksLikeValues...)
	r.Errors = append(r.Errors, other.Errors...)
}

// Run runs each renderer in turn. A renderer sees neither excluded entries nor the inputs of earlier renderers.
func Run(ctx context.Context, renderers []Renderer, in Input) (all Result) {
	entries := in.Entries
	in.Entries = nil
	for _, entry := range entries {
		if entry.Excluded == "" && entry.Err == nil && entry.Path != source.StdinName {
			in.Entries = append(in.Entries, entry)
		}
	}
	for _, renderer := range renderers {
		result := renderer.Render(ctx, in)
		taken := map[string]bool{}
		for i, output := range result.Outputs {
			result.Outputs[i].Renderer = renderer.Name()
			for _, file := range output.Inputs {
				taken[file] = true
			}
		}
		in.Entries = slices.DeleteFunc(in.Entries, func(e source.Entry) bool { return taken[e.Path] || taken[e.Target] })
		all.Add(result)
	}
	return all
}
