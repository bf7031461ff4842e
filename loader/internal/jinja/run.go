package jinja

import (
	"slices"

	"github.com/nikolalohinski/gonja/v2/nodes"
	"github.com/nikolalohinski/gonja/v2/tokens"

	"github.com/kafvet/kafvet/loader/internal/source"
)

func (e *Engine) run(body []*statement, sc *scope, out *output) {
	defer e.descend()()
	for _, s := range body {
		if !e.spend(stepCost) {
			return
		}
		at := source.Position{File: sc.file, Line: s.line}
		switch s.kind {
		case literalText:
			e.write(out, s.text, at, Value{}, true)
		case printTag:
			e.runPrint(s, sc, out, at)
		case "raw":
			e.run(s.body, sc, out)
		case "if":
			e.runIf(s, sc, out, at)
		case "for":
			e.runFor(s, sc, out, at)
		case "set":
			e.runSet(s, sc)
		case "include":
			e.runInclude(s, sc, out, at)
		case "macro":
			if len(s.args) == 0 || e.uncertainDepth > 0 {
				e.fail(ErrUnsupported)
				return
			}
			sc.macros[s.args[0].Val] = s
		}
	}
}

// evalTokens evaluates some of a statement's tokens as an expression.
func (e *Engine) evalTokens(s *statement, args []*tokens.Token, sc *scope) Value {
	used := len(e.Used)
	expr := s.expression(args)
	isMutator := func(t *tokens.Token) bool { return slices.Contains(mutators, t.Val) }
	if expr == nil && slices.ContainsFunc(args, isMutator) {
		e.fail(ErrUnsupported) // the expression cannot be parsed, and may change any list
	}
	v := e.eval(expr, sc)
	if !v.IsKnown() || e.uncertainDepth > 0 {
		e.Used = e.Used[:used]
	}
	return v
}

func (e *Engine) runPrint(s *statement, sc *scope, out *output, at source.Position) {
	v := e.evalTokens(s, s.args, sc)
	out.lastPrinted = v
	out.printCount++
	switch text, ok := e.Text(v); {
	case !ok:
		out.writeUnknown(at)
	case text == "" && e.spend(4*stepCost):
		out.pieces = append(out.pieces, Piece{Template: at, From: v.At})
	default:
		e.write(out, text, at, v, false)
	}
}

func (e *Engine) runIf(s *statement, sc *scope, out *output, at source.Position) {
	for ; s != nil; s = s.next {
		condition := Value{Data: true}
		if s.kind != "else" {
			condition = e.evalTokens(s, s.args, sc)
		}
		if !condition.IsKnown() {
			var taken, other output
			e.uncertainDepth++
			e.run(s.body, sc, &taken)
			e.runElse(s.next, sc, &other, at)
			e.uncertainDepth--
			out.writeOneOf([]output{taken, other}, at)
			return
		}
		if condition.isTrue() {
			e.run(s.body, sc, out)
			return
		}
	}
}

// runElse runs the elif and else branches from s on. s may be nil.
func (e *Engine) runElse(s *statement, sc *scope, out *output, at source.Position) {
	defer e.descend()()
	if e.spend(stepCost) {
		e.runIf(s, sc, out, at)
	}
}

func (e *Engine) runFor(s *statement, sc *scope, out *output, at source.Position) {
	split := slices.IndexFunc(s.args, isType(tokens.In))
	if split < 0 {
		e.fail(ErrUnsupported)
		return
	}
	targets, iterable := s.args[:split], s.args[split+1:]
	var filter []*tokens.Token
	if i := indexTopLevel(iterable, isWord("if")); i >= 0 {
		iterable, filter = iterable[:i], iterable[i+1:]
	}
	items, known := e.evalTokens(s, iterable, sc).items()
	if !known {
		items = []Value{unknown}
	}
	var iterations []*scope
	for _, item := range items {
		iteration := newScope(sc.file, sc)
		assign(iteration, targets, item)
		keep := Value{Data: true}
		if filter != nil {
			keep = e.evalTokens(s, filter, iteration)
		}
		known = known && keep.IsKnown()
		if e.spend(8*stepCost) && (!keep.IsKnown() || keep.isTrue()) {
			iterations = append(iterations, iteration)
		}
	}
	if known {
		for i, iteration := range iterations {
			iteration.names["loop"] = loopVariable(i, len(iterations))
			iterations[i] = nil // so that its memory is freed after this iteration
			e.run(s.body, iteration, out)
		}
		if len(iterations) == 0 {
			e.runElse(s.next, newScope(sc.file, sc), out, at)
		}
		return
	}
	alternatives := make([]output, len(iterations)+1)
	e.uncertainDepth++
	for i, iteration := range iterations {
		iteration.names["loop"] = unknown
		e.run(s.body, iteration, &alternatives[i])
	}
	e.runElse(s.next, newScope(sc.file, sc), &alternatives[len(iterations)], at)
	e.uncertainDepth--
	out.writeOneOf(alternatives, at)
}

func loopVariable(i, length int) Value {
	loop := &Dict{}
	for name, data := range map[string]any{
		"index": i + 1, "index0": i, "revindex": length - i, "revindex0": length - i - 1,
		"first": i == 0, "last": i == length-1, "length": length,
		"previtem": Unknown{}, "nextitem": Unknown{}, "depth": Unknown{},
	} {
		loop.Set(Value{Data: name}, Value{Data: data})
	}
	return Value{Data: loop}
}

// assign sets one name to a value, or unpacks the value's items into several names.
func assign(sc *scope, targets []*tokens.Token, v Value) {
	names := slices.DeleteFunc(slices.Clone(targets), func(t *tokens.Token) bool { return t.Type != tokens.Name })
	if len(names) == 1 {
		sc.names[names[0].Val] = v
		return
	}
	items, ok := v.items()
	for i, name := range names {
		if ok && len(items) == len(names) {
			sc.names[name.Val] = items[i]
		} else {
			sc.names[name.Val] = unknown
		}
	}
}

func (e *Engine) runSet(s *statement, sc *scope) {
	targets, v := s.args, unknown
	if split := indexTopLevel(s.args, isType(tokens.Assign)); split >= 0 {
		targets = s.args[:split]
		v = e.evalTokens(s, s.args[split+1:], sc)
	} else if len(s.args) == 1 {
		var out output
		e.run(s.body, newScope(sc.file, sc), &out)
		v = out.value()
	}
	if e.uncertainDepth > 0 {
		v = unknown
	}
	if len(targets) != 3 || targets[1].Type != tokens.Dot {
		assign(sc, targets, v)
	} else if namespace, ok := e.lookUp(targets[0].Val, sc).Data.(*Dict); ok {
		namespace.Set(Value{Data: targets[2].Val}, v)
	}
}

func (e *Engine) runInclude(s *statement, sc *scope, out *output, at source.Position) {
	if name, ok := e.evalTokens(s, s.args, sc).Data.(string); ok && e.Include != nil {
		if file, ok := e.Include(name); ok && e.spend(len(file.Text)*stepCost) {
			if body, err := parse(string(file.Text)); err == nil {
				e.run(body, newScope(file.Path, sc), out)
				return
			}
		}
	}
	out.writeUnknown(at)
	e.write(out, "\n", at, Value{}, true)
}

// callMacro returns what a macro prints. definedIn is the scope that defines it.
func (e *Engine) callMacro(macro *statement, definedIn *scope, args arguments) Value {
	signature, ok := macro.expression(macro.args).(*nodes.Call)
	if !ok || len(args.positional) > len(signature.Args) { // gonja loses the order of parameters with defaults
		e.fail(ErrUnsupported)
		return unknown
	}
	sc := newScope(definedIn.file, definedIn)
	for name, fallback := range signature.Kwargs {
		sc.names[name] = args.get(len(args.positional), name, e.eval(fallback, definedIn))
	}
	for i, parameter := range signature.Args {
		if name, ok := parameter.(*nodes.Name); ok {
			sc.names[name.Name.Val] = args.get(i, name.Name.Val, undefined)
		}
	}
	var out output
	e.run(macro.body, sc, &out)
	return out.value()
}
