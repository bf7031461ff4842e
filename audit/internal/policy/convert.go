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

// convert turns the selected part of a value into OPA's terms, as a round trip through JSON would, but without one.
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

// jsonField is a struct's field as encoding/json sees it.
type jsonField struct {
	name                string
	index               []int
	fieldType           reflect.Type
	omitZero, omitEmpty bool
}

// valueIn returns the field's value in a struct, or the zero reflect.Value if JSON would omit it.
func (f jsonField) valueIn(owner reflect.Value) reflect.Value {
	value := owner.FieldByIndex(f.index)
	isEmpty := (value.Kind() == reflect.Slice || value.Kind() == reflect.Map) && value.Len() == 0
	if f.omitEmpty && isEmpty || f.omitZero && value.IsZero() {
		return reflect.Value{}
	}
	return value
}

func jsonFields(t reflect.Type) []jsonField {
	var fields []jsonField
	for _, f := range reflect.VisibleFields(t) {
		if name, option, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" && name != "-" {
			// Annotations and tags are always there, as labels are: a rule that demands one must not pass on undefined.
			if t == reflect.TypeFor[cluster.Topic]() && f.Type == reflect.TypeFor[map[string]string]() {
				option = ""
			}
			fields = append(fields, jsonField{name, f.Index, f.Type, option != "", option == "omitempty"})
		}
	}
	return fields
}

type converter struct {
	fields  map[selectedStruct][]selectedField
	strings map[string]*ast.Term
	// oneMemberObjects are shared, as strings are. Most are origins, such as {"source": "default"}.
	oneMemberObjects map[[2]*ast.Term]*ast.Term
}

type selectedStruct struct {
	structType reflect.Type
	reads      *selection
}

type selectedField struct {
	jsonField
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
		return c.stringTerm(v.String())
	case reflect.Bool:
		return ast.InternedTerm(v.Bool())
	case reflect.Int, reflect.Int32, reflect.Int64:
		return ast.InternedTerm(v.Int())
	case reflect.Float64:
		return ast.NumberTerm(json.Number(strconv.FormatFloat(v.Float(), 'g', -1, 64)))
	case reflect.Map:
		return c.mapTerm(v, reads)
	case reflect.Slice:
		return c.listTerm(v, reads)
	case reflect.Struct:
		return c.structTerm(v, reads)
	}
	return ast.InternedNullTerm
}

func (c *converter) stringTerm(s string) *ast.Term {
	term := c.strings[s]
	if term == nil {
		term = ast.StringTerm(s)
		c.strings[s] = term
	}
	return term
}

func (c *converter) mapTerm(v reflect.Value, reads *selection) *ast.Term {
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
			pairs = append(pairs, ast.Item(c.stringTerm(key.String()), term))
		}
	}
	return objectOf(pairs)
}

func (c *converter) listTerm(v reflect.Value, reads *selection) *ast.Term {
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

func (c *converter) structTerm(v reflect.Value, reads *selection) *ast.Term {
	t := v.Type()
	switch t {
	case reflect.TypeFor[cluster.Value]():
		value, _ := reflect.TypeAssert[cluster.Value](v)
		return c.term(reflect.ValueOf(value.Any()), reads)
	case reflect.TypeFor[time.Time]():
		timestamp, _ := reflect.TypeAssert[time.Time](v)
		return c.stringTerm(timestamp.Format(time.RFC3339Nano))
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
				fields = append(fields, selectedField{f, c.stringTerm(f.name), member})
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
