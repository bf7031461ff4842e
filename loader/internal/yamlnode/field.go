package yamlnode

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/internal/spell"
	"github.com/kafvet/kafvet/internal/textfile"
)

const conditionalLine = "a template decides whether the line is there"

// Field is a value in a file that may be an unrendered template.
// An absent field has the line of its nearest parent.
type Field struct {
	Node
	// Key is "" for an item of a list, and for a document's root.
	Key string
	src *sourceFile
	// whyUncertain is set if the file does not show whether the field exists, as when it is inside a template's "if".
	// An absent field may then exist after all, and one that is written may not.
	whyUncertain string
}

func (f Field) child(key string, n Node) Field {
	child := Field{n, key, f.src, f.whyUncertain}
	if b := f.src.branch(n.Line); b != nil && (f.Line < b.First || f.Line > b.Last) {
		child.whyUncertain = conditionalLine
	}
	return child
}

// Path returns the path of the field's file.
func (f Field) Path() string { return f.src.path }

// PathCloseness scores how near another field's file is. The same file scores highest, then the same folder, and then
// folders by how many parents they share.
func (f Field) PathCloseness(other Field) int {
	a, b := strings.Split(f.Path(), "/"), strings.Split(other.Path(), "/")
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	if path.Dir(f.Path()) == path.Dir(other.Path()) {
		n++
	}
	return n
}

// IsUncertain reports whether the field's presence is unknown, usually because a template decides it.
func (f Field) IsUncertain() bool { return f.whyUncertain != "" }

// InLoop reports whether a template repeats the field.
func (f Field) InLoop() bool {
	b := f.src.branch(f.Line)
	return b != nil && b.InLoop
}

// MisspeltKey returns the member whose key is a typo for key. It returns false if there is none, or if the mapping also
// has the key itself.
func (f Field) MisspeltKey(key string) (Field, bool) {
	members := f.Members()
	at := slices.IndexFunc(members, func(m Field) bool { return IsTypo(m.Key, key) })
	if at < 0 || slices.ContainsFunc(members, func(m Field) bool { return m.Key == key }) {
		return Field{}, false
	}
	return members[at], true
}

// IsTypo reports whether written differs from meant, but only in case or by at most two edits.
func IsTypo(written, meant string) bool {
	return written != meant && spell.Closest(strings.ToLower(written), []string{strings.ToLower(meant)}, 2) != ""
}

// AssumePresent returns the field as if it were certain to exist, so that its literal values count as known.
func (f Field) AssumePresent() Field {
	f.whyUncertain = ""
	return f
}

// WithoutContent returns an absent field at the same position, so that the parsed YAML can be freed.
func (f Field) WithoutContent() Field {
	f.raw = nil
	return f
}

// Get returns the field at a path of keys.
func (f Field) Get(keys ...string) Field {
	for _, key := range keys {
		if n := f.Node.Get(key); n.raw != nil {
			f = f.child(key, n)
		} else {
			f = Field{Node{Line: f.Line}, key, f.src, f.Partial()}
		}
	}
	return f
}

// Items returns the items of a list.
func (f Field) Items() []Field {
	var items []Field
	for _, item := range f.Node.Items() {
		items = append(items, f.child("", item))
	}
	return items
}

// Members returns the members of a mapping whose keys are literal.
func (f Field) Members() []Field {
	var members []Field
	if f.IsMapping() {
		members = slices.Grow(members, len(f.raw.Content)/2)
	}
	f.eachMember(func(m Member) {
		if !hasStandIn(m.Key) {
			members = append(members, f.child(m.Key, m.Node))
		}
	})
	return members
}

// Partial says why a mapping or a list may have more members than are written, or returns "".
func (f Field) Partial() string {
	if f.raw == nil {
		return f.whyUncertain
	}
	if strings.Contains(f.Text(), "${") { // the file may be a rendered one, whose lines are not the template's
		return "a variable in " + f.Path() + " could set any key"
	}
	line := f.src.tagBelow[f.Line]
	if f.whyUncertain != "" || hasPlaceholder(f.Text()) {
		line = f.Line
	}
	f.eachMember(func(m Member) {
		if hasStandIn(m.Key) {
			line = m.Line
		}
	})
	if line == 0 {
		return ""
	}
	return fmt.Sprintf("%s:%d is a template line that could set any key", f.Path(), line)
}

// OverriddenAt returns the line of a template tag that prints into the mapping after some of its keys, or 0.
// Such a tag may print those keys again, and the last value wins.
func (f Field) OverriddenAt() int {
	line := f.src.tagBelow[f.Line]
	if slices.ContainsFunc(f.Members(), func(m Field) bool { return m.Line < line }) {
		return line
	}
	return 0
}

// Unknown says why the field's real value may differ from what is written, or returns "".
func (f Field) Unknown() string {
	switch {
	case hasPlaceholder(f.Text()):
		return "the value comes from a template or a config provider"
	case f.IsScalar():
		return f.whyUncertain
	}
	why := cmp.Or(f.whyUncertain, f.Partial())
	for _, item := range f.Items() {
		if item.IsScalar() {
			why = cmp.Or(why, item.Unknown())
		}
	}
	return why
}

// Literal returns a scalar's text, or "" if it is not known.
func (f Field) Literal() string {
	if f.Unknown() != "" {
		return ""
	}
	return f.Text()
}

// Labels returns the members of a mapping that are literal scalars, or nil.
func (f Field) Labels() map[string]string {
	var labels map[string]string
	for _, m := range f.Members() {
		if m.IsScalar() && m.Unknown() == "" {
			if labels == nil {
				labels = map[string]string{}
			}
			labels[m.Key] = m.Text()
		}
	}
	return labels
}

// Errorf returns an error that starts with the field's file and line.
func (f Field) Errorf(format string, args ...any) error {
	return textfile.Errorf(f.Path(), f.Line, format, args...)
}

// hasPlaceholder reports whether a text has a template tag or a ${...} reference.
func hasPlaceholder(text string) bool { return hasStandIn(text) || strings.Contains(text, "${") }
