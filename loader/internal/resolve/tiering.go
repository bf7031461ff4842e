package resolve

import (
	"cmp"
	"slices"

	"github.com/kafvet/kafvet/cluster"
)

const (
	tieringKey     = "remote.log.storage.system.enable"
	tieredTopicKey = "remote.storage.enable"
)

// tieringEnabled returns whether a node has tiered storage on, and whether that is known.
func tieringEnabled(node *cluster.Node) (on, known bool) { return node.Config[tieringKey].Bool() }

// noteUntieredController finds a controller that would refuse the tiered topics for which the brokers are set up.
func (b *builder) noteUntieredController(node *cluster.Node) {
	if node.Is(cluster.Broker) || node.File == "" || node.Managed {
		return
	}
	if on, known := tieringEnabled(node); on || !known || !b.version.AtLeast(3, 6) {
		return
	}
	isTiered := func(broker *cluster.Node) bool {
		on, _ := tieringEnabled(broker)
		return on
	}
	if slices.ContainsFunc(b.nodesWithRole(cluster.Broker), isTiered) {
		origin := node.Origins[tieringKey]
		b.Lines = append(b.Lines, cluster.Line{
			Node: node.Name, File: cmp.Or(origin.File, node.File), Line: cmp.Or(origin.Line, node.Line),
			Key: tieringKey, Problem: cluster.Unworkable,
			Detail: "Kafka would refuse every tiered topic: the brokers have " + tieringKey +
				" on, but this controller has it off",
			Fix: "set " + tieringKey + "=true",
		})
	}
}

// noteUntieredCluster finds a tiered topic on a cluster that has tiered storage off. It skips clusters that a provider
// runs, because providers enable tiering through fields of their own.
func (b *builder) noteUntieredCluster(topic *declaredTopic) {
	tiered, _ := topic.Config[tieredTopicKey].Bool()
	if !tiered || !b.isSelfManaged() || !b.version.AtLeast(3, 6) || len(b.nodesWithRole(cluster.Broker)) == 0 {
		return
	}
	for i := range b.Nodes {
		if on, known := tieringEnabled(&b.Nodes[i]); on || !known && b.Nodes[i].Is(cluster.Broker) {
			return
		}
	}
	line := topic.lineOf(tieredTopicKey, cluster.Invalid)
	line.Detail = tieredTopicKey + " needs tiered storage, and the cluster has " + tieringKey + " off"
	line.Fix = "remove the line, or set up tiered storage on the brokers and the controllers first"
	topic.lines = append(topic.lines, line)
}

// isSelfManaged reports whether no provider runs the cluster.
func (b *builder) isSelfManaged() bool {
	return slices.Contains([]string{"", cluster.Apache, cluster.Strimzi, cluster.Confluent}, b.Kafka.Platform)
}
