// Package yamlnode walks YAML and keeps the line of each value. It follows aliases and merge keys.
//
// A [Node] is a value in plain YAML. A [Field] is a value in a file that may be an unrendered template, and can also
// say why the value is not known.
package yamlnode

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// Node is a YAML value. The zero Node is an absent value, on which every method is safe to call.
type Node struct {
	raw *yaml.Node
	// Line is the line of the value's key, or of the value itself if it has no key.
	Line int
}

// Member is a key of a mapping, and its value.
type Member struct {
	Key string
	Node
}

func wrap(n *yaml.Node, line int) Node {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	return Node{n, line}
}

// Exists reports whether the value is there, and is not null.
func (n Node) Exists() bool { return n.raw != nil && n.raw.Tag != "!!null" }

// IsScalar reports whether the value is a scalar other than null.
func (n Node) IsScalar() bool { return n.Exists() && n.raw.Kind == yaml.ScalarNode }

// IsMapping reports whether the value is a mapping.
func (n Node) IsMapping() bool { return n.raw != nil && n.raw.Kind == yaml.MappingNode }

// IsList reports whether the value is a list.
func (n Node) IsList() bool { return n.raw != nil && n.raw.Kind == yaml.SequenceNode }

// IsPlain reports whether the value is a scalar with no quotes and no tag, whose spelling decides its type.
func (n Node) IsPlain() bool { return n.IsScalar() && n.raw.Style == 0 }

// IsLiteralBlock reports whether the value is a scalar that starts with |, and so keeps its lines.
func (n Node) IsLiteralBlock() bool { return n.IsScalar() && n.raw.Style&yaml.LiteralStyle != 0 }

// ValueLine returns the line on which the value itself starts. For an alias, that is the anchor's.
func (n Node) ValueLine() int {
	if n.raw == nil {
		return n.Line
	}
	return n.raw.Line
}

// Tag returns the value's type, such as "!!int" or "!!str", or "" if it is absent.
func (n Node) Tag() string {
	if n.raw == nil {
		return ""
	}
	return n.raw.Tag
}

// Text returns a scalar as it is written, without its quotes. It returns "" for anything else.
func (n Node) Text() string {
	if !n.IsScalar() {
		return ""
	}
	return n.raw.Value
}

// Get returns the value at a path of keys.
func (n Node) Get(keys ...string) Node {
	for _, key := range keys {
		var found Node
		n.eachMember(func(m Member) {
			if m.Key == key {
				found = m.Node
			}
		})
		n = found
	}
	return n
}

// Items returns the items of a list.
func (n Node) Items() []Node {
	if !n.IsList() {
		return nil
	}
	items := make([]Node, len(n.raw.Content))
	for i, item := range n.raw.Content {
		items[i] = wrap(item, item.Line)
	}
	return items
}

// Members returns a mapping's own members in order, including duplicates. They are followed by the members that it
// merges in with << and does not override.
func (n Node) Members() []Member {
	if !n.IsMapping() {
		return nil
	}
	members := make([]Member, 0, len(n.raw.Content)/2)
	n.eachMember(func(m Member) { members = append(members, m) })
	return members
}

// eachMember is [Node.Members] without the cost of a slice.
func (n Node) eachMember(yield func(Member)) {
	merged := n.eachOwnMember(yield)
	if len(merged) == 0 {
		return
	}
	taken := map[string]bool{}
	for mapping := n; len(merged) > 0; {
		mapping.eachOwnMember(func(m Member) { taken[m.Key] = true })
		mapping = merged[len(merged)-1]
		merged = merged[:len(merged)-1]
		merged = append(merged, mapping.eachOwnMember(func(m Member) {
			if !taken[m.Key] {
				yield(m)
			}
		})...)
	}
}

// eachOwnMember yields a mapping's own members. It returns the values that the mapping merges in, with the one that
// takes precedence last.
func (n Node) eachOwnMember(yield func(Member)) (merged []Node) {
	for i := 0; n.IsMapping() && i+1 < len(n.raw.Content); i += 2 {
		key := n.raw.Content[i]
		if value := wrap(n.raw.Content[i+1], key.Line); key.Tag == "!!merge" {
			merged = append(append(merged, value), value.Items()...)
		} else {
			yield(Member{key.Value, value})
		}
	}
	slices.Reverse(merged)
	return merged
}
