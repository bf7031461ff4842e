package policy

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/parallel"
)

// convert returns what decoding a value's JSON would, as far as it is selected. It needs no JSON on the way.
func convert(value any, reads *selection) *ast.Term {
	return newConverter().term(reflect.ValueOf(value), reads)
}

// convertTopics converts topics, which are most of a large document, on all cores.
func convertTopics(topics []cluster.Topic, reads *selection) []*ast.Term {
	terms := make([]*ast.Term, len(topics))
	inBatches(len(topics), func(c *converter, i int) { terms[i] = c.term(reflect.ValueOf(&topics[i]), reads) })
	return terms
}

// inBatches calls a function for each index below n, on all cores. Each batch has its own converter.
func inBatches(n int, do func(c *converter, i int)) {
	const batchSize = 1000
	parallel.Each((n+batchSize-1)/batchSize, func(batch int) {
		c := newConverter()
		for i := batch * batchSize; i < min((batch+1)*batchSize, n); i++ {
			do(c, i)
		}
	})
}

// field is a struct's field as JSON has it.
type field struct {
	name                string
	index               []int
	kind                reflect.Type
	omitZero, omitEmpty bool
}

// valueIn returns the field of a struct, or the zero value if it is left out.
func (f field) valueIn(owner reflect.Value) reflect.Value {
	value := owner.FieldByIndex(f.index)
	isEmpty := (value.Kind() == reflect.Slice || value.Kind() == reflect.Map) && value.Len() == 0
	if f.omitEmpty && isEmpty || f.omitZero && value.IsZero() {
		return reflect.Value{}
	}
	return value
}

func jsonFields(t reflect.Type) []field {
	var fields []field
	for _, f := range reflect.VisibleFields(t) {
		if name, option, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" && name != "-" {
			// Annotations and tags are always there, as labels are: a rule that demands one must not pass on undefined.
			if t == reflect.TypeFor[cluster.Topic]() && f.Type == reflect.TypeFor[map[string]string]() {
				option = ""
			}
			fields = append(fields, field{name, f.Index, f.Type, option != "", option == "omitempty"})
		}
	}
	return fields
}

type converter struct {
	fields  map[selectedStruct][]selectedField
	strings map[string]*ast.Term
	// oneMemberObjects are shared too. Most are origins, such as {"source": "default"}.
	oneMemberObjects map[[2]*ast.Term]*ast.Term
}

type selectedStruct struct {
	structType reflect.Type
	reads      *selection
}

type selectedField struct {
	field
	key   *ast.Term
	reads *selection
}

func newConverter() *converter {
	return &converter{
		fields: map[selectedStruct][]selectedField{}, strings: map[string]*ast.Term{},
		oneMemberObjects: map[[2]*ast.Term]*ast.Term{},
	}
}

func (c *converter) term(v reflect.Value, reads *selection) *ast.Term {
	switch v.Kind() {
	case reflect.Pointer:
		return c.term(v.Elem(), reads)
	case reflect.String:
		return c.text(v.String())
	case reflect.Bool:
		return ast.InternedTerm(v.Bool())
	case reflect.Int, reflect.Int32, reflect.Int64:
		return ast.InternedTerm(v.Int())
	case reflect.Float64:
		return ast.NumberTerm(json.Number(strconv.FormatFloat(v.Float(), 'g', -1, 64)))
	case reflect.Map:
		return c.entries(v, reads)
	case reflect.Slice:
		return c.list(v, reads)
	case reflect.Struct:
		return c.object(v, reads)
	}
	return ast.InternedNullTerm
}

func (c *converter) text(s string) *ast.Term {
	term := c.strings[s]
	if term == nil {
		term = ast.StringTerm(s)
		c.strings[s] = term
	}
	return term
}

func (c *converter) entries(v reflect.Value, reads *selection) *ast.Term {
	pairs := make([][2]*ast.Term, 0, 8)
	key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
	for entry := v.MapRange(); entry.Next(); {
		key.SetIterKey(entry)
		member := reads.member(key.String())
		if member == nil {
			continue
		}
		value.SetIterValue(entry)
		// In Rego null is less than any number, so an absent value must not become one.
		if term := c.term(value, member); term != ast.InternedNullTerm {
			pairs = append(pairs, ast.Item(c.text(key.String()), term))
		}
	}
	return objectOf(pairs)
}

func (c *converter) list(v reflect.Value, reads *selection) *ast.Term {
	switch {
	case v.Len() == 0:
		return ast.InternedEmptyArray
	case v.Type() == reflect.TypeFor[json.RawMessage]():
		value, err := ast.ValueFromReader(bytes.NewReader(v.Bytes()))
		if err != nil {
			return ast.InternedNullTerm
		}
		return ast.NewTerm(value)
	case reads.item() == nil:
		return ast.InternedEmptyArray
	case v.Type() == reflect.TypeFor[[]cluster.Topic]():
		topics, _ := reflect.TypeAssert[[]cluster.Topic](v)
		return ast.ArrayTerm(convertTopics(topics, reads.item())...)
	}
	items := make([]*ast.Term, v.Len())
	for i := range items {
		items[i] = c.term(v.Index(i), reads.item())
	}
	return ast.ArrayTerm(items...)
}

func (c *converter) object(v reflect.Value, reads *selection) *ast.Term {
	t := v.Type()
	switch t {
	case reflect.TypeFor[cluster.Value]():
		value, _ := reflect.TypeAssert[cluster.Value](v)
		return c.term(reflect.ValueOf(value.Any()), reads)
	case reflect.TypeFor[time.Time]():
		moment, _ := reflect.TypeAssert[time.Time](v)
		return c.text(moment.Format(time.RFC3339Nano))
	}
	pairs := make([][2]*ast.Term, 0, 32)
	for _, f := range c.selectedFields(t, reads) {
		if value := f.valueIn(v); value.IsValid() {
			pairs = append(pairs, ast.Item(f.key, c.term(value, f.reads)))
		}
	}
	if len(pairs) != 1 {
		return objectOf(pairs)
	}
	if c.oneMemberObjects[pairs[0]] == nil {
		c.oneMemberObjects[pairs[0]] = objectOf(pairs)
	}
	return c.oneMemberObjects[pairs[0]]
}

func (c *converter) selectedFields(t reflect.Type, reads *selection) []selectedField {
	fields, found := c.fields[selectedStruct{t, reads}]
	if !found {
		for _, f := range jsonFields(t) {
			if member := reads.member(f.name); member != nil {
				fields = append(fields, selectedField{f, c.text(f.name), member})
			}
		}
		c.fields[selectedStruct{t, reads}] = fields
	}
	return fields
}

func objectOf(pairs [][2]*ast.Term) *ast.Term {
	if len(pairs) == 0 {
		return ast.InternedEmptyObject
	}
	return ast.ObjectTerm(pairs...)
}
