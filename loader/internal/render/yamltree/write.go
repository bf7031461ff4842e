package yamltree

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/kafvet/kafvet/loader/internal/source"
)

var (
	// plainWord matches the strings that need no quotes, apart from typedWord, which YAML 1.1 reads as a boolean or null.
	plainWord = regexp.MustCompile(`^[A-Za-z][\w./-]*$`)
	typedWord = regexp.MustCompile(`^(?i:y|n|yes|no|on|off|true|false|null)$`)
)

// Files writes documents as YAML, grouped by the file that each starts in. Every value gets a line of its own, so that
// each line has one origin. The library's encoder neither promises that nor reports where it put a value.
func Files(docs []*Node) []source.File {
	byPath := map[string][]*Node{}
	for _, doc := range docs {
		byPath[doc.Origin.Key.File] = append(byPath[doc.Origin.Key.File], doc)
	}
	var files []source.File
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		w := write(byPath[path])
		file := source.NewFile(path, w.text)
		file.Origins = w.origins
		files = append(files, file)
	}
	return files
}

// Text returns some documents as YAML.
func Text(docs ...*Node) []byte { return write(docs).text }

type writer struct {
	text    []byte
	origins []source.Origin
}

func write(docs []*Node) *writer {
	w := &writer{}
	for i, doc := range docs {
		if i > 0 {
			w.line("---", doc.Origin)
		}
		first := len(w.origins)
		w.value(doc, "", "")
		w.origins[first].Key = doc.Origin.Key
	}
	return w
}

func (w *writer) line(text string, origin source.Origin) {
	w.text = append(w.text, text...)
	w.text = append(w.text, '\n')
	w.origins = append(w.origins, origin)
}

// value writes a value. Its first line starts with lead, and the other lines with indent.
func (w *writer) value(n *Node, lead, indent string) {
	if len(n.Children) == 0 {
		w.leaf(n, lead, indent)
		return
	}
	for _, child := range n.Children {
		switch {
		case n.Kind == List:
			w.value(child, lead+"- ", indent+"  ")
		case len(child.Children) == 0:
			w.leaf(child, lead+quote(child.Key)+": ", indent+"  ")
		default:
			w.line(lead+quote(child.Key)+":", child.Origin)
			w.value(child, indent+"  ", indent+"  ")
		}
		lead = indent
	}
}

func (w *writer) leaf(n *Node, lead, indent string) {
	switch text := strings.ReplaceAll(n.Text, "\r\n", "\n"); {
	case n.Kind == Mapping:
		w.line(lead+"{}", n.Origin)
	case n.Kind == List:
		w.line(lead+"[]", n.Origin)
	case n.IsNull():
		w.line(lead+"null", n.Origin)
	case indent != "" && fitsBlock(text):
		w.block(n, text, lead, indent)
	case n.Quoted || strings.Contains(text, "\n"):
		w.line(lead+quote(n.Text), n.Origin)
	default:
		w.line(lead+n.Text, n.Origin)
	}
}

// fitsBlock reports whether a text can be written as a literal block: it has several lines and needs no escapes.
func fitsBlock(text string) bool {
	needsEscape := func(r rune) bool {
		return r != '\n' && r != '\t' && (!unicode.IsGraphic(r) || r == unicode.ReplacementChar)
	}
	return strings.Contains(text, "\n") && strings.TrimSpace(text) != "" && !strings.ContainsFunc(text, needsEscape)
}

func (w *writer) block(n *Node, text, lead, indent string) {
	header := "|"
	if unicode.IsSpace(rune(text[0])) {
		header += "2"
	}
	text, endsLine := strings.CutSuffix(text, "\n")
	switch {
	case !endsLine:
		header += "-"
	case strings.HasSuffix(text, "\n"):
		header += "+"
	}
	w.line(lead+header, n.Origin)
	for i, line := range strings.Split(text, "\n") {
		origin := n.Origin
		if i < len(n.Lines) {
			origin = n.Lines[i]
		}
		w.line(indent+line, origin)
	}
}

// quote returns a string as a YAML scalar. Every Go escape is valid in YAML too.
func quote(text string) string {
	if plainWord.MatchString(text) && !typedWord.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}
