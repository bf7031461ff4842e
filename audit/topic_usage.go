package audit

import (
	"cmp"
	"slices"

	"github.com/kafvet/kafvet/audit/internal/policy"
	"github.com/kafvet/kafvet/cluster"
)

// topicUsage returns the size and the readers of each topic in the running cluster, as it was before the change.
func topicUsage(doc *cluster.Document, all []*cluster.Document) map[string]policy.TopicUsage {
	running := runningCluster(doc, all)
	if running == nil {
		return nil
	}
	limits := map[string]int64{}
	for i := range doc.Topics {
		if limit, ok := doc.TopicSetting(&doc.Topics[i], "retention.bytes").Value.Int(); ok && limit >= 0 {
			limits[doc.Topics[i].Name] = limit
		}
	}
	readers, byTopic := groupsByTopic(running), map[string]policy.TopicUsage{}
	for i := range running.Topics {
		topic := &running.Topics[i]
		usage := policy.TopicUsage{Bytes: bytesOver(topic, 0)}
		if limit, ok := limits[topic.Name]; ok {
			usage.OverLimit = bytesOver(topic, limit)
		}
		if running.Has(cluster.Groups) {
			usage.Groups = append([]string{}, readers[topic.Name]...)
		}
		if running.Name != doc.Name {
			usage.Cluster = running.Name
		}
		byTopic[topic.Name] = usage
	}
	return byTopic
}

// runningCluster returns the cluster as it ran before the change: the document's Previous if that is a running cluster,
// or else the only running cluster in the run.
func runningCluster(doc *cluster.Document, all []*cluster.Document) *cluster.Document {
	if doc.Previous == nil {
		return nil
	}
	if doc.Previous.Has(cluster.Partitions) {
		return doc.Previous
	}
	running := slices.DeleteFunc(slices.Clone(all), func(d *cluster.Document) bool { return !d.Has(cluster.Partitions) })
	if len(running) != 1 {
		return nil
	}
	return cmp.Or(running[0].Previous, running[0])
}

// bytesOver returns by how much a topic's partitions are larger than a limit, or nil if a size is not known.
func bytesOver(topic *cluster.Topic, limit int64) *int64 {
	var total int64
	for _, p := range topic.Partitions {
		if p.Bytes == nil {
			return nil
		}
		total += max(0, *p.Bytes-limit)
	}
	if len(topic.Partitions) == 0 {
		return nil
	}
	return &total
}

func groupsByTopic(doc *cluster.Document) map[string][]string {
	groups := map[string][]string{}
	for _, group := range doc.Groups {
		for _, p := range group.Partitions {
			if !slices.Contains(groups[p.Topic], group.Name) {
				groups[p.Topic] = append(groups[p.Topic], group.Name)
			}
		}
	}
	return groups
}
