package terraform

import (
	"cmp"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/format"
)

// ACLs, quotas and deployments are declared last. They join the clusters that topics and settings have formed, and do
// not affect how those clusters are named.

// assignAccessAndDeployments gives each ACL, quota and deployment its cluster key. It returns the keys of the clusters
// that have nothing else in them.
func (d *declaration) assignAccessAndDeployments() (added []clusterKey) {
	members := filter(slices.Concat(d.resources, d.before), func(r resource) bool {
		return r.isTopic() || r.kind == confluentConfig
	})
	all := slices.Concat(d.accessAndDeployments, d.accessAndDeploymentsBefore)
	deployments := filter(all, resource.isDeployment)
	keyByOwner := d.clustersOfDeployments(deployments, members)
	for i := range deployments {
		deployments[i].clusterKey = keyByOwner[deployments[i].owner]
	}
	msk := ofKind(d.resources, mskCluster)
	for _, list := range [][]resource{d.accessAndDeployments, d.accessAndDeploymentsBefore} {
		for i, r := range list {
			key := keyByOwner[r.owner]
			if !r.isDeployment() {
				key = d.clusterOfAccess(r, r.clusterKeyAmong(msk), members, deployments)
			}
			list[i].clusterKey = key
			if !slices.Contains(d.keys, key) && !slices.Contains(added, key) {
				added = append(added, key)
			}
		}
	}
	return added
}

// clustersOfDeployments returns each deployment's cluster key, by owner. A deployment shares the key of the topics in
// it, or else gets a key of its own.
func (d *declaration) clustersOfDeployments(deployments, members []resource) map[string]clusterKey {
	keyByOwner := map[string]clusterKey{}
	for _, r := range deployments {
		own := clusterKey{deploymentTypes[r.kind].platform, r.owner}
		if at := slices.IndexFunc(members, r.hosts); at >= 0 && !slices.Contains(d.keys, own) {
			keyByOwner[r.owner] = members[at].clusterKey
		} else {
			keyByOwner[r.owner] = cmp.Or(keyByOwner[r.owner], own)
		}
	}
	return keyByOwner
}

// hosts reports whether member, which is a topic, a config or an ACL, names the deployment r as its cluster.
func (r resource) hosts(member resource) bool {
	link := member.clusterLink()
	switch {
	case link.identity() == "", member.clusterKeyVia("").platform != deploymentTypes[r.kind].platform:
		return false
	case link.known() == "":
		return r.isSourceOf(link)
	case r.kind == aivenService:
		return member.isServedBy(r)
	}
	return link.known() == cmp.Or(r.get("arn").known(), r.get("id").known())
}

// clusterOfAccess returns the cluster of an ACL or a quota. stated is the key that its own arguments and provider give.
func (d *declaration) clusterOfAccess(r resource, stated clusterKey, members, deployments []resource) clusterKey {
	switch {
	case d.joinedToDefault[stated]:
		return defaultCluster
	case stated.platform == cluster.Apache, slices.Contains(d.keys, stated):
		return stated
	}
	if at := slices.IndexFunc(deployments, func(c resource) bool { return c.hosts(r) }); at >= 0 {
		return deployments[at].clusterKey
	}
	if link := r.clusterLink(); link.known() == "" && link.identity() != "" { // it may copy the cluster from a topic
		isLinked := func(m resource) bool { return withinAddress(m.address, link.ref) }
		if at := slices.IndexFunc(members, isLinked); at >= 0 {
			return members[at].clusterKey
		}
	}
	return stated
}

// addBareClusters adds the clusters that have only ACLs, quotas or deployments, and gives each a Ref.
func (d *declaration) addBareClusters(added []clusterKey) {
	if d.isPlan && len(d.keys) == 0 { // a plan stands alone, so no other cluster has a claim to the name
		d.refs = clusterRefs(d.name, added, true)
	}
	if d.refs == nil {
		d.refs = map[clusterKey]string{}
	}
	all := slices.Concat(d.accessAndDeployments, d.accessAndDeploymentsBefore)
	for _, key := range added {
		first := all[slices.IndexFunc(all, func(r resource) bool { return r.clusterKey == key })]
		if _, named := d.refs[key]; !named && key != defaultCluster {
			d.refs[key] = d.name + "/" + cmp.Or(key.id, key.platform)
		}
		isTaken := slices.ContainsFunc(d.declared, func(other clusterKey) bool { return d.refs[other] == d.refs[key] })
		isJoined := key == defaultCluster && slices.ContainsFunc(added, func(other clusterKey) bool {
			return other != defaultCluster && d.refs[other] == d.name
		})
		isUndescribed := key.platform == cluster.Apache && !d.isPlan
		if isUndescribed || isTaken || isJoined {
			continue
		}
		c := format.Cluster{Ref: d.refs[key], File: first.file, Line: first.line, Platform: key.platform, Bare: true}
		if c.Ref != d.name {
			c.Name = c.Ref
		}
		d.clusters[key] = c
		d.declared = append(d.declared, key)
	}
}

// withDeployments returns a copy of c with its deployments, which it picks from resources.
func (d *declaration) withDeployments(c format.Cluster, resources []resource) format.Cluster {
	c.Nodes = slices.Clone(c.Nodes)
	for _, r := range resources {
		if !r.isDeployment() || r.isContextOnly || d.refs[r.clusterKey] != c.Ref {
			continue
		}
		r.addDeployment(&c, d.isPlan)
		if r.kind == aivenService && (c.Bare || d.isPlan) {
			c.TopicDefaults = r.aivenDefaults(c.File)
		}
	}
	return c
}

// accessOf returns the ACLs and quotas among resources, and notes the quotas that cannot be judged.
func (r *reader) accessOf(d *declaration, resources []resource, before bool) (all []format.Access) {
	for _, res := range resources {
		if !isAccessType(res.kind) {
			continue
		}
		access, unread := res.access(d.refs[res.clusterKey])
		access.Before = before
		all = append(all, access)
		switch {
		case unread == "":
		case d.isPlan:
			r.noteUnread(res.place, unread, res.flatten(nil))
		default:
			r.unreadQuotas[res.block] = cmp.Or(r.unreadQuotas[res.block], unread)
		}
	}
	return all
}
