package assign

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/clioutput"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

// Baselines and waivers identify a cluster by its name, and those written for kafvet's first release must still match.
// That release split some clusters that are now one, and did not follow links to folders. This file works out the names
// that it would have given.

// addFormerNames gives each cluster the other names that its parts had.
func (a *assigner) addFormerNames() {
	for _, c := range a.clusters {
		switch {
		case c.Live != nil:
		case c.Config != nil:
			a.noteConfiguredPieces(c)
		case len(c.Nodes) > 0:
			a.noteMigrationHalves(c)
		}
		a.noteListings(c)
		a.noteWrittenPaths(c)
	}
	a.noteFormerRefs()
	if a.hasLinks() {
		a.noteNamesWithoutLinks()
	}
	a.noteNamesWithoutRendering()
	for _, c := range a.clusters {
		c.FormerNames = filter(c.FormerNames, func(former cluster.FormerName) bool { return former.Name != c.Name })
	}
}

// noteFormerName records a former name of the cluster. If files are given, the name applied only to the parts in them.
func (c *Cluster) noteFormerName(name string, files ...string) {
	at := slices.IndexFunc(c.FormerNames, func(former cluster.FormerName) bool { return former.Name == name })
	switch {
	case at < 0:
		c.FormerNames = append(c.FormerNames, cluster.FormerName{Name: name, Files: files})
	case c.FormerNames[at].Files == nil || files == nil:
		c.FormerNames[at].Files = nil
	default:
		c.FormerNames[at].Files = sortedSet(append(c.FormerNames[at].Files, files...))
	}
}

// noteConfiguredPieces notes the names of the pieces into which the first release split a configured cluster.
func (a *assigner) noteConfiguredPieces(c *Cluster) {
	var pieces [][]string // the files of each piece that had the cluster's name, and so was numbered
	if c.DuplicateIDs != nil {
		for _, alternative := range separateAlternatives(c.Nodes) {
			if files := pathsOf(alternative.Nodes); len(files) == 1 {
				c.noteFormerName(c.Name+"/"+path.Base(files[0]), files...)
			}
		}
	}
	if len(c.Nodes)+len(c.Outputs) > 0 {
		pieces = append(pieces, nil)
	}
	for _, declared := range c.Described() {
		files := []string{declared.File}
		for _, node := range declared.Nodes {
			files = append(files, node.Path)
		}
		pieces = append(pieces, slices.Compact(files))
	}
	// If just one piece had node files and no saved output, the topics joined it. Otherwise they were a piece of their
	// own.
	topics := (&format.Parts{Topics: c.Topics}).Files()
	joinable := len(pieces)
	if c.Outputs != nil {
		joinable--
	}
	if last := len(pieces) - 1; joinable == 1 {
		pieces[last] = append(pieces[last], topics...)
	} else if topics != nil {
		pieces = append(pieces, topics)
	}
	for i := 1; i < len(pieces); i++ {
		c.noteFormerName(numbered(c.Name, i+1), pieces[i]...)
	}
	a.noteConflictingFolders(c)
}

// noteConflictingFolders notes the folders that the first release took for separate environments, because they declare
// the same resource.
func (a *assigner) noteConflictingFolders(c *Cluster) {
	conflicting := map[string]bool{}
	for _, folders := range a.conflictingFolders(c.topicMembers()) {
		for _, folder := range a.withoutOwnFolder(c, folders) {
			conflicting[folder] = true
		}
	}
	files := map[string][]string{} // by name
	for _, topic := range c.Topics {
		if conflicting[a.folder(topic.File)] {
			name := a.nameWithFolder(topicMember(topic))
			files[name] = append(files[name], topic.File)
		}
	}
	c.noteFormerNames(files)
}

// noteFormerNames records several former names, each with the files that it applied to.
func (c *Cluster) noteFormerNames(files map[string][]string) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		c.noteFormerName(name, sortedSet(files[name])...)
	}
}

// noteFormerRefs notes the clusters that topics were in before kafvet told Terraform's providers apart.
func (a *assigner) noteFormerRefs() {
	finder := a.newClusterFinder()
	for _, c := range filter(a.clusters, func(c *Cluster) bool { return c.Config == nil && c.Live == nil }) {
		files := map[string][]string{} // by name
		for _, topic := range slices.Concat(c.Topics, c.Before) {
			if topic.FormerRef == nil {
				continue
			}
			// The cluster that had this Ref may have another now. It was named after the folder, so note that name too.
			topic.Ref = *topic.FormerRef
			for _, name := range []string{finder.clusterOf(topicMember(topic)).Name, a.folderName(topic.File)} {
				files[name] = append(files[name], topic.File)
			}
		}
		c.noteFormerNames(files)
	}
}

// noteMigrationHalves notes the names of the nodes on ZooKeeper and of those on KRaft, which used to be two clusters.
func (a *assigner) noteMigrationHalves(c *Cluster) {
	if halves := a.groupNodes(c.Nodes, a.relations((*nodeconfig.File).MetadataAddresses)); len(halves) > 1 {
		for _, half := range halves {
			c.noteFormerName(half.Name, pathsOf(half.Nodes)...)
		}
	}
}

// noteListings notes the files that list the same consumer groups. Each of them used to be a cluster.
func (a *assigner) noteListings(c *Cluster) {
	count := map[cluster.Resource]int{}
	for _, o := range c.Outputs {
		for resource := range o.ListedResources() {
			count[resource]++
		}
	}
	if slices.ContainsFunc(slices.Collect(maps.Values(count)), func(n int) bool { return n > 1 }) {
		for _, o := range filter(c.Outputs, func(o *clioutput.Output) bool { return len(o.ListedResources()) > 0 }) {
			c.noteFormerName(a.Tree.Name(o.Path))
		}
	}
}

// noteJoin notes the names of a cluster of saved output and of the cluster declared beside it, before they are joined.
func (a *assigner) noteJoin(output, declared *Cluster) {
	output.noteFormerName(output.Name)
	switch {
	case declared.Name != output.Name:
		output.noteFormerName(declared.Name)
	case len(declared.Clusters) > 0:
		output.noteFormerName(a.nameWithFile(declared.Clusters[0]))
	default:
		output.noteFormerName(numbered(declared.Name, 2))
	}
}

// noteTopicsBesideNodes notes the names that topics had beside node files and saved output. The first release left such
// topics out of the cluster.
func (a *assigner) noteTopicsBesideNodes(c *Cluster) {
	files := map[string][]string{} // by name
	for _, topic := range c.Topics {
		name := a.fallbackName(topicMember(topic))
		if name == c.Name {
			name = numbered(name, 2)
		}
		files[name] = append(files[name], topic.File)
	}
	c.noteFormerNames(files)
}

// noteWrittenPaths notes the names that came from a path as the user wrote it, if that path goes through a link.
func (a *assigner) noteWrittenPaths(c *Cluster) {
	if c.Config != nil || c.Live != nil || c.Snapshot != nil {
		return
	}
	for _, known := range append(slices.Clone(c.FormerNames), cluster.FormerName{Name: c.Name}) {
		for _, target := range slices.Sorted(maps.Keys(a.WrittenPaths)) {
			name, written := a.Tree.Name(target), a.Tree.Name(a.WrittenPaths[target])
			switch rest, ok := strings.CutPrefix(known.Name, name); {
			case ok && (rest == "" || rest[0] == '/' || rest[0] == ' '):
				c.noteFormerName(written+rest, known.Files...)
			case name == ".":
				c.noteFormerName(path.Join(written, known.Name), known.Files...)
			case known.Name == path.Dir(name): // the path is a file
				c.noteFormerName(path.Dir(written), known.Files...)
			}
		}
	}
}

// noteNamesWithoutRendering notes the names that result from reading each file as it is written, with no environments.
func (a *assigner) noteNamesWithoutRendering() {
	names := map[string]string{} // by file
	if parts, differs := a.Reading.UnrenderedParts(); differs {
		for _, c := range filter(a.assign(parts, nil).clusters, func(c *Cluster) bool { return c.Snapshot == nil }) {
			for _, file := range c.Files() {
				names[file] = c.Name
			}
		}
	}
	for _, c := range filter(a.clusters, func(c *Cluster) bool { return c.Environments != nil && c.Live == nil }) {
		if c.Config != nil {
			c.noteFormerName(c.Config.Name)
			continue
		}
		former := map[string]bool{c.baseName: true}
		for _, file := range append(c.Files(), c.RenderSources()...) {
			former[names[file]] = true
		}
		for _, name := range slices.Sorted(maps.Keys(former)) {
			// A name that another cluster still has belongs to that cluster.
			entry := a.configEntry(name)
			isTaken := a.clusterNamed(name) != nil || entry != nil && !entry.Paths.IsEmpty()
			if name != "" && !isTaken {
				c.noteFormerName(name)
			}
		}
	}
}

// noteNamesWithoutLinks notes the names that result from reading each file once, and nothing in a linked folder.
func (a *assigner) noteNamesWithoutLinks() {
	first := map[string]string{} // paths by target
	for _, file := range slices.SortedFunc(slices.Values(a.Reading.Files()), a.compareCopies) {
		if input := a.Reading.Inputs[file]; !input.InLinkedFolder && first[input.Target] == "" {
			first[input.Target] = file
		}
	}
	names := map[string][]string{} // by target
	isFirst := func(file string) bool { return first[a.Reading.Inputs[file].Target] == file }
	unlinked := a.assign(a.Reading.In(isFirst), nil)
	for _, c := range filter(unlinked.clusters, func(c *Cluster) bool { return c.Config == nil && c.Snapshot == nil }) {
		for _, file := range c.Files() {
			target := a.Reading.Inputs[file].Target
			names[target] = append(names[target], c.Name)
		}
	}
	// A name that another cluster still has belongs to that cluster.
	isFree := func(name string) bool { return a.clusterNamed(name) == nil }
	for _, c := range a.clusters {
		files := map[string][]string{} // by name
		for _, file := range c.Files() {
			for _, name := range filter(names[a.Reading.Inputs[file].Target], isFree) {
				files[name] = append(files[name], file)
			}
		}
		c.noteFormerNames(files)
	}
}

func sortedSet(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }
