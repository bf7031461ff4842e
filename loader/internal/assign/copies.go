package assign

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

// A link gives a file a second path, and the file is read at each path. That is how clusters share a file. But a copy
// that adds nothing to any cluster would only repeat findings, and look like another environment.

// copyKey identifies copies: paths that lead to one file and give the same values. The values can differ, because a
// Terraform module takes its variables from the folder that it is in.
type copyKey struct{ target, values string }

// copyKeys returns the key of each file that holds one of the parts.
func (in Input) copyKeys(parts *format.Parts) map[string]copyKey {
	values := map[string]*strings.Builder{}
	for _, file := range parts.Files() {
		values[file] = &strings.Builder{}
	}
	write := func(file string, entries ...nodeconfig.Entry) {
		for _, e := range entries {
			fmt.Fprintln(values[file], e.Key, e.Value)
		}
	}
	for _, topic := range parts.Topics {
		none := &nodeconfig.Entry{}
		write(topic.File, nodeconfig.Entry{Key: topic.Name}, *cmp.Or(topic.Partitions, none), *cmp.Or(topic.Replicas, none))
		write(topic.File, topic.Entries...)
	}
	for _, access := range parts.Access {
		for _, acl := range access.ACLs {
			fmt.Fprintln(values[access.File], acl.Principal, acl.Operation, acl.ResourceName)
		}
	}
	for _, declared := range parts.Clusters {
		fmt.Fprintln(values[declared.File], declared.BrokerCount, declared.Version)
		for _, node := range declared.Nodes {
			write(declared.File, node.Entries...)
		}
	}
	keys := map[string]copyKey{}
	for file, text := range values {
		keys[file] = copyKey{in.Reading.Inputs[file].Target, text.String()}
	}
	return keys
}

// hasLinks reports whether any file was reached through a link.
func (in Input) hasLinks() bool {
	for _, input := range in.Reading.Inputs {
		if input.Target != input.Path {
			return true
		}
	}
	return false
}

// compareCopies orders the paths to one file, the preferred one first: a path that the config lists, then one that the
// user named, then one outside any linked folder.
func (in Input) compareCopies(x, y string) int {
	rank := func(file string) int {
		switch input := in.Reading.Inputs[file]; {
		case in.Listed.Covers(file) && !input.InLinkedFolder:
			return 0
		case in.Listed.Covers(file):
			return 1
		case input.Named:
			return 2
		case !input.InLinkedFolder:
			return 3
		}
		return 4
	}
	return cmp.Or(rank(x)-rank(y), cmp.Compare(x, y))
}

// copiesWithin returns the files of one cluster that are copies of its others.
func (in Input) copiesWithin(parts *format.Parts) map[string]bool {
	copies := map[string]bool{}
	if !in.hasLinks() {
		return copies
	}
	keys, seen := in.copyKeys(parts), map[copyKey]bool{}
	for _, file := range slices.SortedFunc(maps.Keys(keys), in.compareCopies) {
		if seen[keys[file]] {
			copies[file] = true
		}
		seen[keys[file]] = true
	}
	return copies
}

// redundantCopies returns the files that are copies within a cluster, and all files of any cluster that consists only
// of copies of other clusters' files.
func (a *assigner) redundantCopies() map[string]bool {
	redundant := map[string]bool{}
	if !a.hasLinks() {
		return redundant
	}
	type clusterFile struct {
		cluster *Cluster
		path    string
	}
	copies := map[copyKey][]clusterFile{}
	keys, files := map[*Cluster]map[string]copyKey{}, map[*Cluster][]string{}
	for _, c := range a.clusters {
		maps.Copy(redundant, a.copiesWithin(&c.Parts))
		keys[c], files[c] = a.copyKeys(&c.Parts), c.Files()
		for path, key := range keys[c] {
			copies[key] = append(copies[key], clusterFile{c, path})
		}
	}
	candidates := filter(a.clusters, func(c *Cluster) bool {
		return c.Config == nil && c.Live == nil && c.Snapshot == nil
	})
	slices.SortStableFunc(candidates, func(x, y *Cluster) int { return a.compareCopies(files[y][0], files[x][0]) })
	dropped := map[*Cluster]bool{}
	for _, c := range candidates {
		hasNoCopy := func(file string) bool {
			return !slices.ContainsFunc(copies[keys[c][file]], func(other clusterFile) bool {
				// Nodes are judged with their peers, so those must be the same.
				samePeers := len(c.AllNodes()) == 0 || len(c.AllNodes()) == len(other.cluster.AllNodes())
				// A link to a configured cluster's file gets neither that cluster's profile nor its defaults, so it is not
				// redundant.
				sameConfig := a.configEntry(other.cluster.Name) == nil || a.Reading.Inputs[file].Target == file
				isElsewhere := other.path != file && other.cluster != c && !dropped[other.cluster]
				return isElsewhere && samePeers && sameConfig
			})
		}
		if !slices.ContainsFunc(files[c], hasNoCopy) {
			dropped[c] = true
			for file := range keys[c] {
				redundant[file] = true
			}
		}
	}
	// Each configured cluster has already dropped its own copies, and another may still need the same path.
	maps.DeleteFunc(redundant, func(file string, _ bool) bool { return a.Listed.Covers(file) && !a.runningOwnsAllFiles() })
	return redundant
}
