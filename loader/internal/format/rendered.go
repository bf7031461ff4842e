package format

import (
	"slices"

	"github.com/kafvet/kafvet/loader/internal/render"
	"github.com/kafvet/kafvet/loader/internal/sniff"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// Wants reports whether a file configures Kafka, and so whether its source is worth rendering.
func (o Options) Wants(file source.File) bool {
	file = withLineFeeds(file)
	if slices.ContainsFunc(o.ReadRendered, func(format Format) bool { return format.Claims(file) }) {
		return true
	}
	_, found := sniff.Find(file.Path, file.Text)
	return found
}

// readRendered reads what the renderers have made, and records what they could not make.
func (r *reader) readRendered(rendered render.Result) {
	r.valuesMatchers = rendered.LooksLikeValues
	for _, output := range rendered.Outputs {
		r.readOutput(output)
	}
	for _, unread := range rendered.Unread {
		if !r.Excludes(unread.File) {
			r.noteUnread(Unread(unread), nil, nil)
		}
	}
	for _, idle := range rendered.Idle {
		if !r.Excludes(idle.File) && slices.ContainsFunc(idle.Texts, declaresTopicOrBroker) {
			r.noteUnread(Unread(idle.Unread), nil, nil)
			r.Inputs[idle.File].Idle = true
		}
	}
	for _, err := range rendered.Errors {
		if file, _ := fileOf(err); !r.Excludes(file) {
			r.fail(err, nil)
		}
	}
}

// whyUnclaimed returns why a file that no format claims is unread, or nil if it does not configure Kafka.
func (r *reader) whyUnclaimed(file source.File) *Unread {
	unread := r.sniff(file)
	matchesFile := func(matches func(source.File) bool) bool { return matches(file) }
	if unread != nil && slices.ContainsFunc(r.valuesMatchers, matchesFile) {
		unread.Reason = "it looks like a chart's values, but is in no environment; give it with --values or clusters[].values"
	}
	return unread
}

func declaresTopicOrBroker(file source.File) bool {
	return sniff.DeclaresTopicOrBroker(file.Path, file.Text)
}

// readOutput reads the files of one environment, and moves their parts to the source lines that they were rendered
// from.
func (r *reader) readOutput(output render.Output) {
	files := slices.DeleteFunc(slices.Clone(output.Files), func(f source.File) bool { return r.Excludes(f.Path) })
	result, asWritten := r.readRenderedFiles(files)
	origins := newOriginMapper(files)
	env := Environment{Environment: output.Environment, Parts: origins.moveParts(result.Parts)}

	inputs := slices.DeleteFunc(slices.Clone(output.Inputs), func(file string) bool { return asWritten[file] })
	for _, file := range inputs {
		r.renderedBy[r.tree.Target(file)] = output.Renderer
	}
	if len(env.Files()) > 0 {
		judged := slices.DeleteFunc(slices.Concat(origins.files(), []string{env.File}, env.Values), func(file string) bool {
			return file == ""
		})
		for _, file := range judged {
			r.recordRendered(file, output.Renderer)
		}
		env.Uses = slices.Compact(slices.Sorted(slices.Values(append(judged, inputs...))))
		r.Environments = append(r.Environments, env)
	}
	for _, err := range result.Errors {
		r.fail(origins.moveError(err), nil)
	}
	for _, unread := range result.Unread {
		// A file that is only copied into the output, as into a ConfigMap, gets its record when it is read as written.
		moved := origins.moveUnread(unread)
		if _, wasWalked := r.entries[moved.File]; !wasWalked || r.renderedBy[r.tree.Target(moved.File)] != "" {
			r.noteUnread(moved, nil, nil)
		}
	}
}

// readRenderedFiles runs the formats on rendered files. asWritten holds the files whose format reads the template and
// not its output.
func (r *reader) readRenderedFiles(files []source.File) (all Result, asWritten map[string]bool) {
	asWritten = map[string]bool{}
	claimed := map[Format][]source.File{}
	for _, file := range files {
		format := r.formatOf(file)
		claimed[format] = append(claimed[format], file)
		asWritten[file.Path] = format != nil && !slices.Contains(r.ReadRendered, format)
	}
	for _, format := range r.ReadRendered {
		if len(claimed[format]) > 0 {
			result := format.Read(claimed[format], r.tree)
			all.Add(result.Parts)
			all.Used = append(all.Used, result.Used...)
			all.Unread = append(all.Unread, result.Unread...)
			all.Errors = append(all.Errors, result.Errors...)
		}
	}
	mentioned := all.mentionedFiles()
	for _, file := range files {
		if mentioned[file.Path] || asWritten[file.Path] {
			continue
		}
		if unread := r.sniff(file); unread != nil {
			all.Unread = append(all.Unread, *unread)
		}
	}
	return all, asWritten
}

// recordRendered records that a file contributed to a renderer's output.
func (r *reader) recordRendered(path, renderer string) {
	input := r.record(path, nil)
	input.mark(Rendered, 0, "")
	if input.Format != "" {
		return
	}
	input.Format = renderer
	if file, err := r.tree.ReadFile(path); err == nil { // the renderer has reported any error
		input.Waivers = WaiversIn(file)
	}
}

// setAside keeps a renderer's input away from the formats. The file still gets a record if it configures Kafka or was
// named.
func (r *reader) setAside(file source.File, renderer string) {
	format := r.formatOf(file)
	if format != nil || file.Named || r.sniff(file) != nil {
		r.recordRendered(file.Path, renderer)
	}
	if slices.Contains(r.ReadRendered, format) {
		r.templates[format] = append(r.templates[format], file)
	}
}

// UnrenderedParts returns the parts that the files would give if nothing were rendered, and whether those can differ
// from the real ones.
func (r *Reading) UnrenderedParts() (parts Parts, differs bool) {
	for _, b := range r.batches {
		if r.templates[b.format] == nil {
			parts.Add(b.parts)
		}
	}
	for format, files := range r.templates {
		if at := slices.IndexFunc(r.batches, func(b batch) bool { return b.format == format }); at >= 0 {
			files = slices.Concat(files, r.batches[at].files)
		}
		parts.Add(format.Read(sortedByPath(files), r.tree).Parts)
	}
	return parts, len(r.templates) > 0
}
