package helm

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/render/yamltree"
	"github.com/kafvet/kafvet/loader/internal/source"
	"github.com/kafvet/kafvet/loader/internal/template"
)

// hole stands in a template's line for what a tag prints.
const hole = "\x00"

// layout is a template's lines, as patterns for the lines that they print.
type layout struct {
	file source.File
	// literal holds the lines that have no hole, by their text. Patterns are the rest.
	literal  map[string][]match
	patterns []pattern
	// printers are the lines that are nothing but a hole.
	printers []match
}

// match is a line of a template that may have printed a line of output.
type match struct {
	// section counts the document separators above it.
	section, line int
	// score is how much of it is literal.
	score int
}

type pattern struct {
	match
	// pieces are what stands around the holes.
	pieces []string
}

func newLayout(file source.File) *layout {
	l := &layout{file: file, literal: map[string][]match{}}
	section := 0
	for i, line := range template.Mask(textfile.Lines(file.Text), func(tag template.Tag) string {
		if tag.Kind == template.Prints {
			return hole
		}
		return ""
	}) {
		text := strings.TrimSpace(line.Text)
		at := match{section: section, line: i + 1, score: len(strings.ReplaceAll(text, hole, ""))}
		switch {
		case strings.HasPrefix(text, "---"):
			section++
		case text == "":
		case !strings.Contains(text, hole):
			at.score++ // it beats a pattern whose holes are empty
			l.literal[text] = append(l.literal[text], at)
		case at.score == 0:
			l.printers = append(l.printers, at)
		default:
			l.patterns = append(l.patterns, pattern{at, strings.Split(text, hole)})
		}
	}
	return l
}

// matches returns the lines that may have printed a text.
func (l *layout) matches(text string) []match {
	found := slices.Clip(l.literal[text])
	for _, p := range l.patterns {
		if p.fits(text) {
			found = append(found, p.match)
		}
	}
	return found
}

func (p pattern) fits(text string) bool {
	last := len(p.pieces) - 1
	text, ok := strings.CutPrefix(text+" ", p.pieces[0]) // a hole at the end may go on in the next line
	for _, piece := range p.pieces[1:last] {
		if ok {
			_, text, ok = strings.Cut(text, piece)
		}
	}
	return ok && strings.HasSuffix(strings.TrimSuffix(text, " "), p.pieces[last])
}

// locator finds the lines that printed the documents of one rendering.
type locator struct {
	*project
	// partials are the templates that only others include.
	partials []*layout
	// texts holds, for each line of a long value or of a file that templates may read, where it is written.
	texts map[string]source.Origin
	// found remembers the matches of each line, as most lines repeat.
	found map[*layout]map[string][]match
}

// locate gives each value the line of a template that printed it. That may be a line that prints a value from elsewhere.
func (p *project) locate(docs []*document, values []*yamltree.Node) {
	l := &locator{project: p, texts: map[string]source.Origin{}, found: map[*layout]map[string][]match{}}
	for _, c := range slices.Backward(p.all()) {
		for _, name := range slices.Sorted(maps.Keys(c.files)) {
			switch ref := (templateRef{c, name}); {
			case isTemplate(name) && isPartial(name):
				l.partials = append(l.partials, p.layouts[ref])
			case p.data[ref] != nil:
				p.data[ref].Walk(l.addText)
			case !isTemplate(name) && name != manifestName && !textfile.IsBinary(ref.file().Text):
				l.addText(yamltree.FromFile("", ref.file()))
			}
		}
	}
	for _, doc := range values {
		doc.Walk(l.addText)
	}
	for _, doc := range docs {
		l.locate(doc)
	}
}

func (l *locator) addText(n *yamltree.Node) {
	lines := strings.Split(n.Text, "\n")
	for i, origin := range n.Lines {
		l.texts[strings.TrimSpace(lines[i])] = origin
	}
}

func (l *locator) matches(in *layout, text string) []match {
	if l.found[in] == nil {
		l.found[in] = map[string][]match{}
	}
	found, ok := l.found[in][text]
	if !ok {
		found = in.matches(text)
		l.found[in][text] = found
	}
	return found
}

func (l *locator) locate(doc *document) {
	own := l.layouts[doc.template]
	section := l.sectionOf(doc, own)
	origins := make([]source.Origin, len(doc.lines)+1) // by line of the document
	previous, start := 0, 0
	for i, text := range doc.lines {
		text = strings.TrimSpace(text)
		line, isMatch := best(l.matches(own, text), section, previous)
		if isMatch {
			previous = line
		} else if line, isMatch = best(own.printers, section, previous); !isMatch {
			line = max(previous, 1)
		}
		if origins[i+1] = own.file.Origin(line); previous != line {
			origins[i+1] = cmp.Or(l.elsewhere(text), origins[i+1])
		}
		if i+1 == doc.Origin.Key.Line {
			start = line
		}
	}
	at := func(line int) source.Origin { return origins[min(line, len(origins)-1)] }
	namespace := doc.Get("metadata", "namespace")
	if namespace.Str() == "default" && own.literal[strings.TrimSpace(doc.lines[namespace.Origin.Key.Line-1])] == nil {
		doc.Get("metadata").Delete("namespace") // it is the release's, which the deployer chooses
	}
	doc.Walk(func(n *yamltree.Node) {
		n.Origin = source.Origin{Key: at(n.Origin.Key.Line).Key, Value: at(n.Origin.Value.Line).Value}
		for i, line := range n.Lines {
			n.Lines[i] = at(line.Value.Line)
		}
	})
	doc.Origin = own.file.Origin(max(start, 1))
}

// sectionOf returns the template's document that best fits one of the output.
func (l *locator) sectionOf(doc *document, own *layout) (section int) {
	scores := map[int]int{}
	for _, text := range doc.lines {
		counted := -1
		for _, m := range l.matches(own, strings.TrimSpace(text)) {
			if m.section != counted {
				scores[m.section], counted = scores[m.section]+m.score, m.section
			}
		}
	}
	if len(scores) == 0 && len(own.printers) > 0 {
		return own.printers[0].section
	}
	for other, score := range scores {
		if score > scores[section] || score == scores[section] && other < section {
			section = other
		}
	}
	return section
}

// best returns the most literal of the matches in a section and, of equals, the first after a line.
func best(matches []match, section, after int) (line int, ok bool) {
	var chosen match
	for _, m := range matches {
		isNext := m.score == chosen.score && chosen.line <= after && m.line > after
		if m.section == section && (!ok || m.score > chosen.score || isNext) {
			chosen, ok = m, true
		}
	}
	return chosen.line, ok
}

// elsewhere returns where a line that its template does not have is written, if that is in just one place.
func (l *locator) elsewhere(text string) (origin source.Origin) {
	if origin, ok := l.texts[text]; ok {
		return origin
	}
	highest, count := len(": "), 0 // a pattern such as {{ $key }}: {{ $value }} fits anything
	for _, partial := range l.partials {
		for _, m := range l.matches(partial, text) {
			if m.score > highest {
				origin, highest, count = partial.file.Origin(m.line), m.score, 0
			}
			if m.score == highest {
				count++
			}
		}
	}
	if count != 1 {
		return source.Origin{}
	}
	return origin
}
