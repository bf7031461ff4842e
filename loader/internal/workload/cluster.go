package workload

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/kubeobject"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

// Group is the nodes of one cluster.
type Group []*Node

// Groups divides nodes into the sets that share a quorum or a ZooKeeper. It keeps the nodes' order.
func Groups(nodes []*Node) []Group {
	var groups []Group
	for _, group := range connectedGroups(nodes, (*Node).isPeerOf) {
		groups = append(groups, group.splitEnvironments((*Node).folder, (*Node).file)...)
	}
	return groups
}

// connectedGroups returns the connected components of the graph whose edges are given by linked.
func connectedGroups(nodes []*Node, linked func(a, b *Node) bool) (groups []Group) {
	for rest := slices.Clone(nodes); len(rest) > 0; {
		group := Group{rest[0]}
		rest = rest[1:]
		for i := 0; i < len(group); i++ {
			rest = slices.DeleteFunc(rest, func(n *Node) bool {
				isLinked := linked(group[i], n)
				if isLinked {
					group = append(group, n)
				}
				return isLinked
			})
		}
		slices.SortFunc(group, func(a, b *Node) int { return slices.Index(nodes, a) - slices.Index(nodes, b) })
		groups = append(groups, group)
	}
	return groups
}

// splitEnvironments splits a group in which a workload's name appears twice, as that suggests several environments.
// It splits by each of the locations in turn, until the names are unique.
func (g Group) splitEnvironments(locations ...func(*Node) string) (groups []Group) {
	names := map[string]bool{}
	for _, n := range g {
		names[n.Name] = true
	}
	if len(names) == len(g) || len(locations) == 0 {
		return []Group{g}
	}
	for _, part := range connectedGroups(g, func(a, b *Node) bool { return locations[0](a) == locations[0](b) }) {
		groups = append(groups, part.splitEnvironments(locations[1:]...)...)
	}
	return groups
}

func (n *Node) file() string      { return n.Workload.Path() }
func (n *Node) folder() string    { return path.Dir(n.file()) }
func (n *Node) namespace() string { return n.Workload.Get("metadata", "namespace").Literal() }

// sharedAddresses returns the addresses of the node's quorum or ZooKeeper that another pod could use too.
func (n *Node) sharedAddresses() []string {
	return slices.DeleteFunc(n.ClusterAddresses(), func(a string) bool {
		return nodeconfig.IsOwnMachine(a) || strings.Contains(a, "$")
	})
}

// mayBePeerOf reports whether the namespaces and folders of two nodes allow them to be in one cluster. Sibling folders
// are usually separate environments, unless their nodes have different roles or ids.
func (n *Node) mayBePeerOf(other *Node) bool {
	if a, b := n.namespace(), other.namespace(); a != b && a != "" && b != "" {
		return false
	}
	if n.folder() == other.folder() || n.IsRendered && other.IsRendered {
		return true
	}
	id, hasID := n.ID()
	otherID, otherHasID := other.ID()
	idsDiffer := hasID && otherHasID && id != otherID
	rolesDiffer := !slices.Equal(n.Roles(), other.Roles())
	return (idsDiffer || rolesDiffer) && path.Dir(n.folder()) == path.Dir(other.folder())
}

func (n *Node) isPeerOf(other *Node) bool {
	theirs := other.sharedAddresses()
	isTheirs := func(address string) bool { return slices.Contains(theirs, address) }
	return n.mayBePeerOf(other) && slices.ContainsFunc(n.sharedAddresses(), isTheirs)
}

// Cluster returns the group's cluster, and the topics that its images create. all lists the nodes of every group.
func (g Group) Cluster(all []*Node) (format.Cluster, []format.Topic) {
	first := g[0]
	c := format.Cluster{
		Name: g.name(), File: first.file(), Line: first.Workload.Line,
		Platform: first.platform, Version: first.version, BrokerCount: g.countBrokers(all), Deployments: g.deployments(),
		NodeVersions: map[string]string{},
	}
	c.Ref = cmp.Or(c.Name, c.File)
	if first.isStock {
		c.Mode = cluster.KRaft
	}
	var topics []format.Topic
	for _, n := range g {
		c.Nodes = append(c.Nodes, n.File)
		c.NodeVersions[n.Name] = n.version
		c.FloatingImage = cmp.Or(c.FloatingImage, n.floatingImage)
		if n.version != c.Version {
			c.Version = ""
		}
		for _, t := range n.topics {
			t.Ref = c.Ref
			if !slices.ContainsFunc(topics, func(other format.Topic) bool { return other.Name == t.Name }) {
				topics = append(topics, t)
			}
		}
	}
	return c, topics
}

// deployments returns the StatefulSets, and the other workloads whose data outlasts their pods.
func (g Group) deployments() (deployments []cluster.Deployment) {
	for _, n := range g {
		d := kubeobject.Deployment(n.Workload)
		isListed := slices.ContainsFunc(deployments, func(other cluster.Deployment) bool { return other.Owner == d.Owner })
		if !isListed && (n.Workload.Get("kind").Text() == "StatefulSet" || len(n.Volumes) > 0) {
			d.Release = n.release
			deployments = append(deployments, d)
		}
	}
	return deployments
}

// name returns the common prefix of the workloads' names, such as kafka for kafka-broker and kafka-controller, or "".
func (g Group) name() string {
	words := strings.Split(g[0].Name, "-")
	for _, n := range g {
		others := strings.Split(n.Name, "-")
		same := 0
		for same < min(len(words), len(others)) && words[same] == others[same] {
			same++
		}
		words = words[:same]
	}
	// A cluster keeps its name when it gains a pool of another role.
	if last := len(words) - 1; last > 0 && (words[last] == "broker" || words[last] == "controller") {
		words = words[:last]
	}
	if name := strings.Join(words, "-"); name != "" {
		return path.Join(g[0].namespace(), name)
	}
	return ""
}

// countBrokers returns 0 if the cluster may have brokers that the group does not show.
func (g Group) countBrokers(all []*Node) int {
	brokers, controllers := 0, 0
	for _, n := range g {
		mayBeInGroup := func(other *Node) bool {
			return other != n && n.mayBePeerOf(other) && (n.hasUnknownPeers() || other.hasUnknownPeers())
		}
		if n.replicas < 0 || !n.HasKnownRoles() || slices.ContainsFunc(all, mayBeInGroup) {
			return 0
		}
		if slices.Contains(n.Roles(), cluster.Broker) {
			brokers += n.replicas
		}
		if slices.Contains(n.Roles(), cluster.Controller) {
			controllers += n.replicas
		}
	}
	// Where each workload is one node, the voters show whether some are missing.
	hasMissingVoters := func(n *Node) bool {
		return !n.LacksID() && n.Mode() == cluster.KRaft && len(n.MetadataAddresses()) > controllers
	}
	if slices.ContainsFunc(g, hasMissingVoters) {
		return 0
	}
	return brokers
}

func (n *Node) hasUnknownPeers() bool {
	addresses := n.ClusterAddresses()
	return len(addresses) == 0 || slices.ContainsFunc(addresses, func(a string) bool { return strings.Contains(a, "$") })
}
