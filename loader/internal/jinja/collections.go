package jinja

import (
	"cmp"
	"slices"
	"strings"
)

// filterCollection applies a filter to a list or a dictionary. Some of its members may be unknown.
func (e *Engine) filterCollection(name string, v Value, args arguments) Value {
	items, _ := v.items()
	dict, isDict := v.Data.(*Dict)
	switch {
	case !e.allocate(len(items), stepCost):
	case name == "combine" && isDict:
		return e.combine(v, args)
	case name == "join":
		return e.join(items, args)
	case name == "map":
		return e.mapItems(items, args)
	case slices.Contains([]string{"select", "reject", "selectattr", "rejectattr"}, name) && args.named == nil:
		return e.selectItems(name, items, args.positional)
	case args.count() > 0:
	case name == "length" || name == "count":
		return Value{Data: len(items)}
	case name == "list":
		return list(items...)
	case name == "first" && len(items) > 0:
		return items[0]
	case name == "last" && len(items) > 0:
		return items[len(items)-1]
	case name == "items" && isDict:
		return dictMethod(dict, name, args)
	case name == "dictsort" && isDict:
		pairs, _ := dictMethod(dict, "items", args).items()
		return sorted(pairs)
	case name == "dict2items" && isDict:
		for i, pair := range dict.Pairs {
			member := &Dict{}
			member.Set(Value{Data: "key"}, pair.Key)
			member.Set(Value{Data: "value"}, pair.Value)
			items[i] = Value{Data: member}
		}
		return list(items...)
	case name == "sort":
		return sorted(items)
	case (name == "min" || name == "max") && len(items) > 0:
		return minOrMax(items, name == "max")
	}
	return unknown
}

func (e *Engine) combine(v Value, args arguments) Value {
	recursive, isSet := args.named["recursive"]
	hasOtherOptions := len(args.named) > 1 || len(args.named) == 1 && !isSet
	if hasOtherOptions || !recursive.IsKnown() {
		return unknown
	}
	for _, other := range args.positional {
		dict, ok := other.Data.(*Dict)
		if !ok || !other.IsKnown() || !e.allocate(len(dict.Pairs), stepCost) {
			return unknown
		}
		if recursive.isTrue() && !e.canMerge(v, other) {
			return unknown
		}
		v = Combine(v, other, recursive.isTrue())
	}
	return v
}

// canMerge reports whether some values can be merged recursively: their dictionaries, at any depth, must have no
// unknown change and stay within the engine's limits.
func (e *Engine) canMerge(values ...Value) bool {
	defer e.descend()()
	for _, v := range values {
		dict, ok := v.Data.(*Dict)
		if ok && (!v.IsKnown() || slices.ContainsFunc(dict.Pairs, func(p Pair) bool { return !e.canMerge(p.Value) })) {
			return false
		}
	}
	return e.spend(4 * stepCost)
}

func (e *Engine) join(items []Value, args arguments) Value {
	separator, ok := args.get(0, "d", Value{Data: ""}).Data.(string)
	isSupported := ok && args.count() <= 1 && args.named["attribute"].Data == nil
	if !isSupported || !e.allKnown(items...) || !e.allocate(len(items), len(separator)) {
		return unknown
	}
	texts := make([]string, len(items))
	for i, item := range items {
		if item.Data == nil {
			return unknown
		}
		texts[i] = item.str()
	}
	result := Value{Data: strings.Join(texts, separator)}
	if len(items) > 0 {
		result.At = items[0].At
	}
	return result
}

func (e *Engine) mapItems(items []Value, args arguments) Value {
	defer e.descend()()
	attribute, byAttribute := args.named["attribute"].Data.(string)
	name, byFilter := args.get(0, "", unknown).Data.(string)
	for i := range items {
		switch {
		case byAttribute && args.count() == 1 && !strings.Contains(attribute, "."):
			items[i] = getItem(items[i], Value{Data: attribute})
		case byFilter:
			items[i] = e.applyFilter(name, items[i], arguments{args.positional[1:], args.named})
		default:
			return unknown
		}
	}
	return list(items...)
}

// sorted sorts scalars, or pairs by their first item. Like Jinja, it ignores case.
func sorted(items []Value) Value {
	key := func(v Value) Value {
		if pair, ok := v.Data.(*List); ok && pair.tuple && len(pair.Items) > 0 {
			v = pair.Items[0]
		}
		if text, ok := v.Data.(string); ok {
			v.Data = strings.ToLower(text)
		}
		return v
	}
	ordered := true
	slices.SortStableFunc(items, func(a, b Value) int {
		order, ok := compare(key(a), key(b))
		ordered = ordered && ok
		return order
	})
	if !ordered {
		return unknown
	}
	return list(items...)
}

// minOrMax returns the least or the greatest of some numbers.
func minOrMax(items []Value, greatest bool) Value {
	if slices.ContainsFunc(items, func(v Value) bool { _, ok := v.number(); return !ok }) {
		return unknown
	}
	order := func(a, b Value) int {
		x, _ := a.number()
		y, _ := b.number()
		return cmp.Compare(x, y)
	}
	if greatest {
		return slices.MaxFunc(items, order)
	}
	return slices.MinFunc(items, order)
}
