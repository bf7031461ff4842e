package properties

import (
	"cmp"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/template"
)

// The reasons for which an entry's value is unknown.
const (
	undecodableLine  = "Java cannot read the line that sets it"
	placeholderValue = "the value comes from a template or a config provider"
	conditionalLine  = "a template decides whether the line is there"
)

// Entries returns the assignments in a text that another format embeds. Lines count from the start of the text.
func Entries(text string) []nodeconfig.Entry {
	var lines []template.Line
	for _, line := range textfile.Lines([]byte(text)) {
		lines = append(lines, template.Line{Text: line})
	}
	return decodeAll(splitLines(lines))
}

// TemplateEntries is [Entries] for a text that may be a template. It also returns the first line that could set any
// key, or 0.
func TemplateEntries(text []byte) (entries []nodeconfig.Entry, firstTagLine int) {
	var literal []logicalLine
	for _, l := range splitTemplate(text) {
		if startsWithTag(l.raw) {
			firstTagLine = cmp.Or(firstTagLine, l.line)
		} else {
			literal = append(literal, l)
		}
	}
	return decodeAll(literal), firstTagLine
}

func decodeAll(lines []logicalLine) []nodeconfig.Entry {
	var entries []nodeconfig.Entry
	for _, l := range lines {
		key, value, err := l.decode()
		entry := nodeconfig.Entry{Key: key, Value: value, Line: l.line}
		switch {
		case err != nil:
			entry.Key, entry.Unknown = l.rawKey(), undecodableLine
		case placeholder.MatchString(value):
			entry.Unknown = placeholderValue
		case l.isConditional:
			entry.Unknown = conditionalLine
		}
		entries = append(entries, entry)
	}
	return entries
}
