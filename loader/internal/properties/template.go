package properties

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/template"
)

var (
	// placeholder matches ${provider:path:key}, ${VAR}, and the styles of Jinja, Go, ERB, shell, Python, Maven and sed.
	placeholder = regexp.MustCompile(`\$\{[^}]*\}|\{\{|\{%|<%|[%#]\{\w|\$\(|(^|\W)\$[A-Z_][A-Z0-9_]+\b|` +
		`(^|[^p])\{[A-Za-z_]\w*\}|@[A-Za-z_.]+@|__[A-Z][A-Z_]*__|%[A-Z][A-Z_]+%|(^|[^?])<[A-Za-z][\w -]*>`)
	leadingPlaceholder = regexp.MustCompile(`^(\{\{|\{%|\{#|<%|\$\{|\{[A-Za-z_]\w*\})`)
)

// silentTag stands for a tag that prints nothing.
const silentTag = "{% %}"

// startsWithTag reports whether a line starts with template syntax in place of a key.
func startsWithTag(raw string) bool { return leadingPlaceholder.MatchString(raw) }

// splitTemplate is splitLines for a text that may be a template. It drops lines that hold only tags that print nothing.
func splitTemplate(text []byte) []logicalLine {
	lines := template.Mask(textfile.Lines(text), func(tag template.Tag) string {
		if tag.Kind == template.Prints {
			return strings.ReplaceAll(tag.Text, "\n", " ")
		}
		return silentTag
	})
	return slices.DeleteFunc(splitLines(lines), func(l logicalLine) bool {
		return strings.Contains(l.raw, silentTag) && strings.TrimSpace(strings.ReplaceAll(l.raw, silentTag, "")) == ""
	})
}
