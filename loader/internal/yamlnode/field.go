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

const conditional = "a template decides whether the line is there"

// Field is a value in a file that may be an unrendered template.
// One that is absent has the line of its nearest parent.
type Field struct {
	Node
	// Key is its key, if it has one.
	Key string
	src *source
	// doubt says why it may be there if it is absent, or absent if it is there.
	doubt string
}

func (f Field) child(key string, n Node) Field {
	child := Field{n, key, f.src, f.doubt}
	if b := f.src.branch(n.Line); b != nil && (f.Line < b.First || f.Line > b.Last) {
		child.doubt = conditional
	}
	return child
}

// Path returns the path of the field's file.
func (f Field) Path() string { return f.src.path }

// Closeness ranks how near another field's file is: the same file above the same folder, and that above a shared parent.
func (f Field) Closeness(other Field) int {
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

// Doubtful reports whether a template decides if the field is there.
func (f Field) Doubtful() bool { return f.doubt != "" }

// InLoop reports whether a template repeats the field.
func (f Field) InLoop() bool {
	b := f.src.branch(f.Line)
	return b != nil && b.Repeats
}

// MisspeltKey returns the member whose key is a typo for another that the mapping lacks, and false if there is none.
func (f Field) MisspeltKey(key string) (Field, bool) {
	members := f.Members()
	at := slices.IndexFunc(members, func(m Field) bool { return IsTypo(m.Key, key) })
	if at < 0 || slices.ContainsFunc(members, func(m Field) bool { return m.Key == key }) {
		return Field{}, false
	}
	return members[at], true
}

// IsTypo reports whether a word differs from the one that was meant, but only in its case or by two edits.
func IsTypo(written, meant string) bool {
	return written != meant && spell.Closest(strings.ToLower(written), []string{strings.ToLower(meant)}, 2) != ""
}

// Granted returns the field as if it were sure to be there, so that what is literal in it is known.
func (f Field) Granted() Field {
	f.doubt = ""
	return f
}

// WithoutContent returns the field as one that is absent, at the same place. It lets go of the parsed YAML.
func (f Field) WithoutContent() Field {
	f.n = nil
	return f
}

// Get returns the field at a path of keys.
func (f Field) Get(keys ...string) Field {
	for _, key := range keys {
		if n := f.Node.Get(key); n.n != nil {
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
		members = slices.Grow(members, len(f.n.Content)/2)
	}
	f.eachMember(func(m Member) {
		if !hasStandIn(m.Key) {
			members = append(members, f.child(m.Key, m.Node))
		}
	})
	return members
}

// Partial says why a mapping or list may have more in it than is written, or returns "".
func (f Field) Partial() string {
	if f.n == nil {
		return f.doubt
	}
	if strings.Contains(f.Text(), "${") { // the file may be a rendered one, whose lines are not the template's
		return "a variable in " + f.Path() + " could set any key"
	}
	line := f.src.includes[f.Line]
	if f.doubt != "" || variable(f.Text()) {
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

// OverriddenAt returns the line of a template's tag that prints into a mapping below some of its keys, or 0.
// The tag may print those keys again, and the last value wins.
func (f Field) OverriddenAt() int {
	line := f.src.includes[f.Line]
	if slices.ContainsFunc(f.Members(), func(m Field) bool { return m.Line < line }) {
		return line
	}
	return 0
}

// Unknown says why the field may not be as it is written, or returns "".
func (f Field) Unknown() string {
	switch {
	case variable(f.Text()):
		return "the value comes from a template or a config provider"
	case f.IsScalar():
		return f.doubt
	}
	why := cmp.Or(f.doubt, f.Partial())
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

func variable(text string) bool { return hasStandIn(text) || strings.Contains(text, "${") }
