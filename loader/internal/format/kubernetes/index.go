package kubernetes

import (
	"cmp"
	"slices"
)

const clusterLabel = "strimzi.io/cluster"

type resourceKey struct {
	kind kind
	name string
}

// index holds the resources that others can refer to. Patches are not among them.
type index map[resourceKey][]*resource

func newIndex(all []*resource) index {
	x := index{}
	for _, r := range all {
		if !r.isPatch {
			x.add(r)
		}
	}
	return x
}

func (x index) add(r *resource) { x[r.key()] = append(x[r.key()], r) }

// findNearest returns the resources that a reference may mean, keeping only those nearest to it. A missing namespace on
// either side matches any. A templated name matches only another templated name in the same folder.
func (x index) findNearest(from *resource, k kind, namespace, name string) []*resource {
	var nearest []*resource
	best := -1
	for _, r := range x[resourceKey{k, name}] {
		inOtherNamespace := namespace != "" && r.namespace != "" && namespace != r.namespace
		if inOtherNamespace && !r.watches(from) || name == "" && r.dir() != from.dir() {
			continue
		}
		// The same namespace breaks a tie.
		score := 2 * r.PathCloseness(from.Field)
		if r.namespace == namespace {
			score++
		}
		if score > best {
			nearest, best = nil, score
		}
		if score == best {
			nearest = append(nearest, r)
		}
	}
	return nearest
}

// watches reports whether r is a Strimzi cluster that watches the namespace of a topic or a user.
func (r *resource) watches(member *resource) bool {
	operator := map[kind]string{strimziTopic: "topicOperator", strimziUser: "userOperator"}[member.kind]
	return operator != "" && r.Get("spec", "entityOperator", operator, "watchedNamespace").Text() == member.namespace
}

// clusterRef returns the Ref of the cluster that a resource names. Unless exactly one cluster matches, it returns the
// reference as written.
func (x index) clusterRef(member *resource, k kind, namespace, name string) string {
	found := x.findNearest(member, k, namespace, name)
	if len(found) == 0 || slices.ContainsFunc(found, func(r *resource) bool { return r.ref() != found[0].ref() }) {
		return qualify(namespace, name)
	}
	return found[0].ref()
}

// pools returns each Strimzi cluster's node pools. Clusters that are equally near to a pool share it, as overlays do.
// A broken pool could belong to any cluster in its folder or, if the folder has none, to any cluster at all.
func (x index) pools(all, brokenPools []*resource) map[*resource][]*resource {
	pools := map[*resource][]*resource{}
	for _, r := range all {
		if r.kind == strimziPool && !r.isPatch {
			for _, kafka := range x.findNearest(r, strimziKafka, r.namespace, r.strimziClusterName()) {
				pools[kafka] = append(pools[kafka], r)
			}
		}
	}
	for _, pool := range brokenPools {
		clusters := slices.DeleteFunc(slices.Clone(all), func(r *resource) bool {
			return r.kind != strimziKafka || r.isPatch
		})
		isBeside := func(r *resource) bool { return r.dir() == pool.dir() }
		for _, kafka := range clusters {
			if isBeside(kafka) || !slices.ContainsFunc(clusters, isBeside) {
				pools[kafka] = append(pools[kafka], pool)
			}
		}
	}
	return pools
}

// controllers returns the KRaftController of a Confluent cluster, once for each path that links give it. It returns nil
// unless exactly one matches.
func (x index) controllers(kafka *resource) []*resource {
	kraft := kafka.Get("spec", "dependencies", "kRaftController")
	ref := kraft.Get("clusterRef")
	namespace := cmp.Or(ref.Get("namespace").Literal(), kafka.namespace)
	found := x.findNearest(kafka, confluentController, namespace, ref.Get("name").Literal())
	if !kraft.Exists() || len(distinct(found)) != 1 {
		return nil
	}
	return found
}
