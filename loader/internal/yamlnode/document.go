package yamlnode

import (
	"errors"
	"io"
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/template"
)

// Document is one YAML document of a file.
type Document struct {
	// Field is the root. It is absent if the document is broken, or is a template with no readable key.
	Field
	// Err is the first error in the document.
	Err error
	// Broken means that none of the document can be trusted. Every error breaks it, except a duplicate key that is
	// below the top level and whose first value is a scalar.
	Broken bool
	// HasDuplicateKey means that Err is about a duplicate key.
	HasDuplicateKey bool
	// TopLevelOnly means that the document is a template, and only its top-level keys could be read.
	TopLevelOnly bool
	// Generated means that a template prints the whole document, which has no literal key.
	Generated bool
	// Span covers the document's lines, including the comments and the separator above them.
	Span Span
}

// AsUnknown returns a field at the document's position whose content is all unknown, for the given reason.
func (d Document) AsUnknown(reason string) Field {
	return Field{Node: Node{Line: d.Line}, src: d.src, whyUncertain: reason}
}

// Read returns the documents of a file that may be a template. It carries on after a broken document.
func Read(path string, text []byte) []Document { return slices.Collect(Documents(path, text)) }

// Documents is [Read], one document at a time. Parsed YAML takes some twenty times the memory of its text.
func Documents(path string, text []byte) iter.Seq[Document] {
	src := &sourceFile{path: path, original: textfile.Lines(text), tagBelow: map[int]int{}, tagIndents: map[int]int{}}
	src.masked = template.Mask(src.original, src.standIn)
	return src.documents(src.asYAML)
}

// ReadLiteral is [Read] for a file that is not a template. It drops template comments, and treats other tags as text.
func ReadLiteral(path string, text []byte) []Document {
	src := &sourceFile{path: path, original: textfile.Lines(text)}
	for _, line := range textfile.Lines(template.StripComments(text)) {
		if isDirective(line) {
			line = ""
		}
		src.masked = append(src.masked, template.Line{Text: line})
	}
	return slices.Collect(src.documents(func(start, end int) (lines []string, _ bool) {
		for _, line := range src.masked[start:end] {
			lines = append(lines, line.Text)
		}
		return lines, false
	}))
}

func isSeparator(line string) bool {
	rest, ok := strings.CutPrefix(line, "---")
	return ok && (rest == "" || rest[0] == ' ' || rest[0] == '\t' || hasStandIn(rest))
}

// isDirective reports whether a line is a %YAML directive. The library rejects any version but 1.1.
func isDirective(line string) bool { return strings.HasPrefix(line, "%YAML ") }

// documents splits the file at its separators and parses each piece on its own, as kubectl does.
func (s *sourceFile) documents(asYAML linesAsYAML) iter.Seq[Document] {
	return func(yield func(Document) bool) {
		aliases := &aliasCounter{sizes: map[*yaml.Node]int{}}
		for start, end := 0, 1; end <= len(s.masked) && aliases.errorLine == 0; end++ {
			if end < len(s.masked) && !isSeparator(s.masked[end].Text) {
				continue
			}
			for _, doc := range s.documentsBetween(start, end, asYAML, aliases) {
				if !yield(doc) {
					return
				}
			}
			start = end
		}
	}
}

// linesAsYAML returns the lines [start:end] in a form that can be parsed, and reports whether they have template tags.
type linesAsYAML func(start, end int) (lines []string, isTemplate bool)

// documentsBetween returns the documents in the lines [start:end].
func (s *sourceFile) documentsBetween(start, end int, asYAML linesAsYAML, aliases *aliasCounter) (docs []Document) {
	doc := Document{Field: Field{src: s}, Span: Span{start + 1, end}}
	lines, isTemplate := asYAML(start, end)
	roots, err := s.parse(lines, start, aliases)
	if err != nil && isTemplate && aliases.errorLine == 0 {
		s.keepTopLevel(lines, start)
		roots, err = s.parse(lines, start, aliases)
		doc.TopLevelOnly = true
	}
	if err != nil || isTemplate && roots == nil {
		doc.Line, doc.Err, doc.Broken = start+1, err, err != nil
		doc.Generated = err == nil && slices.ContainsFunc(s.masked[start:end], printsContent)
		docs = append(docs, doc)
	}
	for _, root := range roots {
		docs = append(docs, doc.withRoot(root))
	}
	return docs
}

// parse returns the roots of the non-empty documents in lines. start is the index of lines[0] in the file.
func (s *sourceFile) parse(lines []string, start int, aliases *aliasCounter) ([]*yaml.Node, error) {
	text := strings.Join(lines, "\n") + "\n"
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var roots []*yaml.Node
	for {
		var doc yaml.Node
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF):
			return roots, nil
		case err != nil:
			line, cause := textfile.SplitYAMLError([]byte(text), err)
			last := 1 + strings.Count(strings.TrimRight(text, "\n"), "\n")
			return nil, textfile.Errorf(s.path, start+min(line, last), "broken YAML: %s", cause)
		case len(doc.Content) > 0 && doc.Content[0].Tag != "!!null":
			shiftLines(&doc, start)
			aliases.measure(&doc)
			if aliases.errorLine > 0 {
				return nil, &textfile.Error{File: s.path, Line: aliases.errorLine, Err: ErrAliases}
			}
			roots = append(roots, doc.Content[0])
		}
	}
}

func shiftLines(n *yaml.Node, lines int) {
	n.Line += lines
	for _, child := range n.Content {
		shiftLines(child, lines)
	}
}

// withRoot returns the document with root as its content, unless a duplicate key breaks it.
func (d Document) withRoot(root *yaml.Node) Document {
	d.findDuplicateKeys(root, true)
	d.Line = root.Line
	if !d.Broken {
		d.Field = Field{src: d.src}.child("", wrap(root, root.Line))
	}
	return d
}
