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
	// wholeBroker is a listing of all of some broker's keys, if there is one.
	wholeBroker *configBlock
	release     *catalog.Release
	// topicKeys are the release's.
	topicKeys []string
	topics    map[string]*cluster.Topic
}

// Combine returns the cluster that some outputs show. The mode and the version may be zero, if nothing else tells them.
func Combine(outputs []*Output, mode cluster.Mode, version catalog.Version) *state.Cluster {
	c := &combiner{outputs: outputs, topics: map[string]*cluster.Topic{}}
	for _, o := range outputs {
		c.blocks, c.Gaps = append(c.blocks, o.configs...), append(c.Gaps, o.faults...)
		c.Kafka.ClusterID = cmp.Or(c.Kafka.ClusterID, o.quorum.clusterID)
		if o.filter != "" {
			c.Assumed = append(c.Assumed, fmt.Sprintf("no topics but those listed, though in %s %s", o.Path, o.filter))
		}
	}
	if c.Quorum = combineQuorum(outputs); c.Quorum != nil {
		c.Observed, c.ActiveController = append(c.Observed, cluster.QuorumState), c.Quorum.Leader
		for _, voter := range c.Quorum.Voters {
			c.Add(voter.ID, cluster.Controller)
		}
	}
	c.identify(mode, version)
	c.topicKeys = c.release.Names(catalog.Topic)
	c.addPartitions()
	c.addHeadings()
	c.checkVoters()
	c.addTopicConfigs()
	c.addBrokerConfigs()
	c.addGroups()
	c.checkGroupsTopics()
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

func (c *combiner) any(holds func(*Output) bool) bool { return slices.ContainsFunc(c.outputs, holds) }

// identify guesses towards KRaft, on which less can be taken from a broker's word.
func (c *combiner) identify(mode cluster.Mode, version catalog.Version) {
	for _, block := range c.blocks {
		if block.all && block.own == cluster.FromDynamicBroker {
			c.wholeBroker = block
		}
	}
	whole := c.wholeBroker
	switch {
	case mode != "":
	case c.Quorum != nil, c.any(func(o *Output) bool { return o.elrValues }), whole != nil && whole.value("process.roles") != "":
		mode = cluster.KRaft
	case whole != nil && whole.value("zookeeper.connect") != "", c.any(func(o *Output) bool { return o.viaZooKeeper }):
		mode = cluster.ZooKeeper
	default:
		mode, c.Assumed = cluster.KRaft, append(c.Assumed, "KRaft, as the output does not tell")
	}
	if version.IsZero() {
		version = c.guessRelease(whole, mode).Version
		c.Assumed = append(c.Assumed, fmt.Sprintf("Kafka %s, the release that best fits the output (--kafka-version)", version))
	}
	c.release, c.Kafka.Mode, c.Kafka.Version = catalog.For(version), mode, version.String()
}

// guessRelease goes by a broker's keys where all are listed, and else by what only Kafka 4 prints.
func (c *combiner) guessRelease(whole *configBlock, mode cluster.Mode) *catalog.Release {
	oldListing := c.any(func(o *Output) bool { return o.listsPartitions() && !o.elrValues })
	if mode == cluster.ZooKeeper || whole == nil && oldListing {
		return catalog.Recent()[0]
	}
	best, fewest := catalog.Newest(), -1
	for _, release := range catalog.Recent() {
		differences := 0
		for _, name := range release.Names(catalog.Broker) {
			if whole != nil && !whole.has(name) && !release.Key(catalog.Broker, name).Internal {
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
		if e.key == key && len(e.layers) > 0 && e.layers[0].text != nil {
			return *e.layers[0].text
		}
	}
	return ""
}

func (c *combiner) addPartitions() {
	for _, o := range c.outputs {
		for _, listed := range o.topics {
			if listed.deleted || len(listed.partitions) == 0 || listed.count != 0 && c.topics[listed.name] != nil {
				continue
			}
			topic := c.topic(listed.name)
			if topic.Partitions == nil {
				topic.Partitions = slices.Clip(listed.partitions) // they are most of a large cluster, so they are not copied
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
		c.Assumed = append(c.Assumed, "down, being in sync for no partition: broker "+strings.Join(down, ", "))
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
			if broker := c.Add(id, cluster.Broker); inSync || slices.Contains(p.Adding, id) {
				broker.State = cluster.Up
			}
		}
	}
}

// addHeadings adds the topics of which only the counts are shown.
func (c *combiner) addHeadings() {
	for _, o := range c.outputs {
		for _, listed := range o.topics {
			if listed.headingOnly && !listed.deleted && c.topics[listed.name] == nil {
				topic := c.topic(listed.name)
				topic.PartitionCount, topic.ReplicationFactor = listed.count, listed.replicas
			}
		}
	}
}

func (c *combiner) topic(name string) *cluster.Topic {
	if c.topics[name] == nil {
		c.topics[name] = &cluster.Topic{Name: name, Internal: catalog.IsInternalTopic(name)}
	}
	return c.topics[name]
}

func (c *combiner) addBrokerConfigs() {
	for _, block := range c.blocks {
		id, err := strconv.ParseInt(block.name, 10, 32)
		switch {
		case block.own == cluster.FromDynamicDefault:
			c.Defaults = c.given(block, nil, cluster.FromDynamicDefault)
		case block.own == cluster.FromDynamicBroker && err == nil:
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
		if c.Add(id, cluster.Controller); !strings.Contains(roles, "broker") {
			role = cluster.Controller
		}
	}
	isNew := c.Lookup(id) == nil || !c.Lookup(id).Is(role)
	node := c.Add(id, role)
	if isNew && role == cluster.Broker {
		node.State = cluster.Up // it holds none of the listed partitions, and it answered
	}
	if !block.all {
		node.Given = c.given(block, node.Given, cluster.FromDynamicBroker)
		return
	}
	node.Given, node.Described = c.given(block, node.Given, ""), map[string]bool{}
	for _, entry := range block.entries {
		node.Described[entry.key] = true
	}
}

// given adds a block's values to those already known: all of them, or only those of one source.
func (c *combiner) given(block *configBlock, known []setting.Given, only cluster.Source) []setting.Given {
	for _, entry := range block.entries {
		for _, l := range entry.layers {
			place := cluster.Place{Source: l.source, Key: l.key}
			wanted := l.source != "" && (only == "" || l.source == only) && setting.IsKey(l.key)
			if wanted && !slices.ContainsFunc(known, func(g setting.Given) bool { return g.Place == place }) {
				known = append(known, setting.Described(c.release.Key(catalog.Broker, l.key), place, l.text))
			}
		}
	}
	return known
}
