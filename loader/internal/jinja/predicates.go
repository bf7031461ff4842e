package jinja

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nikolalohinski/gonja/v2/nodes"
	"github.com/nikolalohinski/gonja/v2/tokens"
)

// comparisons maps the names of comparison tests, and the operators of Ansible's version test, to gonja's operators.
var comparisons = map[string]tokens.Type{
	"==": tokens.Equals, "=": tokens.Equals, "eq": tokens.Equals, "equalto": tokens.Equals,
	"!=": tokens.Ne, "<>": tokens.Ne, "ne": tokens.Ne,
	"<": tokens.LowerThan, "lt": tokens.LowerThan, "<=": tokens.LowerThanOrEqual, "le": tokens.LowerThanOrEqual,
	">": tokens.GreaterThan, "gt": tokens.GreaterThan, ">=": tokens.GreaterThanOrEqual, "ge": tokens.GreaterThanOrEqual,
}

func (e *Engine) evalTest(n *nodes.TestExpression, sc *scope) Value {
	name := n.Test.Name
	v := e.eval(n.Expression, sc)
	args := e.evalAll(n.Test.Args, sc)
	if _, ok := n.Expression.(*nodes.BinaryExpression); ok && name != "in" {
		return unknown // in "a + b is odd", Jinja tests only b, but gonja tests the sum
	}
	return e.applyTest(name, v, args)
}

// applyTest applies one of Jinja's or Ansible's tests. Multiple arguments arrive as one tuple.
func (e *Engine) applyTest(name string, v Value, args []Value) Value {
	switch {
	case name == "defined" && (v.IsKnown() || v.Data == Undefined{}):
		return Value{Data: v.IsKnown()}
	case name == "undefined" && (v.IsKnown() || v.Data == Undefined{}):
		return Value{Data: !v.IsKnown()}
	case !v.IsKnown():
		return unknown
	case len(args) == 0:
		return testType(name, v)
	case name == "in":
		return e.contains(args[0], v)
	case name == "version" || name == "version_compare":
		return e.testVersion(v, args[0])
	}
	if operator, ok := comparisons[name]; ok {
		return e.applyOperator(operator, v, args[0])
	}
	return unknown
}

func testType(name string, v Value) Value {
	_, isString := v.Data.(string)
	_, isBool := v.Data.(bool)
	_, isDict := v.Data.(*Dict)
	_, isNumber := v.number()
	n, isInt := v.Data.(int)
	switch {
	case name == "none":
		return Value{Data: v.Data == nil}
	case name == "string":
		return Value{Data: isString}
	case name == "boolean":
		return Value{Data: isBool}
	case name == "true", name == "false":
		return Value{Data: v.Data == (name == "true")}
	case name == "truthy", name == "falsy":
		return Value{Data: v.isTrue() == (name == "truthy")}
	case name == "number":
		return Value{Data: isNumber}
	case name == "integer":
		return Value{Data: isInt}
	case name == "mapping":
		return Value{Data: isDict}
	case name == "iterable", name == "sequence":
		return Value{Data: isString || !v.isScalar()}
	case isInt && (name == "even" || name == "odd"):
		return Value{Data: (n%2 == 0) == (name == "even")}
	}
	return unknown
}

func (e *Engine) contains(whole, part Value) Value {
	if text, ok := whole.Data.(string); ok {
		if wanted, ok := part.Data.(string); ok && e.spend(len(text)) {
			return Value{Data: strings.Contains(text, wanted)}
		}
	}
	if items, ok := whole.items(); ok && e.allKnown(part) && e.allKnown(items...) {
		return Value{Data: slices.ContainsFunc(items, func(item Value) bool { return equal(item, part) })}
	}
	return unknown
}

var dottedNumbers = regexp.MustCompile(`^\d{1,9}(\.\d{1,9}){0,9}$`)

// testVersion is "v is version(other, operator)", for versions that are only numbers and dots.
func (e *Engine) testVersion(v, args Value) Value {
	name, _ := getItem(args, Value{Data: 1}).Data.(string)
	operator, ok := comparisons[name]
	var versions [2][]int
	for i, version := range []Value{v, getItem(args, Value{Data: 0})} {
		if !ok || !version.isScalar() || !dottedNumbers.MatchString(version.str()) {
			return unknown
		}
		for part := range strings.SplitSeq(version.str(), ".") {
			n, _ := strconv.Atoi(part) // the pattern has checked it
			versions[i] = append(versions[i], n)
		}
	}
	return e.applyOperator(operator, Value{Data: slices.Compare(versions[0], versions[1])}, Value{Data: 0})
}

// selectItems implements the filters select, reject, selectattr and rejectattr.
func (e *Engine) selectItems(filter string, items, args []Value) Value {
	var kept []Value
	for _, candidate := range items {
		v, rest := candidate, args
		if strings.HasSuffix(filter, "attr") {
			attribute, ok := arguments{positional: args}.get(0, "", unknown).Data.(string)
			if !ok || strings.Contains(attribute, ".") {
				return unknown
			}
			v, rest = getItem(v, args[0]), args[1:]
		}
		name, _ := arguments{positional: rest}.get(0, "", Value{Data: "truthy"}).Data.(string)
		passes := e.applyTest(name, v, rest[min(1, len(rest)):])
		if !passes.IsKnown() {
			return unknown
		}
		if passes.isTrue() == strings.HasPrefix(filter, "select") {
			kept = append(kept, candidate)
		}
	}
	return list(kept...)
}
