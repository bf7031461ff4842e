package properties

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/template"
)

var (
	// ${provider:path:key} and ${VAR}, then Jinja, Go, ERB, shell, Python, Maven and sed styles.
	placeholder = regexp.MustCompile(`\$\{[^}]*\}|\{\{|\{%|<%|[%#]\{\w|\$\(|(^|\W)\$[A-Z_][A-Z0-9_]+\b|` +
		`(^|[^p])\{[A-Za-z_]\w*\}|@[A-Za-z_.]+@|__[A-Z][A-Z_]*__|%[A-Z][A-Z_]+%|(^|[^?])<[A-Za-z][\w -]*>`)
	leadingPlaceholder = regexp.MustCompile(`^(\{\{|\{%|\{#|<%|\$\{|\{[A-Za-z_]\w*\})`)
)

// silentTag stands for a tag that prints nothing.
const silentTag = "{% %}"

// isTag reports whether a line starts with template syntax in place of a key.
func isTag(raw string) bool { return leadingPlaceholder.MatchString(raw) }

// splitTemplate is split for a text that may be a template. It leaves out the lines whose tags print nothing.
func splitTemplate(text []byte) []entry {
	lines := template.Mask(textfile.Lines(text), func(tag template.Tag) string {
		if tag.Kind == template.Prints {
			return strings.ReplaceAll(tag.Text, "\n", " ")
		}
		return silentTag
	})
	return slices.DeleteFunc(split(lines), func(e entry) bool {
		return strings.Contains(e.raw, silentTag) && strings.TrimSpace(strings.ReplaceAll(e.raw, silentTag, "")) == ""
	})
}
