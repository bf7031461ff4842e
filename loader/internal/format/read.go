package format

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/render"
	"github.com/kafvet/kafvet/loader/internal/sniff"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// Options say which formats to use, and how.
type Options struct {
	// Formats are asked in order, and the first that claims a file reads it.
	Formats []Format
	// Skip lists the formats whose files do not matter to this run. Those files end up Excluded.
	Skip []Format
	// ReadRendered lists the formats that read a renderer's output. The others read templates as they are written.
	ReadRendered []Format
	// Excludes reports whether the config excludes a file. A renderer may have reached such a file anyway.
	Excludes func(path string) bool
}

// Reading is everything that the formats found in a set of files.
type Reading struct {
	// Parts are those that need no rendering, and Environments have the rest.
	Parts
	Environments []Environment
	// Lifecycles holds the lifecycle of each Terraform module, by folder.
	Lifecycles map[string]*Lifecycle
	// Inputs has a record, by path, of each file that configures Kafka.
	Inputs map[string]*Input
	Errors []error

	tree    Tree
	batches []batch
	// templates are the renderers' inputs that a format would have claimed.
	templates map[Format][]source.File
}

// AllParts returns the parts, with those of every environment.
func (r *Reading) AllParts() (all Parts) {
	all.Add(r.Parts)
	for _, env := range r.Environments {
		all.Add(env.Parts)
	}
	return all
}

// batch is one format's files, and the parts that it found in them. A [Listing] keeps no files, as they are large
// and refer to no others.
type batch struct {
	format Format
	files  []source.File
	parts  Parts
}

// PartsWithout returns the parts that the formats would find if the hidden files had not been given to them.
func (r *Reading) PartsWithout(hidden func(file string) bool) (parts Parts) {
	for _, b := range r.batches {
		files := slices.DeleteFunc(slices.Clone(b.files), func(f source.File) bool { return hidden(f.Path) })
		if len(files) < len(b.files) {
			b.parts = b.format.Read(files, r.tree).Parts
		}
		parts.Add(b.parts)
	}
	return parts
}

// SortedInputs returns the records in the order of their paths.
func (r *Reading) SortedInputs() []*Input {
	return slices.SortedFunc(maps.Values(r.Inputs), func(a, b *Input) int { return cmp.Compare(a.Path, b.Path) })
}

// Read runs the formats on the entries and on what was rendered from them. Every file that configures Kafka ends up
// with one record in Inputs.
func Read(ctx context.Context, entries []source.Entry, rendered render.Result, tree Tree, opts Options) *Reading {
	isExcluded := func(e source.Entry) bool { return e.Excluded != "" }
	reading := read(ctx, slices.DeleteFunc(slices.Clone(entries), isExcluded), rendered, tree, opts)

	// The only way to tell which of the excluded files are Kafka input is to read them.
	excluded := slices.DeleteFunc(slices.Clone(entries), func(e source.Entry) bool { return !isExcluded(e) })
	for path, input := range read(ctx, excluded, render.Result{}, tree, opts).Inputs {
		if isExcluded(input.Entry) && reading.Inputs[path] == nil {
			input.mark(Excluded, 0, string(input.Excluded))
			reading.Inputs[path] = input
		}
	}
	return reading
}

func read(ctx context.Context, entries []source.Entry, rendered render.Result, tree Tree, opts Options) *Reading {
	r := &reader{
		Reading: &Reading{
			Inputs: map[string]*Input{}, Lifecycles: map[string]*Lifecycle{},
			tree: tree, templates: map[Format][]source.File{},
		},
		Options: opts, renderedBy: map[string]string{},
		entries: map[string]source.Entry{}, claimed: map[string][]source.File{}, reported: map[string]bool{},
	}
	for _, entry := range entries {
		r.entries[entry.Path] = entry
	}
	r.readRendered(rendered)
	for i := 0; i < len(entries) && ctx.Err() == nil; i++ {
		r.offer(entries[i])
	}
	for _, format := range r.Formats {
		r.readClaimed(format)
	}
	r.recordUnclaimed()
	r.recordUnopened()
	return r.Reading
}

type reader struct {
	*Reading
	Options
	entries map[string]source.Entry  // by path
	claimed map[string][]source.File // by the format's name
	// renderedBy maps the target of each file that is only a renderer's input to the name of that renderer.
	renderedBy map[string]string
	// valuesMatchers each report whether a file looks like values for a source that was rendered.
	valuesMatchers []func(source.File) bool
	// unclaimed are the files that configure Kafka or were named, but that no format has claimed. A format may still use
	// them.
	unclaimed []unclaimedFile
	unopened  []source.Entry
	reported  map[string]bool // the texts of the errors
}

// unclaimedFile is a file that no format claims, with what its text shows.
type unclaimedFile struct {
	source.File
	undecodable bool
	// unread is nil unless the file configures Kafka.
	unread *Unread
}

// offer gives a file to the first format that claims it.
func (r *reader) offer(entry source.Entry) {
	if !entry.Named && !entry.IsFolder && !isCandidate(entry.Path) {
		return
	}
	file, err := r.load(entry)
	if err != nil {
		if !errors.Is(err, errNotKafka) {
			entry.Err = err
			r.unopened = append(r.unopened, entry)
		}
		return
	}
	file = withLineFeeds(file)
	if renderer := r.renderedBy[file.Target]; renderer != "" {
		r.setAside(file, renderer)
		return
	}
	switch format := r.formatOf(file); {
	case format == nil:
		f := unclaimedFile{File: file, undecodable: r.isUndecodable(file), unread: r.whyUnclaimed(file)}
		if f.Named || f.undecodable || f.unread != nil {
			r.unclaimed = append(r.unclaimed, f)
		}
	case slices.Contains(r.Skip, format):
		r.record(entry.Path, format).mark(Excluded, 0, "this command does not use it")
	default:
		r.claimed[format.Name()] = append(r.claimed[format.Name()], file)
	}
}

// withLineFeeds converts a YAML file whose lines end in a lone CR, which YAML allows.
func withLineFeeds(file source.File) source.File {
	if isYAML(file.Path) && !bytes.Contains(file.Text, []byte("\n")) {
		file.Text = bytes.ReplaceAll(file.Text, []byte("\r"), []byte("\n"))
	}
	return file
}

// formatOf returns the first format that claims a file, or nil.
func (r *reader) formatOf(file source.File) Format {
	if textfile.IsBinary(file.Text) {
		return nil
	}
	at := slices.IndexFunc(r.Formats, func(format Format) bool { return format.Claims(file) })
	if at < 0 {
		return nil
	}
	return r.Formats[at]
}

// isUndecodable reports whether a file looks binary, but a format would claim it if its NUL bytes were removed.
func (r *reader) isUndecodable(file source.File) bool {
	if !textfile.IsBinary(file.Text) {
		return false
	}
	file.Text = bytes.ReplaceAll(file.Text, []byte{0}, nil)
	return r.formatOf(file) != nil
}

// readClaimed runs a format on the files that it claimed, except for those that an earlier format has used.
func (r *reader) readClaimed(format Format) {
	files := slices.DeleteFunc(r.claimed[format.Name()], func(f source.File) bool { return r.isUsed(f.Path) })
	files = sortedByPath(files)
	if len(files) == 0 {
		return
	}
	recorder := &refusalRecorder{Tree: r.tree}
	result := format.Read(files, recorder)
	result.Errors = slices.Concat(slices.DeleteFunc(result.Errors, textfile.Refused), recorder.refusals)
	r.recordResult(format, files, result)

	if _, isListing := format.(Listing); isListing {
		files = nil
	}
	for _, file := range files {
		if input := r.Inputs[file.Path]; input != nil {
			input.Waivers = WaiversIn(file)
		}
	}
	r.Add(result.Parts)
	maps.Copy(r.Lifecycles, result.Lifecycles)
	r.Environments = append(r.Environments, result.Environments...)
	r.batches = append(r.batches, batch{format, files, result.Parts})
}

// isUsed reports whether a format or a renderer has taken a file. If a renderer gave up on a file, it is still to be
// read.
func (r *reader) isUsed(path string) bool {
	return r.Inputs[path] != nil && r.Inputs[path].Format != ""
}

func sortedByPath(files []source.File) []source.File {
	return slices.SortedFunc(slices.Values(files), func(a, b source.File) int { return cmp.Compare(a.Path, b.Path) })
}

// recordResult records what a format made of its files, and of those that they refer to.
func (r *reader) recordResult(format Format, files []source.File, result Result) {
	judged := result.Files()
	for _, env := range result.Environments {
		judged = append(judged, env.Files()...)
	}
	for _, path := range judged {
		r.record(path, format).mark(Judged, 0, "")
	}
	for _, use := range result.Used {
		input := r.record(use.File, format)
		input.mark(Judged, 0, "")
		if use.For != "" && use.For != use.File && !slices.Contains(input.UsedFor, use.For) {
			input.UsedFor = append(input.UsedFor, use.For)
		}
	}
	for _, err := range result.Errors {
		r.fail(err, format)
	}
	texts := map[string][]byte{}
	for _, file := range files {
		texts[file.Path] = file.Text
	}
	for _, unread := range result.Unread {
		// A format may reach an excluded file through a reference in another file.
		if _, wasWalked := r.entries[unread.File]; wasWalked || r.Excludes == nil || !r.Excludes(unread.File) {
			r.noteUnread(unread, texts[unread.File], format)
		}
	}
	for _, file := range files {
		if r.Inputs[file.Path] != nil {
			continue
		}
		if unread := r.sniff(file); unread != nil {
			r.noteUnread(*unread, file.Text, format)
		}
	}
}

// sniff returns why a file that no format has read is unread, or nil if it does not configure Kafka.
func (r *reader) sniff(file source.File) *Unread {
	found, ok := sniff.Find(r.tree.Name(file.Path), file.Text)
	if !ok {
		return nil
	}
	return &Unread{File: file.Path, Line: found.Line, Reason: found.Reason}
}

func (r *reader) noteUnread(unread Unread, wholeFile []byte, format Format) {
	input := r.record(unread.File, format)
	input.mark(Unsupported, unread.Line, unread.Reason)
	if unread.Text == nil {
		unread.Text = wholeFile
	}
	input.addUnjudged(unread.Text)
}

// recordUnclaimed records the files that no format has claimed or used.
func (r *reader) recordUnclaimed() {
	for _, file := range r.unclaimed {
		switch {
		case r.Inputs[file.Path] != nil:
		case file.undecodable:
			r.fail(textfile.Errorf(file.Path, 0, textfile.NotText), nil)
		case file.unread == nil:
			r.Errors = append(r.Errors, notKafkaError(file.File))
		default:
			r.noteUnread(*file.unread, file.Text, nil)
			if file.Named {
				r.Errors = append(r.Errors, textfile.Errorf(file.Path, file.unread.Line, "not judged: %s", file.unread.Reason))
			}
		}
	}
}

func notKafkaError(file source.File) error {
	why := "kafvet reads nodes' properties, Compose, Kubernetes, Terraform and topic files, " +
		"clients' and loggers' configs, what Kafka's tools describe, and its own snapshots"
	switch {
	case len(file.Text) == 0:
		why = "it is empty"
	case textfile.IsBinary(file.Text):
		why = "it is not text"
	}
	return textfile.Errorf(file.Path, 0, "not a Kafka input: %s", why)
}

// fail records an error, once, and marks its file as broken.
func (r *reader) fail(err error, format Format) {
	if r.reported[err.Error()] {
		return
	}
	r.reported[err.Error()] = true
	r.Errors = append(r.Errors, err)
	if fileErr, ok := errors.AsType[*textfile.Error](err); ok {
		r.record(fileErr.File, format).mark(Broken, fileErr.Line, fileErr.Err.Error())
	}
}

// record returns a file's record, and creates it if there is none. The format may be nil.
func (r *reader) record(path string, format Format) *Input {
	input := r.Inputs[path]
	if input == nil {
		entry, walked := r.entries[path]
		if !walked { // another file refers to it
			entry = source.Entry{Path: path, Target: path}
		}
		input = &Input{Entry: entry}
		r.Inputs[path] = input
	}
	if format != nil {
		input.Format = cmp.Or(input.Format, format.Name())
	}
	return input
}

// refusalRecorder is a Tree that keeps the errors of files refused for their size or kind. A format may assume that a
// file it cannot open exists only where the cluster runs. These files do exist, so their errors must be reported.
type refusalRecorder struct {
	Tree
	refusals []error
}

func (w *refusalRecorder) ReadFile(path string) (source.File, error) {
	file, err := w.Tree.ReadFile(path)
	if textfile.Refused(err) {
		w.refusals = append(w.refusals, textfile.ReadError(err))
	}
	return file, err
}
