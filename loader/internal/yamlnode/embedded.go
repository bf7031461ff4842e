package yamlnode

import (
	"strings"
)

var standInsToUnknown = strings.NewReplacer(printingStandIn, "${unknown}", silentStandIn, "${unknown}")

// Embedded returns the text of a scalar that holds a file or a script. A literal block keeps its template tags. In any
// other scalar they are replaced with ${unknown}.
func (f Field) Embedded() string {
	if !f.IsLiteralBlock() || f.Text() == "" {
		return standInsToUnknown.Replace(f.Text())
	}
	var text strings.Builder
	margin := -1
	for _, line := range f.src.original[min(f.raw.Line, len(f.src.original)):] {
		if strings.TrimSpace(line) == "" {
			text.WriteByte('\n')
			continue
		}
		if margin < 0 {
			margin = indentOf(line)
		}
		if indentOf(line) < margin {
			break
		}
		text.WriteString(line[margin:] + "\n")
	}
	return text.String()
}

// EmbeddedLine maps a line of [Field.Embedded] to a line of the file. Only a literal block keeps its line breaks, so
// for any other scalar it returns the first line that contains word.
func (f Field) EmbeddedLine(line int, word string) int {
	if f.IsLiteralBlock() {
		return f.raw.Line + line
	}
	for _, span := range f.Spans(f.Node) {
		for at := span.First; at <= min(span.Last, len(f.src.original)); at++ {
			if strings.Contains(f.src.original[at-1], word) {
				return at
			}
		}
	}
	return f.Line
}
