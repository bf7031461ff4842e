package patch

import (
	"cmp"
	"context"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/internal/fix"
)

// runningFor returns the running clusters that a cluster's files may describe. A running cluster whose name matches no
// declared cluster could be any of them, so it is always returned.
func (p *planner) runningFor(doc *cluster.Document) (running []fix.Judged) {
	for _, r := range p.running {
		describes := func(files *cluster.Document) bool {
			return files.Name == r.Document.Name || files.Name == r.Document.Name+"@"+files.Environment
		}
		if describes(doc) || !slices.ContainsFunc(p.loaded.Clusters, func(c Cluster) bool { return describes(c.Document) }) {
			running = append(running, r)
		}
	}
	return running
}

// harmsToRunning returns what would break once the running clusters took on the edited files' values.
func (p *planner) harmsToRunning(ctx context.Context, c *comparison) (faults []fault, err error) {
	for _, before := range p.runningFor(c.after.Document) {
		changes := c.changesTo(before.Document)
		if len(changes) == 0 {
			continue
		}
		after, err := p.Judge(ctx, withPrevious(fix.Apply(before.Document, changes), before.Document))
		if err != nil {
			return nil, err
		}
		if after, err = p.dropRequestedMinISR(ctx, before, after); err != nil {
			return nil, err
		}
		for _, harm := range fix.Harms(before, after) {
			faults = append(faults, fault{
				reason: "on the running cluster, " + describeHarm(harm), cluster: c.index, resource: harm.Resource, key: harm.Key,
			})
		}
	}
	return faults, nil
}

// changesTo returns the settings that the edits change, as changes to a running cluster. It assumes that a change to
// one node reaches all the running nodes.
func (c *comparison) changesTo(running *cluster.Document) (changes []fix.Change) {
	for resource, h := range c.newHolders {
		for key, value := range h.config {
			if value.Equal(c.oldHolders[resource].config[key]) {
				continue
			}
			change := fix.Change{Resource: resource, Key: key, Value: value, By: fix.ByEdit}
			if resource.Kind != cluster.KindTopic {
				change.Resource = running.Resource()
			}
			if resource.Kind == cluster.KindCluster {
				_, brokerKey := catalog.Counterparts(key)
				change.Key = cmp.Or(brokerKey, key)
			}
			changes = append(changes, change)
		}
	}
	slices.SortFunc(changes, func(a, b fix.Change) int {
		return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Value.String(), b.Value.String()))
	})
	return changes
}
