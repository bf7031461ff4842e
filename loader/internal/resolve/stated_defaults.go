package resolve

import (
	"slices"
	"strconv"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

// addStatedDefaults fills in the topic defaults that the config states, where no input shows them. If a running cluster
// shows a different value, that value wins, and the config's line is reported as drift.
func (b *builder) addStatedDefaults() {
	if b.TopicDefaults == nil { // the inputs describe no cluster, or it did not answer
		return
	}
	for _, e := range b.statedDefaults {
		place := cluster.Place{Source: cluster.FromStated, File: e.File, Line: e.Line}
		key, shown := b.release.Key(catalog.Topic, e.Key), b.TopicDefault(e.Key)
		isCount := key == nil // the numbers of replicas and partitions have only broker keys
		if isCount {
			key, shown = b.release.Key(catalog.Broker, e.Key), b.lowestOnNodes(e.Key)
		}
		stated := e.Given(key, place).Value
		switch {
		case key == nil || stated.IsZero(): // this release has no such setting
		case shown.Value.IsZero() && isCount: // statedCount gives it to the topics
		case shown.Value.IsZero() && b.contradicts(key, stated):
		case shown.Value.IsZero():
			b.TopicDefaults[e.Key], b.TopicDefaultOrigins[e.Key] = stated, cluster.Origin{Place: place}
			b.Gaps = slices.DeleteFunc(b.Gaps, func(gap cluster.Gap) bool {
				return gap.Resource == b.Resource() && gap.Key == e.Key && gap.Cause != cluster.Unreadable
			})
		case b.reached != nil && !shown.Value.Equal(stated):
			b.Observe(cluster.Lines)
			b.Lines = append(b.Lines, cluster.Line{
				File: e.File, Line: e.Line, Key: e.Key, Value: stated, Problem: cluster.Drifted,
				Winner: &cluster.Layer{Place: shown.Origin.Place, Value: shown.Value},
			})
		}
	}
}

// contradicts reports whether a node that decides a topic's default shows another value than the stated one.
// The default then stays unknown, as it would be with nothing stated.
func (b *builder) contradicts(topicKey *catalog.Key, stated cluster.Value) bool {
	if len(topicKey.Synonyms) == 0 {
		return false
	}
	brokerKey := b.brokerKey(topicKey)
	return anyDiffers(b.decidingNodes(brokerKey), brokerKey, stated)
}

func anyDiffers(nodes []*cluster.Node, key string, value cluster.Value) bool {
	return slices.ContainsFunc(nodes, func(n *cluster.Node) bool {
		return !n.Config[key].IsZero() && !n.Config[key].Equal(value)
	})
}

// statedCount returns the number of replicas or partitions that the config says topics are created with.
// It is 0 if the config does not say, or if a node shows another.
func (b *builder) statedCount(key string) int {
	at := slices.IndexFunc(b.statedDefaults, func(e nodeconfig.Entry) bool { return e.Key == key })
	if at < 0 {
		return 0
	}
	n, _ := strconv.Atoi(b.statedDefaults[at].Value) // the config has checked it
	if anyDiffers(b.topicCreators(), key, cluster.ValueOf(int64(n))) {
		return 0
	}
	return n
}
