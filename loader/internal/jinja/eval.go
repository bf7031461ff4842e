package jinja

import (
	"github.com/nikolalohinski/gonja/v2/nodes"
	"github.com/nikolalohinski/gonja/v2/tokens"
)

// eval returns an expression's value. Whatever Jinja would refuse, and whatever is not implemented here, is unknown.
func (e *Engine) eval(expr nodes.Node, sc *scope) Value {
	defer e.descend()()
	if !e.spend(stepCost) {
		return unknown
	}
	switch n := expr.(type) {
	case *nodes.String:
		return Value{Data: n.Val}
	case *nodes.Integer:
		return Value{Data: n.Val}
	case *nodes.Float:
		return Value{Data: n.Val}
	case *nodes.Bool:
		return Value{Data: n.Val}
	case *nodes.None:
		return Value{}
	case *nodes.Name:
		if n.Name.Val == "none" {
			return Value{}
		}
		return e.lookUp(n.Name.Val, sc)
	case *nodes.List:
		return list(e.evalAll(n.Val, sc)...)
	case *nodes.Tuple:
		return tuple(e.evalAll(n.Val, sc)...)
	case *nodes.Dict:
		return e.evalDict(n, sc)
	case *nodes.GetAttribute:
		if n.Attribute == "" {
			return getItem(e.eval(n.Node, sc), Value{Data: n.Index})
		}
		return getItem(e.eval(n.Node, sc), Value{Data: n.Attribute})
	case *nodes.GetItem:
		return getItem(e.eval(n.Node, sc), e.eval(n.Arg, sc))
	case *nodes.Negation:
		if v := e.eval(n.Term, sc); v.IsKnown() {
			return Value{Data: !v.isTrue()}
		}
	case *nodes.UnaryExpression:
		if n.Negative {
			return e.applyOperator(tokens.Multiply, Value{Data: -1}, e.eval(n.Term, sc))
		}
	case *nodes.BinaryExpression:
		return e.evalBinary(n, sc)
	case *nodes.FilteredExpression:
		v := e.eval(n.Expression, sc)
		for _, f := range n.Filters {
			v = e.applyFilter(f.Name, v, e.evalArguments(f.Args, f.Kwargs, sc))
		}
		return v
	case *nodes.TestExpression:
		return e.evalTest(n, sc)
	case *nodes.Call:
		return e.evalCall(n, sc)
	}
	return unknown
}

func (e *Engine) evalAll(exprs []nodes.Expression, sc *scope) []Value {
	values := make([]Value, len(exprs))
	for i, expr := range exprs {
		values[i] = e.eval(expr, sc)
	}
	return values
}

func (e *Engine) evalDict(n *nodes.Dict, sc *scope) Value {
	dict := &Dict{}
	for _, pair := range n.Pairs {
		key := e.eval(pair.Key, sc)
		if !key.isScalar() {
			return unknown
		}
		dict.Set(key, e.eval(pair.Value, sc))
	}
	return Value{Data: dict}
}

// getItem returns a member of a dictionary or an item of a list.
func getItem(receiver, key Value) Value {
	if receiver.Data == (Undefined{}) {
		return undefined
	}
	if !receiver.IsKnown() || !key.isScalar() {
		return unknown
	}
	switch data := receiver.Data.(type) {
	case *Dict:
		return data.Get(key.Data)
	case *List:
		if i, ok := key.Data.(int); ok {
			if i < -len(data.Items) || i >= len(data.Items) {
				return undefined
			}
			return data.Items[(i+len(data.Items))%len(data.Items)]
		}
	}
	return unknown
}

// evalUncertain evaluates an expression for its side effects, where an unknown value decides whether it runs at all.
func (e *Engine) evalUncertain(expr nodes.Expression, sc *scope) {
	e.uncertainDepth++
	e.eval(expr, sc)
	e.uncertainDepth--
}

func (e *Engine) evalBinary(n *nodes.BinaryExpression, sc *scope) Value {
	operator, left := n.Operator.Token.Type, e.eval(n.Left, sc)
	if operator != tokens.And && operator != tokens.Or {
		if inner, ok := n.Left.(*nodes.BinaryExpression); ok && isComparison(n) && isComparison(inner) {
			return unknown // a < b < c is a chain, but gonja parses it as (a < b) < c
		}
		return e.applyOperator(operator, left, e.eval(n.Right, sc))
	}
	switch {
	case !left.IsKnown():
		e.evalUncertain(n.Right, sc)
		return unknown
	case left.isTrue() == (operator == tokens.Or):
		return left
	}
	return e.eval(n.Right, sc)
}

func isComparison(n *nodes.BinaryExpression) bool {
	return isType(
		tokens.Equals, tokens.Ne,
		tokens.LowerThan, tokens.LowerThanOrEqual, tokens.GreaterThan, tokens.GreaterThanOrEqual,
	)(n.Operator.Token)
}
