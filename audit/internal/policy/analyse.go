package policy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/kafvet/kafvet/internal/spell"
)

// analyser follows the input and the user's data through a compiled rule:
// through variables, loops, functions and other rules. OPA's type check stops
// at several of those, and a misspelt field beyond them would silently pass.
type analyser struct {
	readRecorder
	compiler  *ast.Compiler
	userData  *shape
	usedFiles map[string]bool
	results   map[string]*shape // by rule and arguments
	location  *ast.Location     // the last expression outside the built-in files, for errors
	err       error
}

type scope map[ast.Var]*shape

// analyse checks the names in a user's rule, and works out what it reads.
func (p *Program) analyse(data any, usedFiles map[string]bool) error {
	a := &analyser{
		readRecorder: readRecorder{program: p}, compiler: p.set.compiler, userData: shapeOfData("data.user", data),
		usedFiles: usedFiles, location: p.pkg.Location,
	}
	for _, name := range []string{"findings", "unknown"} {
		for _, definition := range a.compiler.GetRulesExact(p.pkg.Path.Append(ast.StringTerm(name))) {
			a.results = map[string]*shape{}
			a.rules([]*ast.Rule{definition}, nil)
			a.endDefinition()
		}
	}
	a.setNeedsAndUses()
	return a.err
}

func (a *analyser) fail(err error) {
	if a.err == nil && err != nil {
		a.err = errorAt(a.location, "%v", err)
	}
}

// rules analyses the definitions of one rule or function, and returns the shape of its value.
func (a *analyser) rules(definitions []*ast.Rule, args []*shape) *shape {
	if len(definitions) == 0 {
		return nil
	}
	call := fmt.Appendf(nil, "%p", definitions[0])
	for _, arg := range args {
		call = fmt.Appendf(call, " %p", arg)
	}
	key := string(call)
	if result, done := a.results[key]; done {
		return result
	}
	caller, wasInLib := a.location, a.inLib
	a.inLib = isLibraryFile(definitions[0].Location.File)
	var values []*shape
	for _, rule := range definitions {
		a.usedFiles[rule.Location.File] = true
		for ; rule != nil; rule = rule.Else {
			values = append(values, a.definition(rule, args))
		}
	}
	a.location, a.inLib = caller, wasInLib
	a.results[key] = commonShape(values)
	return a.results[key]
}

// commonShape returns the shape that all of a rule's definitions give, or nil if they differ.
func commonShape(shapes []*shape) *shape {
	for _, s := range shapes {
		if s == nil || !isSameShape(s, shapes[0]) {
			return nil
		}
	}
	return shapes[0]
}

// isSameShape compares shapes by their paths. Two without a path must be one shape, or collections of one shape.
func isSameShape(a, b *shape) bool {
	if a.path != b.path {
		return false
	}
	return a.path != "" || a == b || a.each != nil && a.each == b.each
}

func (a *analyser) definition(rule *ast.Rule, args []*shape) *shape {
	vars := scope{}
	for i, param := range rule.Head.Args {
		if name, ok := param.Value.(ast.Var); ok && i < len(args) {
			vars[name] = asArgument(args[i])
		}
	}
	a.body(rule.Body, vars)
	switch {
	case len(rule.Head.Ref()) > 1:
		return nil
	case rule.Head.RuleKind() == ast.MultiValue:
		return collectionOf(a.term(rule.Head.Key, vars))
	default:
		return a.term(rule.Head.Value, vars)
	}
}

func collectionOf(each *shape) *shape { return &shape{each: each, open: true} }

func (a *analyser) body(body ast.Body, vars scope) {
	for _, expr := range body {
		if expr.Location != nil && !isBuiltinFile(expr.Location.File) {
			a.location = expr.Location
		}
		switch terms := expr.Terms.(type) {
		case *ast.Term:
			a.term(terms, vars)
		case []*ast.Term:
			a.call(expr.Operator(), terms[1:], vars)
		case *ast.Every:
			inner := maps.Clone(vars)
			bind(inner, terms.Value, a.member(a.term(terms.Domain, vars), nil))
			a.body(terms.Body, inner)
		default: // not, and, or
			ast.WalkBodies(terms, func(body ast.Body) bool {
				a.body(body, maps.Clone(vars))
				return true
			})
		}
	}
}

func bind(vars scope, term *ast.Term, s *shape) {
	if name, ok := term.Value.(ast.Var); ok && vars[name] == nil {
		vars[name] = s
	}
}

func (a *analyser) call(operator ast.Ref, operands []*ast.Term, vars scope) {
	args := make([]*shape, len(operands))
	for i, operand := range operands {
		args[i] = a.term(operand, vars)
	}
	var result *shape
	arity := a.compiler.GetArity(operator)
	switch operator.String() {
	case "eq":
		a.fail(checkComparison(args[0], args[1]))
		bind(vars, operands[0], args[1])
		bind(vars, operands[1], args[0])
	case "equal", "neq", "lt", "lte", "gt", "gte":
		a.fail(checkComparison(args[0], args[1]))
	case "internal.member_2":
		a.fail(checkMembership(args[0], args[1]))
	case "object.get":
		result = asArgument(a.atPath(args[0], operands[1], vars)) // it may be the default instead
	case whereFunction.Name:
		item := a.member(args[0], nil)
		a.atPath(item, operands[1], vars) // to check the path's names
		result = collectionOf(item)
	case valuesFunction.Name:
		a.atPath(a.member(args[0], nil), operands[1], vars)
	case "sort", "array.slice", "array.reverse":
		result = args[0]
	case "data.kafvet.lib.setting":
		var err error
		result, err = checkSettingCall(args[0], args[1])
		a.fail(err)
	case "data.kafvet.lib.topic_default":
		a.noteSection("input", "topic_defaults")
		var err error
		result, err = checkSettingCall(&shape{path: topicPath}, args[0])
		a.fail(err)
	case "data.kafvet.lib.kept_forever", "data.kafvet.lib.compacted": // like lib.setting, they record their own misses
		result = &shape{kind: boolKind}
		if args[0] != nil && args[0].path != topicPath {
			a.fail(fmt.Errorf("%s takes a topic", strings.TrimPrefix(operator.String(), "data.kafvet.")))
		}
	case "data.kafvet.lib.resource": // not followed: it tells a node from a topic by a field that only nodes have
	default:
		result = a.rules(a.compiler.GetRulesExact(operator), args)
	}
	if arity >= 0 && len(operands) > arity {
		bind(vars, operands[arity], result)
	}
}

// atPath returns the shape of what lies at a key, or at a list of keys.
func (a *analyser) atPath(s *shape, path *ast.Term, vars scope) *shape {
	keys, isList := path.Value.(*ast.Array)
	if !isList {
		keys = ast.NewArray(path)
	}
	keys.Foreach(func(key *ast.Term) { s = a.member(s, a.term(key, vars)) })
	return s
}

func (a *analyser) term(term *ast.Term, vars scope) *shape {
	if term == nil {
		return nil
	}
	within := func(body ast.Body, head *ast.Term) *shape {
		inner := maps.Clone(vars)
		a.body(body, inner)
		return collectionOf(a.term(head, inner))
	}
	switch value := term.Value.(type) {
	case ast.Var:
		if value.Equal(ast.InputRootDocument.Value) {
			return inputShape()
		}
		return vars[value]
	case ast.String:
		return &shape{kind: stringKind, literal: string(value), open: true}
	case ast.Number:
		return &shape{kind: numberKind, open: true}
	case ast.Boolean:
		return &shape{kind: boolKind, open: true}
	case ast.Ref:
		return a.ref(value, vars)
	case *ast.ArrayComprehension:
		return within(value.Body, value.Term)
	case *ast.SetComprehension:
		return within(value.Body, value.Term)
	case *ast.ObjectComprehension:
		return within(value.Body, value.Value)
	case *ast.Array:
		value.Foreach(func(item *ast.Term) { a.term(item, vars) })
	case ast.Set:
		value.Foreach(func(item *ast.Term) { a.term(item, vars) })
	case ast.Object:
		value.Foreach(func(_, member *ast.Term) { a.term(member, vars) })
	}
	return nil
}

var userRoot = ast.MustParseRef("data.user")

func (a *analyser) ref(ref ast.Ref, vars scope) *shape {
	var s *shape
	rest := ref[1:]
	switch {
	case ref.HasPrefix(userRoot):
		s, rest = a.userData, ref[len(userRoot):]
		if len(s.fields) == 0 && s.each == nil {
			a.fail(fmt.Errorf("%s is read, but no --data file was given", ref.GroundPrefix()))
		}
	case ref.HasPrefix(ast.DefaultRootRef):
		s, rest = a.ruleRef(ref)
	default:
		s = a.term(ref[0], vars)
	}
	for _, key := range rest {
		s = a.member(s, a.term(key, vars))
	}
	return s
}

// ruleRef resolves a reference to a rule. It returns the shape of the rule's value, and the rest of the reference.
func (a *analyser) ruleRef(ref ast.Ref) (*shape, ast.Ref) {
	ground := ref.GroundPrefix()
	for end := 2; end <= len(ground); end++ {
		if definitions := a.compiler.GetRulesExact(ground[:end]); len(definitions) > 0 {
			return a.rules(definitions, nil), ref[end:]
		}
	}
	below := a.compiler.GetRulesWithPrefix(ground)
	if len(below) == 0 {
		var siblings []string
		for _, rule := range a.compiler.GetRulesWithPrefix(ground[:len(ground)-1]) {
			siblings = append(siblings, rule.Head.Ref()[0].String())
		}
		slices.Sort(siblings)
		name, _ := ground[len(ground)-1].Value.(ast.String)
		hint := cmp.Or(spell.Hint(string(name), siblings), "; your own data is under data.user")
		a.fail(fmt.Errorf("nothing defines %s%s", ground, hint))
	}
	for _, rule := range below {
		a.rules([]*ast.Rule{rule}, nil)
	}
	return nil, nil
}

// member returns the shape of one member, and fails if its key is a name that cannot be there.
func (a *analyser) member(s, key *shape) *shape {
	if s == nil {
		return nil
	}
	var name string
	if key != nil {
		name = key.literal
	}
	setting, err := a.noteMember(s.path, name)
	a.fail(err)
	if field, ok := s.fields[name]; ok {
		return field
	}
	if name != "" && !s.open {
		a.fail(fmt.Errorf("%s has no field %q%s", s.path, name, spell.Hint(name, slices.Sorted(maps.Keys(s.fields)))))
	}
	return cmp.Or(setting, s.each)
}
