package terraform

import (
	"cmp"
	"regexp"
	"strings"
)

// subscripts matches the keys of the instances in an address.
var subscripts = regexp.MustCompile(`\[(\d+|"(\\.|[^"\\])*")\]`)

// planConfig is the configuration that a plan was made from. It has two things that the plan's changes lack: each
// resource's provider, and the references of values that are known only after apply.
type planConfig struct {
	providers map[string]provider // by provider_config_key
	blocks    map[string]*node    // by address, with no keys
}

func newPlanConfig(configuration *node) planConfig {
	c := planConfig{map[string]provider{}, map[string]*node{}}
	if configs := configuration.get("provider_config"); configs != nil {
		for key, config := range configs.fields {
			module, servers := config.get("module_address").known(), config.get("expressions", "bootstrap_servers")
			if module != "" && config.get("expressions") == nil { // the module only requires the provider
				module = ""
			}
			unknownServers := &node{unknownCause: unknownCause{ref: firstReference(module, servers)}}
			c.providers[key] = provider{
				name:    strings.Trim(module+"."+config.get("alias").known(), "."),
				servers: cmp.Or(servers.get("constant_value"), unknownServers),
			}
		}
	}
	c.addModule("", configuration.get("root_module"))
	return c
}

func (c planConfig) addModule(prefix string, module *node) {
	for _, block := range module.get("resources").elements() {
		c.blocks[prefix+block.get("address").known()] = block
	}
	if calls := module.get("module_calls"); calls != nil {
		for name, call := range calls.fields {
			c.addModule(prefix+"module."+name+".", call.get("module"))
		}
	}
}

// add completes a resource and appends it to the list of each pass that would read it in a module. It skips a resource
// that does not exist.
func (c planConfig) add(r resource, resources, accessAndDeployments *[]resource) {
	if r.node == nil {
		return
	}
	c.complete(&r)
	if topicPass.arguments(r.kind) != nil {
		*resources = append(*resources, r)
	}
	if accessPass.arguments(r.kind) != nil {
		*accessAndDeployments = append(*accessAndDeployments, r)
	}
}

// complete gives a resource its provider, and the address that its cluster's ARN comes from. A resource whose block is
// gone gets the default provider, because the plan does not say which one it had.
func (c planConfig) complete(r *resource) {
	block := c.blocks[subscripts.ReplaceAllString(r.address, "")]
	key := block.get("provider_config_key").known()
	var ok bool
	if r.provider, ok = c.providers[key]; !ok {
		_, r.provider.name, _ = strings.Cut(key[strings.LastIndex(key, ":")+1:], ".")
	}
	if arn := r.get("cluster_arn"); arn.unknown() != "" {
		module, _, _ := strings.Cut(r.address, r.kind+".")
		arn.ref = firstReference(strings.TrimSuffix(module, "."), block.get("expressions", "cluster_arn"))
	}
}

// firstReference returns the first address that an expression in a module refers to, or "".
func firstReference(module string, expression *node) string {
	references := expression.get("references").elements()
	if len(references) == 0 {
		return ""
	}
	return strings.TrimPrefix(module+"."+references[0].known(), ".")
}
