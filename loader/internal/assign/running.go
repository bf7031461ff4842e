package assign

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/format"
)

// runningOwnsAllFiles reports whether all the files describe one running cluster that the config does not name.
func (a *assigner) runningOwnsAllFiles() bool {
	return !a.Review && len(a.Running) == 1 && a.Running[0].Alone && a.configEntry(a.Running[0].Name) == nil
}

// isRunning reports whether one of the running clusters has this name.
func (a *assigner) isRunning(name string) bool {
	return slices.ContainsFunc(a.Running, func(r Running) bool { return r.Name == name })
}

// addRunning adds the running clusters, each with the files that describe it. It returns the parts that are left.
func (a *assigner) addRunning(rest format.Parts, envs environments) (format.Parts, environments) {
	var running []*Cluster
	for _, r := range a.Running {
		c := &Cluster{Name: r.Name, Config: a.configEntry(r.Name), Live: r.State}
		running = append(running, c)
		if a.Review {
			continue
		}
		if files := a.clusterNamed(r.Name); files != nil && files.Outputs == nil {
			c.Environment, c.Environments = files.Environment, files.Environments
			c.Parts = files.Parts
			a.remove(files)
		}
		if r.Alone {
			picked, assumed, err := envs.forRunningCluster()
			if err != nil {
				a.errs = append(a.errs, err)
			}
			c.Add(rest)
			c.Add(picked.parts())
			c.Environments = append(c.Environments, picked...)
			c.Assumed = assumed
			// Saved output shows the cluster at another time, so it stays apart.
			c.Outputs = nil
			rest, envs = format.Parts{Outputs: rest.Outputs}, nil
		}
		if err := c.dropForeignParts(); err != nil {
			if !r.Alone {
				err = fmt.Errorf("cluster %s: %w", c.Name, err)
			}
			a.errs = append(a.errs, err)
		}
	}
	a.clusters = append(running, a.clusters...) // first, so that they keep their names in a clash
	return rest, envs
}

// dropForeignParts removes from a running cluster the parts that describe some other cluster. The error names their
// files.
func (c *Cluster) dropForeignParts() (err error) {
	unique, duplicates := splitDuplicateIDs(c.Nodes)
	c.Nodes = unique
	described := c.Described()
	switch {
	case len(described) > 1, len(described) == 1 && len(described[0].Nodes) > 0 && len(c.Nodes) > 0:
		files := pathsOf(c.Nodes)
		for _, declared := range described {
			files = append(files, declared.File)
		}
		err = fmt.Errorf("with -b all files describe that one cluster, but these declare several: %s",
			strings.Join(files, ", "))
	case c.PlanFile() != "":
		err = fmt.Errorf("%s is a plan, which already holds the cluster's state; check it without -b", c.PlanFile())
	case duplicates != nil:
		return fmt.Errorf("with -b all files describe that one cluster, but these repeat a node id: %s",
			strings.Join(pathsOf(duplicates), ", "))
	default:
		return nil
	}
	c.Clusters, c.Topics, c.Access, c.Before = nil, nil, nil, nil
	return err
}
