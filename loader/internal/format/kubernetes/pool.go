package kubernetes

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// pool is a set of nodes with the same roles and storage.
type pool struct {
	nodeconfig.Managed
	name string
	// size is the field that gives the number of nodes.
	size nodeconfig.Entry
	// ephemeral is nil if the pool's storage is persistent.
	ephemeral *nodeconfig.Entry
	// volumes is nil if they are not known.
	volumes []cluster.Volume
}

func bothRoles() []cluster.Role { return []cluster.Role{cluster.Broker, cluster.Controller} }

// strimziPools returns the pools of a cluster, of which there is at least one.
func strimziPools(r *resource, c format.Cluster, poolResources []*resource) []pool {
	spec := r.Get("spec", "kafka")
	enabled := r.strimziAnnotation("node-pools") == "enabled"
	if len(poolResources) > 0 && (enabled || c.Mode != cluster.ZooKeeper) {
		return nodePools(poolResources)
	}
	storage := spec.Get("storage")
	p := pool{
		name: "kafka", size: replicasEntry(spec), ephemeral: ephemeralStorage(storage), volumes: strimziVolumes(storage),
	}
	p.Roles = bothRoles()
	if c.Mode == cluster.ZooKeeper {
		p.Roles = []cluster.Role{cluster.Broker}
	}
	// With pools, which Kafka 4 requires, the operator ignores the Kafka resource's own replicas and storage.
	if enabled || strings.HasPrefix(c.Version, "4.") || spec.Get("replicas").Entry() == nil {
		p.size.Unknown = "the cluster's KafkaNodePool resources are not among the files"
		if r.isPatch {
			p.size.Unknown = r.partial(spec)
		}
		p.volumes = nil
		p.ephemeral = &nodeconfig.Entry{Key: "storage", File: r.Path(), Line: spec.Line, Unknown: p.size.Unknown}
	}
	return []pool{p}
}

func nodePools(poolResources []*resource) []pool {
	var pools []pool
	for _, r := range poolResources {
		spec := r.Get("spec")
		p := pool{name: cmp.Or(r.name, r.id()), size: replicasEntry(spec)}
		p.ephemeral = ephemeralStorage(spec.Get("storage"))
		p.volumes = strimziVolumes(spec.Get("storage"))
		roles := spec.Get("roles")
		p.Roles = slices.DeleteFunc(bothRoles(), func(role cluster.Role) bool {
			return !slices.ContainsFunc(roles.Items(), func(f yamlnode.Field) bool { return f.Text() == string(role) })
		})
		if roles.Unknown() != "" || len(p.Roles) == 0 {
			p.Roles = bothRoles()
			p.size.Unknown = cmp.Or(roles.Unknown(), "a KafkaNodePool has no roles")
		}
		if r.isOptional {
			p.size.Unknown = "a template decides which KafkaNodePool resources there are"
		}
		if slices.ContainsFunc(pools, func(q pool) bool { return q.name == p.name }) {
			p.name += " in " + r.Path()
			p.size.Unknown = "a KafkaNodePool is declared more than once"
		}
		pools = append(pools, p)
	}
	// A pool that is scaled to nothing has no nodes to judge.
	idle := func(p pool) bool { return p.size.Value == "0" && p.size.Unknown == "" }
	if running := slices.DeleteFunc(slices.Clone(pools), idle); len(running) > 0 {
		return running
	}
	return pools
}

// replicasEntry returns a spec's replicas: a number, unless it is unknown.
func replicasEntry(spec yamlnode.Field) nodeconfig.Entry {
	f := spec.Get("replicas")
	e := *cmp.Or(f.Entry(), &nodeconfig.Entry{Key: f.Key, Line: f.Line})
	e.File = f.Path()
	if _, err := strconv.ParseUint(e.Value, 10, 16); err != nil {
		e.Value, e.Unknown = "", cmp.Or(e.Unknown, "replicas is not given as a number")
	}
	return e
}

// countNodes returns the number of nodes with a role, or 0 if that is unknown. It also returns the number as an entry,
// positioned at the first pool with the role.
func countNodes(pools []pool, role cluster.Role) (int, *nodeconfig.Entry) {
	var total int
	var first *nodeconfig.Entry
	for _, p := range pools {
		if !slices.Contains(p.Roles, role) {
			continue
		}
		if p.size.Unknown != "" {
			p.size.Value = ""
			return 0, &p.size
		}
		n, _ := strconv.Atoi(p.size.Value)
		total += n
		first = cmp.Or(first, &p.size)
	}
	if first == nil {
		e := pools[0].size
		e.Value, e.Unknown = "", "no KafkaNodePool with the role "+string(role)+" is among the files"
		return 0, &e
	}
	first.Value = strconv.Itoa(total)
	return total, first
}
