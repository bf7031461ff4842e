package sniff

import (
	"iter"
	"slices"
)

// entry is a key with its value, a list item, or a whole document. A nil entry means that it is absent.
type entry struct {
	// key is as written, and "" for an item or a document.
	key string
	// value is "" unless there is a scalar on the key's line.
	value string
	// start and end are offsets. The range includes the children.
	start, end int
	parent     *entry
	children   []*entry
	byKey      map[string]*entry // made when first needed, if there are many children
}

// get follows keys down from an entry.
func (e *entry) get(keys ...string) *entry {
	for _, key := range keys {
		if e != nil {
			e = e.child(key)
		}
	}
	return e
}

// child returns the first child with a key.
func (e *entry) child(key string) *entry {
	const few = 16
	if len(e.children) <= few {
		if at := slices.IndexFunc(e.children, func(child *entry) bool { return child.key == key }); at >= 0 {
			return e.children[at]
		}
		return nil
	}
	if e.byKey == nil {
		e.byKey = map[string]*entry{}
		for _, child := range slices.Backward(e.children) {
			e.byKey[child.key] = child
		}
	}
	return e.byKey[key]
}

// has reports whether an entry has a child with any of the keys.
func (e *entry) has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return e.get(key) != nil })
}

func (e *entry) text() string {
	if e == nil {
		return ""
	}
	return e.value
}

// isMapping reports whether an entry has keys below it, directly or in the items of a list.
func (e *entry) isMapping() bool {
	return e != nil && slices.ContainsFunc(e.children, func(child *entry) bool {
		return child.key != "" || child.isMapping()
	})
}

// keysAbove yields the keys of an entry's ancestors, nearest first.
func (e *entry) keysAbove() iter.Seq[string] {
	return func(yield func(string) bool) {
		for above := e; above != nil && above.parent != nil; above = above.parent {
			if key := above.parent.key; key != "" && !yield(key) {
				return
			}
		}
	}
}

// parentKey returns the nearest key above an entry, or "".
func (e *entry) parentKey() string {
	for key := range e.keysAbove() {
		return key
	}
	return ""
}

// isUnder reports whether any key above an entry passes a test.
func (e *entry) isUnder(test func(key string) bool) bool {
	for key := range e.keysAbove() {
		if test(key) {
			return true
		}
	}
	return false
}
