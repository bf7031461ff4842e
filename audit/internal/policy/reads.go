package policy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/internal/sections"
	"github.com/kafvet/kafvet/internal/spell"
)

// Read is a setting that a rule takes from every resource of a kind. An empty Key is any.
type Read struct {
	Kind cluster.Kind
	Key  string
	// Own means only what is set on a topic, not what it inherits.
	Own bool
}

// ReplicationFactor is the key in a [Read] or a [Miss] that stands for a topic's layout: its replicas and partitions.
const ReplicationFactor = "replication_factor"

const (
	nodePath  = "input.nodes[_]"
	topicPath = "input.topics[_]"
)

// settingOfField says which setting each derived field is computed from.
var settingOfField = map[string]Read{
	nodePath + ".rack":                {Kind: cluster.KindNode, Key: "broker.rack"},
	topicPath + ".replication_factor": {Kind: cluster.KindTopic, Key: ReplicationFactor},
	topicPath + ".partition_count":    {Kind: cluster.KindTopic, Key: ReplicationFactor},
	topicPath + ".min_isr":            {Kind: cluster.KindTopic, Key: cluster.MinISRKey},
	topicPath + ".strictest_min_isr":  {Kind: cluster.KindTopic, Key: cluster.MinISRKey},
	topicPath + ".under_min_isr":      {Kind: cluster.KindTopic, Key: cluster.MinISRKey},
	topicPath + ".rack_exposed":       {Kind: cluster.KindTopic, Key: cluster.MinISRKey},
	topicPath + ".unclean_election":   {Kind: cluster.KindTopic, Key: cluster.UncleanElectionKey},
}

// settingMaps says, for each map of settings in the input, whose settings it holds.
var settingMaps = map[string]Read{
	nodePath + ".config":   {Kind: cluster.KindNode},
	topicPath + ".config":  {Kind: cluster.KindTopic, Own: true},
	"input.topic_defaults": {Kind: cluster.KindCluster},
}

// readRecorder records the sections and settings that the analyser sees a rule read.
type readRecorder struct {
	program *Program
	// inLib is true within the library, which asks for more than it needs in order to serve every kind of input.
	inLib bool
	// current holds the sections read by the definition that is being analysed, and done those of the earlier ones.
	current []cluster.Section
	done    [][]cluster.Section
}

func (r *readRecorder) noteSection(path, name string) {
	switch candidates := sections.OfField(path + "." + name); {
	case len(candidates) > 1 && !r.program.IsBuiltin(): // any of them may fill it, so none is needed
		r.program.Uses = append(r.program.Uses, candidates...)
	case len(candidates) == 1 && (!r.inLib || path == "input" || path == "input.run"):
		r.current = append(r.current, candidates[0])
	}
}

// noteMember notes that a member of the value at path is read, and returns its shape if it is a setting.
// The name is "" if the rule computes it.
func (r *readRecorder) noteMember(path, name string) (*shape, error) {
	r.noteSection(path, name)
	if _, declared := r.program.Params[name]; path == "input.run.params" && name != "" && !declared {
		hint := spell.Hint(name, slices.Sorted(maps.Keys(r.program.Params)))
		return nil, fmt.Errorf("the rule has no parameter %q under custom.params%s", name, hint)
	}
	if read, ok := settingOfField[path+"."+name]; ok {
		r.add(read)
	}
	read, ok := settingMaps[path]
	if !ok {
		return nil, nil
	}
	read.Key = name
	r.add(read)
	return checkKey(read.Kind, name)
}

func (r *readRecorder) add(read Read) {
	if !r.inLib && !slices.Contains(r.program.Reads, read) {
		r.program.Reads = append(r.program.Reads, read)
	}
}

// checkSettingCall checks a call of lib.setting, and returns the shape of its value.
// It notes no read, as lib.setting records its own misses when it runs.
func checkSettingCall(owner, key *shape) (*shape, error) {
	switch {
	case owner != nil && owner.path != topicPath && owner.path != nodePath:
		got := cmp.Or(owner.path, string(owner.kind), "a collection")
		return nil, fmt.Errorf("lib.setting takes a topic or a node, not %s", got)
	case key == nil:
		return nil, nil
	case owner != nil && owner.path == nodePath, owner == nil && catalog.LatestKey(catalog.Topic, key.literal) == nil:
		return checkKey(cluster.KindNode, key.literal)
	}
	return checkKey(cluster.KindTopic, key.literal)
}

// checkKey rejects a key that no release has, and returns the shape of its value.
// Nodes also have plug-ins' keys, so for a node it rejects only what looks like a mistake.
func checkKey(kind cluster.Kind, name string) (*shape, error) {
	scope, other := catalog.Topic, catalog.Broker
	if kind == cluster.KindNode {
		scope, other = other, scope
	}
	key := catalog.LatestKey(scope, name)
	if key != nil || name == "" || name == ReplicationFactor || catalog.HasOtherReader(name) {
		return shapeOfKey(key), nil
	}
	hint := spell.Hint(name, catalog.Newest().Names(scope))
	if catalog.LatestKey(other, name) != nil {
		topicKey, brokerKey := catalog.Counterparts(name)
		meant := topicKey
		if scope == catalog.Broker {
			meant = brokerKey
		}
		if meant != "" {
			hint = "; did you mean " + meant + "?"
		}
		return nil, fmt.Errorf("%s is a %s key, not a %s key%s", name, other, scope, hint)
	}
	if meant := catalog.Newest().NearMiss(scope, name); meant != "" || scope == catalog.Topic {
		return nil, fmt.Errorf("%q is not a %s key%s", name, scope, hint)
	}
	return nil, nil
}

func (r *readRecorder) endDefinition() {
	r.done = append(r.done, r.current)
	r.current = nil
}

// setNeedsAndUses sets the rule's Needs, unless its author has, to the sections that all of its definitions read.
// The other sections that it reads go to Uses.
func (r *readRecorder) setNeedsAndUses() {
	all := slices.Concat(r.done...)
	slices.Sort(all)
	all = slices.Compact(all)
	if r.program.Needs == nil {
		r.program.Needs = slices.DeleteFunc(slices.Clone(all), func(s cluster.Section) bool {
			if s == sections.Gate || s == sections.Waivers {
				return false
			}
			return slices.ContainsFunc(r.done, func(read []cluster.Section) bool { return !slices.Contains(read, s) })
		})
	}
	r.program.Uses = append(r.program.Uses, all...)
	// What a topic inherits is taken from the brokers that answered.
	if slices.Contains(all, cluster.Topics) && !slices.Contains(all, cluster.Nodes) {
		r.program.Uses = append(r.program.Uses, cluster.Nodes)
	}
	slices.Sort(r.program.Uses)
	r.program.Uses = slices.DeleteFunc(slices.Compact(r.program.Uses), func(s cluster.Section) bool {
		return slices.Contains(r.program.Needs, s)
	})
}
