package policy

import (
	"reflect"
	"slices"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/kafvet/kafvet/cluster"
)

// topicsPlaceholder stands for input.topics in a rule that only searches them. The search then goes to a [topicTable].
var topicsPlaceholder = ast.StringTerm("the document's topics")

// usesTopicTable reports whether a rule reads the topics, and does so only through searches.
func usesTopicTable(reads *selection) bool {
	topics := reads.member("topics")
	return topics != nil && !topics.whole && !topics.iterated
}

type topicTableKey struct{}

// topicTable holds a document's topics as Go structs. It converts a topic only when a search finds it,
// so those that no rule objects to cost next to nothing.
type topicTable struct {
	topics []cluster.Topic
	reads  *selection

	mu        sync.Mutex
	converted []*ast.Term
}

func newTopicTable(topics []cluster.Topic, reads *selection) *topicTable {
	return &topicTable{topics: topics, reads: reads, converted: make([]*ast.Term, len(topics))}
}

func (t *topicTable) column(path []string) []*ast.Term {
	c, column := newConverter(), make([]*ast.Term, len(t.topics))
	steps := stepsTo(reflect.TypeFor[cluster.Topic](), path)
	for i := range column {
		v := reflect.ValueOf(&t.topics[i])
		for _, step := range steps {
			if v = reflect.Indirect(v); v.IsValid() {
				v = step(v)
			}
		}
		if v.Kind() == reflect.String {
			column[i] = ast.StringTerm(v.String()) // the converter would needlessly cache each name
		} else {
			column[i] = c.term(v, everything)
		}
	}
	return column
}

// A step goes from a struct to a field, or from a map to an entry. It gives the zero value if JSON would have none.
type step func(reflect.Value) reflect.Value

// stepsTo returns the steps along a path in values of a type.
func stepsTo(t reflect.Type, path []string) []step {
	switch {
	case len(path) == 0:
		return nil
	case t.Kind() == reflect.Pointer:
		return stepsTo(t.Elem(), path)
	case t.Kind() == reflect.Map:
		key := reflect.ValueOf(path[0])
		return append([]step{func(v reflect.Value) reflect.Value { return v.MapIndex(key) }}, stepsTo(t.Elem(), path[1:])...)
	case t.Kind() == reflect.Struct:
		for _, f := range jsonFields(t) {
			if f.name == path[0] {
				return append([]step{f.valueIn}, stepsTo(f.fieldType, path[1:])...)
			}
		}
	}
	return []step{func(reflect.Value) reflect.Value { return reflect.Value{} }}
}

func (t *topicTable) rows(indexes []int) []*ast.Term {
	t.mu.Lock()
	defer t.mu.Unlock()
	missing := slices.DeleteFunc(slices.Clone(indexes), func(index int) bool { return t.converted[index] != nil })
	inBatches(len(missing), func(c *converter, i int) {
		t.converted[missing[i]] = c.term(reflect.ValueOf(&t.topics[missing[i]]), t.reads)
	})
	rows := make([]*ast.Term, len(indexes))
	for i, index := range indexes {
		rows[i] = t.converted[index]
	}
	return rows
}
