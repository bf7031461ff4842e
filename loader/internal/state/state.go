// Package state holds what a running cluster reports about itself, before that is merged with files. It comes either
// from the cluster directly or from the saved output of Kafka's tools.
package state

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/setting"
)

// Cluster is what was read of a cluster. What could not be read is in Gaps, where a gap with no resource is about the
// cluster as a whole.
type Cluster struct {
	Kafka    cluster.Kafka
	Observed []cluster.Section
	Assumed  []string
	// Defaults are the cluster-default dynamic settings.
	Defaults []setting.Given
	// Probed holds the settings that the active controller gives a new topic.
	Probed []setting.Given
	// Inherited holds the defaults that the topics of a hosted cluster report. A value is zero where topics disagree.
	Inherited cluster.Config
	// KafkaDefaultKeys are topic keys whose default is known to be Kafka's own, though no broker's config was seen.
	KafkaDefaultKeys []string
	Topics           []cluster.Topic
	Quorum           *cluster.Quorum
	// ActiveController is known on KRaft from the quorum, and on ZooKeeper from Metadata.
	ActiveController *int32
	Features         map[string]cluster.Feature
	ACLs             []cluster.ACL
	SCRAMUsers       []cluster.SCRAMUser
	Quotas           []cluster.Quota
	Groups           []cluster.Group
	Logging          []cluster.Logging
	Gaps             []cluster.Gap

	nodes map[int32]*Node
}

// Node is a node that the cluster mentions.
type Node struct {
	cluster.Node
	// Given is every value that the node is known to have, from every source.
	Given []setting.Given
	// DescribedKeys holds the keys that the node listed. It is nil unless its whole config was read.
	DescribedKeys map[string]bool
	// Failure says why its config could not be read, if that was tried.
	Failure string
}

// Lookup returns the node with an id, or nil.
func (c *Cluster) Lookup(id int32) *Node { return c.nodes[id] }

// Add gives a node a role, and creates the node if it is new. A new broker counts as down until it is seen to be up.
func (c *Cluster) Add(id int32, role cluster.Role) *Node {
	n := c.nodes[id]
	if n == nil {
		if c.nodes == nil {
			c.nodes = map[int32]*Node{}
		}
		n = &Node{Node: cluster.Node{ID: &id, Name: strconv.Itoa(int(id))}}
		c.nodes[id] = n
	}
	if !n.Is(role) {
		n.Roles = append(n.Roles, role)
		slices.Sort(n.Roles)
		if role == cluster.Broker {
			n.State = cluster.Down
		}
	}
	return n
}

// Nodes returns the nodes, by id.
func (c *Cluster) Nodes() []*Node {
	return slices.SortedFunc(maps.Values(c.nodes), func(a, b *Node) int { return cmp.Compare(*a.ID, *b.ID) })
}

// LearnDefaults takes the cluster defaults from a node that has shown its whole config, if there is one.
func (c *Cluster) LearnDefaults() {
	for _, node := range c.Nodes() {
		if node.DescribedKeys != nil && c.Defaults == nil {
			c.Defaults = slices.DeleteFunc(slices.Clone(node.Given), func(g setting.Given) bool {
				return g.Source != cluster.FromDynamicDefault
			})
		}
	}
}
