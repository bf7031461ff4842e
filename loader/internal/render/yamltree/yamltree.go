// Package yamltree holds YAML in which every value knows where it was written. Renderers build their output in it,
// and [Files] turns that into text with an origin for each line.
package yamltree

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/source"
)

// Kind is the shape of a node.
type Kind int

// The kinds.
const (
	Scalar Kind = iota
	Mapping
	List
)

// Node is a YAML value. A nil *Node means that the value is absent, and is safe to use with every read-only method.
type Node struct {
	Kind Kind
	// Key is set on a member of a mapping.
	Key      string
	Children []*Node
	// Text is a scalar without its quotes. Quoted means that it is a string, even if it looks like another type.
	Text   string
	Quoted bool

	Origin source.Origin
	// Lines, if set, has the origin of each line of Text.
	Lines []source.Origin
}

// String returns a member that is a string.
func String(key, text string, origin source.Origin) *Node {
	return &Node{Key: key, Text: text, Quoted: true, Origin: origin}
}

// Map returns a member that is a mapping. It skips nil members.
func Map(key string, origin source.Origin, members ...*Node) *Node {
	members = slices.DeleteFunc(members, func(member *Node) bool { return member == nil })
	return &Node{Kind: Mapping, Key: key, Origin: origin, Children: members}
}

// Get returns the value at a path of keys, or nil. If a key repeats, the last one wins.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		var found *Node
		for _, member := range n.Members() {
			if member.Key == key {
				found = member
			}
		}
		n = found
	}
	return n
}

// Members returns the members of a mapping.
func (n *Node) Members() []*Node {
	if n == nil || n.Kind != Mapping {
		return nil
	}
	return n.Children
}

// Items returns the items of a list.
func (n *Node) Items() []*Node {
	if n == nil || n.Kind != List {
		return nil
	}
	return n.Children
}

// Str returns a scalar's text, and "" for null or anything else.
func (n *Node) Str() string {
	if n.IsNull() {
		return ""
	}
	return n.Text
}

// IsNull reports whether the value is null or absent.
func (n *Node) IsNull() bool {
	if n == nil {
		return true
	}
	return n.Kind == Scalar && !n.Quoted && (n.Text == "" || n.Text == "~" || strings.EqualFold(n.Text, "null"))
}

// Number returns a scalar, quoted or not, as a number. It returns false if the scalar is not one.
func (n *Node) Number() (float64, bool) {
	text := strings.ReplaceAll(n.Str(), "_", "")
	if !strings.ContainsAny(text, "0123456789") { // ParseFloat would accept "inf" and "nan"
		return 0, false
	}
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil
}

// Equal reports whether two values are the same, ignoring case, quotes, the spelling of numbers and the order of keys.
func (n *Node) Equal(other *Node) bool {
	if n == nil || other == nil || n.Kind != other.Kind || len(n.Children) != len(other.Children) {
		return false
	}
	for i, child := range n.Children {
		theirs := other.Children[i]
		if n.Kind == Mapping {
			theirs = other.Get(child.Key)
		}
		if !child.Equal(theirs) {
			return false
		}
	}
	if strings.EqualFold(n.Str(), other.Str()) {
		return true
	}
	x, xIsNumber := n.Number()
	y, yIsNumber := other.Number()
	return xIsNumber && yIsNumber && x == y
}

// Set adds a member to a mapping, or replaces the member that has the same key.
func (n *Node) Set(member *Node) {
	if at := slices.IndexFunc(n.Children, func(old *Node) bool { return old.Key == member.Key }); at >= 0 {
		n.Children[at] = member
	} else {
		n.Children = append(n.Children, member)
	}
}

// Delete removes a key from a mapping.
func (n *Node) Delete(key string) {
	if n != nil && n.Kind == Mapping {
		n.Children = slices.DeleteFunc(n.Children, func(member *Node) bool { return member.Key == key })
	}
}

// WithKey returns the value under another key, or nil if it is absent. The two share their children.
func (n *Node) WithKey(key string) *Node {
	if n == nil {
		return nil
	}
	renamed := *n
	renamed.Key = key
	return &renamed
}

// Clone returns a copy that shares no node with the original.
func (n *Node) Clone() *Node {
	if n == nil {
		return nil
	}
	clone := *n
	clone.Children = slices.Clone(n.Children)
	for i, child := range clone.Children {
		clone.Children[i] = child.Clone()
	}
	return &clone
}

// Walk calls visit on the value and then on all that is below it.
func (n *Node) Walk(visit func(*Node)) {
	if n == nil {
		return
	}
	visit(n)
	for _, child := range n.Children {
		child.Walk(visit)
	}
}

// Overlay returns a copy of base with over merged into it, as Helm merges values: mappings merge, null deletes a key,
// and anything else replaces.
func Overlay(base, over *Node) *Node {
	switch {
	case over == nil:
		return base.Clone()
	case base == nil || base.Kind != Mapping || over.Kind != Mapping:
		return over.Clone()
	}
	merged := base.Clone()
	for _, member := range over.Children {
		if member.IsNull() {
			merged.Delete(member.Key)
		} else {
			merged.Set(Overlay(base.Get(member.Key), member))
		}
	}
	return merged
}
