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

// hole replaces each tag that prints something in a template's line.
const hole = "\x00"

// layout holds a template's lines as patterns, to match against the lines of its output.
type layout struct {
	file source.File
	// literal holds the lines that have no hole, by their text. patterns holds those with both holes and text.
	literal  map[string][]match
	patterns []pattern
	// holeOnly holds the lines that are nothing but holes.
	holeOnly []match
}

// match is a line of a template that may have printed a line of output.
type match struct {
	// section counts the document separators above it.
	section, line int
	// score is the length of its literal text.
	score int
}

type pattern struct {
	match
	// pieces are the literal texts around the holes.
	pieces []string
}

func newLayout(file source.File) *layout {
	l := &layout{file: file, literal: map[string][]match{}}
	masked := template.Mask(textfile.Lines(file.Text), func(tag template.Tag) string {
		if tag.Kind == template.Prints {
			return hole
		}
		return ""
	})
	section := 0
	for i, line := range masked {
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
			l.holeOnly = append(l.holeOnly, at)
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
	text, ok := strings.CutPrefix(text+" ", p.pieces[0]) // a hole at the end may continue on the next line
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
	// partials are the templates that exist only to be included by others.
	partials []*layout
	// textOrigins maps each line of a multi-line value, or of a file that templates may read, to where it is written.
	textOrigins map[string]source.Origin
	// matchCache remembers the matches of each line, because most lines repeat.
	matchCache map[*layout]map[string][]match
}

// locate traces each value to the template's line that printed it, even if that line got the value from elsewhere.
func (p *project) locate(docs []*document, values []*yamltree.Node) {
	l := &locator{project: p, textOrigins: map[string]source.Origin{}, matchCache: map[*layout]map[string][]match{}}
	for _, c := range slices.Backward(p.withSubcharts()) {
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
		l.textOrigins[strings.TrimSpace(lines[i])] = origin
	}
}

func (l *locator) matches(in *layout, text string) []match {
	if l.matchCache[in] == nil {
		l.matchCache[in] = map[string][]match{}
	}
	found, ok := l.matchCache[in][text]
	if !ok {
		found = in.matches(text)
		l.matchCache[in][text] = found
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
		line, isMatch := bestMatch(l.matches(own, text), section, previous)
		if isMatch {
			previous = line
		} else if holeLine, ok := bestMatch(own.holeOnly, section, previous); ok {
			line = holeLine
		} else {
			line = max(previous, 1)
		}
		origins[i+1] = own.file.Origin(line)
		if previous != line {
			origins[i+1] = cmp.Or(l.findElsewhere(text), origins[i+1])
		}
		if i+1 == doc.Origin.Key.Line {
			start = line
		}
	}
	at := func(line int) source.Origin { return origins[min(line, len(origins)-1)] }
	namespace := doc.Get("metadata", "namespace")
	if namespace.Str() == "default" && own.literal[strings.TrimSpace(doc.lines[namespace.Origin.Key.Line-1])] == nil {
		doc.Get("metadata").Delete("namespace") // it is the release's namespace, which the deployer chooses
	}
	doc.Walk(func(n *yamltree.Node) {
		n.Origin = source.Origin{Key: at(n.Origin.Key.Line).Key, Value: at(n.Origin.Value.Line).Value}
		for i, line := range n.Lines {
			n.Lines[i] = at(line.Value.Line)
		}
	})
	doc.Origin = own.file.Origin(max(start, 1))
}

// sectionOf returns the index of the document in a template that best fits a document in the output.
func (l *locator) sectionOf(doc *document, own *layout) (section int) {
	scores := map[int]int{}
	for _, text := range doc.lines {
		counted := -1
		for _, m := range l.matches(own, strings.TrimSpace(text)) {
			if m.section != counted {
				scores[m.section] += m.score
				counted = m.section
			}
		}
	}
	if len(scores) == 0 && len(own.holeOnly) > 0 {
		return own.holeOnly[0].section
	}
	for other, score := range scores {
		if score > scores[section] || score == scores[section] && other < section {
			section = other
		}
	}
	return section
}

// bestMatch returns the line of the match in a section that has the most literal text. In a tie, it prefers the first
// one after a given line.
func bestMatch(matches []match, section, after int) (line int, ok bool) {
	var chosen match
	for _, m := range matches {
		isNext := m.score == chosen.score && chosen.line <= after && m.line > after
		if m.section == section && (!ok || m.score > chosen.score || isNext) {
			chosen, ok = m, true
		}
	}
	return chosen.line, ok
}

// findElsewhere returns the origin of an output line that its own template does not have. It looks among the values and
// files, and then for a single best match among the partials.
func (l *locator) findElsewhere(text string) (origin source.Origin) {
	if origin, ok := l.textOrigins[text]; ok {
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
