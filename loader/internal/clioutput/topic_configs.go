package clioutput

import (
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/loader/internal/setting"
)

// addTopicConfigs gives the topics their settings. kafka-configs.sh says which values a topic sets itself, whereas
// kafka-topics.sh mixes in the inherited ones.
func (c *combiner) addTopicConfigs() {
	// A broker's full config says what topics inherit. With that, a topic's own settings are all that is needed.
	fullyKnown := map[string]bool{}
	for _, block := range c.blocks {
		if block.ownSource == cluster.FromTopic {
			fullyKnown[block.name] = c.fullBrokerConfig != nil
			c.applyOwnConfigs(block)
		}
	}
	unlisted := map[string]bool{}
	for _, o := range c.outputs {
		for _, listed := range o.topics {
			switch topic := c.topics[listed.name]; {
			case topic == nil || listed.partitionCount == 0:
			case fullyKnown[listed.name]:
				c.applyUnexplainedConfigs(topic, o, listed)
			default:
				c.applyListedConfigs(topic, o, listed, unlisted)
			}
		}
	}
	for _, name := range c.topicKeys {
		if unlisted[name] {
			c.KafkaDefaultKeys = append(c.KafkaDefaultKeys, name)
		}
	}
	for _, topic := range c.topics {
		if topic.Config == nil {
			c.Gaps = append(c.Gaps, cluster.Gap{
				Resource: topic.Resource(), Cause: cluster.Unknowable, Reason: "the output does not show the topic's configs",
			})
		}
	}
}

func (c *combiner) applyOwnConfigs(block *configBlock) {
	if c.topics[block.name] == nil && slices.Contains(c.Observed, cluster.Partitions) {
		missing := cluster.Gap{
			Section: cluster.Topics, Cause: cluster.Unknowable,
			Reason: "kafka-configs.sh names topics whose partitions are not listed",
		}
		if !slices.Contains(c.Gaps, missing) {
			c.Gaps = append(c.Gaps, missing)
		}
		return
	}
	topic := c.ensureTopic(block.name)
	for _, entry := range block.entries {
		switch {
		case len(entry.synonyms) == 0:
		case entry.synonyms[0].source == cluster.FromTopic:
			c.setConfig(topic, cluster.Place{Source: cluster.FromTopic, Key: entry.key}, entry.synonyms[0].text)
		case entry.synonyms[0].source == cluster.FromDefault:
			c.KafkaDefaultKeys = append(c.KafkaDefaultKeys, entry.key)
		case c.fullBrokerConfig == nil:
			c.setConfig(topic, cluster.Place{Source: cluster.FromDescribed, Key: entry.key}, entry.synonyms[0].text)
		}
	}
	initConfig(topic)
}

func (c *combiner) applyListedConfigs(topic *cluster.Topic, o *Output, listed *listedTopic, unlisted map[string]bool) {
	initConfig(topic)
	source := cluster.FromDescribed
	if o.viaZooKeeper {
		source = cluster.FromTopic
	}
	for _, p := range listed.configs {
		c.setConfig(topic, cluster.Place{Source: source, Key: p.key, File: o.Path, Line: listed.line}, &p.value)
	}
	// If even one topic does not list a key, then neither the broker nor the cluster sets that key.
	for _, name := range c.topicKeys {
		if !unlisted[name] && o.listsInherited() {
			unlisted[name] = !slices.ContainsFunc(listed.configs, func(p pair) bool { return p.key == name })
		}
	}
}

// applyUnexplainedConfigs takes the listed values that differ from the broker's, and so cannot be inherited. If the
// topic's own settings do not explain such a value either, they were cut short or saved at another time.
func (c *combiner) applyUnexplainedConfigs(topic *cluster.Topic, o *Output, listed *listedTopic) {
	for _, p := range listed.configs {
		if c.fullBrokerConfig.has(p.key) && c.fullBrokerConfig.value(p.key) != p.value {
			place := cluster.Place{Source: cluster.FromDescribed, Key: p.key, File: o.Path, Line: listed.line}
			c.setConfig(topic, place, &p.value)
		}
	}
}

func initConfig(topic *cluster.Topic) {
	if topic.Config == nil {
		topic.Config, topic.Origins = cluster.Config{}, cluster.Origins{}
	}
}

// setConfig gives a topic a value, unless it already has one from a source that ranks at least as high.
func (c *combiner) setConfig(topic *cluster.Topic, place cluster.Place, text *string) {
	initConfig(topic)
	if known, ok := topic.Origins[place.Key]; ok && known.Source.Compare(place.Source) <= 0 {
		return
	}
	given := setting.FromCluster(c.release.Key(catalog.Topic, place.Key), place, text)
	// On KRaft a broker's "false" may come only from its own file, and the controller's elections ignore that file.
	isBrokersView := place.Source == cluster.FromDescribed && c.Kafka.Mode == cluster.KRaft
	if on, _ := given.Value.Bool(); !on && place.Key == cluster.UncleanElectionKey && isBrokersView {
		return
	}
	c.Gaps = append(c.Gaps, setting.SetOnTopic(topic, given)...)
}
