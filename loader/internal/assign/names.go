package assign

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/format"
)

// folderName names a cluster after a file's folder.
func (in Input) folderName(file string) string { return in.Tree.Name(path.Dir(file)) }

// nameWithFile names a declared cluster whose own name is not unique.
func (in Input) nameWithFile(declared format.Cluster) string {
	return strings.TrimSpace(in.Tree.Name(declared.File) + " " + declared.Name)
}

// nameWithFolder names the cluster of a member that other folders declare too.
func (in Input) nameWithFolder(m member) string {
	return strings.TrimSpace(in.folderName(m.file) + " " + m.ref)
}

func numbered(name string, n int) string { return fmt.Sprintf("%s (%d)", name, n) }

// nameByFolder names each cluster after the folder that holds its nodes' files or, where several clusters share that
// folder, after its first file.
func (in Input) nameByFolder(clusters []*Cluster) {
	count := map[string]int{}
	for _, c := range clusters {
		c.Name = in.Tree.Name(in.commonFolder(path.Dir(c.Nodes[0].Path), pathsOf(c.Nodes)))
		count[c.Name]++
	}
	for _, c := range clusters {
		if count[c.Name] > 1 {
			c.Name = in.Tree.Name(slices.Min(pathsOf(c.Nodes)))
		}
	}
}

// commonFolder returns the nearest folder at or above from that holds all the paths.
func (in Input) commonFolder(from string, paths []string) (common string) {
	for common = range enclosing(from) {
		if !slices.ContainsFunc(paths, func(p string) bool { return !in.Tree.Within(common, p) }) {
			break
		}
	}
	return common
}

// numberSharedNames numbers the clusters that share a name, as a snapshot and the files that it was taken from do. Bare
// clusters are numbered last, so that any other keeps the plain name.
func (a *assigner) numberSharedNames() {
	seen := map[string]int{}
	bare, others := partition(a.clusters, (*Cluster).isBare)
	for _, c := range append(others, bare...) {
		seen[c.Name]++
		if seen[c.Name] > 1 {
			c.Name = numbered(c.Name, seen[c.Name])
		}
	}
}
