package jinja

import (
	"math"
	"slices"
	"strings"

	"github.com/nikolalohinski/gonja/v2/tokens"
)

func (e *Engine) applyOperator(operator tokens.Type, a, b Value) Value {
	x, aIsList := a.Data.(*List)
	y, bIsList := b.Data.(*List)
	bothKnownLists := aIsList && bIsList && a.IsKnown() && b.IsKnown()
	if operator == tokens.Addition && bothKnownLists && e.allocate(len(x.Items)+len(y.Items), stepCost) {
		return list(slices.Concat(x.Items, y.Items)...)
	}
	if !e.allKnown(a, b) {
		return unknown
	}
	s, aIsString := a.Data.(string)
	t, bIsString := b.Data.(string)
	count, bIsInt := b.Data.(int)
	order, ordered := compare(a, b)
	switch {
	case operator == tokens.Equals, operator == tokens.Ne:
		return Value{Data: equal(a, b) == (operator == tokens.Equals)}
	case operator == tokens.LowerThan && ordered:
		return Value{Data: order < 0}
	case operator == tokens.LowerThanOrEqual && ordered:
		return Value{Data: order <= 0}
	case operator == tokens.GreaterThan && ordered:
		return Value{Data: order > 0}
	case operator == tokens.GreaterThanOrEqual && ordered:
		return Value{Data: order >= 0}
	case operator == tokens.Tilde && a.Data != nil && b.Data != nil:
		return Value{Data: a.str() + b.str()}
	case operator == tokens.Addition && aIsString && bIsString:
		return Value{Data: s + t}
	case operator == tokens.Modulo && aIsString:
		if several, ok := b.Data.(*List); ok && several.tuple {
			return e.format(s, several.Items)
		}
		return e.format(s, []Value{b})
	case operator == tokens.Multiply && aIsString && bIsInt && e.allocate(count, len(s)):
		return Value{Data: strings.Repeat(s, max(0, count))}
	}
	return arithmetic(operator, a, b)
}

// maxExactInt is the magnitude up to which a float64 holds every integer exactly.
const maxExactInt = 1 << 53

func arithmetic(operator tokens.Type, a, b Value) Value {
	x, okA := a.number()
	y, okB := b.number()
	result := math.NaN()
	switch operator { //nolint:exhaustive // the others are not arithmetic
	case tokens.Addition:
		result = x + y
	case tokens.Subtraction:
		result = x - y
	case tokens.Multiply:
		result = x * y
	case tokens.Division:
		result = x / y
	case tokens.Power:
		result = math.Pow(x, y)
	case tokens.FloorDivision, tokens.Modulo:
		result = math.Mod(x, y)
		if result != 0 && (result < 0) != (y < 0) { // in Python, the remainder has the divisor's sign
			result += y
		}
		if operator == tokens.FloorDivision {
			result = math.Round((x - result) / y)
		}
	}
	isExact := max(math.Abs(x), math.Abs(y), math.Abs(result)) < maxExactInt
	if !okA || !okB || math.IsNaN(result) || !isExact {
		return unknown
	}
	_, intA := a.integer()
	_, intB := b.integer()
	givesFloat := operator == tokens.Division || operator == tokens.Power && y < 0
	if intA && intB && !givesFloat {
		return Value{Data: int(result)}
	}
	return Value{Data: result}
}
