// Package fix holds remedies as data, and applies them to a copy of a document so that the rules can judge the result.
// The fix lines of a report, the patches of kafvet fix and the script of plan fixes are all views of that data.
package fix

import (
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
)

// Remedy is what mends one finding.
type Remedy struct {
	Changes []Change
	// Rename is the key that the finding's line should have.
	Rename string
	// Plan is the kafvet plan that mends it. Replicas is how many replicas the finding's topic needs.
	Plan     Plan
	Replicas int
	// First, if set, is what a person must do before the changes are safe. They are then not made unattended.
	First string
	// Suggestion is set once an edit of files has been proven to mend the finding.
	Suggestion *Suggestion
}

// MayBeAnEdit reports whether editing files could carry out the remedy unattended.
func (r *Remedy) MayBeAnEdit() bool {
	isEdit := func(c Change) bool { return c.By == ByEdit }
	return r.First == "" && (r.Rename != "" || slices.ContainsFunc(r.Changes, isEdit))
}

// Suggestion is a set of edits that is safe to apply by itself.
type Suggestion struct {
	Description  string
	Replacements []Replacement
}

// Replacement replaces a part of a line. Columns count UTF-16 code units from 1, and EndColumn is exclusive.
type Replacement struct {
	File                    string
	Line, Column, EndColumn int
	Text                    string
}

// Plan names a subcommand of kafvet plan.
type Plan string

// The plans that a rule can ask for.
const (
	PlanReplicas Plan = "replicas"
	PlanReorder  Plan = "reorder"
	PlanElection Plan = "election"
)

// Change gives one setting a value.
type Change struct {
	// Resource is a topic, a node or, for a default of all the nodes, the cluster.
	Resource cluster.Resource
	// Key is a topic key if the change is to a topic or to a [Stated] default. Otherwise it is a broker key.
	Key string
	// Value is zero if the key is to be removed.
	Value cluster.Value
	By    Means
	// File is the file to edit. It is "" for the file of a running node that was not among the inputs.
	File string
	// Origin is where the resource's present value comes from. That may be a default, or another file than File.
	Origin cluster.Origin
}

// Entity returns the --entity-type and the --entity-name of kafka-configs.sh. The name is "" for --entity-default.
func (c Change) Entity() (entityType, name string) {
	switch c.Resource.Kind {
	case cluster.KindTopic:
		return "topics", c.Resource.Name
	case cluster.KindNode:
		return "brokers", c.Resource.Name
	}
	return "brokers", ""
}

// ConfigArgument returns a setting as --add-config of kafka-configs.sh takes it.
func ConfigArgument(key string, value cluster.Value) string {
	if strings.Contains(value.String(), ",") {
		return key + "=[" + value.String() + "]"
	}
	return key + "=" + value.String()
}

// Means says how a change can be made.
type Means string

// The means.
const (
	ByEdit     Means = "edit"
	ByCommand  Means = "command"  // kafka-configs.sh
	ByOperator Means = "operator" // kafka-configs.sh, but an operator undoes that if it manages the topic
	ByPlatform Means = "platform" // the console or the API of a hosted service
	Stated     Means = "stated"   // kafvet's config only states the default, so an edit there changes nothing in Kafka
	ReadOnly   Means = "read-only"
)
