// Package assign is the loader's fourth stage. It puts the parts that the formats found into clusters, and names
// those. It knows nothing of any file's syntax.
package assign

import (
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/serverlog"
	"github.com/kafvet/kafvet/loader/internal/source"
	"github.com/kafvet/kafvet/loader/internal/state"
)

// Input is everything that has to be put into clusters.
type Input struct {
	Tree    *source.Tree
	Reading *format.Reading
	Logs    []serverlog.File
	// Configured are the clusters of the user's config.
	Configured []Configured
	// Listed holds the paths of all the configured clusters.
	Listed  source.PathSet
	Running []Running
	// Review means that the files are one side of a change. They are then kept apart from the state of any cluster, so
	// that the change is not reported as drift.
	Review bool
	// WrittenPaths maps each path that the user gave through a link to the way in which the user wrote it.
	WrittenPaths map[string]string
}

// Configured is a cluster that the user's config declares.
type Configured struct {
	Name string
	// Paths are the files and folders that belong to it. Its globs are expanded.
	Paths                  source.PathSet
	KafkaVersion, Platform string
	// Defaults are the topic defaults that the user states for the cluster.
	Defaults []nodeconfig.Entry
}

// Running is a cluster that was read over the network.
type Running struct {
	Name  string
	State *state.Cluster
	// Alone means that this is the only running cluster, as with -b. Every file then describes it, unless the config gives
	// that file to another cluster.
	Alone bool
}

// Cluster is the parts of one cluster.
type Cluster struct {
	Name        string
	FormerNames []cluster.FormerName
	// Config is the config entry that lists the cluster's parts or, for a running cluster, has its name. It may be nil.
	Config *Configured
	// Defaults are the topic defaults from its config entry, or from an entry that has the same name and no paths.
	Defaults []nodeconfig.Entry

	// Environment names the cluster's environment. Environments are those in which its parts were rendered.
	Environment  string
	Environments []format.Environment
	// baseName is Name without the environment's suffix. It is set only if addByContent added that suffix.
	baseName string
	// Assumed lists, in words, the assumptions that were made in assigning its parts.
	Assumed []string

	format.Parts
	Live *state.Cluster
	// Snapshot, if set, is the whole document. There is then no other part but Logs.
	Snapshot *cluster.Document
	Logs     []serverlog.File

	// DuplicateIDs are the node files that share a node id with another. They may be the cluster's own, or beside them.
	DuplicateIDs []*nodeconfig.File
	Waivers      []cluster.Waiver
}

// Clusters puts every part into a cluster. An error says that the files cannot all describe a running cluster.
func Clusters(in Input) ([]*Cluster, []error) {
	in.markMountedFiles()
	a := in.assign(in.Reading.Parts, in.Reading.Environments)
	if copies := a.redundantCopies(); len(copies) > 0 {
		a = in.assign(in.Reading.In(func(file string) bool { return !copies[file] }), in.Reading.Environments)
	}
	a.addFormerNames()
	a.addInlineLogConfigs()
	a.addLogs()
	for _, c := range a.clusters {
		a.addWaivers(c)
		c.Defaults = a.defaultsOf(c)
	}
	return a.clusters, a.errs
}

// assigner holds the clusters that have been found so far.
type assigner struct {
	Input
	clusters []*Cluster
	errs     []error
}

// assign decides where each part belongs. The config comes first and is never overruled. Next comes what a part refers
// to, such as a node's controllers or a topic's cluster. The location of its file comes last.
func (in Input) assign(parts format.Parts, envs environments) *assigner {
	a := &assigner{Input: in}
	rest, envs := a.addConfigured(parts, envs)
	rest, envs = a.addRunning(rest, envs)

	a.addByContent(rest, envs)
	a.addOutputs(rest.Outputs)
	workers, clients := partition(rest.Clients, func(c format.ClientConfig) bool { return c.IsWorker })
	a.addClientsAndLogConfigs(clients, rest.LogConfigs)
	a.addWorkers(workers, envs)

	a.addSnapshots(parts.Snapshots)
	a.numberSharedNames()
	return a
}

func (a *assigner) add(c *Cluster) *Cluster {
	a.clusters = append(a.clusters, c)
	return c
}

func (a *assigner) remove(c *Cluster) {
	a.clusters = slices.DeleteFunc(a.clusters, func(other *Cluster) bool { return other == c })
}

// clusterNamed returns the first cluster with a name, or nil.
func (a *assigner) clusterNamed(name string) *Cluster {
	if at := slices.IndexFunc(a.clusters, func(c *Cluster) bool { return c.Name == name }); at >= 0 {
		return a.clusters[at]
	}
	return nil
}

// addSnapshots adds each document of a snapshot as it is.
func (a *assigner) addSnapshots(snapshots []format.Snapshot) {
	for i, snapshot := range snapshots {
		for _, doc := range snapshot.Clusters {
			a.add(&Cluster{Name: doc.Name, Snapshot: doc, Parts: format.Parts{Snapshots: snapshots[i : i+1]}})
		}
	}
}

// addWaivers gives a cluster the kafvet:ignore comments in the files that declare it.
func (a *assigner) addWaivers(c *Cluster) {
	files := append(c.Files(), c.RenderSources()...)
	// A value may be in a different file from its resource, such as terraform.tfvars.
	addFilesOf := func(entries ...nodeconfig.Entry) {
		for _, e := range entries {
			files = append(files, e.File)
		}
	}
	for _, node := range c.AllNodes() {
		files = append(files, node.Path)
		addFilesOf(node.Entries...)
	}
	for _, topic := range c.Topics {
		addFilesOf(topic.Entries...)
		if topic.Replicas != nil {
			addFilesOf(*topic.Replicas)
		}
	}
	slices.Sort(files)
	for _, file := range slices.Compact(files) {
		if input := a.Reading.Inputs[file]; input != nil {
			c.Waivers = append(c.Waivers, input.Waivers...)
		}
	}
}

// RenderSources returns the files from which the cluster's parts were rendered.
func (c *Cluster) RenderSources() (files []string) {
	for _, env := range c.Environments {
		files = slices.Concat(files, env.Uses, env.Values)
	}
	return files
}

// AllNodes returns the nodes that have files of their own, and then those of the platforms' files.
func (c *Cluster) AllNodes() []*nodeconfig.File {
	nodes := slices.Clone(c.Nodes)
	for _, declared := range c.Clusters {
		for i := range declared.Nodes {
			nodes = append(nodes, &declared.Nodes[i])
		}
	}
	return nodes
}

// partition splits a list into the items that pass a test and the rest.
func partition[T any](items []T, test func(T) bool) (passed, rest []T) {
	for _, item := range items {
		if test(item) {
			passed = append(passed, item)
		} else {
			rest = append(rest, item)
		}
	}
	return passed, rest
}

// filter returns the items that pass a test.
func filter[T any](items []T, test func(T) bool) []T {
	passed, _ := partition(items, test)
	return passed
}
