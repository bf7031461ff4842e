package logging

import (
	"slices"
	"strings"
)

// maxDepth is far beyond the nesting of any config.
const maxDepth = 50

// element is a node of a log4j2 config. As in log4j2 itself, every syntax is parsed into the same tree.
type element struct {
	// kind is the plugin's name. It and the keys of attrs are in lower case, because log4j2 ignores case.
	kind     string
	line     int
	attrs    map[string]string
	children []*element
}

func newElement(kind string, line int) *element {
	return &element{kind: strings.ToLower(kind), line: line, attrs: map[string]string{}}
}

func (e *element) set(key, value string) { e.attrs[strings.ToLower(key)] = value }

// all returns the children that have one of the kinds. Like first, it may be called on nil.
func (e *element) all(kinds ...string) []*element {
	if e == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(e.children), func(child *element) bool {
		return !slices.Contains(kinds, child.kind)
	})
}

func (e *element) first(kinds ...string) *element {
	if found := e.all(kinds...); len(found) > 0 {
		return found[0]
	}
	return nil
}

// walk visits an element and all below it.
func (e *element) walk(visit func(*element)) {
	visit(e)
	for _, child := range e.children {
		child.walk(visit)
	}
}

// has reports whether the element, or any below it, passes a test.
func (e *element) has(test func(*element) bool) bool {
	return test(e) || slices.ContainsFunc(e.children, func(child *element) bool { return child.has(test) })
}
