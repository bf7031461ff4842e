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

// laterTag names a line that could print any key. Java keeps the last value of a repeated key.
const laterTag = "a template line further down"

// Entries returns the assignments in a text that another format embeds. Lines count from the start of the text.
func Entries(text string) []nodeconfig.Entry {
	var lines []template.Line
	for _, line := range textfile.Lines([]byte(text)) {
		lines = append(lines, template.Line{Text: line})
	}
	var entries []nodeconfig.Entry
	for _, l := range splitLines(lines) {
		entries = append(entries, l.entry())
	}
	return entries
}

// TemplateEntries is [Entries] for a text that may be a template. It also returns the first line that could set any
// key, or 0.
func TemplateEntries(text []byte) (entries []nodeconfig.Entry, firstTagLine int) {
	for _, l := range splitTemplate(text) {
		if startsWithTag(l.raw) {
			firstTagLine = cmp.Or(firstTagLine, l.line)
			nodeconfig.MarkOverridable(entries, laterTag)
		} else {
			entries = append(entries, l.entry())
		}
	}
	return entries, firstTagLine
}

func (l logicalLine) entry() nodeconfig.Entry {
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
	return entry
}
