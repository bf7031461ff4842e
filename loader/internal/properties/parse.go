// Package properties reads Java .properties files, and recognises those that configure a Kafka node.
package properties

import (
	"errors"
	"strings"

	"github.com/magiconair/properties"

	"github.com/kafvet/kafvet/loader/internal/template"
)

// logicalLine is a line of a properties file, joined with its continuation lines.
type logicalLine struct {
	line int    // where it starts
	raw  string // continuations joined, escapes as written
	// isIndented tells a file's own settings from those nested in another syntax, such as YAML.
	isIndented bool
	// isConditional means that a template decides whether the line is there.
	isConditional bool
}

var errEscape = errors.New(`\u must be followed by four hexadecimal digits; write a backslash as \\`)

const whitespace = " \t\f"

// splitLines finds the logical lines as java.util.Properties does. The library
// cannot do it: it has no line numbers, and misreads some continuations.
func splitLines(lines []template.Line) []logicalLine {
	var logical []logicalLine
	var current logicalLine
	var raw strings.Builder
	flush := func() {
		current.raw = raw.String()
		if current.raw != "" {
			logical = append(logical, current)
		}
		raw.Reset()
	}
	for i, natural := range lines {
		if natural.Erased {
			continue
		}
		line := strings.TrimLeft(natural.Text, whitespace)
		if raw.Len() == 0 {
			if line == "" || line[0] == '#' || line[0] == '!' {
				continue
			}
			current = logicalLine{line: i + 1, isIndented: line != natural.Text, isConditional: natural.Branch != nil}
		}
		if backslashes := len(line) - len(strings.TrimRight(line, `\`)); backslashes%2 == 1 {
			raw.WriteString(line[:len(line)-1])
			continue
		}
		raw.WriteString(line)
		flush()
	}
	flush()
	return logical
}

// decode returns the key and value, with escapes undone and bytes read as ISO-8859-1.
func (l logicalLine) decode() (key, value string, err error) {
	// Java allows an empty key and the library does not, so the key gets a temporary first letter.
	loader := properties.Loader{Encoding: properties.ISO_8859_1, DisableExpansion: true}
	decoded, err := loader.LoadBytes([]byte("k" + l.raw))
	if err != nil || decoded.Len() != 1 {
		return "", "", errEscape
	}
	key = decoded.Keys()[0]
	value, _ = decoded.Get(key)
	return key[1:], value, nil
}

// rawKey returns the key as it is written, with its escapes.
func (l logicalLine) rawKey() string {
	if end := strings.IndexAny(l.raw, "=:"+whitespace); end >= 0 {
		return l.raw[:end]
	}
	return l.raw
}
