package diff

import (
	"slices"

	"github.com/kafvet/kafvet/cluster"
)

// The keys under which a topic's partition and replica counts are compared, as if they were settings.
const (
	partitionsKey = "partitions"
	replicasKey   = "replicas"
)

func topicsByName(doc *cluster.Document) map[string]*cluster.Topic {
	topics := make(map[string]*cluster.Topic, len(doc.Topics))
	for i := range doc.Topics {
		topics[doc.Topics[i].Name] = &doc.Topics[i]
	}
	return topics
}

func setsKey(topic *cluster.Topic, key string) bool {
	_, hasValue := topic.Config[key]
	_, hasOrigin := topic.Origins[key]
	return hasValue || hasOrigin
}

// defaultChanges lists each default that changed, with the topics that inherit it on both sides.
func defaultChanges(before, after *cluster.Document) (changes []Change) {
	if before.Absent || after.Absent {
		return nil
	}
	earlier := topicsByName(before)
	for _, key := range sortedKeys(before.TopicDefaults, after.TopicDefaults) {
		from, to := before.TopicDefault(key), after.TopicDefault(key)
		if !differs(from, to) {
			continue
		}
		change := Change{Action: Changed, Kind: KindDefault, Names: []string{}, Key: key, Old: from.Value, New: to.Value}
		change.Cause = causeOf(to, cluster.Place{})
		for i := range after.Topics {
			topic := &after.Topics[i]
			if old := earlier[topic.Name]; old != nil && !setsKey(old, key) && !setsKey(topic, key) {
				change.Names = append(change.Names, topic.Name)
			}
		}
		changes = append(changes, change)
	}
	return changes
}

// repeatsDefault reports whether a change to a node is already listed as a change to a default.
func repeatsDefault(node Change, defaults []Change, after *cluster.Document) bool {
	return node.Action == Changed && slices.ContainsFunc(defaults, func(d Change) bool {
		layers := after.TopicDefault(d.Key).Layers()
		return len(layers) > 0 && (node.Key == d.Key || node.Key == layers[0].Key) && node.New.Equal(layers[0].Value)
	})
}

// topicChanges compares the effective values of the keys that a topic sets on either side. [defaultChanges] covers the
// other keys.
func topicChanges(before, after *cluster.Document) (changes []Change) {
	earlier, later := topicsByName(before), topicsByName(after)
	for _, name := range sortedKeys(earlier, later) {
		old, now := earlier[name], later[name]
		var keys []string
		configUnread := old != nil && now != nil && (old.Config == nil || now.Config == nil)
		if !configUnread { // a config that was not read counts as unchanged
			keys = append(ownKeys(old), ownKeys(now)...)
		}
		change := Change{Kind: KindTopic, Names: []string{name}}
		from, to := topicItem(before, old, keys), topicItem(after, now, keys)
		if ownerChanged(old, now) {
			to.replaced = old.Declared.KeptBy == "" && !stillDeclares(after, old)
		}
		changes = append(changes, compareItem(change, from, to)...)
	}
	return changes
}

// ownerChanged reports whether another resource now declares a topic. Either topic may be nil.
func ownerChanged(old, now *cluster.Topic) bool {
	isDeclared := func(t *cluster.Topic) bool { return t != nil && t.Declared != nil }
	return isDeclared(old) && isDeclared(now) && old.Declared.Owner != now.Declared.Owner
}

// stillDeclares reports whether the resource that declared a topic before is still in a document, and now contests the
// topic with the resource that is judged.
func stillDeclares(doc *cluster.Document, old *cluster.Topic) bool {
	return slices.ContainsFunc(doc.Lines, func(line cluster.Line) bool {
		return line.Problem == cluster.Contested && line.Topic == old.Name && line.Detail == old.Declared.Owner
	})
}

func ownKeys(topic *cluster.Topic) (keys []string) {
	if topic == nil {
		return nil
	}
	for key := range topic.Config {
		keys = append(keys, key)
	}
	for key := range topic.Origins {
		keys = append(keys, key)
	}
	return keys
}

func topicItem(doc *cluster.Document, topic *cluster.Topic, keys []string) *item {
	if topic == nil {
		return nil
	}
	declared := cluster.Declaration{}
	if topic.Declared != nil {
		declared = *topic.Declared
	}
	it := &item{at: declared.Position, identity: topic.ID, replaced: declared.Replaced}
	it.settings = map[string]cluster.Setting{
		partitionsKey: countSetting(topic.PartitionCount, declared.Partitions),
		replicasKey:   countSetting(topic.ReplicationFactor, declared.Replicas),
	}
	for _, key := range keys {
		it.settings[key] = doc.TopicSetting(topic, key)
	}
	return it
}

// countSetting returns a count as a setting. Zero means unknown, and gives a setting with no value.
func countSetting(n int, at cluster.Position) cluster.Setting {
	setting := cluster.Setting{Origin: cluster.Origin{Place: placeAt(at)}}
	if n > 0 {
		setting.Value = cluster.ValueOf(int64(n))
	}
	return setting
}
