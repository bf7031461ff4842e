package terraform

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// scope is one instance of a module. Its variables and locals are evaluated on first use.
type scope struct {
	*evaluation
	module *module
	env    *env
	// prefix starts the addresses of its resources, as in `module.topics["a"].`.
	prefix string
	// caller is nil in the root module. In any other, args are the arguments of the call, and site is the place of the
	// call in the root module that led here.
	caller *scope
	args   map[string]term
	site   place
	// unexpandedCall means that the call's instances are unknown, so this scope stands for all of them.
	unexpandedCall bool
	// providers are the configurations in the module itself. passedProviders maps those that the caller passes in to
	// the caller's references. Both are keyed by the module's own references, such as kafka.eu.
	providers       map[string]provider
	passedProviders map[string]string

	bindings map[string]*binding
	// outputScopes are the called modules whose outputs were needed, by label. Each has onlyOutputs set, and makes no
	// resources.
	outputScopes map[string]*scope
	onlyOutputs  bool
}

// initialize prepares a new scope for evaluation, and returns it.
func (s *scope) initialize() *scope {
	s.env = &env{scope: s}
	s.bindings = map[string]*binding{}
	s.outputScopes = map[string]*scope{}
	return s
}

// binding is what a name stands for.
type binding struct {
	value cty.Value
	// source is the expression that the value comes from, if tracing may follow it.
	source term
	// cause explains an unknown value that has no source.
	cause unknownCause
	// pending means that the value is being evaluated, and isCircular that it was looked up again meanwhile.
	pending, isCircular bool
}

// unknownCause says why a value is unknown. It never quotes a value.
type unknownCause struct {
	// ref is the address that the value depends on, if there is one.
	ref, reason string
	// sensitive means that the value must not be shown, even though the files may have it.
	sensitive bool
}

func (s *scope) unknown(ref, because string) *binding {
	cause := unknownCause{ref: s.prefix + ref, reason: "it depends on " + ref + ", which " + because}
	return &binding{value: cty.DynamicVal, cause: cause}
}

// unresolved returns the binding of a reference that only Terraform can resolve.
func (s *scope) unresolved(ref string) *binding { return s.unknown(ref, "only Terraform can resolve") }

// lookup returns what a reference such as var.size stands for.
func (s *scope) lookup(kind, name string) *binding {
	return s.cached(kind+"."+name, func() *binding { return s.define(kind, name) })
}

// cached returns the binding of a reference, and calls define only the first time. A reference that depends on itself
// is unknown.
func (s *scope) cached(ref string, define func() *binding) *binding {
	if b, ok := s.bindings[ref]; ok {
		b.isCircular = b.isCircular || b.pending
		return b
	}
	placeholder := s.unknown(ref, "depends on itself")
	placeholder.pending = true
	s.bindings[ref] = placeholder
	b := define()
	placeholder.pending = false
	if placeholder.isCircular {
		return placeholder
	}
	s.bindings[ref] = b
	return b
}

func (s *scope) define(kind, name string) *binding {
	ref := kind + "." + name
	switch {
	case kind == "var" && s.module.blocks["variable."+name] != nil:
		return s.variable(name, s.module.blocks["variable."+name].Body)
	case kind == "local" && s.module.locals[name] != nil:
		return bind(s.env.attribute(s.module.locals[name]))
	case kind == "var", kind == "local":
		return s.unknown(ref, "no file that was read declares")
	case ref == "path.root":
		return &binding{value: cty.StringVal(".")}
	case ref == "path.module":
		if dir, err := filepath.Rel(s.root.dir, s.module.dir); err == nil {
			return &binding{value: cty.StringVal(path.Clean(filepath.ToSlash(dir)))}
		}
	case kind == mskConfiguration && !s.onlyOutputs && s.module.blocks["resource."+ref] != nil:
		if v, ok := s.configurationValue(ref, s.module.blocks["resource."+ref]); ok {
			return &binding{value: v, cause: s.unresolved(ref).cause}
		}
	case s.pass == accessPass && strings.HasSuffix(kind, "_topic") && s.module.blocks["resource."+ref] != nil:
		if v, ok := s.topicValue(s.module.blocks["resource."+ref]); ok {
			return &binding{value: v, cause: s.unresolved(ref).cause}
		}
	}
	return s.unresolved(ref)
}

func bind(t term) *binding { return &binding{value: t.value(), source: t} }

// variable returns a variable's value, converted to its declared type. The value comes from the module's call, a tfvars
// file or the default.
func (s *scope) variable(name string, declaration *hclsyntax.Body) *binding {
	ref := "var." + name
	if s.caller == nil {
		s.variables[name] = true
	}
	flag := func(name string) string {
		if a := declaration.Attributes[name]; a != nil {
			return literal(a.Expr)
		}
		return ""
	}
	if flag("sensitive") == "true" {
		b := s.unknown(ref, "is sensitive")
		b.cause.sensitive = true
		return b
	}
	var b *binding
	switch {
	case s.args[name].expr != nil:
		b = bind(s.args[name])
	case s.caller == nil && s.brokenVars:
		return s.unknown(ref, "a broken tfvars file may set")
	case s.caller == nil && s.tfvars[name] != nil:
		b = bind(s.env.attribute(s.tfvars[name]))
	}
	if b == nil || b.value.IsNull() && flag("nullable") == "false" {
		if declaration.Attributes["default"] == nil {
			if s.caller == nil {
				s.unset = append(s.unset, name)
			}
			return s.unknown(ref, "is given no value")
		}
		b = bind(s.env.attribute(declaration.Attributes["default"]))
	}
	var ok bool
	if b.value, ok = convertToType(b.value, declaration.Attributes["type"]); !ok {
		return s.unknown(ref, "does not fit its type")
	}
	return b
}

// convertToType converts a value to a type, and fills in the defaults of its optional attributes.
func convertToType(v cty.Value, constraint *hclsyntax.Attribute) (_ cty.Value, ok bool) {
	if constraint == nil {
		return v, true
	}
	if keyword := hcl.ExprAsKeyword(constraint.Expr); keyword == "list" || keyword == "map" {
		return v, true
	}
	defer func() { _ = recover() }() // cty panics on some mixtures of types.
	t, defaults, diags := typeexpr.TypeConstraintWithDefaults(constraint.Expr)
	if diags.HasErrors() {
		return v, false
	}
	if defaults != nil && !v.IsNull() {
		v = defaults.Apply(v)
	}
	v, err := convert.Convert(v, t)
	return v, err == nil
}

// configurationValue returns the value of a reference to an aws_msk_configuration. Each instance gets its address as
// its ARN, so the ARN in a cluster shows which configuration the cluster uses.
func (s *scope) configurationValue(ref string, block *hclsyntax.Block) (cty.Value, bool) {
	return s.blockValue(block, func(in instance) cty.Value {
		attributes := map[string]cty.Value{"arn": cty.StringVal(s.prefix + ref + in.subscript)}
		attributes["id"] = attributes["arn"]
		for _, name := range []string{"name", "description", "kafka_versions", "latest_revision", "server_properties"} {
			attributes[name] = cty.DynamicVal
		}
		return cty.ObjectVal(attributes)
	})
}

// blockValue returns the value of a reference to a resource block. valueOf gives the value of each instance.
func (s *scope) blockValue(block *hclsyntax.Block, valueOf func(instance) cty.Value) (cty.Value, bool) {
	var list []cty.Value
	byKey := map[string]cty.Value{}
	for _, in := range s.expand(block) {
		if in.unexpanded {
			return cty.NilVal, false
		}
		byKey[in.key] = valueOf(in)
		list = append(list, byKey[in.key])
	}
	switch {
	case block.Body.Attributes["for_each"] != nil:
		return cty.ObjectVal(byKey), true
	case block.Body.Attributes["count"] != nil:
		return cty.TupleVal(list), true
	}
	return byKey[""], len(list) == 1
}
