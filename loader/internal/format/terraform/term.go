package terraform

import (
	"maps"
	"math/big"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// env is a scope plus the names that exist in only a part of it: each.key, count.index or the variables of a loop.
type env struct {
	scope *scope
	names map[string]*binding
	items map[hcl.Expression]map[string]term // the cache of [term.items]
}

func (e *env) with(names map[string]*binding) *env {
	all := map[string]*binding{}
	maps.Copy(all, e.names)
	maps.Copy(all, names)
	return &env{scope: e.scope, names: all}
}

// reference is a traversal, split into the start that names a binding and the remaining steps. The start is a root
// alone, as in v, or a root and a name, as in var.size. For a module's output, the name is the label of the call.
type reference struct {
	*binding
	root, name string
	rest       hcl.Traversal
	output     string
}

func (e *env) lookupReference(steps hcl.Traversal) reference {
	root := steps.RootName()
	if b := e.names[root]; b != nil {
		return reference{binding: b, root: root, rest: steps[1:]}
	}
	name := stepKey(steps, 1)
	switch {
	case name == "":
		return reference{binding: e.scope.unresolved(root), root: root}
	case e.names[root+"."+name] != nil:
		return reference{binding: e.names[root+"."+name], root: root, name: name, rest: steps[2:]}
	case root == "module" && stepKey(steps, 2) != "":
		output := stepKey(steps, 2)
		if b := e.scope.output(name, output); b.value.IsKnown() {
			return reference{binding: b, root: root, name: name, rest: steps[3:], output: output}
		}
		return reference{binding: e.scope.unresolved(root + "." + name + "." + output), root: root, name: name}
	case root == "data", root == "module":
		return reference{binding: e.scope.unresolved(root + "." + name + "." + stepKey(steps, 2)), root: root}
	}
	return reference{binding: e.scope.lookup(root, name), root: root, name: name, rest: steps[2:]}
}

// stepKey returns the attribute or key that a step selects, or "".
func stepKey(steps hcl.Traversal, i int) (key string) {
	if i < len(steps) {
		switch step := steps[i].(type) {
		case hcl.TraverseAttr:
			key = step.Name
		case hcl.TraverseIndex:
			key, _ = asString(step.Key)
		}
	}
	return key
}

// term is an expression, ready to be evaluated. The zero term is one that could not be found.
type term struct {
	expr hclsyntax.Expression
	env  *env
	// at is the place of the attribute or map item that holds the expression.
	at place
}

func (e *env) attribute(a *hclsyntax.Attribute) term { return term{a.Expr, e, placeOf(a.NameRange)} }

// sub returns the term for a part of the expression.
func (t term) sub(expr hclsyntax.Expression) term { return term{expr, t.env, t.at} }

// value evaluates the term. If that fails, the value is unknown.
func (t term) value() cty.Value {
	if v, ok := t.try(); ok {
		return v
	}
	return cty.DynamicVal
}

func (t term) try() (_ cty.Value, ok bool) {
	if t.env == nil || t.env.scope.meter.exceeded != "" {
		return cty.NilVal, false
	}
	m := &t.env.scope.meter
	m.depth++
	if m.depth == 1 {
		m.spent = 0
	}
	defer func() {
		_ = recover() // cty panics on some mixtures of types.
		m.depth--
		if m.exceeded != "" {
			t.env.scope.reportLimit(t.at)
		}
	}()
	if !m.allows(0) {
		return cty.NilVal, false
	}
	v, diags := t.expr.Value(t.evalContext())
	return v, m.allows(weigh(v)) && !diags.HasErrors()
}

// evalContext defines every variable and function that the term uses, if only as unknown. If one were missing, try and
// can would take that for an error and give a wrong answer.
func (t term) evalContext() *hcl.EvalContext {
	ctx := &hcl.EvalContext{Variables: map[string]cty.Value{}, Functions: t.env.scope.functionsIn(t.expr)}
	objects, outputs := map[string]map[string]cty.Value{}, map[string]map[string]cty.Value{}
	set := func(all map[string]map[string]cty.Value, object, name string, v cty.Value) {
		if all[object] == nil {
			all[object] = map[string]cty.Value{}
		}
		all[object][name] = v
	}
	for _, steps := range t.expr.Variables() {
		switch ref := t.env.lookupReference(steps); {
		case ref.name == "":
			ctx.Variables[ref.root] = ref.value
		case ref.output != "":
			set(outputs, ref.name, ref.output, ref.value)
		default:
			set(objects, ref.root, ref.name, ref.value)
		}
	}
	for call, known := range outputs {
		if _, hasUnknown := objects["module"][call]; !hasUnknown {
			set(objects, "module", call, cty.ObjectVal(known))
		}
	}
	for root, attributes := range objects {
		if _, whole := ctx.Variables[root]; !whole {
			ctx.Variables[root] = cty.ObjectVal(attributes)
		}
	}
	return ctx
}

// whyUnknown says why the term's value is not wholly known.
func (t term) whyUnknown() unknownCause {
	t = t.resolve()
	if t.expr != nil {
		for _, steps := range t.expr.Variables() {
			switch ref := t.env.lookupReference(steps); {
			case ref.value.IsWhollyKnown():
			case ref.source.expr != nil:
				return ref.source.whyUnknown()
			case ref.cause.reason != "":
				return ref.cause
			}
		}
	}
	return unknownCause{reason: "it comes from an expression that only Terraform can evaluate"}
}

// asString returns a string, number or boolean as Terraform converts it to a string.
func asString(v cty.Value) (string, bool) {
	if !v.IsKnown() || v.IsNull() || isExtremeNumber(v) {
		return "", false
	}
	if v.Type() == cty.Number { // cty takes 20 µs to format even a small number
		if n, accuracy := v.AsBigFloat().Int64(); accuracy == big.Exact && 0 < n && n < 1<<53 {
			return strconv.FormatInt(n, 10), true
		}
	}
	v, err := convert.Convert(v, cty.String)
	if err != nil {
		return "", false
	}
	return v.AsString(), true
}

// literal returns the text of an expression that refers to nothing, or "".
func literal(expr hcl.Expression) string {
	v, _ := expr.Value(nil)
	s, _ := asString(v)
	return s
}

func iterable(v cty.Value) bool { return v.IsKnown() && !v.IsNull() && v.CanIterateElements() }

func isMap(v cty.Value) bool { return iterable(v) && (v.Type().IsMapType() || v.Type().IsObjectType()) }
