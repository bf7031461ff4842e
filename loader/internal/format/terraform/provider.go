package terraform

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// provider is one configuration of a provider. Each configuration may talk to another cluster.
type provider struct {
	// name is the alias, prefixed with the module's address outside the root module. It is "" for the root's default.
	name string
	// servers is the bootstrap_servers of a kafka provider.
	servers *node
}

// providerOf returns the configuration that an instance of a resource uses.
func (s *scope) providerOf(block *hclsyntax.Block, in instance) provider {
	ref, _, _ := strings.Cut(block.Labels[0], "_")
	if a := block.Body.Attributes["provider"]; a != nil {
		ref = cmp.Or(in.env.providerRef(a.Expr), ref)
	}
	return s.provider(ref)
}

// provider follows a reference such as kafka.eu up through the module's callers, to the block that configures it.
func (s *scope) provider(ref string) provider {
	if passed, ok := s.passedProviders[ref]; ok {
		return s.caller.provider(passed)
	}
	if p, ok := s.providers[ref]; ok {
		return p
	}
	if s.caller != nil && !strings.Contains(ref, "[") {
		return s.caller.provider(ref)
	}
	_, alias, _ := strings.Cut(ref, ".")
	return provider{name: s.prefix + alias}
}

// configureProviders evaluates the module's provider blocks.
func (s *scope) configureProviders() {
	s.providers = map[string]provider{}
	for _, ref := range slices.Sorted(maps.Keys(s.module.providers)) {
		block := s.module.providers[ref]
		if s.caller != nil && isProxy(block) {
			continue
		}
		_, alias, _ := strings.Cut(ref, ".")
		p := provider{name: strings.TrimSuffix(s.prefix+alias, ".")}
		if a := block.Body.Attributes["bootstrap_servers"]; a != nil && block.Body.Attributes["for_each"] == nil {
			p.servers = s.env.attribute(a).node()
		}
		s.providers[ref] = p
		s.allProviders = append(s.allProviders, p)
	}
}

// isProxy reports whether a provider block only declares a configuration that the module's caller passes.
func isProxy(b *hclsyntax.Block) bool {
	for name := range b.Body.Attributes {
		if name != "alias" && name != "version" {
			return false
		}
	}
	return len(b.Body.Blocks) == 0
}

// passedProviders returns a module block's providers argument, which maps the called module's references to the
// caller's.
func (e *env) passedProviders(call *hclsyntax.Block) map[string]string {
	passed := map[string]string{}
	if a := call.Body.Attributes["providers"]; a != nil {
		pairs, _ := hcl.ExprMap(a.Expr)
		for _, pair := range pairs {
			passed[e.providerRef(pair.Key)] = e.providerRef(pair.Value)
		}
	}
	return passed
}

// providerRef returns the text of a reference to a provider, such as kafka.eu or OpenTofu's kafka.region["eu"].
func (e *env) providerRef(expr hcl.Expression) string {
	if index, ok := expr.(*hclsyntax.IndexExpr); ok {
		return address(index.Collection) + subscript(term{expr: index.Key, env: e}.value())
	}
	return cmp.Or(address(expr), literal(expr)) // JSON and Terraform 0.11 quote it
}

// serverList returns a provider's bootstrap servers, sorted and joined, or "" if any is unknown.
func (p provider) serverList() string {
	var servers []string
	for _, server := range p.servers.elements() {
		if server.known() == "" {
			return ""
		}
		servers = append(servers, strings.ToLower(server.known()))
	}
	slices.Sort(servers)
	return strings.Join(slices.Compact(servers), ",")
}

// mergeProviders gives providers with the same servers the same name: the default provider's, or else the first alias.
func mergeProviders(resources []resource, all []provider) {
	names := map[string]string{} // by list of servers
	for _, p := range all {
		if name, seen := names[p.serverList()]; !seen || p.name < name {
			names[p.serverList()] = p.name
		}
	}
	for i, r := range resources {
		if servers := r.provider.serverList(); servers != "" {
			resources[i].provider.name = names[servers]
		}
	}
}
