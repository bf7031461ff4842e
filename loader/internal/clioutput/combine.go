package clioutput

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/loader/internal/setting"
	"github.com/kafvet/kafvet/loader/internal/state"
)

type combiner struct {
	state.Cluster
	outputs []*Output
	blocks  []*configBlock
	// fullBrokerConfig is a block that lists all the keys of some broker, if there is one.
	fullBrokerConfig *configBlock
	release          *catalog.Release
	// topicKeys are the names of the release's topic settings.
	topicKeys []string
	topics    map[string]*cluster.Topic
}

// Combine merges some outputs into the state of one cluster. The mode and the version are zero if they are not known,
// and Combine then guesses them.
func Combine(outputs []*Output, mode cluster.Mode, version catalog.Version) *state.Cluster {
	c := &combiner{outputs: outputs, topics: map[string]*cluster.Topic{}}
	for _, o := range outputs {
		c.blocks = append(c.blocks, o.configs...)
		c.Gaps = append(c.Gaps, o.gaps...)
		c.Kafka.ClusterID = cmp.Or(c.Kafka.ClusterID, o.ClusterID())
		if o.filter != "" {
			c.Assumed = append(c.Assumed, fmt.Sprintf("no topics but those listed, though in %s %s", o.Path, o.filter))
		}
	}
	c.Quorum = combineQuorum(outputs)
	if c.Quorum != nil {
		c.Observed = append(c.Observed, cluster.QuorumState)
		c.ActiveController = c.Quorum.Leader
		for _, voter := range c.Quorum.Voters {
			c.Add(voter.ID, cluster.Controller)
		}
	}
	c.detectRelease(mode, version)
	c.topicKeys = c.release.Names(catalog.Topic)
	c.addPartitions()
	c.addHeadings()
	c.checkVoters()
	c.addTopicConfigs()
	c.checkInheritedConflicts()
	c.addBrokerConfigs()
	c.addGroups()
	c.checkConsumedTopics()
	c.checkConfigConflicts()
	c.checkQuorumConflicts()
	c.Topics = slices.Grow(c.Topics, len(c.topics))
	for _, name := range slices.Sorted(maps.Keys(c.topics)) {
		c.Topics = append(c.Topics, *c.topics[name])
	}
	if c.Topics != nil {
		c.Observed = append(c.Observed, cluster.Topics)
	}
	c.Kafka.ELR = c.Kafka.Mode == cluster.KRaft && c.release.Version.AtLeast(4, 1) &&
		slices.ContainsFunc(c.Defaults, func(g setting.Given) bool { return g.Key == cluster.MinISRKey })
	return &c.Cluster
}

func (c *combiner) anyOutput(holds func(*Output) bool) bool {
	return slices.ContainsFunc(c.outputs, holds)
}

// detectRelease sets the mode and the release. In doubt it assumes KRaft, which is the safer guess because fewer of a
// broker's reported values can be relied on there.
func (c *combiner) detectRelease(mode cluster.Mode, version catalog.Version) {
	for _, block := range c.blocks {
		if block.listsAllKeys && block.ownSource == cluster.FromDynamicBroker {
			c.fullBrokerConfig = block
		}
	}
	full := c.fullBrokerConfig
	switch {
	case mode != "":
	case c.Quorum != nil,
		c.anyOutput(func(o *Output) bool { return o.hasELRValues }),
		full != nil && full.value("process.roles") != "":
		mode = cluster.KRaft
	case full != nil && full.value("zookeeper.connect") != "",
		c.anyOutput(func(o *Output) bool { return o.viaZooKeeper }):
		mode = cluster.ZooKeeper
	default:
		mode = cluster.KRaft
		c.Assumed = append(c.Assumed, "KRaft, as the output does not show the mode")
	}
	if version.IsZero() {
		version = c.guessRelease(full, mode).Version
		c.Assumed = append(c.Assumed,
			fmt.Sprintf("Kafka %s, the release that best fits the output (--kafka-version)", version))
	}
	c.release = catalog.For(version)
	c.Kafka.Mode, c.Kafka.Version = mode, version.String()
}

// guessRelease picks the release that best matches a broker's full list of keys. Without such a list it goes by the ELR
// values, which only Kafka 4 prints.
func (c *combiner) guessRelease(full *configBlock, mode cluster.Mode) *catalog.Release {
	oldListing := c.anyOutput(func(o *Output) bool { return o.listsPartitions() && !o.hasELRValues })
	if mode == cluster.ZooKeeper || full == nil && oldListing {
		return catalog.Recent()[0]
	}
	best, fewest := catalog.Newest(), -1
	for _, release := range catalog.Recent() {
		differences := 0
		for _, name := range release.Names(catalog.Broker) {
			if full != nil && !full.has(name) && !release.Key(catalog.Broker, name).Internal {
				differences++
			}
		}
		if fewest < 0 || differences <= fewest {
			best, fewest = release, differences
		}
	}
	return best
}

func (b *configBlock) value(key string) string {
	for _, e := range b.entries {
		if e.key == key && len(e.synonyms) > 0 && e.synonyms[0].text != nil {
			return *e.synonyms[0].text
		}
	}
	return ""
}

func (c *combiner) addPartitions() {
	for _, o := range c.outputs {
		for _, listed := range o.topics {
			isRepeat := listed.partitionCount != 0 && c.topics[listed.name] != nil
			if listed.deleted || len(listed.partitions) == 0 || isRepeat {
				continue
			}
			topic := c.ensureTopic(listed.name)
			if topic.Partitions == nil {
				// Partitions take most of a large cluster's memory, so share them and do not copy.
				topic.Partitions = slices.Clip(listed.partitions)
			} else {
				topic.Partitions = append(topic.Partitions, listed.partitions...)
			}
			c.addBrokersOf(listed)
			slices.SortFunc(topic.Partitions, func(a, b cluster.Partition) int { return cmp.Compare(a.ID, b.ID) })
		}
	}
	if len(c.topics) == 0 {
		return
	}
	c.Observed = append(c.Observed, cluster.Partitions, cluster.Reassignments)
	var down []string
	for _, node := range c.Nodes() {
		if node.State == cluster.Down {
			down = append(down, node.Name)
		}
	}
	if down != nil {
		c.Assumed = append(c.Assumed, "down, as no ISR lists it: broker "+strings.Join(down, ", "))
	}
}

// addBrokersOf adds the brokers that hold a topic, and notes those that it shows to be up.
func (c *combiner) addBrokersOf(listed *listedTopic) {
	for _, id := range listed.liveObservers {
		c.Add(id, cluster.Broker).State = cluster.Up
	}
	for i := range listed.partitions {
		p := &listed.partitions[i]
		for _, id := range p.Replicas {
			// ZooKeeper keeps the last replica in the ISR of a partition that is offline.
			inSync := p.Leader != cluster.NoLeader && slices.Contains(p.ISR, id)
			broker := c.Add(id, cluster.Broker)
			if inSync || slices.Contains(p.Adding, id) {
				broker.State = cluster.Up
			}
		}
	}
}

// addHeadings adds the topics that have a heading but no partition lines.
func (c *combiner) addHeadings() {
	for _, o := range c.outputs {
		for _, listed := range o.topics {
			if listed.headingOnly && !listed.deleted && c.topics[listed.name] == nil {
				topic := c.ensureTopic(listed.name)
				topic.PartitionCount, topic.ReplicationFactor = listed.partitionCount, listed.replicationFactor
			}
		}
	}
}

func (c *combiner) ensureTopic(name string) *cluster.Topic {
	if c.topics[name] == nil {
		c.topics[name] = &cluster.Topic{Name: name, Internal: catalog.IsInternalTopic(name)}
	}
	return c.topics[name]
}

func (c *combiner) addBrokerConfigs() {
	for _, block := range c.blocks {
		id, err := strconv.ParseInt(block.name, 10, 32)
		switch {
		case block.ownSource == cluster.FromDynamicDefault:
			c.Defaults = c.appendGiven(block, nil, cluster.FromDynamicDefault)
		case block.ownSource == cluster.FromDynamicBroker && err == nil:
			c.addBroker(int32(id), block)
		default:
			continue
		}
		c.Observed = append(c.Observed, cluster.Nodes)
	}
	c.LearnDefaults()
}

func (c *combiner) addBroker(id int32, block *configBlock) {
	role := cluster.Broker
	if roles := block.value("process.roles"); strings.Contains(roles, "controller") {
		c.Add(id, cluster.Controller)
		if !strings.Contains(roles, "broker") {
			role = cluster.Controller
		}
	}
	isNew := c.Lookup(id) == nil || !c.Lookup(id).Is(role)
	node := c.Add(id, role)
	if isNew && role == cluster.Broker {
		node.State = cluster.Up // no listed partition shows its state, but it answered kafka-configs.sh
	}
	if !block.listsAllKeys {
		node.Given = c.appendGiven(block, node.Given, cluster.FromDynamicBroker)
		return
	}
	node.Given = c.appendGiven(block, node.Given, "")
	node.DescribedKeys = map[string]bool{}
	for _, entry := range block.entries {
		node.DescribedKeys[entry.key] = true
	}
}

// appendGiven appends a block's values to those already known. If only is set, it takes just that source's values.
func (c *combiner) appendGiven(block *configBlock, known []setting.Given, only cluster.Source) []setting.Given {
	for _, entry := range block.entries {
		for _, syn := range entry.synonyms {
			place := cluster.Place{Source: syn.source, Key: syn.key}
			wanted := syn.source != "" && (only == "" || syn.source == only) && setting.IsKey(syn.key)
			if wanted && !slices.ContainsFunc(known, func(g setting.Given) bool { return g.Place == place }) {
				known = append(known, setting.FromCluster(c.release.Key(catalog.Broker, syn.key), place, syn.text))
			}
		}
	}
	return known
}
