package resolve

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/setting"
)

const cleanupKey = "cleanup.policy"

const clusterUnseen = "the topic leaves this to its cluster, whose config is not among the files; " +
	"set it on the topic, add them, or state the cluster's defaults in the config"

// describeWithoutNodes fills in a cluster whose files show no nodes. At most they show the platform's topic defaults.
func (b *builder) describeWithoutNodes() {
	b.release = catalog.Newest()
	if !b.version.IsZero() {
		b.release, b.Kafka.Version = catalog.For(b.version), b.version.String()
	}
	b.Kafka.Platform, b.Kafka.Mode = b.platform, b.spec.Mode
	b.countBrokers()
	b.TopicDefaults, b.TopicDefaultOrigins = cluster.Config{}, cluster.Origins{}
	for _, name := range b.release.Names(catalog.Topic) {
		given := b.platformDefault(name)
		if given.Value.IsZero() {
			b.addGap(b.Resource(), cluster.Gap{Key: name, Cause: given.Cause, Reason: given.Reason})
		} else {
			b.TopicDefaults[name], b.TopicDefaultOrigins[name] = given.Value, cluster.Origin{Place: given.Place}
		}
	}
}

// addTopics adds the topics that files declare.
func (b *builder) addTopics() {
	if !b.hasTopicFiles {
		return
	}
	b.Observe(cluster.Topics)
	b.Observe(cluster.Lines)
	b.Topics = append([]cluster.Topic{}, b.Topics...)
	b.Lines = append([]cluster.Line{}, b.Lines...)
	b.release = cmp.Or(b.release, catalog.Newest()) // it is nil if the cluster did not answer
	running := map[string]int{}
	for i, topic := range b.Topics {
		running[topic.Name] = i
	}
	isPartial := b.fromSavedOutput &&
		slices.ContainsFunc(b.Gaps, func(g cluster.Gap) bool { return g.Section == cluster.Topics })
	b.Topics = slices.Grow(b.Topics, len(b.topics))
	for declared := range b.readTopics() {
		topic := declared.Topic
		at, isRunning := running[topic.Name]
		if _, ownPolicy := topic.Origins[cleanupKey]; isRunning && !ownPolicy {
			declared.noteIgnoredRetention(b.TopicSetting(&b.Topics[at], cleanupKey).Value)
		} else {
			declared.noteIgnoredRetention(b.TopicSetting(&topic, cleanupKey).Value)
		}
		b.noteUntieredCluster(declared)
		b.Lines = append(b.Lines, declared.lines...)
		if isRunning {
			b.Lines = append(b.Lines, overlayTopic(&b.Topics[at], &topic, b.TopicDefaults)...)
			continue
		}
		b.Topics = append(b.Topics, topic)
		b.Gaps = append(b.Gaps, declared.gaps...)
		if b.Has(cluster.Partitions) && !isPartial {
			at := topic.Declared
			b.Lines = append(b.Lines, cluster.Line{Topic: topic.Name, File: at.File, Line: at.Line, Problem: cluster.Absent})
		}
	}
	slices.SortFunc(b.Topics, func(x, y cluster.Topic) int { return cmp.Compare(x.Name, y.Name) })
}

// declaredTopic is a topic as one declaration gives it.
type declaredTopic struct {
	cluster.Topic
	// gaps apply only if the topic is not running. A running topic supplies the missing values.
	gaps  []cluster.Gap
	lines []cluster.Line
}

// addUnknown adds a gap for a key or, if key is "", for the whole topic.
func (t *declaredTopic) addUnknown(key, reason string) {
	t.gaps = append(t.gaps, cluster.Gap{Resource: t.Resource(), Key: key, Cause: cluster.Unknowable, Reason: reason})
}

// lineOf returns the line that sets one of the topic's keys.
func (t *declaredTopic) lineOf(key string, problem cluster.Problem) cluster.Line {
	origin := t.Origins[key]
	return cluster.Line{
		Topic: t.Name, File: cmp.Or(origin.File, t.Declared.File), Line: cmp.Or(origin.Line, t.Declared.Line),
		Key: key, Value: t.Config[key], Problem: problem,
	}
}

// noteIgnoredRetention finds retention limits on a topic that only compacts, where they have no effect. It skips a line
// that sets no limit, as that misleads no one.
func (t *declaredTopic) noteIgnoredRetention(cleanupPolicy cluster.Value) {
	if !slices.Equal(cleanupPolicy.List(), []string{"compact"}) {
		return
	}
	for _, key := range []string{"retention.bytes", "retention.ms"} {
		if limit, ok := t.Config[key].Int(); ok && limit >= 0 && limit < math.MaxInt64 && t.Origins[key].Line > 0 {
			t.lines = append(t.lines, t.lineOf(key, cluster.CompactOnly))
		}
	}
}

// readTopics yields each declared topic once. If a topic has several declarations, any of them may take effect, so it
// keeps the least safe.
func (b *builder) readTopics() iter.Seq[*declaredTopic] {
	var names []string
	byName := map[string][]*format.Topic{}
	for i, topic := range b.topics {
		if byName[topic.Name] == nil {
			names = append(names, topic.Name)
		}
		byName[topic.Name] = append(byName[topic.Name], &b.topics[i])
	}
	return func(yield func(*declaredTopic) bool) {
		for _, name := range names {
			if !yield(b.readLeastSafe(byName[name])) {
				return
			}
		}
	}
}

// readLeastSafe reads the declarations of one topic, and returns the least safe with a line for each of the others.
func (b *builder) readLeastSafe(declarations []*format.Topic) *declaredTopic {
	var topics []*declaredTopic
	for _, given := range declarations {
		topics = append(topics, b.readTopic(given))
	}
	kept := slices.MinFunc(topics, b.compareSafety)
	judgedAt := cluster.Place{Source: cluster.FromFile, File: kept.Declared.File, Line: kept.Declared.Line}
	for _, other := range topics {
		if other != kept {
			kept.lines = append(kept.lines, cluster.Line{
				Topic: kept.Name, File: other.Declared.File, Line: other.Declared.Line, Problem: cluster.Contested,
				Detail: other.Declared.Owner, Winner: &cluster.Layer{Place: judgedAt},
			})
		}
	}
	return kept
}

// compareSafety puts first the declaration with fewer replicas, then with a lower min ISR, then with unclean election.
// A value that is unknown in either decides nothing.
func (b *builder) compareSafety(x, y *declaredTopic) int {
	if x.ReplicationFactor != y.ReplicationFactor && min(x.ReplicationFactor, y.ReplicationFactor) > 0 {
		return cmp.Compare(x.ReplicationFactor, y.ReplicationFactor)
	}
	for _, key := range []string{cluster.MinISRKey, cluster.UncleanElectionKey} {
		switch ofX, ofY := b.TopicSetting(&x.Topic, key).Value, b.TopicSetting(&y.Topic, key).Value; {
		case ofX.IsZero() || ofY.IsZero():
		case lessSafe(key, ofX, ofY):
			return -1
		case lessSafe(key, ofY, ofX):
			return 1
		}
	}
	return 0
}

// readTopic parses a declared topic, and notes its faulty lines.
func (b *builder) readTopic(given *format.Topic) *declaredTopic {
	at := cluster.Position{File: given.File, Line: given.Line}
	topic := &declaredTopic{Topic: cluster.Topic{
		Name: given.Name, Labels: given.Labels, Annotations: given.Annotations, Tags: given.Tags,
		Config: cluster.Config{}, Origins: cluster.Origins{},
		Internal: catalog.IsInternalTopic(given.Name),
		Declared: &cluster.Declaration{
			Position: at, Owner: given.Owner, Cluster: given.Ref, Replaced: given.Replaced, Spelling: given.Spelling,
			ClusterID: given.ClusterID, ClusterResource: given.ClusterResource, FixedReplicas: given.FixedReplicas,
			KeptBy: given.KeptBy, ProtectedBy: given.ProtectedBy,
		},
	}}
	reading := (&nodeconfig.File{Path: given.File, Entries: given.Entries}).ReadTopic(b.release)
	for _, own := range reading.Given {
		own.Source = cluster.FromTopic
		delete(topic.Config, own.Key)
		topic.gaps = append(topic.gaps, setting.SetOnTopic(&topic.Topic, own)...)
	}
	if given.Partial != "" {
		topic.addUnknown("", given.Partial)
		for _, key := range b.release.Names(catalog.Topic) {
			if _, set := topic.Origins[key]; !set {
				topic.Origins[key] = cluster.Origin{Place: cluster.Place{Source: cluster.FromTopic}}
			}
		}
	}
	for _, line := range slices.Concat(given.Lines, slices.DeleteFunc(reading.Lines, b.mayHaveKey)) {
		line.Topic = topic.Name
		topic.lines = append(topic.lines, line)
	}
	topic.ReplicationFactor, topic.Declared.Replicas = b.readCount(topic, given.Replicas,
		"replication_factor", "default.replication.factor")
	topic.PartitionCount, topic.Declared.Partitions = b.readCount(topic, given.Partitions,
		"partition_count", "num.partitions")
	return topic
}

// mayHaveKey reports whether the release in use may have a topic key, although the nearest catalogued release does not.
func (b *builder) mayHaveKey(line cluster.Line) bool {
	// Providers add tiered storage to older releases, as in MSK's 2.8.2.tiered.
	backported := line.Problem == cluster.TooNew && !b.isSelfManaged() && !b.version.AtLeast(3, 9)
	return backported || versionStillHasKey(line, b.version) || b.version.IsZero() && line.Problem == cluster.Removed
}

// readCount returns a topic's number of replicas or partitions, and the position at which to change it. If the number
// is unknown, it returns 0 and adds a gap.
func (b *builder) readCount(
	topic *declaredTopic, e *nodeconfig.Entry, field, defaultKey string,
) (int, cluster.Position) {
	at, reason := topic.Declared.Position, clusterUnseen
	if e != nil && e.Line > 0 {
		at = e.At(at.File)
	}
	switch {
	case e == nil || e.Unknown == "" && e.Value == "-1":
		shown, _ := b.lowestOnNodes(defaultKey).Value.Int()
		if n := cmp.Or(int(shown), b.statedCount(defaultKey)); n > 0 {
			return n, at
		}
	case e.Unknown != "":
		reason = e.Unknown
	default:
		if n, err := strconv.ParseInt(e.Value, 10, 32); err == nil && n > 0 {
			return int(n), at
		}
		reason = "the line that sets it is invalid"
		topic.lines = append(topic.lines, cluster.Line{
			Topic: topic.Name, File: at.File, Line: at.Line, Key: e.Key, Problem: cluster.Invalid,
			Detail: fmt.Sprintf("%s must be a whole number above 0", e.Key),
		})
	}
	topic.addUnknown(field, reason)
	return 0, at
}

// topicCreators returns the nodes whose defaults a new topic gets.
func (b *builder) topicCreators() []*cluster.Node {
	if b.Kafka.Mode == cluster.ZooKeeper || b.Kafka.Hosted {
		return append(b.nodesWithRole(cluster.Broker), b.nodesWithRole(cluster.Controller)...)
	}
	return b.nodesWithRole(cluster.Controller)
}

// lowestOnNodes returns the lowest value of a default that topics are created with. It is zero if a node that applies
// it does not show it.
func (b *builder) lowestOnNodes(key string) cluster.Setting {
	nodes := b.topicCreators()
	if len(nodes) == 0 {
		return cluster.Setting{}
	}
	return slices.MinFunc(nodes, func(x, y *cluster.Node) int {
		m, _ := x.Config[key].Int()
		n, _ := y.Config[key].Int()
		return cmp.Compare(m, n)
	}).Setting(key)
}
