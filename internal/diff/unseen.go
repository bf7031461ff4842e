package diff

import (
	"slices"

	"github.com/kafvet/kafvet/cluster"
)

func isRunning(doc *cluster.Document) bool { return doc.Has(cluster.Partitions) }

// showsRemovals reports whether anything that a section of the later document lacks was removed, and is not merely
// unseen. For example, files need not declare all that a running cluster has.
func showsRemovals(before, after *cluster.Document, section cluster.Section) bool {
	hasGap := slices.ContainsFunc(after.Gaps, func(g cluster.Gap) bool { return g.Section == section })
	if isRunning(after) {
		return after.Has(section) && !hasGap
	}
	return after.Absent || !isRunning(before) && !hasGap
}

// DropUnseen removes from the earlier document the topics and nodes that the later one lacks, but cannot show to be
// gone. They would otherwise be listed as removed.
func DropUnseen(before, after *cluster.Document) {
	if !showsRemovals(before, after, cluster.Topics) {
		remaining := topicNames(after)
		before.Topics = slices.DeleteFunc(before.Topics, func(t cluster.Topic) bool {
			return !remaining[t.Name] && (isRunning(after) || t.Declared == nil)
		})
	}
	if isRunning(before) && isRunning(after) { // a topic that was only declared never existed there
		before.Topics = slices.DeleteFunc(before.Topics, func(t cluster.Topic) bool { return t.OnlyDeclared() })
	}
	if after.Absent || !isRunning(before) && !isRunning(after) {
		return
	}
	showsBrokers := isRunning(before) && showsRemovals(before, after, cluster.Nodes)
	before.Nodes = slices.DeleteFunc(before.Nodes, func(n cluster.Node) bool {
		// Only a broker is sure to be listed, and a node pool's name differs from those of its running nodes.
		return after.Node(n.Name) == nil && (!showsBrokers || n.State == "")
	})
	if after.Deployments == nil {
		before.Deployments = nil
	}
}
