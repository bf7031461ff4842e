package sniff

import (
	"regexp"
	"slices"
	"strings"
)

// maxDepth bounds the work of walking up from an entry. Deeper entries are placed at this depth.
const maxDepth = 64

// outline returns the entries of a text in YAML, JSON, HCL or anything like them, in order.
//
// It is not a real parser, because most of these texts are templates, scripts with a manifest inside, or fragments. It
// follows indentation across lines, and brackets within a line. It never fails, and it also reads inside block scalars.
func outline(text string) []*entry {
	o := &outliner{text: text}
	o.startDocument()
	for line := range strings.Lines(text) {
		o.end = o.at + len(strings.TrimRight(line, " \t\r\n"))
		next := o.at + len(line)
		o.readLine()
		o.at = next
	}
	for _, e := range slices.Backward(o.entries) {
		if e.parent != nil {
			e.parent.end = max(e.parent.end, e.end)
		}
	}
	return o.entries
}

type outliner struct {
	text    string
	at, end int // the rest of the line
	entries []*entry
	open    []openEntry // the document first
}

// openEntry is an entry that may get more children.
type openEntry struct {
	*entry
	// level is twice the column. A list item adds one, because YAML lets it start in the same column as its key.
	level     int
	bracketed bool
}

var (
	documentEnd = regexp.MustCompile(`^(---|EO[A-Z]{1,4}$)`) // EOF and the like end a here-document
	// onlyTags matches a line that has nothing but a template's tags. Their indentation means nothing.
	onlyTags = regexp.MustCompile(`^(\s*(\{\{[^}]*\}\}|\{%.*%\}|<%.*%>|%\{.*\}))+$`)
)

func (o *outliner) startDocument() {
	document := &entry{start: o.at, end: o.at}
	o.entries = append(o.entries, document)
	o.open = append(o.open[:0], openEntry{entry: document, level: -1})
}

func (o *outliner) rest() string { return o.text[o.at:o.end] }

func (o *outliner) top() *openEntry { return &o.open[len(o.open)-1] }

func (o *outliner) skipSpaces() { o.at = o.end - len(strings.TrimLeft(o.rest(), " \t")) }

func (o *outliner) startsItem() bool { return o.rest() == "-" || strings.HasPrefix(o.rest(), "- ") }

// add starts an entry below the innermost open one.
func (o *outliner) add(key string, start, level int) {
	if len(o.open) == maxDepth {
		o.open = o.open[:maxDepth-1]
	}
	e := &entry{key: key, start: start, end: o.at, parent: o.top().entry}
	e.parent.children = append(e.parent.children, e)
	o.entries = append(o.entries, e)
	o.open = append(o.open, openEntry{entry: e, level: level})
}

func (o *outliner) readLine() {
	lineStart := o.at
	if documentEnd.MatchString(o.rest()) {
		o.startDocument()
		return
	}
	o.skipSpaces()
	if o.rest() == "" || strings.IndexByte("{<%", o.rest()[0]) >= 0 && onlyTags.MatchString(o.rest()) {
		return
	}
	level := 2 * (o.at - lineStart)
	if o.startsItem() || strings.IndexByte("}]", o.rest()[0]) >= 0 {
		level++ // a closing bracket, too, belongs to what was opened at its column
	}
	for o.top().level >= level {
		o.open = o.open[:len(o.open)-1]
	}
	for o.startsItem() {
		o.add("", o.at, 2*(o.at-lineStart)+1)
		o.at++
		o.skipSpaces()
	}
	o.readTokens(2*(o.at-lineStart), o.top().start >= lineStart && len(o.open) > 1)
}

// readTokens reads the rest of a line. wantsValue means that the innermost entry has just been started.
func (o *outliner) readTokens(level int, wantsValue bool) {
	inBrackets := o.top().bracketed
	for o.skipSpaces(); o.at < o.end; o.skipSpaces() {
		start := o.at
		switch c := o.text[o.at]; {
		case (c == '{' || c == '[') && tagLength(o.rest()) == 0:
			if !wantsValue {
				o.add("", start, level)
			}
			o.top().bracketed = true
			o.top().level = min(o.top().level, level)
			o.at++
			inBrackets, wantsValue = true, false
		case c == '}' || c == ']' || c == ',':
			o.at++
			o.closeValue(c != ',')
			wantsValue = false
		case c == '&' && wantsValue: // a YAML anchor comes before the value
			anchor, _, _ := strings.Cut(o.rest(), " ")
			o.at += len(anchor)
		default:
			wantsValue = o.readScalar(level, wantsValue, inBrackets)
		}
	}
}

// closeValue closes the entries inside the innermost brackets. With bracketsToo, it also closes the bracketed entry.
func (o *outliner) closeValue(bracketsToo bool) {
	for i := len(o.open) - 1; i > 0; i-- {
		if !o.open[i].bracketed {
			continue
		}
		if bracketsToo {
			o.open[i].end = o.at
			i--
		}
		o.open = o.open[:i+1]
		return
	}
}

// readScalar reads a key or a value, and reports whether it was a key.
func (o *outliner) readScalar(level int, wantsValue, inBrackets bool) (isKey bool) {
	start := o.at
	isValue := wantsValue && o.top().key != ""
	scalar, length := cutScalar(o.rest(), isValue, inBrackets)
	o.at += length
	o.skipSpaces()
	if separator, ok := keySeparator(o.rest()); ok && !isValue {
		o.at += separator
		o.add(scalar, start, level)
		return true
	}
	if !wantsValue {
		o.add("", start, level)
	}
	o.top().value, o.top().end = scalar, o.at
	if !wantsValue {
		o.open = o.open[:len(o.open)-1]
	}
	return false
}

// keySeparator returns the length of the separator after a key. For the brace of an HCL block that is 0, because the
// brace still has to be read.
func keySeparator(rest string) (length int, ok bool) {
	switch {
	case strings.HasPrefix(rest, "=>"):
		return 2, true
	case strings.HasPrefix(rest, ":"), strings.HasPrefix(rest, "="):
		return 1, true
	}
	return 0, strings.HasPrefix(rest, "{")
}

// cutScalar returns the scalar at the start of a text without its quotes, and its length with them.
// The length is at least 1.
func cutScalar(text string, isValue, inBrackets bool) (scalar string, length int) {
	if quote := text[0]; quote == '"' || quote == '\'' {
		for i := 1; i < len(text); i++ {
			if text[i] == quote {
				return text[1:i], i + 1
			} else if text[i] == '\\' && quote == '"' {
				i++
			}
		}
		return text[1:], len(text)
	}
	for length < len(text) {
		if tag := tagLength(text[length:]); tag > 0 {
			length += tag
		} else if length > 0 && endsScalar(text[length:], isValue, inBrackets) {
			break
		} else {
			length++
		}
	}
	return strings.TrimRight(text[:length], " \t,"), length
}

// endsScalar reports whether an unquoted scalar ends just before rest.
func endsScalar(rest string, isValue, inBrackets bool) bool {
	switch rest[0] {
	case ',', '}', ']':
		return inBrackets
	case ':':
		return !isValue && (len(rest) == 1 || rest[1] == ' ' || rest[1] == '\t')
	case '=', '{':
		return !isValue
	}
	return false
}

// tagLength returns the length of the template tag or variable at the start of a text, or 0. An
// unclosed one takes the rest of the line.
func tagLength(text string) int {
	var closer string
	switch text[:min(2, len(text))] {
	case "{{":
		closer = "}}"
	case "{%", "${":
		closer = "}"
	case "<%":
		closer = "%>"
	default:
		return 0
	}
	if at := strings.Index(text, closer); at >= 0 {
		return at + len(closer)
	}
	return len(text)
}
