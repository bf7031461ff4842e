package assign

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kafvet/kafvet/loader/internal/format"
)

// member is a resource that belongs to a cluster but does not declare it: a topic, or a user's ACLs.
type member struct {
	resource string
	// ref is the name by which it refers to its cluster, or "".
	ref  string
	file string
}

func topicMember(t format.Topic) member { return member{cmp.Or(t.Owner, t.Name), t.Ref, t.File} }

func accessMember(a format.Access) member { return member{a.Owner, a.Ref, a.File} }

func membersOf[T any](parts []T, memberOf func(T) member) []member {
	members := make([]member, len(parts))
	for i, part := range parts {
		members[i] = memberOf(part)
	}
	return members
}

func (c *Cluster) topicMembers() []member { return membersOf(c.Topics, topicMember) }

func (c *Cluster) accessMembers() []member { return membersOf(c.Access, accessMember) }

// isBare reports whether the cluster exists only because of users' ACLs, or of a resource that only deploys it.
func (c *Cluster) isBare() bool {
	if c.Config != nil || c.Live != nil {
		return false
	}
	hasContent := len(c.Nodes)+len(c.Described())+len(c.Topics)+len(c.Outputs) > 0
	return len(c.Access)+len(c.Clusters) > 0 && !hasContent
}

// addMembers gives each declared topic and ACL to its cluster. If no file declares that cluster, it adds one.
func (a *assigner) addMembers(parts format.Parts) {
	finder := a.newClusterFinder()
	split := a.foldersToSplit(membersOf(parts.Topics, topicMember), (*Cluster).topicMembers, finder)
	clusterOf := func(m member) *Cluster {
		c := finder.clusterOf(m)
		if split[clusterFolder{c, a.folder(m.file)}] {
			return finder.clusterWithoutNodes(a.nameWithFolder(m))
		}
		return c
	}
	for _, topic := range parts.Topics {
		c := clusterOf(topicMember(topic))
		c.Topics = append(c.Topics, topic)
	}
	for _, topic := range parts.Before {
		c := finder.clusterOf(topicMember(topic))
		c.Before = append(c.Before, topic)
	}
	// ACLs come last, so that they cannot affect where a topic belongs.
	maps.Copy(split, a.foldersToSplit(membersOf(parts.Access, accessMember), (*Cluster).accessMembers, finder))
	for _, access := range parts.Access {
		c := clusterOf(accessMember(access))
		c.Access = append(c.Access, access)
	}
	a.clusters = append(a.clusters, filter(finder.added, func(c *Cluster) bool { return len(c.Files()) > 0 })...)
}

// clusterFinder finds the cluster of a member that the config does not list.
type clusterFinder struct {
	Input
	// byRef holds the declared clusters by their Ref. Each is indexed under its own folder and every folder above it.
	byRef map[string]folderIndex
	// byFolder holds the clusters that a topic with no Ref may join.
	byFolder folderIndex
	// byName holds the clusters that have no nodes. added lists those that clusterWithoutNodes has created.
	byName map[string]*Cluster
	added  []*Cluster
}

func (a *assigner) newClusterFinder() *clusterFinder {
	f := &clusterFinder{
		Input: a.Input, byRef: map[string]folderIndex{}, byFolder: folderIndex{}, byName: map[string]*Cluster{},
	}
	for _, c := range filter(a.clusters, func(c *Cluster) bool { return c.Live == nil }) {
		if len(c.Nodes) > 0 {
			f.byFolder.add(a.folder(c.Nodes[0].Path), c)
		}
		if len(c.Topics)+len(c.Access) > 0 && len(c.Nodes)+len(c.Described()) == 0 {
			f.byName[c.Name] = c
		}
		for _, declared := range c.Clusters {
			f.addDeclared(c, declared)
		}
	}
	return f
}

func (f *clusterFinder) addDeclared(c *Cluster, declared format.Cluster) {
	if !declared.MayBeLocal && !declared.Bare {
		f.byFolder.add(f.folder(declared.File), c)
	}
	if f.byRef[declared.Ref] == nil {
		f.byRef[declared.Ref] = folderIndex{}
	}
	for folder := range enclosing(f.folder(declared.File)) {
		f.byRef[declared.Ref].add(folder, c)
	}
}

// clusterOf returns the nearest cluster with the member's ref or, if it has no ref, the cluster in the nearest
// enclosing folder.
func (f *clusterFinder) clusterOf(m member) *Cluster {
	index := f.byFolder
	if m.ref != "" {
		index = f.byRef[m.ref]
	}
	if c := index.nearest(f.folder(m.file)); c != nil {
		return c
	}
	return f.clusterWithoutNodes(f.fallbackName(m))
}

// fallbackName returns the name of a member's cluster for the case that no file declares that cluster.
func (in Input) fallbackName(m member) string {
	if m.ref != "" {
		return m.ref
	}
	return in.folderName(m.file)
}

// clusterWithoutNodes returns the cluster that has this name and no nodes, and creates it if there is none.
func (f *clusterFinder) clusterWithoutNodes(name string) *Cluster {
	if f.byName[name] == nil {
		f.byName[name] = &Cluster{Name: name}
		f.added = append(f.added, f.byName[name])
	}
	return f.byName[name]
}

// clusterFolder is one folder's share of a cluster's members.
type clusterFolder struct {
	cluster *Cluster
	folder  string
}

// foldersToSplit returns the folders whose members must not join the cluster that they otherwise would, because another
// folder declares the same resource for it. Such folders are taken to be separate environments.
func (a *assigner) foldersToSplit(
	members []member, known func(*Cluster) []member, finder *clusterFinder,
) map[clusterFolder]bool {
	joining := map[*Cluster][]member{}
	for _, m := range members {
		c := finder.clusterOf(m)
		joining[c] = append(joining[c], m)
	}
	split := map[clusterFolder]bool{}
	for c, members := range joining {
		for _, folders := range a.conflictingFolders(slices.Concat(known(c), members)) {
			for _, folder := range a.withoutOwnFolder(c, folders) {
				split[clusterFolder{c, folder}] = true
			}
		}
	}
	return split
}

// conflictingFolders returns, for each resource that several folders declare, the list of those folders.
func (in Input) conflictingFolders(members []member) (conflicts [][]string) {
	folders := map[string][]string{} // by resource
	for _, m := range members {
		resource, folder := m.resource, in.folder(m.file)
		if !slices.Contains(folders[resource], folder) {
			folders[resource] = append(folders[resource], folder)
		}
	}
	for _, list := range folders {
		if len(list) > 1 {
			conflicts = append(conflicts, list)
		}
	}
	return conflicts
}

// withoutOwnFolder removes the cluster's own folder from a list of conflicting folders. A folder counts as its own if
// it is the only one in the list that lies within the folder that declares the cluster.
func (in Input) withoutOwnFolder(c *Cluster, conflicts []string) []string {
	described := c.Described()
	if len(described) == 0 {
		return conflicts
	}
	home := in.folder(described[0].File)
	inside, outside := partition(conflicts, func(folder string) bool { return in.Tree.Within(home, folder) })
	if len(inside) == 1 {
		return outside
	}
	return conflicts
}
