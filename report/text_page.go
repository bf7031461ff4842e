package report

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/quote"
)

// style is the parameters of an ANSI escape sequence.
type style string

const (
	plain   style = ""
	bold    style = "1"
	faint   style = "2"
	red     style = "1;31"
	green   style = "1;32"
	yellow  style = "1;33"
	blue    style = "1;34"
	magenta style = "1;35"
)

const (
	defaultWidth = 100
	indent       = "  "
)

var severityStyles = map[audit.Severity]style{audit.Error: red, audit.Warning: yellow, audit.Info: blue}

// textPage is text for a terminal. Text from the input passes through paint, which escapes its control characters.
type textPage struct {
	Options
	text bytes.Buffer
	// causeLimit is how many causes a rule shows, and how many reasons for unknowns and waivers a cluster shows.
	causeLimit int
}

func (p *textPage) paint(s style, text string) string {
	text = quote.Printable(text)
	if !p.Color || s == plain || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// line writes painted pieces on one line, however long.
func (p *textPage) line(pieces ...string) {
	p.text.WriteString(strings.TrimRight(strings.Join(pieces, ""), " ") + "\n")
}

// paragraph wraps and indents text.
func (p *textPage) paragraph(s style, text string) {
	width := cmp.Or(p.Width, defaultWidth) - len(indent)
	current := ""
	for word := range strings.SplitSeq(quote.Printable(text), " ") {
		if current != "" && utf8.RuneCountInString(current+word) > width {
			p.line(indent, p.paint(s, strings.TrimRight(current, " ")))
			current = ""
		}
		current += word + " "
	}
	if current = strings.TrimRight(current, " "); current != "" {
		p.line(indent, p.paint(s, current))
	}
}

// isAtLimit reports whether so many causes have been shown that the rest should only be counted.
func (p *textPage) isAtLimit(shown int) bool { return shown >= p.causeLimit && !p.Verbose }

// startBlock writes a blank line, unless the page is still empty.
func (p *textPage) startBlock() {
	if p.text.Len() > 0 {
		p.line()
	}
}

// shortList joins names. Of a long list it gives only the first few, unless the page is verbose.
func (p *textPage) shortList(names []string) string {
	const few = 3
	if len(names) <= few+1 || p.Verbose {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
}

func (p *textPage) flush(w io.Writer) error {
	_, err := p.text.WriteTo(w)
	return err
}
