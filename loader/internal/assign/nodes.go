package assign

import (
	"cmp"
	"path"
	"slices"

	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

// relation reports whether two node files appear to belong to one cluster.
type relation func(x, y *nodeconfig.File) bool

// addNodes adds the clusters that nodes' own files form.
func (a *assigner) addNodes(nodes []*nodeconfig.File) {
	// Every pair of nodes is compared, so each node's addresses are worked out only once.
	addressesOf := map[*nodeconfig.File][]string{}
	for _, node := range nodes {
		addressesOf[node] = node.ClusterAddresses()
	}
	addresses := func(node *nodeconfig.File) []string { return addressesOf[node] }
	// A migration's old and new files are often far apart, and a migrating node has the addresses of both halves of its
	// cluster.
	migrating := func(x, y *nodeconfig.File) bool {
		return shareAddress(addresses, x, y) && (x.IsMigrating() || y.IsMigrating() || a.areNearby(x, y))
	}
	a.clusters = append(a.clusters, a.groupNodes(nodes, append([]relation{migrating}, a.relations(addresses)...))...)
}

// relations returns the ways to link nodes that share an address, such as a controller's. The first links nodes that
// are nearby, and the second only nodes in the same folder.
func (a *assigner) relations(addresses func(*nodeconfig.File) []string) []relation {
	return []relation{
		func(x, y *nodeconfig.File) bool { return a.areNearby(x, y) && shareAddress(addresses, x, y) },
		func(x, y *nodeconfig.File) bool {
			return a.folder(x.Path) == a.folder(y.Path) && shareAddress(addresses, x, y)
		},
	}
}

// areNearby reports whether two files are in the same or sibling folders, or were both named by the user.
func (a *assigner) areNearby(x, y *nodeconfig.File) bool {
	return path.Dir(a.folder(x.Path)) == path.Dir(a.folder(y.Path)) || a.isNamed(x.Path) && a.isNamed(y.Path)
}

func shareAddress(addresses func(*nodeconfig.File) []string, x, y *nodeconfig.File) bool {
	theirs := addresses(y)
	return slices.ContainsFunc(addresses(x), func(address string) bool { return slices.Contains(theirs, address) })
}

// groupNodes groups nodes into clusters by the relations, and names the clusters after their folders.
func (a *assigner) groupNodes(nodes []*nodeconfig.File, relations []relation) []*Cluster {
	clusters := splitNodes(nodes, relations)
	a.nameByFolder(clusters)
	return clusters
}

// splitNodes groups nodes by the first relation. Sibling folders may hold one node each or one environment each. So if
// ids repeat or are missing in a group, it is split again by the next, narrower relation.
func splitNodes(nodes []*nodeconfig.File, relations []relation) (clusters []*Cluster) {
	for _, set := range connected(nodes, relations[0]) {
		_, duplicates := splitDuplicateIDs(set)
		if len(relations) > 1 && (duplicates != nil || slices.ContainsFunc(set, (*nodeconfig.File).LacksID)) {
			clusters = append(clusters, splitNodes(set, relations[1:])...)
		} else {
			clusters = append(clusters, separateAlternatives(set)...)
		}
	}
	return clusters
}

// connected splits nodes into the sets that a relation links, directly or through others.
func connected(nodes []*nodeconfig.File, linked relation) (sets [][]*nodeconfig.File) {
	for len(nodes) > 0 {
		set := []*nodeconfig.File{nodes[0]}
		nodes = nodes[1:]
		for i := 0; i < len(set); i++ {
			var more []*nodeconfig.File
			more, nodes = partition(nodes, func(node *nodeconfig.File) bool { return linked(set[i], node) })
			set = append(set, more...)
		}
		sets = append(sets, set)
	}
	return sets
}

// separateAlternatives makes a cluster of each file that repeats a node id, and one of the rest. Such files are
// alternatives, as Kafka's own server.properties and controller.properties are.
func separateAlternatives(nodes []*nodeconfig.File) (clusters []*Cluster) {
	unique, duplicates := splitDuplicateIDs(nodes)
	if unique != nil {
		clusters = append(clusters, &Cluster{Parts: format.Parts{Nodes: unique}, DuplicateIDs: duplicates})
	}
	for _, node := range duplicates {
		clusters = append(clusters, &Cluster{Parts: format.Parts{Nodes: []*nodeconfig.File{node}}, DuplicateIDs: duplicates})
	}
	return clusters
}

func splitDuplicateIDs(nodes []*nodeconfig.File) (unique, duplicates []*nodeconfig.File) {
	count := map[int32]int{}
	for _, node := range nodes {
		if id, ok := node.ID(); ok {
			count[id]++
		}
	}
	return partition(nodes, func(node *nodeconfig.File) bool {
		id, ok := node.ID()
		return !ok || count[id] == 1
	})
}

func pathsOf(nodes []*nodeconfig.File) []string {
	paths := make([]string, len(nodes))
	for i, node := range nodes {
		paths[i] = node.Path
	}
	return paths
}

// addDeclared adds each cluster that a platform's file declares.
func (a *assigner) addDeclared(declared []format.Cluster) {
	first := len(a.clusters)
	for _, d := range declared {
		a.add(&Cluster{Name: cmp.Or(d.Name, a.folderName(d.File)), Parts: format.Parts{Clusters: []format.Cluster{d}}})
	}
	count := map[string]int{}
	for _, c := range a.clusters {
		count[c.Name]++
	}
	for _, c := range a.clusters[first:] {
		if count[c.Name] > 1 {
			c.Name = a.nameWithFile(c.Clusters[0])
		}
	}
}

// markMountedFiles marks node files as partial if they are beside a container whose own config is partial. The
// container may mount such a file and add settings to it.
func (in Input) markMountedFiles() {
	for _, declared := range in.Reading.Clusters {
		if !slices.ContainsFunc(declared.Nodes, func(n nodeconfig.File) bool { return isContainer(&n) && n.Partial != "" }) {
			continue
		}
		for _, node := range in.Reading.Nodes {
			if in.folder(node.Path) == in.folder(declared.File) {
				node.Partial = cmp.Or(node.Partial, declared.File+" may add settings to this file")
			}
		}
	}
}

// isContainer reports whether a node takes its settings from environment variables.
func isContainer(node *nodeconfig.File) bool { return node.EnvPrefix != "" }
