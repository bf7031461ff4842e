// Package jinja renders Jinja templates as Ansible does, when only some of the variables are known.
//
// gonja parses the templates, but this package evaluates them, for three reasons: each value must carry the line that
// gave it, an unknown value must spread to everything that depends on it, and the work must be bounded. Nothing here
// opens a file or runs a program.
package jinja

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/source"
)

// Value is a Python value, and where it was written.
type Value struct {
	// Data is nil, a bool, int, float64, string, *List, *Dict, Unknown or Undefined. In a variable that is not yet
	// rendered, it may also be Verbatim.
	Data any
	// At is the line to edit to change the value. It is zero if that line is in the template.
	At source.Position
	// Block means that the value is a multi-line text, whose lines start on the line after At.
	Block bool
}

type (
	// Unknown is the Data of a value that cannot be worked out from the files.
	Unknown struct{}
	// Undefined is the Data of a variable or key that does not exist.
	Undefined struct{}
)

var (
	unknown   = Value{Data: Unknown{}}
	undefined = Value{Data: Undefined{}}
)

// List is a list or a tuple.
type List struct {
	Items []Value

	tuple bool
	// hasUnknownChange means that the template has changed the list in a way that is not known.
	hasUnknownChange bool
}

// Dict is a dictionary. It keeps the order of its keys.
type Dict struct {
	Pairs []Pair

	index            map[any]int
	hasUnknownChange bool
}

// Pair is a key of a dictionary, which is a scalar, and its value.
type Pair struct{ Key, Value Value }

// Get returns the value of a key, which may be Undefined.
func (d *Dict) Get(key any) Value {
	if at, ok := d.index[key]; ok {
		return d.Pairs[at].Value
	}
	return undefined
}

// Set sets the value of a key. An existing key keeps its position.
func (d *Dict) Set(key, value Value) {
	if at, ok := d.index[key.Data]; ok {
		d.Pairs[at] = Pair{key, value}
		return
	}
	if d.index == nil {
		d.index = map[any]int{}
	}
	d.index[key.Data] = len(d.Pairs)
	d.Pairs = append(d.Pairs, Pair{key, value})
}

// Combine overrides one value with another. Two dictionaries are merged, as are nested ones if recursive is set.
func Combine(under, over Value, recursive bool) Value {
	a, isDict := under.Data.(*Dict)
	b, overIsDict := over.Data.(*Dict)
	if !isDict || !overIsDict {
		if overIsDict && under.Data == (Unknown{}) {
			return under
		}
		return over
	}
	merged := &Dict{}
	for _, pair := range a.Pairs {
		merged.Set(pair.Key, pair.Value)
	}
	for _, pair := range b.Pairs {
		if recursive {
			pair.Value = Combine(merged.Get(pair.Key.Data), pair.Value, true)
		}
		merged.Set(pair.Key, pair.Value)
	}
	return Value{Data: merged, At: over.At}
}

func list(items ...Value) Value  { return Value{Data: &List{Items: items}} }
func tuple(items ...Value) Value { return Value{Data: &List{Items: items, tuple: true}} }

// IsKnown reports whether the value exists and is known. The values inside it may still be unknown.
func (v Value) IsKnown() bool {
	switch data := v.Data.(type) {
	case Unknown, Undefined:
		return false
	case *List:
		return !data.hasUnknownChange
	case *Dict:
		return !data.hasUnknownChange
	}
	return true
}

func (v Value) isScalar() bool {
	switch v.Data.(type) {
	case nil, bool, int, float64, string:
		return true
	}
	return false
}

// isTrue reports whether a known value is truthy in Python.
func (v Value) isTrue() bool {
	if x, ok := v.number(); ok {
		return x != 0
	}
	switch data := v.Data.(type) {
	case string:
		return data != ""
	case *List:
		return len(data.Items) > 0
	case *Dict:
		return len(data.Pairs) > 0
	}
	return false
}

func (v Value) integer() (int, bool) {
	if v.Data == true {
		return 1, true
	}
	n, ok := v.Data.(int)
	return n, ok || v.Data == false
}

func (v Value) number() (float64, bool) {
	if n, ok := v.integer(); ok {
		return float64(n), true
	}
	x, ok := v.Data.(float64)
	return x, ok
}

// items returns what a loop iterates over: a list's items or a dictionary's keys.
func (v Value) items() (items []Value, ok bool) {
	switch data := v.Data.(type) {
	case *List:
		return slices.Clone(data.Items), !data.hasUnknownChange
	case *Dict:
		for _, pair := range data.Pairs {
			items = append(items, pair.Key)
		}
		return items, !data.hasUnknownChange
	}
	return nil, false
}

// str is Python's str, for a value that is fully known.
func (v Value) str() string {
	if text, ok := v.Data.(string); ok {
		return text
	}
	return v.repr()
}

var escapes = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`, "\t", `\t`)

func (v Value) repr() string {
	var parts []string
	switch data := v.Data.(type) {
	case bool:
		if data {
			return "True"
		}
		return "False"
	case int:
		return strconv.Itoa(data)
	case float64:
		return formatFloat(data)
	case string:
		if strings.Contains(data, "'") && !strings.Contains(data, `"`) {
			return `"` + escapes.Replace(data) + `"`
		}
		return "'" + strings.ReplaceAll(escapes.Replace(data), "'", `\'`) + "'"
	case *List:
		for _, item := range data.Items {
			parts = append(parts, item.repr())
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case *Dict:
		for _, pair := range data.Pairs {
			parts = append(parts, pair.Key.repr()+": "+pair.Value.repr())
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return "None"
}

func formatFloat(x float64) string {
	if size := math.Abs(x); size != 0 && (size < 1e-4 || size >= 1e16) {
		return strconv.FormatFloat(x, 'e', -1, 64)
	}
	text := strconv.FormatFloat(x, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

// compare orders two numbers or two strings.
func compare(a, b Value) (order int, ok bool) {
	if m, ok := a.integer(); ok {
		if n, ok := b.integer(); ok {
			return cmp.Compare(m, n), true
		}
	}
	if x, ok := a.number(); ok {
		y, ok := b.number()
		return cmp.Compare(x, y), ok
	}
	s, isString := a.Data.(string)
	t, ok := b.Data.(string)
	return cmp.Compare(s, t), isString && ok
}

// equal is Python's ==, for values that are fully known.
func equal(a, b Value) bool {
	if order, ok := compare(a, b); ok {
		return order == 0
	}
	switch x := a.Data.(type) {
	case *List:
		y, ok := b.Data.(*List)
		return ok && x.tuple == y.tuple && slices.EqualFunc(x.Items, y.Items, equal)
	case *Dict:
		y, ok := b.Data.(*Dict)
		differs := func(p Pair) bool { return !equal(p.Value, y.Get(p.Key.Data)) }
		return ok && len(x.Pairs) == len(y.Pairs) && !slices.ContainsFunc(x.Pairs, differs)
	}
	return a.Data == b.Data
}
