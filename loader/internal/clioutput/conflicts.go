package clioutput

import (
	"fmt"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/loader/internal/setting"
)

// Outputs that were saved at different times may contradict each other, and nothing in them says which is current. The
// checks in this file turn such contradictions into gaps.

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
	described := map[entity][]description{}
	compare := func(id entity, o *Output, line int, conflictingKey func(*configBlock) string) {
		for _, other := range described[id] {
			if key := conflictingKey(other.configBlock); key != "" {
				c.addConflict(other.section(), o, line, key, other.path, other.line)
				return
			}
		}
	}
	for _, o := range c.outputs {
		for _, block := range o.configs {
			id := entity{block.ownSource, block.name}
			if block.ownSource == cluster.FromDynamicDefault {
				id.name = "" // the tool's versions name it differently
			}
			compare(id, o, block.line, block.conflictingKey)
			described[id] = append(described[id], description{block, o.Path})
		}
	}
	for _, o := range c.outputs {
		for _, listed := range o.topics {
			if listed.partitionCount != 0 {
				compare(entity{cluster.FromTopic, listed.name}, o, listed.line, listed.conflictingKey)
			}
		}
	}
}

// isSameOnEveryBroker reports whether a topic's values from a source are the same, whichever broker is asked.
func isSameOnEveryBroker(source cluster.Source) bool {
	return source == cluster.FromTopic || source == cluster.FromDynamicDefault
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

// values returns the block's values by their source and key. It leaves out secrets, and the values of a topic that
// depend on which broker was asked.
func (b *configBlock) values() map[cluster.Place]string {
	values := map[cluster.Place]string{}
	for _, entry := range b.entries {
		for _, syn := range entry.synonyms {
			if syn.text != nil && (b.ownSource != cluster.FromTopic || isSameOnEveryBroker(syn.source)) {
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
		if len(entry.synonyms) == 0 || entry.synonyms[0].text == nil || !isSameOnEveryBroker(entry.synonyms[0].source) {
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

// checkInheritedConflicts makes a value that a topic inherits unknown, if the outputs differ on it. That is no error,
// as each command may have asked another broker.
func (c *combiner) checkInheritedConflicts() {
	type topicKey struct{ topic, key string }
	parse := func(key, text string) cluster.Value { // brokers print a value as their file spells it
		return setting.FromCluster(c.release.Key(catalog.Topic, key), cluster.Place{Key: key}, &text).Value
	}
	inherited := map[topicKey]string{}
	isUnknown := map[topicKey]bool{}
	compare := func(id topicKey, value string) {
		first, ok := inherited[id]
		if !ok || first == value || isUnknown[id] || parse(id.key, first).Equal(parse(id.key, value)) {
			return
		}
		isUnknown[id] = true
		topic := c.topics[id.topic]
		delete(topic.Config, id.key)
		unknown := setting.Unknown(cluster.Place{Source: cluster.FromDescribed, Key: id.key},
			"the outputs differ on "+id.key+", as they come from different brokers or times")
		c.Gaps = append(c.Gaps, setting.SetOnTopic(topic, unknown)...)
	}
	for _, block := range c.blocks {
		if block.ownSource != cluster.FromTopic || c.topics[block.name] == nil {
			continue
		}
		for _, entry := range block.entries {
			if len(entry.synonyms) == 0 || entry.synonyms[0].text == nil || entry.synonyms[0].source == cluster.FromTopic {
				continue
			}
			id, value := topicKey{block.name, entry.key}, *entry.synonyms[0].text
			compare(id, value)
			inherited[id] = value
			if c.fullBrokerConfig != nil && c.fullBrokerConfig.has(entry.key) {
				compare(id, c.fullBrokerConfig.value(entry.key))
			}
		}
	}
	for _, o := range c.outputs {
		for _, listed := range o.topics {
			for _, p := range listed.configs {
				compare(topicKey{listed.name, p.key}, p.value)
			}
		}
	}
}

// checkQuorumConflicts finds outputs that name different leaders or voters. Lags differ from one moment to the next, so
// [combineQuorum] takes the worst of those.
func (c *combiner) checkQuorumConflicts() {
	for o, q := range allQuorums(c.outputs) {
		for earlierOutput, earlier := range allQuorums(c.outputs) {
			if earlier == q {
				break
			}
			if what := q.conflictWith(earlier); what != "" {
				c.addConflict(cluster.QuorumState, o, q.line, what, earlierOutput.Path, earlier.line)
				return
			}
		}
	}
}

// conflictWith returns what two descriptions of the quorum disagree on, or "".
func (q *quorumOutput) conflictWith(other *quorumOutput) string {
	switch {
	case q.leader != nil && other.leader != nil && *q.leader != *other.leader:
		return "the quorum's leader"
	case q.excludesAny(other.voters), other.excludesAny(q.voters):
		return "the list of voters"
	}
	return ""
}

// excludesAny reports whether the output shows that one of the nodes is no voter.
func (q *quorumOutput) excludesAny(ids []int32) bool {
	return q.listsEveryVoter() && slices.ContainsFunc(ids, func(id int32) bool { return !slices.Contains(q.voters, id) })
}
