package format

import (
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/clioutput"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

// Parts are the pieces of clusters that files hold. Each stands in one file.
type Parts struct {
	// Nodes are the nodes that have a file to themselves.
	Nodes    []*nodeconfig.File
	Clusters []Cluster
	Topics   []Topic
	Access   []Access
	// Before holds topics as they were, where the files are themselves a change, as a Terraform plan is.
	Before     []Topic
	Outputs    []*clioutput.Output
	Clients    []ClientConfig
	LogConfigs []LogConfig
	Snapshots  []Snapshot
}

// ClientConfig is the producers and consumers that a file configures, or one Connect worker.
type ClientConfig struct {
	File    string
	Clients []cluster.Client
	Gaps    []cluster.Gap
	// IsWorker means that it joins only a cluster that its bootstrap address names.
	IsWorker bool
	// Refs are the values of [Cluster.Ref] that the address may mean, where the worker's platform tells.
	Refs []string
	// InContainer means that the worker's localhost and short host names are not those of the files around it.
	InContainer bool
}

// LogConfig is a file of log4j or logrotate.
type LogConfig struct {
	cluster.Logging
	Gaps []cluster.Gap
}

// Snapshot is a file of whole documents.
type Snapshot struct {
	File string
	cluster.Snapshot
}

// Add appends other parts.
func (p *Parts) Add(other Parts) {
	p.Nodes = append(p.Nodes, other.Nodes...)
	p.Clusters = append(p.Clusters, other.Clusters...)
	p.Topics = append(p.Topics, other.Topics...)
	p.Access = append(p.Access, other.Access...)
	p.Before = append(p.Before, other.Before...)
	p.Outputs = append(p.Outputs, other.Outputs...)
	p.Clients = append(p.Clients, other.Clients...)
	p.LogConfigs = append(p.LogConfigs, other.LogConfigs...)
	p.Snapshots = append(p.Snapshots, other.Snapshots...)
}

// Plan returns the file that holds a state before a change as well as the state after it, or "" if none does.
func (p *Parts) Plan() string {
	if len(p.Before) > 0 {
		return p.Before[0].File
	}
	if at := slices.IndexFunc(p.Clusters, func(c Cluster) bool { return c.Before != nil }); at >= 0 {
		return p.Clusters[at].File
	}
	return ""
}

// Described returns the clusters that are not [Cluster.Bare].
func (p *Parts) Described() []Cluster {
	return slices.DeleteFunc(slices.Clone(p.Clusters), func(c Cluster) bool { return c.Bare })
}

// In returns the parts that stand in some files.
func (p *Parts) In(wanted func(file string) bool) Parts {
	return Parts{
		Nodes:      in(p.Nodes, wanted, func(n *nodeconfig.File) string { return n.Path }),
		Clusters:   in(p.Clusters, wanted, func(c Cluster) string { return c.File }),
		Topics:     in(p.Topics, wanted, func(t Topic) string { return t.File }),
		Access:     in(p.Access, wanted, func(a Access) string { return a.File }),
		Before:     in(p.Before, wanted, func(t Topic) string { return t.File }),
		Outputs:    in(p.Outputs, wanted, func(o *clioutput.Output) string { return o.Path }),
		Clients:    in(p.Clients, wanted, func(c ClientConfig) string { return c.File }),
		LogConfigs: in(p.LogConfigs, wanted, func(l LogConfig) string { return l.File }),
		Snapshots:  in(p.Snapshots, wanted, func(s Snapshot) string { return s.File }),
	}
}

func in[T any](parts []T, wanted func(file string) bool, fileOf func(T) string) (kept []T) {
	for _, part := range parts {
		if wanted(fileOf(part)) {
			kept = append(kept, part)
		}
	}
	return kept
}

// Files returns the files in which the parts stand, sorted.
func (p *Parts) Files() []string {
	var files []string
	p.In(func(file string) bool {
		if len(files) == 0 || files[len(files)-1] != file {
			files = append(files, file)
		}
		return false
	})
	slices.Sort(files)
	return slices.Compact(files)
}
