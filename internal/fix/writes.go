package fix

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
)

// stoppedWrites returns the topics, or the cluster, whose acks=all writes a higher min ISR could stop. It does not ask
// the rules, as writes stop whatever a topic's tier and waivers are.
// A topic of one replica counts too: before Kafka 3.7 it refuses acks=all at once, and from 3.7 it does so while a
// replica is being added.
func stoppedWrites(before, after *cluster.Document) (harms []Harm) {
	add := func(resource cluster.Resource, summary, fix string) {
		f := Finding{Severity: Error, Resource: resource, Key: cluster.MinISRKey, Summary: summary, Fix: fix}
		harms = append(harms, Harm{Finding: f, StopsWrites: true})
	}
	oldDefault, _ := before.TopicDefaults[cluster.MinISRKey].Int()
	newDefault, _ := after.TopicDefaults[cluster.MinISRKey].Int()
	defaultRises := newDefault > max(oldDefault, 1)
	oldTopics := topicsByName(before)
	for i := range after.Topics {
		topic := &after.Topics[i]
		mayInheritRise := defaultRises && topic.Config == nil
		switch old := oldTopics[topic.Name]; {
		case mayInheritRise && topic.ReplicationFactor > 0 && int(newDefault) >= topic.ReplicationFactor:
			add(topic.Resource(),
				fmt.Sprintf("Its config was not read. If it inherits min ISR %d, acks=all writes can stop.", newDefault),
				"add replicas")
		case old == nil || topic.StrictestMinISR <= max(old.StrictestMinISR, 1):
		case topic.ReplicationFactor > 0 && topic.StrictestMinISR >= topic.ReplicationFactor:
			add(topic.Resource(),
				fmt.Sprintf("With min ISR %d there is no replica to spare, so acks=all writes can stop.", topic.StrictestMinISR),
				adviceForFewReplicas(topic))
		case len(topic.UnderMinISR) > len(old.UnderMinISR):
			add(topic.Resource(),
				fmt.Sprintf("Fewer than %d replicas are in sync, so acks=all writes would stop now.", topic.StrictestMinISR),
				"wait until the replicas are in sync")
		}
	}
	if !defaultRises {
		return harms
	}
	if after.BrokerCount > 0 && int(newDefault) >= after.BrokerCount {
		add(after.Resource(),
			fmt.Sprintf("With min ISR %d there is no broker to spare, so acks=all writes can stop.", newDefault),
			"add brokers")
	} else if factors := LowReplicationFactors(after, newDefault); len(factors) > 0 {
		key := slices.Min(slices.Collect(maps.Keys(factors)))
		add(after.Resource(),
			fmt.Sprintf("With %s=%d, topics have no replica to spare for min ISR %d, so acks=all writes can stop.",
				key, factors[key], newDefault),
			"raise "+key+", and add replicas to the topics that exist")
	}
	return harms
}

// LowReplicationFactors returns the nodes' default replication factors, by key, that leave no replica to spare for a
// min ISR. They stand in for the topics that no input shows, so there are none if the partitions were read.
// From Kafka 3.7 a topic of one replica takes writes whatever the min ISR.
func LowReplicationFactors(doc *cluster.Document, minISR int64) map[string]int64 {
	if doc.Has(cluster.Partitions) {
		return nil
	}
	factors := map[string]int64{}
	version, err := catalog.ParseVersion(doc.Kafka.Version)
	capsMinISR := err != nil || version.AtLeast(3, 7)
	for _, key := range []string{"default.replication.factor", "offsets.topic.replication.factor"} {
		for i := range doc.Nodes {
			if n, known := doc.Nodes[i].Config[key].Int(); known && n <= minISR && (n > 1 || !capsMinISR) {
				factors[key] = n
			}
		}
	}
	return factors
}

func adviceForFewReplicas(topic *cluster.Topic) string {
	switch {
	case topic.Tier == cluster.BestEffort:
		return "set the present min.insync.replicas on the topic itself"
	case topic.OnlyDeclared():
		return fmt.Sprintf("give the topic %d replicas", topic.StrictestMinISR+1)
	}
	return "add replicas with kafvet plan replicas"
}
