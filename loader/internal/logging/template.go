package logging

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/template"
)

// unknownValue stands for a value that is entirely unknown. Any value that contains ${ is at least partly unknown.
const unknownValue = "${?}"

// logsDir is the system property in which Kafka's scripts pass the log folder.
const logsDir = "kafka.logs.dir"

var (
	variableName = regexp.MustCompile(`^(?:include\s*)?([@.$]*[A-Za-z_][\w.]*)?`)
	standIn      = regexp.MustCompile(`TEMPLATE\((\w*)\)`)
	nonWord      = regexp.MustCompile(`\W+`)
)

// masked is a file whose template tags are replaced by stand-ins, which every syntax here parses as plain text.
type masked struct {
	text string
	// conditional holds the lines that the template may leave out.
	conditional map[int]bool
	// uncertainLine is the first line that could add or change any setting, or 0.
	uncertainLine int
	// tagLines holds each line that is only a tag which prints something.
	tagLines map[int]bool
}

func mask(text []byte) masked {
	m := masked{conditional: map[int]bool{}, tagLines: map[int]bool{}}
	lines := template.Mask(textfile.Lines(text), func(tag template.Tag) string {
		switch {
		case tag.Kind != template.Prints:
			return ""
		case tag.Alone:
			m.uncertainLine = cmp.Or(m.uncertainLine, tag.Line)
			m.tagLines[tag.Line] = true
			return ""
		}
		name := variableName.FindStringSubmatch(tag.Code)[1]
		return "TEMPLATE(" + strings.Trim(nonWord.ReplaceAllString(name, "_"), "_") + ")"
	})
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = line.Text
		if line.Conditional {
			m.conditional[i+1] = true
		}
	}
	m.text = strings.Join(texts, "\n")
	return m
}

// value returns the value that a line sets, with each stand-in turned into a lookup. It is unknown if
// the line is conditional.
func (m *masked) value(line int, text string) string {
	if m.conditional[line] {
		return unknownValue
	}
	return unmask(strings.TrimSpace(text))
}

func (m *masked) isTemplate() bool {
	return m.uncertainLine > 0 || len(m.conditional) > 0 || standIn.MatchString(m.text)
}

func unmask(text string) string { return standIn.ReplaceAllString(text, "$${template:$1}") }

func isKnown(value string) bool { return !strings.Contains(value, "${") }

// lookup returns the text for ${name}, or false if the file does not define it.
type lookup func(name string) (string, bool)

// expand replaces the lookups that it can resolve. The others keep their names and lose their defaults.
func (find lookup) expand(value string) string {
	const maxSteps, maxLength = 100, 4096 // a variable may refer to itself
	var out strings.Builder
	for range maxSteps {
		before, rest, found := strings.Cut(value, "${")
		if !found {
			return out.String() + value
		}
		end := closingBrace(rest)
		if end < 0 || len(value) > maxLength {
			break
		}
		out.WriteString(strings.TrimSuffix(before, "$")) // $${ only defers the lookup
		text, ok := find(rest[:end])
		if !ok {
			name, _, _ := strings.Cut(rest[:end], ":-")
			out.WriteString("${" + strings.TrimPrefix(name, "template:") + "}")
			text = ""
		}
		value = text + rest[end+1:]
	}
	return unknownValue
}

// closingBrace returns the index of the brace that closes one already open, or -1.
func closingBrace(text string) int {
	depth := 1
	for i := range len(text) {
		switch text[i] {
		case '{':
			depth++
		case '}':
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return -1
}
