package resolve

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/assign"
)

// beforePlan returns a cluster's parts as they were before its Terraform plan.
func beforePlan(c *assign.Cluster) *assign.Cluster {
	before := *c
	before.Topics, before.Before = c.Before, c.Topics
	before.Clusters, before.Access = nil, nil
	for _, declared := range c.Clusters {
		before.Clusters = append(before.Clusters, *cmp.Or(declared.Before, &declared))
	}
	for _, access := range c.Access {
		access.Before = !access.Before
		before.Access = append(before.Access, access)
	}
	return &before
}

// ApplyChangedDefaults applies to a running cluster the topic defaults that the files change, so that a review can show
// which of its topics the change affects.
func ApplyChangedDefaults(running *cluster.Document, files []*cluster.Document) {
	running.Previous = cmp.Or(running.Previous, new(*running))
	if running.TopicDefaults == nil {
		return
	}
	running.TopicDefaults = maps.Clone(running.TopicDefaults)
	running.TopicDefaultOrigins = maps.Clone(running.TopicDefaultOrigins)
	running.Topics, running.Nodes = slices.Clone(running.Topics), slices.Clone(running.Nodes)
	for _, doc := range files {
		for key, value := range doc.TopicDefaults {
			if doc.Previous == nil || doc.Previous.Absent || value.Equal(doc.Previous.TopicDefaults[key]) {
				continue
			}
			running.TopicDefaults[key], running.TopicDefaultOrigins[key] = value, doc.TopicDefaultOrigins[key]
			for i, node := range running.Nodes {
				if _, has := node.Config[key]; has {
					running.Nodes[i].Config, running.Nodes[i].Origins = maps.Clone(node.Config), maps.Clone(node.Origins)
					running.Nodes[i].Config[key], running.Nodes[i].Origins[key] = value, doc.TopicDefaultOrigins[key]
				}
			}
		}
	}
	running.Derive()
}
