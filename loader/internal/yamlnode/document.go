package yamlnode

import (
	"errors"
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/template"
)

// plainKey matches a key that an error may name. Anything else could be a piece of a secret.
var plainKey = regexp.MustCompile(`^[A-Za-z][\w./-]{0,80}$`)

// Document is one of a file's documents.
type Document struct {
	// Field is absent if the document is broken, or is a template of which no key can be read.
	Field
	// Err is its first fault. Broken means that none of it can be trusted. Every fault breaks it, except a repeated
	// key below the top level whose first value is a scalar.
	Err    error
	Broken bool
	// Repeats means that the fault is a repeated key.
	Repeats bool
	// Shallow means that it is a template of which only the top-level keys could be read.
	Shallow bool
	// Generated means that it has no key of its own, and that a template prints its content.
	Generated bool
	// Span is its lines, with the comments and the separator above them.
	Span Span
}

// Unread returns a field at the document's place, all of whose content is unknown for a reason.
func (d Document) Unread(reason string) Field {
	return Field{Node: Node{Line: d.Line}, src: d.src, doubt: reason}
}

// Read returns the documents of a file that may be a template. A broken one does not stop those after it.
func Read(path string, text []byte) []Document { return slices.Collect(Documents(path, text)) }

// Documents is [Read], one document at a time. Parsed YAML takes some twenty times the memory of its text.
func Documents(path string, text []byte) iter.Seq[Document] {
	src := &source{path: path, written: textfile.Lines(text), includes: map[int]int{}, indents: map[int]int{}}
	src.lines = template.Mask(src.written, src.standIn)
	return src.documents(src.asYAML)
}

// ReadLiteral is [Read] for a file in which the marks of a template, its comments aside, are only text.
func ReadLiteral(path string, text []byte) []Document {
	src := &source{path: path, written: textfile.Lines(text)}
	for _, line := range textfile.Lines(template.StripComments(text)) {
		if isDirective(line) {
			line = ""
		}
		src.lines = append(src.lines, template.Line{Text: line})
	}
	return slices.Collect(src.documents(func(start, end int) (lines []string, _ bool) {
		for _, line := range src.lines[start:end] {
			lines = append(lines, line.Text)
		}
		return lines, false
	}))
}

func isSeparator(line string) bool {
	rest, ok := strings.CutPrefix(line, "---")
	return ok && (rest == "" || rest[0] == ' ' || rest[0] == '\t' || hasStandIn(rest))
}

// isDirective reports whether a line states YAML's version, which the library takes only if it is 1.1.
func isDirective(line string) bool { return strings.HasPrefix(line, "%YAML ") }

// documents parses what stands between each two separators by itself, as kubectl does.
func (s *source) documents(asYAML linesAsYAML) iter.Seq[Document] {
	return func(yield func(Document) bool) {
		aliases := &expansion{sizes: map[*yaml.Node]int{}}
		for start, end := 0, 1; end <= len(s.lines) && aliases.line == 0; end++ {
			if end < len(s.lines) && !isSeparator(s.lines[end].Text) {
				continue
			}
			for _, doc := range s.between(start, end, asYAML, aliases) {
				if !yield(doc) {
					return
				}
			}
			start = end
		}
	}
}

// linesAsYAML returns the lines between two indexes as YAML, and whether they are a template.
type linesAsYAML func(start, end int) (lines []string, isTemplate bool)

// between returns the documents in the lines between two indexes.
func (s *source) between(start, end int, asYAML linesAsYAML, aliases *expansion) (docs []Document) {
	doc := Document{Field: Field{src: s}, Span: Span{start + 1, end}}
	lines, isTemplate := asYAML(start, end)
	roots, err := s.parse(lines, start, aliases)
	if err != nil && isTemplate && aliases.line == 0 {
		s.keepTopLevel(lines, start)
		roots, err = s.parse(lines, start, aliases)
		doc.Shallow = true
	}
	if err != nil || isTemplate && roots == nil {
		doc.Line, doc.Err, doc.Broken = start+1, err, err != nil
		doc.Generated = err == nil && slices.ContainsFunc(s.lines[start:end], printsContent)
		docs = append(docs, doc)
	}
	for _, root := range roots {
		docs = append(docs, doc.with(root))
	}
	return docs
}

// parse returns the documents in some lines that start at an index. Empty ones are left out.
func (s *source) parse(lines []string, start int, aliases *expansion) ([]*yaml.Node, error) {
	text := strings.Join(lines, "\n") + "\n"
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var roots []*yaml.Node
	for {
		var doc yaml.Node
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF):
			return roots, nil
		case err != nil:
			line, cause := locate([]byte(text), err)
			last := 1 + strings.Count(strings.TrimRight(text, "\n"), "\n")
			return nil, textfile.Errorf(s.path, start+min(line, last), "broken YAML: %s", cause)
		case len(doc.Content) > 0 && doc.Content[0].Tag != "!!null":
			shift(&doc, start)
			if aliases.measure(&doc); aliases.line > 0 {
				return nil, &textfile.Error{File: s.path, Line: aliases.line, Err: ErrAliases}
			}
			roots = append(roots, doc.Content[0])
		}
	}
}

func shift(n *yaml.Node, lines int) {
	n.Line += lines
	for _, child := range n.Content {
		shift(child, lines)
	}
}

// with returns the document with its content, or with the error for a key that repeats in it.
func (d Document) with(root *yaml.Node) Document {
	d.findRepeats(root, true)
	if d.Line = root.Line; !d.Broken {
		d.Field = Field{src: d.src}.child("", wrap(root, root.Line))
	}
	return d
}

// findRepeats notes the first key that repeats in a mapping. The library would take both, and kubectl, Compose and Spring neither.
func (d *Document) findRepeats(n *yaml.Node, isRoot bool) {
	if n.Kind == yaml.MappingNode {
		seen := make(map[string]int, len(n.Content)/2) // the index of each key
		for i := 0; i+1 < len(n.Content); i += 2 {
			key := n.Content[i]
			if key.Kind != yaml.ScalarNode || key.Tag == "!!merge" || hasStandIn(key.Value) {
				continue
			}
			if at, ok := seen[key.Value]; ok && d.src.together(n.Content[at].Line, key.Line) {
				d.noteRepeat(n.Content[at], key, isRoot)
				d.Broken = d.Broken || isRoot || n.Content[at+1].Kind != yaml.ScalarNode
			}
			seen[key.Value] = i
		}
	}
	for _, child := range n.Content {
		d.findRepeats(child, false)
	}
}

func (d *Document) noteRepeat(first, second *yaml.Node, isRoot bool) {
	if d.Err != nil {
		return
	}
	name, advice := "this key", "keep one of them"
	if plainKey.MatchString(second.Value) {
		name = "the key " + second.Value
	}
	if isRoot {
		advice = "merge the two, or put --- between two documents"
	}
	d.Repeats = true
	d.Err = textfile.Errorf(d.Path(), second.Line, "broken YAML: %s is at line %d too; %s", name, first.Line, advice)
}
