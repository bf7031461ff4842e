package logging

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/template"
)

// unknownValue stands for a value of which nothing is known. Any value with ${ in it is not wholly known.
const unknownValue = "${?}"

// logsDir is the system property by which Kafka's scripts name the folder for logs.
const logsDir = "kafka.logs.dir"

var (
	variableName = regexp.MustCompile(`^(?:include\s*)?([@.$]*[A-Za-z_][\w.]*)?`)
	standIn      = regexp.MustCompile(`TEMPLATE\((\w*)\)`)
	nonWord      = regexp.MustCompile(`\W+`)
)

// masked is a file with stand-ins for its template tags, which every syntax here takes for plain text.
type masked struct {
	text string
	// conditional holds the lines that may not be there.
	conditional map[int]bool
	// open is the first line that leaves in doubt what else the file has, or 0.
	open int
}

func mask(text []byte) masked {
	t := masked{conditional: map[int]bool{}}
	lines := template.Mask(textfile.Lines(text), func(tag template.Tag) string {
		switch {
		case tag.Kind != template.Prints:
			return ""
		case tag.Alone:
			t.open = cmp.Or(t.open, tag.Line)
			return ""
		}
		name := variableName.FindStringSubmatch(tag.Code)[1]
		return "TEMPLATE(" + strings.Trim(nonWord.ReplaceAllString(name, "_"), "_") + ")"
	})
	texts := make([]string, len(lines))
	for i, line := range lines {
		if texts[i] = line.Text; line.Conditional {
			t.conditional[i+1] = true
		}
	}
	t.text = strings.Join(texts, "\n")
	return t
}

// value returns what a line sets, with a lookup in the place of each stand-in.
func (t *masked) value(line int, text string) string {
	if t.conditional[line] {
		return unknownValue
	}
	return unmask(strings.TrimSpace(text))
}

func (t *masked) isTemplate() bool {
	return t.open > 0 || len(t.conditional) > 0 || standIn.MatchString(t.text)
}

func unmask(text string) string { return standIn.ReplaceAllString(text, "$${template:$1}") }

func known(value string) bool { return !strings.Contains(value, "${") }

// lookup returns the text for ${name}, and false if the file does not hold it.
type lookup func(name string) (string, bool)

// expand replaces the lookups that it can. Of the others it keeps the names, and drops the defaults.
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
		out.WriteString(strings.TrimSuffix(before, "$")) // $${ only puts the lookup off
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
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}
