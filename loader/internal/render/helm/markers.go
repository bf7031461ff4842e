package helm

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/render/yamltree"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// Markers are numbers, so that a template can convert them. They stay below a million, which Helm prints as 1e+06.
const firstMarker, lastMarker = 700_001, 999_999

var (
	markerNumber = regexp.MustCompile(`[7-9]\d{5}`)
	booleanWord  = regexp.MustCompile(`^(?i:(true|yes|on)|(false|no|off))$`)
)

// markers replaces each value with a unique number, and finds those numbers in the output.
type markers struct {
	usage usageIndex
	// markComparedNumbers means that numbers are marked even if templates compare them. Most such templates
	// only check a range.
	markComparedNumbers bool
	// values holds the original value of each marker, starting with firstMarker.
	values []*yamltree.Node
	// numbers is the set of the numbers among those values.
	numbers map[float64]bool
}

func newMarkers(uses usageIndex, markComparedNumbers bool) *markers {
	return &markers{usage: uses, markComparedNumbers: markComparedNumbers, numbers: map[float64]bool{}}
}

// apply returns a copy of some values with a marker in place of each. If m is nil, it returns them unchanged.
func (m *markers) apply(values *yamltree.Node) *yamltree.Node {
	if m == nil {
		return values
	}
	marked := values.Clone()
	m.mark(marked, nil)
	return marked
}

func (m *markers) mark(n *yamltree.Node, keys []string) {
	for _, child := range n.Children {
		if n.Kind == yamltree.Mapping {
			m.mark(child, append(keys, child.Key))
		} else {
			m.mark(child, keys)
		}
	}
	if n.Kind != yamltree.Scalar {
		return
	}
	next := firstMarker + len(m.values)
	if next > lastMarker || !m.isSafeToMark(n, m.usage.of(keys)) {
		return
	}
	m.values = append(m.values, n.Clone())
	number, isNumber := n.Number()
	if isNumber {
		m.numbers[number] = true
	}
	isBoolean := !n.Quoted && booleanWord.MatchString(n.Text)
	n.Text = strconv.Itoa(next)
	if !isNumber && !isBoolean {
		n.Text = "m" + n.Text
	}
}

// isSafeToMark reports whether the output is likely to keep its shape when a marker replaces a value.
func (m *markers) isSafeToMark(n *yamltree.Node, how usage) bool {
	number, isNumber := n.Number()
	word := booleanWord.FindStringSubmatch(n.Text)
	isFalse := word != nil && word[2] != ""
	isEmpty := !n.Quoted && (isNumber && number == 0 || isFalse)
	switch {
	case n.Str() == "", strings.Contains(n.Text, "\n"), strings.Contains(n.Text, "{{"):
		return false
	case how&usedAsCount != 0, isEmpty && how != 0:
		return false
	case isNumber && m.markComparedNumbers && !strings.Contains(n.Text, "."):
		return true
	}
	return how&compared == 0
}

// trace moves the origin of each value that a marker explains to the line of the marked value. If the markers changed
// the shape of a template's output, some values may have been missed, so it returns that template's documents.
func (m *markers) trace(docs, marked []*document) (reshaped []*document) {
	counterpart := counterparts(docs, marked)
	failed := map[string]bool{}
	for _, doc := range docs {
		walkPairs(doc.Node, counterpart(doc), func(n, other *yamltree.Node) {
			if other == nil {
				failed[doc.helmPath] = true
				return
			}
			lines, theirs := strings.Split(n.Text, "\n"), strings.Split(other.Text, "\n")
			switch {
			case n.Lines == nil:
				m.moveOrigin(&n.Origin, n.Key, n.Text, other.Text)
			case len(lines) == len(theirs) && len(lines) == len(n.Lines):
				for i, line := range lines {
					key, _, _ := strings.Cut(line, "=")
					m.moveOrigin(&n.Lines[i], strings.TrimSpace(key), line, theirs[i])
				}
			}
		})
	}
	return slices.DeleteFunc(slices.Clone(docs), func(doc *document) bool { return !failed[doc.helmPath] })
}

// moveOrigin moves an origin to the value that produced a text, if the marked text reveals one. The key's origin moves
// too if the key has dots and is written with that value, in another file.
func (m *markers) moveOrigin(origin *source.Origin, key, text, marked string) {
	if text == marked {
		return
	}
	value := m.printedValue(text, marked)
	if value == nil {
		value = m.computedFrom(text, marked)
	}
	if value == nil {
		return
	}
	origin.Value = value.Origin.Value
	if value.Key == key && origin.Key.File != value.Origin.Key.File && strings.Contains(key, ".") {
		origin.Key = value.Origin.Key
	}
}

func (m *markers) valueOf(number float64) *yamltree.Node {
	if at := number - firstMarker; at >= 0 && at < float64(len(m.values)) && at == math.Trunc(at) {
		return m.values[int(at)]
	}
	return nil
}

// printedValue returns the value whose marker is in the marked text, provided that there is only one and that the real
// text has the value in its place.
func (m *markers) printedValue(text, marked string) *yamltree.Node {
	isReal := func(digits string) bool { return strings.Contains(text, digits) }
	found := slices.Compact(slices.DeleteFunc(markerNumber.FindAllString(marked, -1), isReal))
	if len(found) != 1 {
		return nil
	}
	number, _ := strconv.ParseFloat(found[0], 64)
	value := m.valueOf(number)
	if value == nil {
		return nil
	}
	before, after, _ := strings.Cut(marked, found[0])
	printed := &yamltree.Node{Text: strings.TrimSuffix(strings.TrimPrefix(text, before), after)}
	isInText := strings.Contains(strings.ToLower(text), strings.ToLower(value.Text))
	if !value.Equal(printed) && !booleanWord.MatchString(value.Text) && !isInText {
		return nil
	}
	return value
}

// computedFrom returns the one value from which a template computed a number by multiplying or adding, as when it
// converts days to milliseconds.
func (m *markers) computedFrom(text, marked string) (only *yamltree.Node) {
	afterEquals := func(s string) *yamltree.Node { return &yamltree.Node{Text: s[strings.LastIndexByte(s, '=')+1:]} }
	result, isNumber := afterEquals(text).Number()
	changed, isStillNumber := afterEquals(marked).Number()
	if !isNumber || !isStillNumber {
		return nil
	}
	for original := range m.numbers {
		for _, candidate := range []float64{changed * original / result, changed - result + original} {
			value := m.valueOf(candidate)
			if number, _ := value.Number(); value == nil || number != original || value == only {
				continue
			}
			if only != nil {
				return nil
			}
			only = value
		}
	}
	return only
}
