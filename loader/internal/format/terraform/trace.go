package terraform

import (
	"maps"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// resolve follows references and selections as far as it can, to the expression that writes the term's value. The
// term's place moves to each map item on the way.
func (t term) resolve() term {
	if next := t.resolveStep(); next.expr != nil {
		return next.resolve()
	}
	return t
}

func (t term) resolveStep() term {
	switch e := t.expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return t.sub(e.Expression)
	case *meteredExpr:
		return t.sub(e.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return t.sub(e.Wrapped)
	case *hclsyntax.ConditionalExpr:
		switch condition, _ := asString(t.sub(e.Condition).value()); condition {
		case "true":
			return t.sub(e.TrueResult)
		case "false":
			return t.sub(e.FalseResult)
		}
	case *hclsyntax.ScopeTraversalExpr:
		ref := t.env.lookupReference(e.Traversal)
		source := ref.source
		// A default or a local is shared by everything that uses it, so the place stays at the use. A tfvars line is what a
		// person would edit, so the place moves there.
		fromVars := isVars(source.at.file) && !t.isWaived()
		isRootVariable := ref.root == "var" && t.env.scope.caller == nil
		if isRootVariable && !fromVars || ref.root == "local" {
			source.at = t.at
		}
		return source.traverse(ref.rest)
	case *hclsyntax.RelativeTraversalExpr:
		return t.sub(e.Source).traverse(e.Traversal)
	case *hclsyntax.IndexExpr:
		return t.index(e.Collection, e.Key)
	case *hclsyntax.FunctionCallExpr:
		return t.returnedArgument(e)
	}
	return term{}
}

// isWaived reports whether the term's line has a kafvet:ignore comment. The comment covers only findings at that line.
func (t term) isWaived() bool { return t.env.scope.waived[t.at] }

// returnedArgument returns the term that a call passes through as its result, or the zero term if there is none.
func (t term) returnedArgument(call *hclsyntax.FunctionCallExpr) term {
	switch {
	case call.ExpandFinal, len(call.Args) == 0:
	case call.Name == "tomap", call.Name == "tolist", call.Name == "tostring", call.Name == "tonumber":
		return t.sub(call.Args[0])
	case call.Name == "lookup" && len(call.Args) > 1:
		if item := t.index(call.Args[0], call.Args[1]); item.expr != nil || len(call.Args) != 3 || t.isWaived() {
			return item
		}
		if _, diags := hcl.Index(t.sub(call.Args[0]).value(), t.sub(call.Args[1]).value(), nil); diags.HasErrors() {
			return t.sub(call.Args[2])
		}
	case call.Name == "coalesce" && !t.isWaived():
		for _, arg := range call.Args {
			if v := t.sub(arg).value(); !v.IsNull() && !v.RawEquals(cty.StringVal("")) {
				return t.sub(arg)
			}
		}
	case call.Name == "try":
		for _, arg := range call.Args {
			if _, ok := t.sub(arg).try(); ok {
				return t.sub(arg)
			}
		}
	}
	return term{}
}

func (t term) traverse(steps hcl.Traversal) term {
	for i := range steps {
		t = t.items()[stepKey(steps, i)]
	}
	return t
}

func (t term) index(collection, key hclsyntax.Expression) term {
	if name, ok := asString(t.sub(key).value()); ok {
		return t.sub(collection).items()[name]
	}
	return term{}
}

// items returns the terms of a collection's elements, by key or index. It leaves out elements that cannot be traced.
func (t term) items() map[string]term {
	t = t.resolve()
	if t.expr == nil {
		return nil
	}
	if items, ok := t.env.items[t.expr]; ok {
		return items
	}
	items := map[string]term{}
	switch e := t.expr.(type) {
	case *hclsyntax.ObjectConsExpr:
		for _, item := range e.Items {
			if key, ok := asString(t.sub(item.KeyExpr).value()); ok {
				items[key] = term{item.ValueExpr, t.env, placeOf(item.KeyExpr.Range())}
			} else {
				clear(items) // An unknown key could replace any earlier item.
			}
		}
	case *hclsyntax.TupleConsExpr:
		for i, element := range e.Exprs {
			items[strconv.Itoa(i)] = term{element, t.env, placeOf(element.Range())}
		}
	case *hclsyntax.ForExpr:
		t.loopItems(e, items)
	case *hclsyntax.FunctionCallExpr:
		t.callItems(e, items)
	}
	if t.env.items == nil {
		t.env.items = map[hcl.Expression]map[string]term{}
	}
	t.env.items[t.expr] = items
	return items
}

func (t term) callItems(call *hclsyntax.FunctionCallExpr, items map[string]term) {
	switch {
	case call.ExpandFinal:
	case call.Name == "toset" && len(call.Args) == 1:
		for _, element := range t.sub(call.Args[0]).items() {
			key, ok := asString(element.value())
			if other, seen := items[key]; ok && (!seen || element.at.line < other.at.line) {
				items[key] = element
			}
		}
	case call.Name == "merge":
		for _, arg := range call.Args {
			if v := t.sub(arg).value(); !v.IsKnown() {
				clear(items)
			} else if isMap(v) {
				for key := range v.AsValueMap() {
					delete(items, key)
				}
			}
			maps.Copy(items, t.sub(arg).items())
		}
	}
}

// loopItems traces a for expression that builds a map.
func (t term) loopItems(loop *hclsyntax.ForExpr, items map[string]term) {
	if loop.KeyExpr == nil || loop.Group || !t.value().IsKnown() {
		return
	}
	for _, el := range t.sub(loop.CollExpr).elements() {
		names := map[string]*binding{loop.KeyVar: {value: el.key}, loop.ValVar: el.binding}
		inner := term{env: t.env.with(names), at: el.source.at}
		if loop.CondExpr != nil {
			if kept, _ := asString(inner.sub(loop.CondExpr).value()); kept != "true" {
				continue
			}
		}
		if key, ok := asString(inner.sub(loop.KeyExpr).value()); ok && el.source.expr != nil {
			items[key] = inner.sub(loop.ValExpr)
		}
	}
}
