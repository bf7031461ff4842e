package terraform

import (
	"cmp"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

func (r resource) isTopic() bool { return strings.HasSuffix(r.kind, "_topic") }

// argument returns an argument as an entry, or nil if it is not set.
func (r resource) argument(name string) *nodeconfig.Entry { return r.get(name).entry(name, r.file) }

func (r resource) topic(ref string) format.Topic {
	t := format.Topic{
		Name:  cmp.Or(r.get("name").known(), r.get("topic_name").known(), r.owner),
		Owner: r.owner, Replaced: r.replaced, Ref: ref, File: r.file, Line: r.line,
		ClusterID: r.clusterID, ClusterResource: r.clusterResource, FixedReplicas: r.kind == mskTopic,
		ProtectedBy: r.protectedBy(),
	}
	t.Entries, t.Partial = r.get("config").entries(r.file)
	t.Tags = r.tags()
	switch r.kind {
	case kafkaTopic:
		t.Partitions, t.Replicas = r.argument("partitions"), r.argument("replication_factor")
	case confluentTopic:
		byDefault := &nodeconfig.Entry{Key: "partitions_count", Value: "6", Line: r.line}
		t.Partitions = cmp.Or(r.argument("partitions_count"), byDefault)
		t.Replicas = &nodeconfig.Entry{Key: "replication_factor", Value: "3", Line: r.line}
	case mskTopic:
		t.Partitions, t.Replicas = r.argument("partition_count"), r.argument("replication_factor")
		t.Entries, t.Partial = r.get("configs").decoded().entries(r.file)
	case aivenTopic:
		r.completeAivenTopic(&t)
	}
	return t
}

// tagBlocks returns the known tags from Aiven's tag blocks.
func (r resource) tagBlocks() map[string]string {
	tags := map[string]string{}
	for _, tag := range r.get("tag").elements() {
		if key := tag.get("key").known(); key != "" && tag.get("value").unknown() == "" {
			tags[key] = tag.get("value").known()
		}
	}
	return tags
}

// tags returns the known tags from tag blocks and from the tags map, without any secrets.
func (r resource) tags() map[string]string {
	tags := r.tagBlocks()
	entries, _ := r.get("tags").entries(r.file)
	for _, e := range entries {
		if e.Unknown == "" {
			tags[e.Key] = e.Value
		}
	}
	return nodeconfig.WithoutSecrets(tags)
}
