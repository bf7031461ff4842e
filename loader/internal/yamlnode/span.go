package yamlnode

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// Span is a range of lines. It counts from 1, and includes both ends.
type Span struct{ First, Last int }

// Excerpt returns the given spans of the field's file. Other lines before the last span are blanked, so that line
// numbers stay the same.
func (f Field) Excerpt(spans ...Span) []byte {
	var kept []string
	for _, span := range spans {
		first, last := max(1, span.First), min(span.Last, len(f.src.original))
		if first <= last {
			kept = append(kept, make([]string, max(0, last-len(kept)))...)
			copy(kept[first-1:], f.src.original[first-1:last])
		}
	}
	return []byte(strings.Join(kept, "\n") + "\n")
}

// Lines returns the text of the given spans of the field's file, with nothing between them.
func (f Field) Lines(spans ...Span) []byte {
	var text []byte
	for _, span := range spans {
		for line := max(1, span.First); line <= min(span.Last, len(f.src.original)); line++ {
			text = append(append(text, f.src.original[line-1]...), '\n')
		}
	}
	return text
}

// Written returns the document as it is written.
func (d Document) Written() []byte {
	return []byte(strings.Join(d.src.original[d.Span.First-1:d.Span.Last], "\n") + "\n")
}

// Spans returns the lines of a value in the field's file: its own and, if it is an alias, those of its anchor.
func (f Field) Spans(value Node) []Span {
	if value.raw == nil {
		return nil
	}
	if value.raw.Line < value.Line {
		return []Span{f.src.span(value.raw.Line, value.raw), {value.Line, value.Line}}
	}
	return []Span{f.src.span(value.Line, value.raw)}
}

// span returns the lines of a value that starts at line first. The library does not say where a long scalar ends, so
// the span extends past the value's last node for as long as the lines are indented deeper than the first.
func (s *sourceFile) span(first int, n *yaml.Node) Span {
	for len(n.Content) > 0 {
		n = n.Content[len(n.Content)-1]
	}
	last := max(first, n.Line)
	if first > len(s.original) {
		return Span{first, last}
	}
	for next := last; next < len(s.original); next++ {
		if line := s.original[next]; strings.TrimSpace(line) != "" {
			if indentOf(line) <= indentOf(s.original[first-1]) {
				break
			}
			last = next + 1
		}
	}
	return Span{first, last}
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
