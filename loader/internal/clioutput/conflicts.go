package clioutput

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/kafvet/kafvet/cluster"
)

// Outputs that were saved at different times may contradict each other, and nothing in them says which is current. The
// checks in this file turn each contradiction into a gap.

// maxLagDrift is how much a voter's lag may grow, in milliseconds, between two commands that are run in a row.
const maxLagDrift = 60_000

func (c *combiner) addConflict(section cluster.Section, o *Output, line int, what, otherPath string, otherLine int) {
	reason := fmt.Sprintf("%s differs from %s:%d; keep only output that was saved at one time", what, otherPath, otherLine)
	c.Gaps = append(c.Gaps, o.unreadableGap(section, line, reason))
}

// checkConfigConflicts compares what kafka-configs.sh printed for each entity with any other description of it.
func (c *combiner) checkConfigConflicts() {
	type entity struct {
		source cluster.Source
		name   string
	}
	type description struct {
		*configBlock
		path string
	}
	first := map[entity]description{}
	for _, o := range c.outputs {
		for _, block := range o.configs {
			id := entity{block.ownSource, block.name}
			if block.ownSource == cluster.FromDynamicDefault {
				id.name = "" // the tool's versions name it differently
			}
			if earlier, ok := first[id]; !ok {
				first[id] = description{block, o.Path}
			} else if key := block.conflictingKey(earlier.configBlock); key != "" {
				c.addConflict(block.section(), o, block.line, key, earlier.path, earlier.line)
			}
		}
	}
	for _, o := range c.outputs {
		for _, listed := range o.topics {
			block, ok := first[entity{cluster.FromTopic, listed.name}]
			if !ok || listed.partitionCount == 0 {
				continue
			}
			if key := listed.conflictingKey(block.configBlock); key != "" {
				c.addConflict(cluster.Topics, o, listed.line, key, block.path, block.line)
			}
		}
	}
}

// conflictingKey returns a key on which two blocks for one entity disagree, or "". Both list all the entity's own
// values, but either may leave out the inherited ones.
func (b *configBlock) conflictingKey(other *configBlock) string {
	ours, theirs := b.values(), other.values()
	var keys []string
	for _, values := range []map[cluster.Place]string{ours, theirs} {
		for place := range values {
			our, weHave := ours[place]
			their, theyHave := theirs[place]
			if weHave && theyHave && our != their || weHave != theyHave && place.Source == b.ownSource {
				keys = append(keys, place.Key)
			}
		}
	}
	if keys == nil {
		return ""
	}
	return slices.Min(keys)
}

// values returns the block's values by their source and key. It leaves out secrets.
func (b *configBlock) values() map[cluster.Place]string {
	values := map[cluster.Place]string{}
	for _, entry := range b.entries {
		for _, syn := range entry.synonyms {
			if syn.text != nil {
				values[cluster.Place{Source: syn.source, Key: syn.key}] = *syn.text
			}
		}
	}
	return values
}

// conflictingKey returns a key on which a topic's heading disagrees with the topic's block, or "". A heading lists all
// the topic's own values, and may leave out the inherited ones.
func (t *listedTopic) conflictingKey(block *configBlock) string {
	for _, entry := range block.entries {
		if len(entry.synonyms) == 0 || entry.synonyms[0].text == nil {
			continue
		}
		effective := entry.synonyms[0]
		at := slices.IndexFunc(t.configs, func(p pair) bool { return p.key == entry.key })
		if at >= 0 && t.configs[at].value != *effective.text || at < 0 && effective.source == cluster.FromTopic {
			return entry.key
		}
	}
	return ""
}

// checkQuorumConflicts compares the descriptions of the quorum in different files.
func (c *combiner) checkQuorumConflicts() {
	var earlier []*Output
	for _, o := range c.outputs {
		if o.quorum.line == 0 {
			continue
		}
		if at := slices.IndexFunc(earlier, func(e *Output) bool { return o.quorum.conflictsWith(&e.quorum) }); at >= 0 {
			c.addConflict(cluster.QuorumState, o, o.quorum.line, "the quorum", earlier[at].Path, earlier[at].quorum.line)
		}
		earlier = append(earlier, o)
	}
}

func (q *quorumOutput) conflictsWith(other *quorumOutput) bool {
	switch {
	case q.leader != nil && other.leader != nil && *q.leader != *other.leader:
		return true
	case q.hasTable && other.hasTable:
		return !reflect.DeepEqual(q.caughtUp, other.caughtUp)
	case q.hasTable:
		return other.lagsBehind(q)
	case other.hasTable:
		return q.lagsBehind(other)
	}
	return !slices.Equal(q.voters, other.voters) || !reflect.DeepEqual(q.worstLag, other.worstLag)
}

// lagsBehind reports whether what --status printed shows a lag that no voter in a table has.
func (q *quorumOutput) lagsBehind(table *quorumOutput) bool {
	times := slices.Collect(maps.Values(table.caughtUp))
	if q.worstLag == nil || len(times) == 0 || slices.Contains(times, nil) {
		return false
	}
	byTime := func(a, b *int64) int { return cmp.Compare(*a, *b) }
	return *q.worstLag > *slices.MaxFunc(times, byTime)-*slices.MinFunc(times, byTime)+maxLagDrift
}
