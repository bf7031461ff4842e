package image

import (
	"slices"

	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

// Value is text in which references to variables have been filled in.
type Value struct {
	// Text keeps a reference to an unset variable as ${NAME}.
	Text string
	// Unknown, if set, says why the container will see something else.
	Unknown string
	// Written is the text before expansion. It is set only if that text has references.
	Written string
}

// Variable is an environment variable of a container.
type Variable struct {
	Name string
	Value
	File string
	Line int
	// Shared means that the variable comes from a source that other containers may use too, such as an env_file.
	Shared bool
}

// Entry returns the variable as an entry whose key is the variable's name.
func (v Variable) Entry() nodeconfig.Entry {
	return nodeconfig.Entry{Key: v.Name, Value: v.Text, File: v.File, Line: v.Line, Unknown: v.Unknown, Written: v.Written}
}

// Variables is an environment. Each name appears once, in the order of last assignment.
type Variables []Variable

// Get returns the named variable.
func (vs *Variables) Get(name string) (Variable, bool) {
	if i := slices.IndexFunc(*vs, func(v Variable) bool { return v.Name == name }); i >= 0 {
		return (*vs)[i], true
	}
	return Variable{}, false
}

// Unset removes the named variable.
func (vs *Variables) Unset(name string) {
	*vs = slices.DeleteFunc(*vs, func(v Variable) bool { return v.Name == name })
}

// Set adds a variable, replacing any with the same name.
func (vs *Variables) Set(v Variable) {
	vs.Unset(v.Name)
	*vs = append(*vs, v)
}
