package cluster

import "slices"

// Gap records something that could not be read or known. It covers a whole section if Section is set, one setting of
// the resource if Key is set, and otherwise all of the resource's absent settings.
// A gap on the cluster with a topic key means that the default which topics inherit is unknown.
type Gap struct {
	Resource Resource `json:"resource"`
	Section  Section  `json:"section,omitempty"`
	Key      string   `json:"key,omitempty"`
	Cause    Cause    `json:"cause"`
	Reason   string   `json:"reason"`
}

// Cause classifies gaps by what can be done about them.
type Cause string

// The causes.
const (
	// Unreadable means that a read failed, and so the job was not fully done.
	Unreadable Cause = "unreadable"
	// Unknowable means that the inputs do not hold the answer, as with a template variable.
	Unknowable Cause = "unknowable"
	// ControllerUnseen means that only the controller, whose config was not given, holds the answer.
	ControllerUnseen Cause = "controller-unseen"
	// Withheld means that the value may be a secret.
	Withheld Cause = "withheld"
)

// Failures returns the distinct reasons why reads failed.
func (d *Document) Failures() []string {
	var reasons []string
	for _, gap := range d.Gaps {
		if gap.Cause == Unreadable && !slices.Contains(reasons, gap.Reason) {
			reasons = append(reasons, gap.Reason)
		}
	}
	return reasons
}

// GapIndex finds the gap that explains why a setting is absent.
type GapIndex struct {
	cluster Resource
	gaps    map[gapKey]Gap
}

type gapKey struct {
	resource Resource
	key      string
}

// GapIndex indexes the gaps as they are now.
func (d *Document) GapIndex() GapIndex {
	index := GapIndex{d.Resource(), map[gapKey]Gap{}}
	for _, gap := range d.Gaps {
		if gap.Section == "" {
			index.gaps[gapKey{gap.Resource, gap.Key}] = gap
		}
	}
	return index
}

// Behind returns the gap that explains why a resource has no value for a key, if there is one.
func (x GapIndex) Behind(resource Resource, key string) (Gap, bool) {
	candidates := []gapKey{{resource, key}, {resource, ""}}
	if resource.Kind == KindTopic {
		candidates = append(candidates, gapKey{x.cluster, key})
	}
	for _, candidate := range candidates {
		if gap, ok := x.gaps[candidate]; ok {
			return gap, true
		}
	}
	return Gap{}, false
}
