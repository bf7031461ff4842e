package assign

import (
	"slices"

	"github.com/kafvet/kafvet/loader/internal/clioutput"
	"github.com/kafvet/kafvet/loader/internal/format"
)

// addOutputs makes a cluster of the saved output in each folder, and one cluster of all the output that the user named.
// The files beside the output describe that cluster, as they would describe a running one.
func (a *assigner) addOutputs(outputs []*clioutput.Output) {
	for len(outputs) > 0 {
		first := outputs[0].Path
		var together []*clioutput.Output
		together, outputs = partition(outputs, func(o *clioutput.Output) bool {
			if a.isNamed(first) {
				return a.isNamed(o.Path)
			}
			return !a.isNamed(o.Path) && a.folder(o.Path) == a.folder(first)
		})
		beside := func(file string) bool { return a.isNamed(first) || a.folder(file) == a.folder(first) }

		c := a.onlyJoinable(func(c *Cluster) bool {
			return len(c.Nodes) > 0 && beside(c.Nodes[0].Path) && (c.Config == nil || a.isNamed(first))
		})
		if c == nil {
			c = a.add(&Cluster{Name: a.folderName(first)})
		}
		c.Outputs = together
		if !clioutput.Compatible(together) {
			a.splitByListing(c)
			continue
		}
		if id := clusterID(together); id != "" && c.Config == nil {
			c.Name = id
		}
		if slices.ContainsFunc(together, (*clioutput.Output).DescribesTopics) {
			a.joinDeclared(c, beside)
		}
	}
}

// onlyJoinable returns the one cluster that passes a test and that saved output may join, or nil.
func (a *assigner) onlyJoinable(test func(*Cluster) bool) *Cluster {
	if a.Review {
		return nil
	}
	found := filter(a.clusters, func(c *Cluster) bool { return c.Live == nil && c.Outputs == nil && test(c) })
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

// joinDeclared merges into a cluster of saved output the topics, or the platform's cluster, that are declared beside
// it.
func (a *assigner) joinDeclared(c *Cluster, beside func(file string) bool) {
	a.noteTopicsBesideNodes(c)
	declared := a.onlyJoinable(func(d *Cluster) bool {
		nodes := d.AllNodes()
		nodesFit := len(d.Nodes) == 0 && (len(nodes) == 0 || len(c.Nodes) == 0 && !isContainer(nodes[0]))
		mayJoin := !d.isBare() && d.Config == nil && d.PlanFile() == ""
		return nodesFit && mayJoin && slices.ContainsFunc(d.Files(), beside)
	})
	if declared == nil {
		return
	}
	a.noteJoin(c, declared)
	if c.Config == nil && len(c.Nodes) == 0 && clusterID(c.Outputs) == "" {
		c.Name = declared.Name
	}
	c.Add(declared.Parts)
	a.remove(declared)
}

func clusterID(outputs []*clioutput.Output) (id string) {
	for _, o := range outputs {
		if o.ClusterID() != "" {
			id = o.ClusterID()
		}
	}
	return id
}

// separateOutputs moves saved output out of a configured cluster if it cannot describe the same state as the rest of
// the cluster.
func (a *assigner) separateOutputs(c *Cluster) {
	if c.Outputs == nil {
		return
	}
	showsOtherState := a.Review || a.isRunning(c.Name) || c.PlanFile() != ""
	if showsOtherState && len(c.Files()) > len(c.Outputs) {
		files := c
		c = a.add(&Cluster{Name: c.Name, Config: c.Config, Parts: format.Parts{Outputs: c.Outputs}})
		files.Outputs = nil
	}
	if !clioutput.Compatible(c.Outputs) {
		a.splitByListing(c)
	}
}

// splitByListing makes a cluster of each listing, where the listings show different moments or different clusters.
// Each gets the nodes' files and the output that lists nothing. Any other parts stay where they are.
func (a *assigner) splitByListing(c *Cluster) {
	listings, shared := partition(c.Outputs, func(o *clioutput.Output) bool { return len(o.ListedResources()) > 0 })
	for _, listing := range listings {
		a.add(&Cluster{
			Name: a.Tree.Name(listing.Path), Config: c.Config, DuplicateIDs: c.DuplicateIDs,
			Parts: format.Parts{Nodes: c.Nodes, Outputs: append([]*clioutput.Output{listing}, shared...)},
		})
	}
	c.Nodes, c.Outputs, c.DuplicateIDs = nil, nil, nil
	if len(c.Files()) == 0 {
		a.remove(c)
	}
}
