package terraform

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kafvet/kafvet/cluster"
)

// clusterKey identifies a cluster within a module or a plan.
type clusterKey struct{ platform, id string }

// defaultCluster is the cluster of the default kafka provider.
var defaultCluster = clusterKey{platform: cluster.Apache}

// clusterKeyVia returns a resource's cluster, judging only by its own arguments and the name of its provider.
func (r resource) clusterKeyVia(provider string) clusterKey {
	switch r.kind {
	case confluentTopic, confluentConfig, confluentACL:
		return clusterKey{cluster.ConfluentCloud, cmp.Or(r.get("kafka_cluster", "id").identity(), provider)}
	case aivenTopic, aivenACL, aivenNativeACL:
		id := r.get("project").known() + "/" + r.get("service_name").identity()
		return clusterKey{cluster.Aiven, strings.Trim(id, "/")}
	case mskTopic:
		return clusterKey{cluster.MSK, r.get("cluster_arn").instanceIdentity()}
	}
	return clusterKey{cluster.Apache, provider}
}

// clusterKeyAmong returns a resource's cluster. That is one of mskClusters if the resource or its provider takes an
// address from it.
func (r resource) clusterKeyAmong(mskClusters []resource) clusterKey {
	link := r.get("cluster_arn")
	if r.kind == kafkaTopic || r.kind == kafkaACL || r.kind == kafkaQuota {
		link = r.provider.servers
		if servers := link.elements(); len(servers) > 0 {
			link = servers[0]
		}
	}
	if link.identity() != "" {
		if found := filter(mskClusters, func(c resource) bool { return c.isSourceOf(link) }); len(found) == 1 {
			return clusterKey{cluster.MSK, found[0].owner}
		}
	}
	return r.clusterKeyVia(r.provider.name)
}

// clusterAddress matches the address of a resource that makes a hosted cluster.
var clusterAddress = regexp.MustCompile(`^(module\.[\w-]+(\[[^\]]*\])?\.)*` +
	`(confluent_kafka_cluster|aws_msk_cluster|aiven_kafka)\.[^.]+$`)

// clusterLink returns the argument with which a resource picks a hosted cluster, or nil.
func (r resource) clusterLink() *node {
	return cmp.Or(r.get("kafka_cluster", "id"), r.get("cluster_arn"), r.get("service_name"))
}

// identifyClusters notes the hosted cluster that each topic names, so that a review sees when that changes.
func (ev *evaluation) identifyClusters() {
	aivenServices := ofKind(ev.resources, aivenService)
	for i, r := range ev.resources {
		link := r.clusterLink()
		if !r.isTopic() || link == nil {
			continue
		}
		topic := &ev.resources[i]
		topic.clusterID = link.known()
		if clusterAddress.MatchString(link.ref) {
			topic.clusterResource = originalAddress(link.ref, ev.moves)
		}
		if at := slices.IndexFunc(aivenServices, r.isServedBy); at >= 0 {
			topic.clusterID = aivenServices[at].get("service_name").known()
		}
	}
}

// isSourceOf reports whether a value is an attribute of the resource, or an output of a module that contains it.
func (r resource) isSourceOf(value *node) bool {
	if value.known() != "" {
		return value.known() == r.get("arn").known()
	}
	ref := value.instanceIdentity()
	if withinAddress(ref, r.address) || withinAddress(r.address, ref) {
		return true
	}
	steps := strings.Split(ref, ".")
	isOutput := len(steps) >= 3 && steps[len(steps)-3] == "module"
	return isOutput && withinAddress(r.address, strings.Join(steps[:len(steps)-1], "."))
}

// withinAddress reports whether address is outer itself, or one of outer's instances, members or attributes.
func withinAddress(address, outer string) bool {
	rest, ok := strings.CutPrefix(address, outer)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// identity returns the value, or else the address that it comes from.
func (n *node) identity() string {
	if n == nil {
		return ""
	}
	return cmp.Or(n.known(), n.ref)
}

// instanceIdentity is like identity, but tells the instances of a block apart, as in aws_msk_cluster.bus["eu"].
func (n *node) instanceIdentity() string {
	if n == nil || n.known() != "" || n.source.expr == nil {
		return n.identity()
	}
	var found string
	t, prefix := n.source, n.source.env.scope.prefix
	note := func(block, key string) {
		isSourceBlock := strings.Count(block, ".") == 1 && withinAddress(n.ref, prefix+block)
		if found == "" && key != "[]" && isSourceBlock {
			found = prefix + block + key
		}
	}
	_ = hclsyntax.VisitAll(t.expr, func(visited hclsyntax.Node) hcl.Diagnostics {
		switch e := visited.(type) {
		case *hclsyntax.IndexExpr:
			note(address(e.Collection), subscript(t.sub(e.Key).value()))
		case *hclsyntax.ScopeTraversalExpr:
			if block, rest, ok := strings.Cut(address(e), "["); ok {
				key, _, _ := strings.Cut(rest, "]")
				note(block, "["+key+"]")
			}
		}
		return nil
	})
	return cmp.Or(found, n.ref)
}

// clusterRefs gives each cluster its Ref. If there is just one hosted cluster, the default kafka provider is assumed to
// talk to it.
func clusterRefs(name string, keys []clusterKey, isPlan bool) map[clusterKey]string {
	others := without(keys, func(key clusterKey) bool { return key == defaultCluster })
	switch {
	case len(others) == 0 && !isPlan:
		return nil
	case len(others) == 0:
		return map[clusterKey]string{defaultCluster: name}
	case len(others) == 1 && others[0].platform != cluster.Apache:
		return map[clusterKey]string{defaultCluster: name, others[0]: name}
	}
	refs := map[clusterKey]string{defaultCluster: name}
	for _, key := range others {
		refs[key] = name + "/" + cmp.Or(key.id, key.platform)
	}
	return refs
}
