package terraform

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// pass is one of the two runs over a root module. Baselines rely on the names of clusters, environments and topics, and
// only the first pass decides those names.
type pass int

const (
	// topicPass reads the topics, and the clusters' settings.
	topicPass pass = iota
	// accessPass reads ACLs, quotas and deployments. It can resolve the names of topics, because ACLs refer to them.
	accessPass
)

// arguments returns the arguments that the pass evaluates for a resource type, or nil if it skips the type.
func (p pass) arguments(kind string) []string {
	switch isDeployment := deploymentTypes[kind].platform != ""; {
	case p == accessPass && isDeployment:
		return slices.Concat(evaluatedArguments[kind], deploymentArguments(kind))
	case isAccessType(kind) != (p == accessPass), kind == mskServerless, kind == confluentCluster:
		return nil
	}
	return evaluatedArguments[kind]
}

// shouldEnter reports whether the pass has anything to read in a module, or in the modules that it calls.
func (ev *evaluation) shouldEnter(m *module) bool {
	if ev.pass == accessPass { // this pass also reports the broken files of every Kafka module
		return ev.leadsToKafka(m)
	}
	isRead := func(b *hclsyntax.Block) bool {
		return b.Labels[0] != aivenService && ev.pass.arguments(b.Labels[0]) != nil
	}
	for _, called := range ev.reachable(m) {
		if len(called.publicCalls) > 0 || slices.ContainsFunc(called.resources, isRead) {
			return true
		}
	}
	return false
}

// evaluate finds the Kafka resources of a root module and of the local modules that it calls. It applies each of
// varsFiles as -var-file would.
func (r *reader) evaluate(root *module, varsFiles []string) *evaluation {
	ev := r.runPass(topicPass, root, varsFiles)
	second := r.runPass(accessPass, root, varsFiles)
	ev.identifyClusters()
	ev.accessAndDeployments = second.resources
	mergeProviders(ev.resources, ev.allProviders)
	mergeProviders(ev.accessAndDeployments, second.allProviders)
	mergeProviders(ev.accessAndDeployments, ev.allProviders)
	maps.Copy(ev.used, second.used)
	maps.Copy(ev.variables, second.variables)
	if !slices.ContainsFunc(ev.resources, func(res resource) bool { return res.kind != aivenService }) {
		ev.unset = second.unset
	}
	return ev
}

// topicValue returns the value of a reference to a topic block. Only the topics' names are known in it.
func (s *scope) topicValue(block *hclsyntax.Block) (cty.Value, bool) {
	return s.blockValue(block, func(in instance) cty.Value {
		attributes := map[string]cty.Value{"id": cty.DynamicVal, "arn": cty.DynamicVal}
		for _, name := range evaluatedArguments[block.Labels[0]] {
			attributes[name] = cty.DynamicVal
			if a := block.Body.Attributes[name]; a != nil && (name == "name" || name == "topic_name") {
				attributes[name] = in.env.attribute(a).value()
			}
		}
		return cty.ObjectVal(attributes)
	})
}
