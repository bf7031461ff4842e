package format

import (
	"slices"
	"strings"
)

// PreventDestroy is the ProtectedBy value for Terraform's prevent_destroy, which protects a resource only as long as
// its block still sets it.
const PreventDestroy = "prevent_destroy"

// Instance holds the facts about a Terraform resource that a review needs, but that are not in the document.
type Instance struct {
	Owner string
	// Address is the resource's address after any moved block. Block is the same address without instance keys.
	Address, Block string
	// Servers are the bootstrap servers of its provider, or "" if they are not known.
	Servers string
	// KeepsSettings means that a setting which is taken out of the files stays in force.
	KeepsSettings bool
	// Ignored names the immutable arguments that will not replace the cluster, whatever they were before.
	Ignored []string
	// IgnoresCount means that a change to the number of its nodes is not applied.
	IgnoresCount bool
}

// Lifecycle is what a Terraform module says about destroying resources. Its addresses have no instance keys.
type Lifecycle struct {
	// Forgotten are the resources and module calls that a removed block leaves in place.
	Forgotten []string
	// Protected are the resources that have prevent_destroy.
	Protected []string
	// Calls holds the local modules that it calls, by label.
	Calls map[string]*Lifecycle
}

// Forgets reports whether a removed block leaves a block's resources in place.
func (l *Lifecycle) Forgets(block string) bool {
	if l == nil {
		return false
	}
	covers := func(from string) bool { return strings.HasPrefix(block+".", from+".") }
	if slices.ContainsFunc(l.Forgotten, covers) {
		return true
	}
	called, rest := l.calledModule(block)
	return called.Forgets(rest)
}

// Protects reports whether a block exists and has prevent_destroy.
func (l *Lifecycle) Protects(block string) bool {
	if l == nil {
		return false
	}
	if slices.Contains(l.Protected, block) {
		return true
	}
	called, rest := l.calledModule(block)
	return called.Protects(rest)
}

// calledModule returns the called module that holds a block, or nil, and the block's address within it.
func (l *Lifecycle) calledModule(block string) (*Lifecycle, string) {
	steps := strings.SplitN(block, ".", 3)
	if len(steps) < 3 || steps[0] != "module" {
		return nil, ""
	}
	return l.Calls[steps[1]], steps[2]
}
