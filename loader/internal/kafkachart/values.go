package kafkachart

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

const notLiteral = "the value comes from a template or from the deployer"

// Values are what a release gives the chart.
type Values struct {
	// Layers are mappings that Helm merges. The last wins.
	Layers []yamlnode.Field
	// IsPartial means that there are unseen values beneath the layers, so the chart's defaults may not apply.
	IsPartial bool
	// changedItem gives the index that a layer sets, for each layer that sets one item of a list.
	changedItem map[yamlnode.Field]int
}

// Set adds a layer as Helm's --set does, for an assignment at a line of a file. Setting a list, or an item of one,
// makes the list unknown.
func (v *Values) Set(name, value, file string, line int) {
	name, rest, isIndexed := strings.Cut(name, "[")
	if isIndexed || strings.HasPrefix(value, "{") {
		value = "${unknown}"
	}
	text := strconv.Quote(value)
	for _, key := range slices.Backward(strings.Split(strings.ReplaceAll(name, `\.`, "\x00"), ".")) {
		text = "{" + strconv.Quote(strings.ReplaceAll(key, "\x00", ".")) + ": " + text + "}"
	}
	for _, doc := range yamlnode.ReadLiteral(file, []byte(strings.Repeat("\n", max(0, line-1))+text)) {
		v.Layers = append(v.Layers, doc.Field)
		digits, _, _ := strings.Cut(rest, "]")
		if index, err := strconv.Atoi(digits); err == nil {
			if v.changedItem == nil {
				v.changedItem = map[yamlnode.Field]int{}
			}
			v.changedItem[doc.Field] = index
		}
	}
}

// list returns the list at a path, as it was before Set changed any items, and the indexes of those items.
func (v *Values) list(path string) (list yamlnode.Field, changed []int) {
	var before Values
	for _, layer := range v.Layers {
		if index, setsItem := v.changedItem[layer]; setsItem && layer.Get(strings.Split(path, ".")...).Exists() {
			changed = append(changed, index)
		} else {
			before.Layers = append(before.Layers, layer)
		}
	}
	return cmp.Or(before.get(path), v.get(path)), changed
}

// get returns the value at a dotted path, from the last layer that has it or may have it. It is absent if none does.
func (v *Values) get(path string) yamlnode.Field {
	for _, layer := range slices.Backward(v.Layers) {
		if f := layer.Get(strings.Split(path, ".")...); f.Tag() != "" || f.Unknown() != "" {
			return f
		}
	}
	return yamlnode.Field{}
}

// isSet reports whether the value at a path is there and is not empty.
func (v *Values) isSet(path string) bool {
	f := v.get(path)
	return f.Text() != "" || len(f.Items()) > 0 || f.IsMapping() && len(v.members(path)) > 0
}

// members returns the members of the mapping at a path, from every layer. Later ones take precedence.
func (v *Values) members(path string) (members []yamlnode.Field) {
	for _, layer := range v.Layers {
		members = append(members, layer.Get(strings.Split(path, ".")...).Members()...)
	}
	return members
}

// entry returns the value at a path, or nil if no layer has it.
func (v *Values) entry(path string) *nodeconfig.Entry {
	f := v.get(path)
	if f == (yamlnode.Field{}) {
		return nil
	}
	return entryOf(f)
}

// entryOr is entry, with the chart's default where no layer has the value. A default has no line.
func (v *Values) entryOr(path, fallback string) nodeconfig.Entry {
	if e := v.entry(path); e != nil {
		return *e
	}
	e := nodeconfig.Entry{Key: path[strings.LastIndex(path, ".")+1:], Value: fallback}
	if v.IsPartial {
		e.Value, e.Unknown = "", "the release has other values, which may set "+path
	}
	return e
}

// equals reports whether the value at a path is known, and is the given text.
func (v *Values) equals(path, text string) bool {
	e := v.entry(path)
	return e != nil && e.Unknown == "" && e.Value == text
}

// entryOf returns a field as an entry, or nil if it is absent.
func entryOf(f yamlnode.Field) *nodeconfig.Entry {
	e := f.Entry()
	if e == nil {
		return nil
	}
	e.File = f.Path()
	if e.Unknown != "" || !f.IsScalar() {
		e.Value, e.Unknown = "", notLiteral
	}
	return e
}

// printedEntry is entryOf for a value that the chart's template prints directly. Helm holds numbers as floats, so it
// prints a million as 1e+06.
func printedEntry(f yamlnode.Field) *nodeconfig.Entry {
	e := entryOf(f)
	if e != nil && (f.Tag() == "!!int" || f.Tag() == "!!float") {
		if x, err := strconv.ParseFloat(e.Value, 64); err == nil {
			e.Value = strconv.FormatFloat(x, 'g', -1, 64)
		}
	}
	return e
}
