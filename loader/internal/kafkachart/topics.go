package kafkachart

import (
	"slices"

	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// addTopics adds the topics that the provisioning job creates, unless the job is certainly disabled.
func (r *reader) addTopics(result *Result) {
	list, changed := r.list("provisioning.topics")
	if r.entryOr("provisioning.enabled", "false").Value == "false" || list == (yamlnode.Field{}) {
		return
	}
	isRead := list.Partial() == "" && changed == nil
	for i, item := range list.Items() {
		name := item.Get("name").Literal()
		if name == "" || item.InLoop() || slices.Contains(changed, i) {
			isRead = false
			continue
		}
		t := format.Topic{
			Name: name, Ref: result.Cluster.Ref, File: item.Path(), Line: item.Line,
			KeptBy:     "the chart's provisioning job",
			Partitions: r.topicCount(item.Get("partitions"), "provisioning.numPartitions"),
			Replicas:   r.topicCount(item.Get("replicationFactor"), "provisioning.replicationFactor"),
		}
		config := item.Get("config")
		if config.Partial() != "" {
			t.Partial = "a template or the deployer could set any key of the topic"
		}
		for _, member := range config.Members() {
			if e := printedEntry(member); e != nil {
				t.Entries = append(t.Entries, *e)
			}
		}
		result.Topics = append(result.Topics, t)
	}
	if !isRead {
		result.Unread = append(result.Unread, list)
	}
}

// topicCount returns a topic's own number of partitions or replicas. Failing that it returns the job's, which is the
// value at the path shared, and is 1 by default.
func (r *reader) topicCount(own yamlnode.Field, shared string) *nodeconfig.Entry {
	if e := entryOf(own); e != nil && (e.Unknown != "" || e.Value != "" && e.Value != "0") {
		return e
	}
	return new(r.entryOr(shared, "1"))
}
