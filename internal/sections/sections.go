// Package sections holds one table of what is known about each section of the
// document. A new section is a constant and a field in package cluster, and a row here.
package sections

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
)

// Section is a row of the table.
type Section struct {
	Name cluster.Section
	// Label replaces the name in messages, where the name would tell a reader little.
	Label string
	// Title names it in the HTML report, for an auditor who does not know the document's fields.
	Title string
	// Fields are the paths in Rego's input that hold the section.
	Fields []string
	// Filled reports whether a document has data for this section. It is nil if no field shows that.
	Filled func(*cluster.Document) bool
	// MatchesObserved means that a document lists the section as observed if and only if it is filled.
	MatchesObserved bool
	// Live says when it is read from a running cluster.
	Live WhenRead
	// Extra means that it only adds detail to other sections, so it gets no gap of its own when a cluster is unreachable.
	Extra bool
	// ComesWith is the section whose request also returns this one.
	ComesWith cluster.Section
}

// WhenRead says when a section is read from a running cluster.
type WhenRead int

// When a section is read.
const (
	NotByDefault WhenRead = iota // never, or only when its own flag is given
	Optional                     // only if the command or its rules need it
	Always                       // always, though a platform may withhold it
	Essential                    // always, and every Kafka offers it
)

// Of returns a section's row. If there is no such section, the row has only the name.
func Of(name cluster.Section) Section {
	if at := slices.IndexFunc(table, func(s Section) bool { return s.Name == name }); at >= 0 {
		return table[at]
	}
	return Section{Name: name}
}

// String returns what messages call the section.
func (s Section) String() string {
	return cmp.Or(s.Label, strings.ReplaceAll(string(s.Name), "_", " "))
}

// Where returns the names of the sections for which match is true.
func Where(match func(Section) bool) []cluster.Section {
	var names []cluster.Section
	for _, s := range table {
		if match(s) {
			names = append(names, s.Name)
		}
	}
	return names
}

// Names returns the names of all the sections.
func Names() []cluster.Section { return Where(func(Section) bool { return true }) }

// FilledIn returns the sections for which a document has data.
func FilledIn(doc *cluster.Document) []cluster.Section {
	return Where(func(s Section) bool { return s.Filled != nil && s.Filled(doc) })
}

// Mismatched returns the sections that a document has data for but does not list as observed, or the reverse.
func Mismatched(doc *cluster.Document) []cluster.Section {
	return Where(func(s Section) bool { return s.MatchesObserved && s.Filled(doc) != doc.Has(s.Name) })
}

// OfField returns the sections that can fill a path in Rego's input, such as "input.acls".
func OfField(path string) []cluster.Section {
	field, ok := strings.CutPrefix(path, "input.")
	return Where(func(s Section) bool { return ok && slices.Contains(s.Fields, field) })
}

// Skippable returns the optional sections that a running cluster need not be asked for.
func Skippable(wanted func(cluster.Section) bool) []cluster.Section {
	return Where(func(s Section) bool {
		bringsWanted := func(other Section) bool { return other.ComesWith == s.Name && wanted(other.Name) }
		return s.Live == Optional && !wanted(s.Name) && !slices.ContainsFunc(table, bringsWanted)
	})
}
