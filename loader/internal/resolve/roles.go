package resolve

import (
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
)

// noteLinesOfOtherRoles finds lines that are valid, but on a KRaft node whose role does not act on them.
func (b *builder) noteLinesOfOtherRoles() {
	if b.Kafka.Mode != cluster.KRaft {
		return
	}
	for i := range b.Nodes {
		node := &b.Nodes[i]
		if _, statesRoles := node.Config["process.roles"]; !statesRoles {
			continue
		}
		for key, value := range node.Config {
			origin := node.Origins[key]
			if origin.Source != cluster.FromFile || origin.Key != "" {
				continue
			}
			line := cluster.Line{
				Node: node.Name, File: origin.File, Line: origin.Line, Key: key, Value: value, Problem: cluster.Unread,
			}
			if b.explainIgnored(node, &line) {
				b.Lines = append(b.Lines, line)
			}
		}
		b.noteUntieredController(node)
	}
}

// explainIgnored reports whether a node ignores a line. If it does, it fills in the line with who reads the key
// instead, and with which value.
func (b *builder) explainIgnored(node *cluster.Node, line *cluster.Line) bool {
	var readers []*cluster.Node
	switch {
	case catalog.ZooKeeperOnly(line.Key):
		line.Reader, line.Detail = cluster.ReadOnZooKeeper, "a cluster on ZooKeeper"
	case !node.Is(cluster.Controller) && b.controllerDecides(line.Key):
		line.Reader, line.Detail = cluster.ReadByController, "the controller"
		readers = b.nodesWithRole(cluster.Controller)
	case !node.Is(cluster.Broker) && b.onlyBrokersRead(line.Key):
		line.Reader, line.Detail = cluster.ReadByBroker, "a broker"
		readers = b.nodesWithRole(cluster.Broker)
	default:
		return false
	}
	for _, reader := range readers {
		if value, ok := reader.Config[line.Key]; ok && (line.Winner == nil || !value.Equal(line.Value)) {
			line.Winner = &cluster.Layer{Place: reader.Origins[line.Key].Place, Value: value}
			line.Winner.Node = reader.Name
		}
	}
	switch {
	case line.Winner != nil:
		// If the brokers set the key themselves, no one relies on the controller's line.
		brokersSetIt := !node.Is(cluster.Broker) && line.Winner.Source != cluster.FromDefault
		line.Harmless = line.Winner.Value.Equal(line.Value) || brokersSetIt
	case line.Key == cluster.MinISRKey || !node.Is(cluster.Broker):
		return false // the node that reads the key was not seen, and may well agree
	default:
		key := b.release.Key(catalog.Broker, line.Key)
		line.Harmless = key != nil && key.DefaultValue().Equal(line.Value)
	}
	return true
}

// onlyBrokersRead reports whether a controller ignores a key. It covers only the keys that people mistake for
// cluster-wide ones.
func (b *builder) onlyBrokersRead(key string) bool {
	if key == cluster.MinISRKey || key == cluster.UncleanElectionKey {
		return false
	}
	return key == "auto.create.topics.enable" || slices.ContainsFunc(
		[]string{"log.retention.", "log.cleanup.", "offsets.topic.", "transaction.state.log."},
		func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}
