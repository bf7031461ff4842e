package edit

import (
	"regexp"
	"sort"
	"strings"
)

const (
	byteOrderMark = "\ufeff"
	blanks        = " \t\f"
)

var lineEnds = regexp.MustCompile(`\r\n|\r|\n`)

// lines is a text and the spans of its lines, which count from 1. A final line end is followed by one empty line.
type lines struct {
	text  string
	spans []span // without the line ends and the byte order mark
}

func splitLines(text string) lines {
	l := lines{text: text}
	start := len(text) - len(strings.TrimPrefix(text, byteOrderMark))
	for _, end := range lineEnds.FindAllStringIndex(text, -1) {
		l.spans = append(l.spans, span{start, end[0]})
		start = end[1]
	}
	l.spans = append(l.spans, span{start, len(text)})
	return l
}

func (l lines) count() int         { return len(l.spans) }
func (l lines) start(n int) int    { return l.spans[n-1].start }
func (l lines) end(n int) int      { return l.spans[n-1].end }
func (l lines) line(n int) string  { return l.text[l.start(n):l.end(n)] }
func (l lines) isBlank(n int) bool { return l.indent(n) == l.line(n) }

func (l lines) indent(n int) string {
	return strings.TrimSuffix(l.line(n), strings.TrimLeft(l.line(n), blanks))
}

func (l lines) lineAt(offset int) int {
	return max(1, sort.Search(len(l.spans), func(i int) bool { return l.spans[i].start > offset }))
}

// startsLine reports whether only blanks stand before an offset.
func (l lines) startsLine(offset int) bool {
	n := l.lineAt(offset)
	return offset == l.start(n)+len(l.indent(n))
}

// lineEnd returns the characters that end a line. The last line has none, so it gets those of the line before.
func (l lines) lineEnd(n int) string {
	if n = min(n, l.count()-1); n == 0 {
		return "\n"
	}
	return l.text[l.end(n):l.start(n+1)]
}
