package kustomize

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/render/yamltree"
)

// builtResource is a resource in the output, with the steps that stamped it.
type builtResource struct {
	*yamltree.Node
	// steps are indexes into the plan's steps, in order.
	steps []int
	// names are all the names that the resource has had.
	names []string
}

type tracer struct {
	steps []*step
	// unstamped are the indexes of the steps that write no stamp.
	unstamped []int
	resources []builtResource
	tags      []*yamltree.Node
}

// trace gives each value in the output the origin of the last step that wrote it. It returns the steps whose
// stamps it found.
func trace(docs []*yamltree.Node, steps []*step) (applied map[*step]bool) {
	t := &tracer{steps: steps}
	indexes := map[string]int{}
	for i, s := range steps {
		switch {
		case s.stamp != "":
			indexes[s.stamp] = i
		case s.tag != nil:
			t.tags = append(t.tags, s.tag)
		case s.replicasOf != "" || s.replacement != nil:
			t.unstamped = append(t.unstamped, i)
		}
	}
	applied = map[*step]bool{}
	for _, doc := range docs {
		resource := builtResource{Node: doc, names: []string{doc.Get("metadata", "name").Str()}}
		for _, stamp := range takeStamps(doc) {
			if i, ok := indexes[stamp]; ok {
				applied[steps[i]] = true
				resource.steps = append(resource.steps, i)
				resource.names = append(resource.names, steps[i].writes.Get("metadata", "name").Str())
			}
		}
		slices.Sort(resource.steps)
		t.resources = append(t.resources, resource)
	}
	t.traceAll()
	return applied
}

func (t *tracer) traceAll() {
	for _, resource := range t.resources {
		var writers []*yamltree.Node
		for _, i := range slices.Sorted(slices.Values(slices.Concat(resource.steps, t.unstamped))) {
			switch s := t.steps[i]; {
			case s.replacement != nil:
				writers = append(writers, t.replacementWrites(resource, i)...)
			case s.replicasOf == "" || slices.Contains(resource.names, s.replicasOf):
				writers = append(writers, s.writes)
			}
		}
		if len(writers) == 0 { // a patch has replaced the whole resource
			first := slices.IndexFunc(t.steps, func(s *step) bool { return s.writes != nil })
			writers = append(writers, yamltree.Map("", t.steps[first].writes.Origin))
		}
		t.setOrigins(resource.Node, writers)
	}
}

// setOrigins sets the origins of a value and of everything below it. written holds what the steps wrote at the value's
// path, in order, and is never empty. A mapping or a list gets the origin of its first write.
func (t *tracer) setOrigins(n *yamltree.Node, written []*yamltree.Node) {
	n.Origin = written[0].Origin
	if n.Kind == yamltree.Scalar {
		t.setScalarOrigin(n, written)
	}
	for i, child := range n.Children {
		var childWrites []*yamltree.Node
		for _, parent := range written {
			if n.Kind == yamltree.List {
				childWrites = append(childWrites, matchingItems(parent, child, i)...)
				continue
			}
			for _, member := range parent.Members() {
				if member.Key == child.Key {
					childWrites = append(childWrites, member)
				}
			}
		}
		if childWrites == nil { // a transformer added it
			childWrites = []*yamltree.Node{{Origin: n.Origin}}
		}
		t.setOrigins(child, childWrites)
	}
}

func (t *tracer) setScalarOrigin(n *yamltree.Node, written []*yamltree.Node) {
	var same *yamltree.Node
	for _, value := range written {
		if value.Equal(n) {
			same = value
		}
	}
	last := cmp.Or(same, written[len(written)-1])
	n.Origin.Value, n.Lines = last.Origin.Value, last.Lines
	n.Origin.Key = cmp.Or(last.Origin.Key, n.Origin.Key, n.Origin.Value) // a replacement writes no key
	for _, tag := range t.tags {
		if n.Key == "image" && strings.HasSuffix(n.Text, ":"+tag.Text) {
			n.Origin.Value = tag.Origin.Value
		}
	}
}

// matchingItems returns what a step wrote for the item at an index of a list. Patches add, remove and merge items, so
// matching by index is the last resort. For a JSON patch or a replacement, list is really a mapping.
func matchingItems(list, item *yamltree.Node, index int) []*yamltree.Node {
	name := item.Get("name")
	var matching []*yamltree.Node
	for i, other := range list.Children {
		otherName := other.Get("name")
		field, value, isFilter := strings.Cut(strings.Trim(other.Key, "[]"), "=")
		var isMatch bool
		switch {
		case name != nil && otherName != nil:
			isMatch = name.Equal(otherName)
		case isFilter:
			isMatch = item.Get(field).Str() == value
		case other.Key == "*", other.Key == strconv.Itoa(index), other.Equal(item):
			isMatch = true
		default:
			isMatch = list.Kind == yamltree.List && i == index && !slices.ContainsFunc(list.Children, item.Equal)
		}
		if isMatch {
			matching = append(matching, other)
		}
	}
	return matching
}
