package policy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/types"
)

// These functions search an array, or the members of an object, in Go. That is far quicker than a loop in Rego.
// If an item has nothing at the path, its value there counts as null.

var pathOfNames = types.NewArray(nil, types.S)

// whereFunction is kafvet.where(items, path, comparisons). It returns the items whose value at the path passes
// all the comparisons, such as {">": 0, "<": 10}.
var whereFunction = &rego.Function{
	Name: "kafvet.where",
	Decl: types.NewFunction(types.Args(types.A, pathOfNames, types.A), types.NewArray(nil, types.A)),
}

// valuesFunction is kafvet.values(items, path). It returns the set of the items' values at the path.
var valuesFunction = &rego.Function{
	Name: "kafvet.values",
	Decl: types.NewFunction(types.Args(types.A, pathOfNames), types.NewSet(types.A)),
}

// A table is a list that can be searched.
type table interface {
	// column returns each item's value at a path.
	column(path []string) []*ast.Term
	// rows returns the items at some indexes.
	rows(indexes []int) []*ast.Term
}

// operators each take the result of comparing a value with an operand.
var operators = map[ast.String]func(order int) bool{
	"==": func(order int) bool { return order == 0 },
	"!=": func(order int) bool { return order != 0 },
	"<":  func(order int) bool { return order < 0 },
	">":  func(order int) bool { return order > 0 },
}

func findWhere(ctx rego.BuiltinContext, args []*ast.Term) (*ast.Term, error) {
	items, column, err := columnOf(ctx, args[0], args[1])
	if err != nil {
		return nil, err
	}
	wanted, isObject := args[2].Value.(ast.Object)
	if !isObject {
		return nil, errors.New("the comparisons must be an object")
	}
	found := make([]int, len(column))
	for i := range found {
		found[i] = i
	}
	for _, operator := range wanted.Keys() {
		name, _ := operator.Value.(ast.String)
		holds, operand := operators[name], wanted.Get(operator).Value
		if holds == nil {
			return nil, fmt.Errorf("%s is not one of ==, !=, < and >", operator)
		}
		found = slices.DeleteFunc(found, func(i int) bool { return !holds(column[i].Value.Compare(operand)) })
	}
	return ast.ArrayTerm(items.rows(found)...), nil
}

func findValues(ctx rego.BuiltinContext, args []*ast.Term) (*ast.Term, error) {
	_, column, err := columnOf(ctx, args[0], args[1])
	distinct := ast.NewSet()
	for _, value := range column {
		distinct.Add(value)
	}
	return ast.NewTerm(distinct), err
}

func columnOf(ctx rego.BuiltinContext, list, pathTerm *ast.Term) (table, []*ast.Term, error) {
	var path []string
	if err := decodeJSON(pathTerm, &path); err != nil {
		return nil, nil, fmt.Errorf("the path %w", err)
	}
	items, err := tableOf(ctx, list)
	if err != nil {
		return nil, nil, err
	}
	return items, items.column(path), nil
}

func tableOf(ctx rego.BuiltinContext, list *ast.Term) (table, error) {
	if topics, ok := ctx.Context.Value(topicTableKey{}).(*topicTable); ok && list.Equal(topicsPlaceholder) {
		return topics, nil
	}
	var items termTable
	switch list := list.Value.(type) {
	case *ast.Array:
		list.Foreach(func(item *ast.Term) { items = append(items, item) })
	case ast.Object:
		list.Foreach(func(_, item *ast.Term) { items = append(items, item) })
	default:
		return nil, errors.New("the items must be an array or an object")
	}
	return items, nil
}

// termTable is a list that is already in OPA's terms.
type termTable []*ast.Term

func (t termTable) column(path []string) []*ast.Term {
	column := slices.Clone(t)
	for _, name := range path {
		key := ast.StringTerm(name)
		for i, value := range column {
			column[i] = cmp.Or(value.Get(key), ast.InternedNullTerm)
		}
	}
	return column
}

func (t termTable) rows(indexes []int) []*ast.Term {
	rows := make([]*ast.Term, len(indexes))
	for i, index := range indexes {
		rows[i] = t[index]
	}
	return rows
}
