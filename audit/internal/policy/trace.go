package policy

import (
	"fmt"
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// selectionOf returns the part of the input that can affect the values of some compiled rules.
//
// A field that was wrongly left out would be undefined, and so a silent pass. The tracer therefore follows a part of
// the input only through the few constructs that it knows. Any other use of a part selects all of it.
//
// There is one difference from evaluating on the whole document: two values of a rule do not conflict if they agree in
// everything that is read.
func selectionOf(compiler *ast.Compiler, rules ...ast.Ref) *selection {
	document := &selection{}
	t := &tracer{compiler: compiler, document: document, input: traced{{part: document}}, results: map[string]traced{}}
	for _, rule := range rules {
		t.ref(rule, variables{}).selectWhole()
	}
	return union(document)
}

type tracer struct {
	compiler *ast.Compiler
	document *selection
	// input is the document, except within an expression that has `with input as`.
	input   traced
	results map[string]traced // by definition, input and arguments
}

// variables holds the values of the variables that are bound.
type variables map[ast.Var]traced

// traced lists everything that a value may be.
type traced []possibility

// A possibility is a part of the input, a string literal or, if it has neither, any other value.
type possibility struct {
	part *selection
	text string
	// depth is the number of collections that a rule has built around it.
	depth int
}

// computed is a value that holds no part of the input, and is not a known string.
var computed = traced{{}}

func (v traced) selectWhole() {
	for _, p := range v {
		if p.part != nil {
			p.part.whole = true
		}
	}
}

func (v traced) or(other traced) traced {
	v = slices.Clip(v)
	for _, p := range other {
		if !slices.Contains(v, p) {
			v = append(v, p)
		}
	}
	return v
}

// inCollection returns a collection that holds the value.
func (v traced) inCollection() traced {
	collection := slices.Clone(v)
	for i := range collection {
		collection[i].depth++
	}
	return collection
}

// member returns what a key may pick from the value, and selects it.
func (v traced) member(key traced) (member traced) {
	key.selectWhole()
	for _, p := range v {
		switch {
		case p.depth > 0:
			member = member.or(traced{{p.part, p.text, p.depth - 1}})
		case p.part == nil:
			member = member.or(computed)
		case !key.isKnownString():
			p.part.iterated = true
			member = member.or(traced{{part: p.part.addEach()}})
		default:
			for _, name := range key {
				member = member.or(traced{{part: p.part.addMember(name.text)}})
			}
		}
	}
	return member
}

// searchResults returns the items that a search may find in the value, and selects them.
func (v traced) searchResults() (items traced) {
	for _, p := range v {
		if p.part != nil && p.depth == 0 {
			items = items.or(traced{{part: p.part.addEach()}})
		} else {
			items = items.or(traced{p}.member(computed))
		}
	}
	return items
}

// isKnownString reports whether the value is sure to be one of the strings that it lists.
func (v traced) isKnownString() bool {
	return len(v) > 0 && !slices.ContainsFunc(v, func(p possibility) bool { return p.text == "" || p.depth > 0 })
}

func (t *tracer) body(body ast.Body, vars variables) {
	for _, expr := range body {
		input := t.input
		switch {
		case len(expr.With) == 1 && expr.With[0].Target.Value.Compare(ast.InputRootRef) == 0:
			t.input = t.term(expr.With[0].Value, vars)
		case len(expr.With) > 0: // `with` can replace any value or function with any other
			t.document.whole = true
		}
		t.expression(expr, vars)
		t.input = input
	}
}

func (t *tracer) expression(expr *ast.Expr, vars variables) {
	switch terms := expr.Terms.(type) {
	case *ast.Term:
		t.term(terms, vars)
	case []*ast.Term:
		t.call(expr.Operator(), terms[1:], vars)
	case *ast.Every:
		values, inner := t.term(terms.Domain, vars).member(computed), maps.Clone(vars)
		t.unify(terms.Key, computed, inner)
		t.unify(terms.Value, values, inner)
		t.body(terms.Body, inner)
	case *ast.Not, *ast.LogicalAnd, *ast.LogicalOr:
		ast.WalkBodies(terms, func(body ast.Body) bool {
			t.body(body, maps.Clone(vars))
			return true
		})
	default:
		t.document.whole = true
	}
}

// unify binds the term to the value if it is an unbound variable. Any other term is compared with the value.
func (t *tracer) unify(term *ast.Term, value traced, vars variables) {
	if name, ok := vars.unbound(term); ok {
		vars[name] = value
		return
	}
	t.term(term, vars).selectWhole()
	value.selectWhole()
}

// unbound returns the variable that a term is, if it has no value yet.
func (vars variables) unbound(term *ast.Term) (ast.Var, bool) {
	if term == nil {
		return "", false
	}
	name, isVariable := term.Value.(ast.Var)
	_, isBound := vars[name]
	return name, isVariable && !isBound && !ast.RootDocumentNames.Contains(term)
}

func (t *tracer) call(operator ast.Ref, operands []*ast.Term, vars variables) {
	if operator.Equal(ast.Equality.Ref()) {
		left, right := operands[0], operands[1]
		if _, ok := vars.unbound(right); ok {
			left, right = right, left
		}
		t.unify(left, t.term(right, vars), vars)
		return
	}
	arity := t.compiler.GetArity(operator)
	if arity < 0 || arity > len(operands) {
		t.document.whole = true
		return
	}
	args := make([]traced, arity)
	for i := range args {
		args[i] = t.term(operands[i], vars)
	}
	var result traced
	definitions := t.compiler.GetRulesExact(operator)
	for _, definition := range definitions {
		result = result.or(t.definition(definition, args))
	}
	if len(definitions) == 0 {
		result = t.builtin(operator.String(), operands, args, vars)
	}
	if len(operands) > arity {
		t.unify(operands[arity], result, vars)
	}
}

func (t *tracer) builtin(name string, operands []*ast.Term, args []traced, vars variables) traced {
	switch name {
	case ast.ObjectGet.Name:
		return t.atPath(args[0], operands[1], vars).or(args[2])
	case ast.ObjectFilter.Name:
		if _, isList := operands[1].Value.(*ast.Array); isList {
			return args[0].member(args[1].member(computed)).inCollection()
		}
	case ast.ArrayConcat.Name:
		return args[0].or(args[1]).member(computed).inCollection()
	case ast.Count.Name:
		args[0].member(computed)
		return computed
	case whereFunction.Name:
		t.atPath(args[0].searchResults(), operands[1], vars).selectWhole()
		args[2].selectWhole()
		return args[0].searchResults().inCollection()
	case valuesFunction.Name:
		t.atPath(args[0].searchResults(), operands[1], vars).selectWhole()
		return computed
	}
	for _, arg := range args {
		arg.selectWhole()
	}
	return computed
}

// atPath returns what lies in a value at a key, or at a list of keys.
func (t *tracer) atPath(value traced, path *ast.Term, vars variables) traced {
	if keys, isList := path.Value.(*ast.Array); isList {
		keys.Foreach(func(key *ast.Term) { value = value.member(t.term(key, vars)) })
		return value
	}
	key := t.term(path, vars)
	if key.isKnownString() {
		return value.member(key)
	}
	key.selectWhole()
	value.selectWhole()
	return computed
}

// definition returns the value of one definition of a rule or a function, with its else clauses.
func (t *tracer) definition(rule *ast.Rule, args []traced) (result traced) {
	call := fmt.Sprintf("%p %#v %#v", rule, t.input, args)
	if result, done := t.results[call]; done {
		return result
	}
	for ; rule != nil; rule = rule.Else {
		vars := variables{}
		for i, arg := range args {
			t.unify(rule.Head.Args[i], arg, vars)
		}
		t.body(rule.Body, vars)
		for _, key := range rule.Head.Ref()[1:] {
			t.term(key, vars).selectWhole()
		}
		if rule.Head.RuleKind() == ast.MultiValue {
			result = result.or(setOf(t.term(rule.Head.Key, vars)))
		} else {
			result = result.or(t.term(rule.Head.Value, vars))
		}
	}
	t.results[call] = result
	return result
}

// setOf returns a set that holds a value. A set compares its members in full, so all of the value is selected.
func setOf(member traced) traced {
	member.selectWhole()
	return member.inCollection()
}

func (t *tracer) term(term *ast.Term, vars variables) (value traced) {
	if term == nil {
		return computed
	}
	within := func(body ast.Body) variables {
		inner := maps.Clone(vars)
		t.body(body, inner)
		return inner
	}
	switch term := term.Value.(type) {
	case ast.Null, ast.Boolean, ast.Number:
		return computed
	case ast.String:
		return traced{{text: string(term)}}
	case ast.Var:
		return t.variable(term, vars)
	case ast.Ref:
		return t.ref(term, vars)
	case *ast.Array:
		term.Foreach(func(item *ast.Term) { value = value.or(t.term(item, vars).inCollection()) })
	case ast.Set:
		term.Foreach(func(member *ast.Term) { value = value.or(setOf(t.term(member, vars))) })
	case ast.Object:
		term.Foreach(func(key, member *ast.Term) {
			t.term(key, vars).selectWhole()
			value = value.or(t.term(member, vars).inCollection())
		})
	case *ast.ArrayComprehension:
		return t.term(term.Term, within(term.Body)).inCollection()
	case *ast.SetComprehension:
		return setOf(t.term(term.Term, within(term.Body)))
	case *ast.ObjectComprehension:
		inner := within(term.Body)
		t.term(term.Key, inner).selectWhole()
		return t.term(term.Value, inner).inCollection()
	default:
		t.document.whole = true
	}
	if len(value) == 0 {
		return computed
	}
	return value
}

// variable returns a variable's value. An unbound one is a loop's key or part of a pattern, and is bound here.
func (t *tracer) variable(name ast.Var, vars variables) traced {
	switch _, isBound := vars[name]; {
	case name.Equal(ast.InputRootDocument.Value):
		return t.input
	case name.Equal(ast.DefaultRootDocument.Value):
		return t.ref(ast.DefaultRootRef, vars)
	case !isBound:
		vars[name] = computed
	}
	return vars[name]
}

func (t *tracer) ref(ref ast.Ref, vars variables) traced {
	keys := make([]traced, len(ref))
	for i := 1; i < len(ref); i++ {
		keys[i] = t.term(ref[i], vars)
		keys[i].selectWhole()
	}
	follow := func(value traced, from int) traced {
		for _, key := range keys[from:] {
			value = value.member(key)
		}
		return value
	}
	if !ref.HasPrefix(ast.DefaultRootRef) {
		return follow(t.term(ref[0], vars), 1)
	}
	definitions := t.compiler.GetRulesDynamicWithOpts(ref, ast.RulesOptions{IncludeHiddenModules: true})
	if len(definitions) == 0 {
		return computed // the user's data
	}
	var value traced
	for _, definition := range definitions {
		result, path := t.definition(definition, nil), definition.Ref()
		if path.IsGround() && ref.HasPrefix(path) {
			value = value.or(follow(result, len(path)))
		} else {
			result.selectWhole()
			value = value.or(computed)
		}
	}
	return value
}
