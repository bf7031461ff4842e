package diff

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/kafvet/kafvet/cluster"
)

// Change is one addition, removal or change, with all the resources that it affects through the same cause.
type Change struct {
	Action Action `json:"action"`
	Kind   Kind   `json:"kind"`
	// Names are the resources. For a default they are the topics that inherit it, and for ACLs the principal.
	Names []string `json:"names"`
	// Key is the setting or field that changed. Old or New is absent where it is not set, or not known.
	Key string        `json:"key,omitempty"`
	Old cluster.Value `json:"old,omitzero"`
	New cluster.Value `json:"new,omitzero"`
	// Settings are the settings that an added resource sets itself.
	Settings cluster.Config `json:"settings,omitempty"`
	// ACLs are the added or removed ACLs. They differ only in their operation.
	ACLs []cluster.ACL `json:"acls,omitempty"`
	// Cause is where the new value is given, or where the resource is declared.
	Cause cluster.Place `json:"cause,omitzero"`
}

// Action says what became of something.
type Action string

// The actions.
const (
	Added    Action = "added"
	Removed  Action = "removed"
	Changed  Action = "changed"
	Replaced Action = "replaced" // deleted, and created again
)

// Kind says what a [Change] is about.
type Kind string

// The kinds, in the order in which they are listed.
const (
	KindCluster Kind = "cluster"
	KindNode    Kind = "node"
	KindDefault Kind = "default"
	KindTopic   Kind = "topic"
	KindACL     Kind = "acl"
	KindQuota   Kind = "quota"
	KindClient  Kind = "client"
)

// Changes lists what differs between a document and its Previous, which is nil for a new cluster.
// It ignores where a value is written, and the health of a running cluster.
func Changes(doc *cluster.Document) []Change {
	if len(doc.Observed) == 0 && doc.Previous == nil { // it did not answer
		return nil
	}
	before, after := cmp.Or(doc.Previous, &cluster.Document{Absent: true}), doc
	renamed := Renamed(before, after)
	defaults := defaultChanges(before, after)
	nodes := compare(KindNode, nodeItems(before, renamed), nodeItems(after, nil))
	return groupByCause(slices.Concat(
		compare(KindCluster, clusterItems(before, after), clusterItems(after, before)),
		slices.DeleteFunc(nodes, func(c Change) bool { return repeatsDefault(c, defaults, after) }),
		defaults,
		topicChanges(before, after),
		aclChanges(before, after),
		quotaChanges(before, after),
		compare(KindClient, clientItems(before, renamed), clientItems(after, nil)),
	))
}

// HasUnlistedChanges reports whether a document differs from its Previous in a way that rules judge and [Changes] does
// not list.
func HasUnlistedChanges(doc *cluster.Document) bool {
	before := doc.Previous
	sameProblem := func(a, b cluster.Line) bool { return a.Problem == b.Problem && a.Key == b.Key }
	return before == nil || !slices.EqualFunc(before.Logging, doc.Logging, sameLogging) ||
		!slices.EqualFunc(before.Lines, doc.Lines, sameProblem)
}

// item is a resource of any kind, reduced to the settings that are compared.
type item struct {
	at cluster.Position
	// settings are nil if they could not be read.
	settings map[string]cluster.Setting
	// identity tells a resource from another that took its name. It counts only if both sides have one.
	identity string
	replaced bool
}

func (it item) cause() cluster.Place { return placeAt(it.at) }

// replaces reports whether the item is a new resource that took the name of old.
func (it item) replaces(old *item) bool {
	bothIdentified := old.identity != "" && it.identity != ""
	return it.replaced || bothIdentified && old.identity != it.identity
}

func placeAt(at cluster.Position) cluster.Place {
	if at.File == "" {
		return cluster.Place{}
	}
	return cluster.Place{Source: cluster.FromFile, File: at.File, Line: at.Line}
}

// ownSettings returns the settings that are known, and not left to a default.
func (it item) ownSettings() cluster.Config {
	own := cluster.Config{}
	for key, setting := range it.settings {
		if !setting.Value.IsZero() && setting.Origin.Source != cluster.FromDefault {
			own[key] = setting.Value
		}
	}
	return own
}

// compare lists the changes between two sets of items, by name.
func compare(kind Kind, before, after map[string]item) (changes []Change) {
	for _, name := range sortedKeys(before, after) {
		change := Change{Kind: kind, Names: []string{name}}
		changes = append(changes, compareItem(change, findItem(before, name), findItem(after, name))...)
	}
	return changes
}

func findItem(items map[string]item, name string) *item {
	it, ok := items[name]
	if !ok {
		return nil
	}
	return &it
}

// compareItem returns a copy of change for each difference between two items. An absent item is nil.
func compareItem(change Change, old, now *item) (changes []Change) {
	switch {
	case old == nil:
		change.Action, change.Cause = Added, now.cause()
		if change.Kind != KindNode { // a node has hundreds
			change.Settings = now.ownSettings()
		}
		return []Change{change}
	case now == nil:
		change.Action, change.Cause = Removed, old.cause()
		return []Change{change}
	case old.settings == nil || now.settings == nil:
		return nil
	case now.replaces(old):
		change.Action, change.Cause = Replaced, now.cause()
		changes = append(changes, change)
	}
	for _, key := range sortedKeys(old.settings, now.settings) {
		if from, to := old.settings[key], now.settings[key]; differs(from, to) {
			change.Action, change.Key, change.Old, change.New = Changed, key, from.Value, to.Value
			change.Cause = causeOf(to, now.cause())
			changes = append(changes, change)
		}
	}
	return changes
}

// differs reports whether a setting changed. A default that only one side shows is not a change.
func differs(from, to cluster.Setting) bool {
	isDefault := func(s cluster.Setting) bool { return s.Origin.Source == cluster.FromDefault }
	onlyShowsDefault := from.Value.IsZero() && isDefault(to) || to.Value.IsZero() && isDefault(from)
	return !from.Value.Equal(to.Value) && !onlyShowsDefault
}

// causeOf returns where a value is given or, if nowhere, where its resource is.
func causeOf(setting cluster.Setting, resource cluster.Place) cluster.Place {
	origin := setting.Origin
	if origin.File == "" && resource.File != "" && !origin.Source.Dynamic() {
		return resource
	}
	return cluster.Place{Source: origin.Source, Key: origin.Key, File: origin.File, Line: origin.Line}
}

func sortedKeys[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

// groupByCause joins the changes that differ only in their resource.
func groupByCause(changes []Change) (groups []Change) {
	type cause struct {
		action        Action
		kind          Kind
		key, old, new string
		place         cluster.Place
	}
	indexes := map[cause]int{}
	for _, c := range changes {
		key := cause{c.Action, c.Kind, c.Key, c.Old.String(), c.New.String(), c.Cause}
		at, seen := indexes[key]
		if seen && c.ACLs == nil && reflect.DeepEqual(groups[at].Settings, c.Settings) {
			groups[at].Names = append(groups[at].Names, c.Names...)
			continue
		}
		c.Names = slices.Clip(c.Names)
		indexes[key] = len(groups)
		groups = append(groups, c)
	}
	return groups
}
