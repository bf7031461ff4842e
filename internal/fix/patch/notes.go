package patch

import (
	"slices"

	"github.com/kafvet/kafvet/cluster"
)

// notes returns what the user must know about the edits that lead from earlier to later. It covers the clusters of the
// given goals, or all clusters if goals is nil.
func (p *planner) notes(earlier, later *Loaded, goals []goal) (notes []string) {
	note := func(applies bool, text string) {
		if applies && !slices.Contains(notes, text) {
			notes = append(notes, text)
		}
	}
	for i, c := range later.Clusters {
		if goals != nil && !slices.ContainsFunc(goals, func(g goal) bool { return g.cluster == i }) {
			continue
		}
		before, after := earlier.Clusters[i].Document, c.Document
		filesOnly := p.runningFor(after) == nil
		raisesMinISR := raises(before, after, cluster.MinISRKey)
		note(raisesMinISR && filesOnly, "the inputs do not show the running topics, and a higher default min ISR can stop "+
			"writes to any that has too few replicas; prove it with -b, or add replicas first with kafvet plan fixes")
		note(raisesMinISR && after.Kafka.ELR, "with eligible leader replicas, a cluster that has started keeps its first "+
			"default min ISR whatever its files say; kafvet plan fixes -b has the command for that")
		raisesReplicas := raises(before, after, defaultReplicasKey) || raises(before, after, offsetsReplicasKey)
		note(raisesReplicas && filesOnly && after.BrokerCount == 0, "the inputs do not show how many brokers there are, "+
			"and Kafka cannot create a topic with more replicas than brokers")
		note(raisesReplicas, "a replication factor counts only for topics that are yet to be created; "+
			"kafvet plan replicas raises the others")
		note(turnsOff(before, after, "auto.create.topics.enable"), "with auto-creation off, a client that relies on it "+
			"fails on a topic that does not exist yet; create such topics first")
	}
	return append(notes, p.Notes...)
}

// turnsOff reports whether a key that was true on some node is false afterwards.
func turnsOff(before, after *cluster.Document, key string) bool {
	return slices.ContainsFunc(after.Nodes, func(n cluster.Node) bool {
		old := before.Node(n.Name)
		return old != nil && old.Config[key].Equal(cluster.ValueOf(true)) && n.Config[key].Equal(cluster.ValueOf(false))
	})
}
