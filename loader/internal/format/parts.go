package format

import (
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/clioutput"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

// Parts are the pieces of clusters that files hold. Each part belongs to one file.
type Parts struct {
	// Nodes are the nodes that have a file to themselves.
	Nodes    []*nodeconfig.File
	Clusters []Cluster
	Topics   []Topic
	Access   []Access
	// Before holds the earlier state of topics, if the files describe a change, as a Terraform plan does.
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
	// IsWorker means that it is a Connect worker, which joins only a cluster that its bootstrap address points to.
	IsWorker bool
	// Refs are the values of [Cluster.Ref] that the bootstrap address may stand for, if the worker's platform shows them.
	Refs []string
	// InContainer means that localhost and short host names mean something else to the worker than to the files near it.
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

// PlanFile returns the file that holds the states before and after a change, as a Terraform plan does, or "".
func (p *Parts) PlanFile() string {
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

// In returns the parts whose files are wanted.
func (p *Parts) In(wanted func(file string) bool) Parts {
	return Parts{
		Nodes:      filterByFile(p.Nodes, wanted, func(n *nodeconfig.File) string { return n.Path }),
		Clusters:   filterByFile(p.Clusters, wanted, func(c Cluster) string { return c.File }),
		Topics:     filterByFile(p.Topics, wanted, func(t Topic) string { return t.File }),
		Access:     filterByFile(p.Access, wanted, func(a Access) string { return a.File }),
		Before:     filterByFile(p.Before, wanted, func(t Topic) string { return t.File }),
		Outputs:    filterByFile(p.Outputs, wanted, func(o *clioutput.Output) string { return o.Path }),
		Clients:    filterByFile(p.Clients, wanted, func(c ClientConfig) string { return c.File }),
		LogConfigs: filterByFile(p.LogConfigs, wanted, func(l LogConfig) string { return l.File }),
		Snapshots:  filterByFile(p.Snapshots, wanted, func(s Snapshot) string { return s.File }),
	}
}

func filterByFile[T any](parts []T, wanted func(file string) bool, fileOf func(T) string) (kept []T) {
	for _, part := range parts {
		if wanted(fileOf(part)) {
			kept = append(kept, part)
		}
	}
	return kept
}

// Files returns the files that hold the parts, sorted.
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
