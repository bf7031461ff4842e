package jinja

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/source"
)

// applyFilter applies one of Jinja's or Ansible's filters. A result with no line of its own gets the line of the input.
func (e *Engine) applyFilter(name string, v Value, args arguments) Value {
	name = strings.TrimPrefix(name, "ansible.builtin.")
	result := unknown
	switch {
	case name == "default" || name == "d":
		return withDefault(v, args)
	case !v.IsKnown():
	case name == "mandatory":
		return v
	case name == "ternary" && args.count() == 2:
		if v.isTrue() {
			return args.get(0, "true_val", unknown)
		}
		return args.get(1, "false_val", unknown)
	case name == "string":
		if e.allKnown(v) && v.Data != nil {
			result = Value{Data: v.str()}
		}
	case !v.isScalar():
		result = e.filterCollection(name, v, args)
	case v.Data != nil && e.allKnown(v) && e.allKnown(args.positional...):
		result = filterNumber(name, v, args)
		if !result.IsKnown() {
			result = e.filterText(name, v, args)
		}
	}
	if result.At == (source.Position{}) {
		result.At = v.At
	}
	return result
}

func withDefault(v Value, args arguments) Value {
	fallback := args.get(0, "default_value", Value{Data: ""})
	replacesFalse := args.get(1, "boolean", Value{Data: false})
	switch {
	case v.Data == (Undefined{}):
		return fallback
	case !v.IsKnown() || !replacesFalse.IsKnown():
		return unknown
	case replacesFalse.isTrue() && !v.isTrue():
		return fallback
	}
	return v
}

var decimal = regexp.MustCompile(`^\s*[-+]?\d+(\.\d+)?\s*$`)

func filterNumber(name string, v Value, args arguments) Value {
	if name == "bool" {
		switch strings.ToLower(v.str()) {
		case "true", "yes", "on", "1":
			return Value{Data: true}
		case "false", "no", "off", "0":
			return Value{Data: false}
		}
		return unknown // Ansible's releases differ on the rest
	}
	x, isNumber := v.number()
	_, isInt := v.Data.(int)
	if text, ok := v.Data.(string); ok && decimal.MatchString(text) && (name == "int" || name == "float") {
		x, _ = strconv.ParseFloat(strings.TrimSpace(text), 64) // the pattern has checked it
		isNumber = true
	}
	switch {
	case name == "int" && isInt:
		return v
	case !isNumber || math.Abs(x) >= maxExactInt:
	case name == "int" && args.count() < 2 && len(args.named) == 0:
		return Value{Data: int(x)}
	case name == "float":
		return Value{Data: x}
	case name == "abs" && isInt:
		return Value{Data: int(math.Abs(x))}
	case name == "round" && args.count() == 0 && isInt:
		return v
	case name == "round" && args.count() == 0 && v.Data == x:
		return Value{Data: math.RoundToEven(x)}
	case name == "round" && args.get(0, "precision", Value{Data: 0}).Data == 0:
		switch args.get(1, "method", Value{}).Data {
		case "ceil":
			return Value{Data: math.Ceil(x)}
		case "floor":
			return Value{Data: math.Floor(x)}
		}
	}
	return unknown
}
