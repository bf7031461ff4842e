package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/internal/spell"
)

// In Rego, comparing a list with a string, or "true" with true, is simply false and no error.
// A rule that did so would never fire, so the analyser rejects it.

// kind is a value's type, worded for an error. "" is a type that is not known.
type kind string

const (
	boolKind   kind = "a boolean"
	numberKind kind = "a number"
	stringKind kind = "a string"
	listKind   kind = "a list"
	objectKind kind = "an object"
)

// shapeOfKey returns the shape of a setting's value, or nil if the catalogue does not have the key.
func shapeOfKey(key *catalog.Key) *shape {
	if key == nil {
		return nil
	}
	text := &shape{path: key.Name, kind: stringKind}
	if !key.AnyCase && key.Format == "" {
		text.allowed = key.Allowed
	}
	switch key.Type {
	case catalog.Boolean:
		return &shape{path: key.Name, kind: boolKind}
	case catalog.Short, catalog.Int, catalog.Long, catalog.Double:
		return &shape{path: key.Name, kind: numberKind}
	case catalog.List:
		return &shape{path: key.Name, kind: listKind, each: text}
	default:
		return text
	}
}

// checkComparison returns an error if two values, at least one of them from the document, could never be equal.
func checkComparison(a, b *shape) error {
	if a == nil || b == nil || a.kind == "" || b.kind == "" {
		return nil
	}
	if a.path == "" {
		a, b = b, a
	}
	switch {
	case a.path == "":
	case a.kind != b.kind && a.kind == listKind:
		return fmt.Errorf("%s is a list, and is compared with %s; use `in` or count", a.path, b.kind)
	case a.kind != b.kind:
		return fmt.Errorf("%s is %s, and is compared with %s", a.path, a.kind, b.kind)
	case len(a.allowed) > 0 && b.literal != "" && !slices.Contains(a.allowed, b.literal):
		return fmt.Errorf("%s is never %q, but one of %s%s",
			a.path, b.literal, strings.Join(a.allowed, ", "), spell.Hint(b.literal, a.allowed))
	}
	return nil
}

// checkMembership returns an error if `item in container` could never hold.
func checkMembership(item, container *shape) error {
	switch {
	case container == nil:
		return nil
	case container.kind == listKind:
		return checkComparison(item, container.each)
	case container.path != "" && container.kind != "" && container.kind != objectKind:
		return fmt.Errorf("%s is %s, and nothing is `in` that", container.path, container.kind)
	}
	return nil
}

// asArgument hides the type of a value that is passed to a function, because the function may test the type itself.
func asArgument(s *shape) *shape {
	if s == nil || s.path == "" || s.kind == "" || s.kind == objectKind {
		return s
	}
	return &shape{path: s.path, fields: s.fields, each: s.each, open: s.open}
}
