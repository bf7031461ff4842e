package terraform

import (
	"cmp"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

// confluentDefaults are the settings of a new topic in Confluent Cloud.
var confluentDefaults = []nodeconfig.Entry{
	{Key: "cleanup.policy", Value: "delete"},
	{Key: "delete.retention.ms", Value: "86400000"},
	{Key: "max.compaction.lag.ms", Value: "9223372036854775807"},
	{Key: "max.message.bytes", Value: "2097164"},
	{Key: "message.timestamp.type", Value: "CreateTime"},
	{Key: "min.compaction.lag.ms", Value: "0"},
	{Key: "min.insync.replicas", Value: "2"},
	{Key: "retention.bytes", Value: "-1"},
	{Key: "retention.ms", Value: "604800000"},
	{Key: "segment.bytes", Value: "104857600"},
	{Key: "segment.ms", Value: "604800000"},
	{Key: "unclean.leader.election.enable", Value: "false"},
}

// confluentEditable are the defaults that a cluster's config can change.
var confluentEditable = []string{"max.compaction.lag.ms", "retention.ms"}

// configureConfluent gives a cluster Confluent Cloud's topic defaults. If cluster configs set anything on its brokers,
// it also adds one node that holds those settings.
func configureConfluent(c *format.Cluster, key clusterKey, resources []resource) {
	c.TopicDefaults = slices.Clone(confluentDefaults)
	for _, r := range resources {
		if r.kind != confluentConfig || r.clusterKey != key {
			continue
		}
		if c.Nodes == nil {
			c.Nodes = []nodeconfig.File{{
				Path: r.file, Name: r.owner, Start: r.line,
				Managed: &nodeconfig.Managed{Roles: []cluster.Role{cluster.Broker, cluster.Controller}},
			}}
		}
		brokers := &c.Nodes[0]
		entries, partial := r.get("config").entries(brokers.Path)
		brokers.Entries = append(brokers.Entries, entries...)
		brokers.Partial = cmp.Or(partial, "Confluent Cloud does not show this setting of its brokers")
		if partial != "" {
			c.TopicDefaults = without(c.TopicDefaults, func(e nodeconfig.Entry) bool {
				return slices.Contains(confluentEditable, e.Key)
			})
		}
	}
}
