package jinja

import (
	"maps"
	"slices"
	"strings"

	"github.com/nikolalohinski/gonja/v2/nodes"
)

// mutators are the methods that change a list or a dictionary.
var mutators = []string{
	"append", "extend", "update", "insert", "pop", "popitem", "remove", "clear", "setdefault", "sort", "reverse",
	"__setitem__",
}

// evalCall calls a method, a macro or one of Jinja's functions. Any other function, such as lookup, gives unknown.
func (e *Engine) evalCall(n *nodes.Call, sc *scope) Value {
	if method, ok := n.Func.(*nodes.GetAttribute); ok {
		return e.callMethod(e.eval(method.Node, sc), method.Attribute, e.evalArguments(n.Args, n.Kwargs, sc))
	}
	function, ok := n.Func.(*nodes.Name)
	if !ok {
		return unknown
	}
	name := function.Name.Val
	if name == conditionalFunction {
		return e.evalConditional(n.Args, sc)
	}
	args := e.evalArguments(n.Args, n.Kwargs, sc)
	for definedIn := sc; definedIn != nil; definedIn = definedIn.outer {
		if macro := definedIn.macros[name]; macro != nil {
			return e.callMacro(macro, definedIn, args)
		}
	}
	switch {
	case name == groupFunction:
		return args.get(0, "", unknown)
	case name == "range":
		return e.rangeList(args.positional)
	case name == "namespace" && len(args.positional) == 0:
		dict := &Dict{}
		for _, key := range slices.Sorted(maps.Keys(args.named)) {
			dict.Set(Value{Data: key}, args.named[key])
		}
		return Value{Data: dict}
	}
	return unknown
}

// evalConditional evaluates "a if b else c". The parts are a, b and, if there is an else, c.
func (e *Engine) evalConditional(parts []nodes.Expression, sc *scope) Value {
	if len(parts) < 2 || len(parts) > 3 {
		return unknown
	}
	switch condition := e.eval(parts[1], sc); {
	case !condition.IsKnown():
		e.evalUncertain(parts[0], sc)
		e.evalUncertain(parts[len(parts)-1], sc)
		return unknown
	case condition.isTrue():
		return e.eval(parts[0], sc)
	case len(parts) == 3:
		return e.eval(parts[2], sc)
	}
	return unknown // Jinja gives its own undefined value here, which only some operations accept
}

// rangeList is Python's range, without a step.
func (e *Engine) rangeList(bounds []Value) Value {
	if len(bounds) == 1 {
		bounds = []Value{{Data: 0}, bounds[0]}
	}
	if len(bounds) != 2 {
		return unknown
	}
	from, okFrom := bounds[0].Data.(int)
	to, okTo := bounds[1].Data.(int)
	if !okFrom || !okTo || from <= -maxExactInt || from >= maxExactInt {
		return unknown
	}
	if !e.allocate(min(to, 2*maxExactInt)-from, stepCost) { // the cap keeps the difference from overflowing
		return unknown
	}
	var items []Value
	for i := from; i < to; i++ {
		items = append(items, Value{Data: i})
	}
	return list(items...)
}

func (e *Engine) callMethod(receiver Value, name string, args arguments) Value {
	if slices.Contains(mutators, name) {
		return e.mutate(receiver, name, args)
	}
	if dict, ok := receiver.Data.(*Dict); ok && receiver.IsKnown() && e.allocate(len(dict.Pairs), 4*stepCost) {
		return dictMethod(dict, name, args)
	}
	text, isText := receiver.Data.(string)
	if isText && name == "join" && len(args.positional) == 1 {
		return e.applyFilter("join", args.positional[0], arguments{positional: []Value{receiver}})
	}
	texts, ok := args.texts()
	switch {
	case !isText || !ok:
	case name == "lower", name == "upper", name == "replace", name == "split":
		return e.applyFilter(name, receiver, args)
	case name == "strip":
		return e.applyFilter("trim", receiver, args)
	case name == "startswith" && len(texts) == 1:
		return Value{Data: strings.HasPrefix(text, texts[0])}
	case name == "endswith" && len(texts) == 1:
		return Value{Data: strings.HasSuffix(text, texts[0])}
	}
	return unknown
}

func dictMethod(dict *Dict, name string, args arguments) Value {
	if key := args.get(0, "", unknown); name == "get" && key.isScalar() {
		if v := dict.Get(key.Data); v.Data != (Undefined{}) {
			return v
		}
		return args.get(1, "", Value{})
	}
	var itemOf func(Pair) Value
	switch name {
	case "items":
		itemOf = func(p Pair) Value { return tuple(p.Key, p.Value) }
	case "keys":
		itemOf = func(p Pair) Value { return p.Key }
	case "values":
		itemOf = func(p Pair) Value { return p.Value }
	default:
		return unknown
	}
	items := make([]Value, len(dict.Pairs))
	for i, pair := range dict.Pairs {
		items[i] = itemOf(pair)
	}
	return list(items...)
}

// mutate calls a method that changes a list or a dictionary. If the change is unknown, so is the whole collection.
func (e *Engine) mutate(receiver Value, name string, args arguments) Value {
	arg := args.get(0, "", unknown)
	certain := e.uncertainDepth == 0 && args.count() == 1
	switch data := receiver.Data.(type) {
	case *List:
		items, isList := arg.items()
		switch {
		case certain && name == "append":
			data.Items = append(data.Items, arg)
		case certain && name == "extend" && isList && e.allocate(len(data.Items)+len(items), stepCost):
			data.Items = append(data.Items, items...)
		default:
			data.hasUnknownChange = true
		}
	case *Dict:
		other, isDict := arg.Data.(*Dict)
		isKnownUpdate := certain && name == "update" && isDict && arg.IsKnown()
		if !isKnownUpdate || !e.allocate(len(other.Pairs), stepCost) {
			data.hasUnknownChange = true
			break
		}
		for _, pair := range other.Pairs {
			data.Set(pair.Key, pair.Value)
		}
	}
	if receiver.IsKnown() && !receiver.isScalar() {
		return Value{}
	}
	return unknown
}
