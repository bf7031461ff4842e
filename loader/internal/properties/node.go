package properties

import (
	"fmt"
	"regexp"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/source"
)

var windowsPath = regexp.MustCompile(`[=:,\s][A-Za-z]:\\[^\\]`)

// IsNode reports whether a file is a broker's or a controller's config.
func IsNode(file source.File) bool {
	return !textfile.IsBinary(file.Text) && configuresNode(splitTemplate(file.Text))
}

// ReadNode reads a file of which [IsNode] is true.
func ReadNode(from source.File) nodeconfig.File {
	lines := splitTemplate(from.Text)
	file := nodeconfig.File{Path: from.Path}
	switch from.Mark {
	case textfile.UTF16Mark:
		// The settings are still read as they were meant, so that one run shows the user every problem.
		file.Note(1, "", cluster.Invalid,
			"the file is saved as UTF-16, in which Kafka finds no settings; save it as UTF-8 with no byte order mark")
	case textfile.UTF8Mark:
		lines = dropFirstLine(&file, lines)
	case textfile.NoMark:
	}
	for _, l := range lines {
		addLine(&file, l)
	}
	return file
}

// dropFirstLine drops the line that a byte order mark spoils: Java reads the mark as the start of the first key.
func dropFirstLine(file *nodeconfig.File, lines []logicalLine) []logicalLine {
	if lines[0].line != 1 {
		return lines
	}
	if key := lines[0].rawKey(); dottedKey.MatchString(key) || catalog.LatestKey(catalog.Broker, key) != nil {
		file.Note(1, key, cluster.Garbled,
			"the file starts with a byte order mark, which Kafka reads as part of this key; save it as UTF-8 with no mark")
	}
	return lines[1:]
}

func addLine(file *nodeconfig.File, l logicalLine) {
	rawKey := l.rawKey()
	if startsWithTag(l.raw) || placeholder.MatchString(rawKey) && !catalog.HasOtherReader(rawKey) {
		if file.Partial == "" {
			file.Partial = fmt.Sprintf("%s:%d is a template line that could set any key", file.Path, l.line)
		}
		nodeconfig.MarkOverridable(file.Entries, laterTag)
		return
	}
	key, value, err := l.decode()
	if err != nil {
		file.Note(l.line, "", cluster.Invalid, err.Error())
		if catalog.LatestKey(catalog.Broker, rawKey) != nil {
			file.Entries = append(file.Entries, nodeconfig.Entry{Key: rawKey, Line: l.line, Unknown: undecodableLine})
		}
		return
	}
	entry := nodeconfig.Entry{Key: key, Value: value, Line: l.line}
	switch {
	case placeholder.MatchString(value):
		entry.Unknown = placeholderValue
	case l.isConditional:
		entry.Unknown = conditionalLine
	case windowsPath.MatchString(l.raw) && catalog.LatestKey(catalog.Broker, key) != nil:
		file.Note(l.line, key, cluster.Garbled, `Java reads each backslash in this path as an escape; write / or \\`)
	}
	file.Entries = append(file.Entries, entry)
}
