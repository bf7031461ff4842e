package audit

import (
	"cmp"
	"slices"

	"github.com/kafvet/kafvet/cluster"
)

// nodeOf returns the node that a resource names, or nil.
func (ca *clusterAudit) nodeOf(resource cluster.Resource) *cluster.Node {
	if resource.Kind != cluster.KindNode {
		return nil
	}
	return ca.Node(resource.Name)
}

// topicOf returns the topic that a resource names, or nil.
func (ca *clusterAudit) topicOf(resource cluster.Resource) *cluster.Topic {
	if resource.Kind != cluster.KindTopic {
		return nil
	}
	return ca.topics[resource.Name]
}

// declaration returns the declaration of the topic that a resource names, or nil.
func (ca *clusterAudit) declaration(resource cluster.Resource) *cluster.Declaration {
	if topic := ca.topicOf(resource); topic != nil {
		return topic.Declared
	}
	return nil
}

// fileOf returns the input file that declares a resource, or "".
func (ca *clusterAudit) fileOf(resource cluster.Resource) string {
	if node := ca.nodeOf(resource); node != nil {
		return node.File
	}
	if declared := ca.declaration(resource); declared != nil {
		return declared.File
	}
	// kafvet's own config is not an input of any cluster.
	if resource.Kind == cluster.KindFile && !ca.auditor.hasWaiversIn(resource.Name) {
		return resource.Name
	}
	if at := slices.IndexFunc(ca.Clients, func(c cluster.Client) bool { return c.Resource() == resource }); at >= 0 {
		return ca.Clients[at].File
	}
	return ""
}

// compareResources puts node 2 before node 10.
func compareResources(a, b cluster.Resource) int {
	if a.Kind == cluster.KindNode && b.Kind == cluster.KindNode && len(a.Name) != len(b.Name) {
		return cmp.Compare(len(a.Name), len(b.Name))
	}
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
}
