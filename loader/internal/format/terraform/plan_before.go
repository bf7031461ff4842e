package terraform

import (
	"bytes"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/format"
)

// isWorthComparing reports whether a review should compare a resource's states before and after a plan. Either may have
// no node. An existing topic is always compared, and a new cluster never is.
func isWorthComparing(before, after resource) bool {
	switch {
	case before.node == nil:
		return after.node != nil && (isAccessType(after.kind) || after.kind == confluentConfig)
	case after.node == nil, after.replaced, after.isTopic():
		return true
	}
	return slices.ContainsFunc(evaluatedArguments[after.kind], func(name string) bool {
		return !bytes.Equal(before.get(name).flatten(nil), after.get(name).flatten(nil))
	})
}

// hasBefore reports whether a plan has an earlier state to compare a cluster with. It does if the cluster had topics,
// or if the plan changes the cluster, its configuration or its access.
func (d *declaration) hasBefore(key clusterKey) bool {
	isChanged := func(r resource) bool { return d.changed[r.owner] && d.refs[r.clusterKey] == d.refs[key] }
	changesSettings := func(r resource) bool {
		if r.kind == mskConfiguration {
			return d.changed[r.owner] && key.platform == cluster.MSK
		}
		// A deployment has its cluster key only in accessAndDeployments and accessAndDeploymentsBefore.
		return !r.isDeployment() && isChanged(r)
	}
	return slices.ContainsFunc(slices.Concat(d.before, d.resources), changesSettings) ||
		slices.ContainsFunc(slices.Concat(d.accessAndDeploymentsBefore, d.accessAndDeployments), isChanged)
}

// clusterBefore returns a cluster as it was before a plan. after is the planned cluster, without its deployments. A
// cluster that the plan creates is treated as if it had been there already.
func (d *declaration) clusterBefore(key clusterKey, after format.Cluster) *format.Cluster {
	before := after
	switch key.platform {
	case cluster.MSK:
		owners := []string{key.id}
		for _, r := range d.accessAndDeploymentsBefore {
			if r.clusterKey == key {
				owners = append(owners, r.owner)
			}
		}
		for _, c := range mskClusters(d.before) {
			if slices.Contains(owners, c.Nodes[0].Name) {
				before = c
			}
		}
	case cluster.ConfluentCloud:
		if !after.Bare {
			before.Nodes = nil
			configureConfluent(&before, key, d.before)
		}
	}
	before.Name, before.Ref, before.Bare = after.Name, after.Ref, after.Bare
	return new(d.withDeployments(before, d.accessAndDeploymentsBefore))
}
