package terraform

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

// node is a value and the place where it is written. A nil node is a value that is null or not set.
type node struct {
	place
	// keyAt is where its key is written, if it is a field.
	keyAt place
	text  string
	// source is the expression that writes a scalar, if it can be traced.
	source term
	// enclosing is set for an unknown value. It is the nearest expression that gives the value or a collection around it.
	enclosing term
	// lines, if set, says where each line of the text is written.
	lines  []textLine
	fields map[string]*node
	// list holds a list's elements, or the blocks of a type.
	list []*node
	// unknownCause is set if the value is unknown. An unknown map may still have some of its fields.
	unknownCause
}

// get follows a path of field names. At a list of blocks, it looks into the first. A field that an unknown value does
// not list is unknown too.
func (n *node) get(names ...string) *node {
	for _, name := range names {
		if n != nil && len(n.list) > 0 {
			n = n.list[0]
		}
		if n == nil {
			return nil
		}
		if field, ok := n.fields[name]; ok || n.reason == "" {
			n = field
		} else {
			n = &node{place: n.place, unknownCause: n.unknownCause, enclosing: n.enclosing}
		}
	}
	return n
}

// known returns the text, or "" if it is null or unknown.
func (n *node) known() string {
	if n == nil || n.reason != "" {
		return ""
	}
	return n.text
}

// unknown returns why the value is unknown, or "".
func (n *node) unknown() string {
	if n == nil {
		return ""
	}
	return n.reason
}

// isSet reports whether a scalar is neither null nor empty.
func (n *node) isSet() bool { return n.known()+n.unknown() != "" }

func (n *node) elements() []*node {
	if n == nil {
		return nil
	}
	return n.list
}

// withKeyAt notes where the key of a field is written, and returns the field.
func (n *node) withKeyAt(at place) *node {
	if n != nil {
		n.keyAt = at
	}
	return n
}

// walk visits the node and all its parts.
func (n *node) walk(visit func(*node)) {
	if n == nil {
		return
	}
	visit(n)
	for _, field := range n.fields {
		field.walk(visit)
	}
	for _, item := range n.list {
		item.walk(visit)
	}
}

// entry returns the value as a setting of a topic or node that is declared in mainFile.
func (n *node) entry(key, mainFile string) *nodeconfig.Entry {
	if n == nil {
		return nil
	}
	e := &nodeconfig.Entry{Key: key, Value: n.known(), Line: n.line, Unknown: n.reason}
	if n.fields != nil || n.list != nil {
		e.Unknown = "it is a collection, where one value belongs"
	}
	if n.file != mainFile {
		e.File = n.file
	}
	if n.keyAt != n.place {
		e.KeyAt = n.keyAt.position()
	}
	return e
}

// entries returns the settings of a map or a block, in the order of their lines. partial says why there may be more.
func (n *node) entries(mainFile string) (entries []nodeconfig.Entry, partial string) {
	if n != nil && len(n.list) > 0 {
		n = n.list[0]
	}
	if n == nil {
		return nil, ""
	}
	for _, key := range slices.Sorted(maps.Keys(n.fields)) {
		if e := n.fields[key].entry(key, mainFile); e != nil {
			entries = append(entries, *e)
		}
	}
	slices.SortStableFunc(entries, func(a, b nodeconfig.Entry) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	switch {
	case n.reason != "":
		partial = "config is not fully known: " + n.reason
	case n.text != "":
		partial = "config is not a map"
	}
	return entries, partial
}

// leaves returns the scalars at a path. Unlike get, it looks into every block and list on the way.
func (n *node) leaves(path ...string) (leaves []*node) {
	switch {
	case n == nil:
	case len(n.list) > 0:
		for _, item := range n.list {
			leaves = slices.Concat(leaves, item.leaves(path...))
		}
	case len(path) > 0:
		return n.get(path[0]).leaves(path[1:]...)
	case n.text+n.reason != "":
		return []*node{n}
	}
	return leaves
}

// flatten appends all the keys and values of a node to a text.
func (n *node) flatten(text []byte) []byte {
	if n == nil {
		return text
	}
	for _, key := range slices.Sorted(maps.Keys(n.fields)) {
		text = n.fields[key].flatten(fmt.Appendln(text, key))
	}
	for _, item := range n.list {
		text = item.flatten(text)
	}
	return fmt.Appendln(text, n.text)
}
