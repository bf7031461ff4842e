package jinja

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/source"
)

// The limits of one engine. Work is measured roughly in bytes allocated.
const (
	maxDepth  = 100
	maxOutput = 4 << 20
	maxWork   = 128 << 20
	stepCost  = 64
)

// ErrEndless is wrapped by the error for a template that exceeds a limit.
var ErrEndless = errors.New("the template does not end")

var (
	errTooDeep     = fmt.Errorf("%w within the limit of %d levels", ErrEndless, maxDepth)
	errTooLarge    = fmt.Errorf("%w within the limit of %d MiB for a value or for its output", ErrEndless, maxOutput>>20)
	errTooMuchWork = fmt.Errorf("%w before its loops pass the limit of %d MiB of values", ErrEndless, maxWork>>20)
)

// Engine evaluates templates with one set of variables.
type Engine struct {
	// Variable returns a variable as it is written. The engine evaluates the templates in it.
	Variable func(name string) Value
	// Include returns an included template by name. If it is nil or returns false, the included text is unknown.
	Include func(name string) (source.File, bool)
	// Used lists the variables that have contributed to a known value. A name may repeat.
	Used []string

	ctx         context.Context //nolint:containedctx // every step of the evaluation checks it
	err         error
	work, depth int
	variables   map[string]Value
	// uncertainDepth counts the enclosing blocks that may or may not run.
	uncertainDepth int
}

// Verbatim is the Data of a string variable that must not be rendered as a template.
type Verbatim string

// scope holds the names that a template has set.
type scope struct {
	file   string
	names  map[string]Value
	macros map[string]*statement
	outer  *scope
}

func newScope(file string, outer *scope) *scope {
	return &scope{file: file, names: map[string]Value{}, macros: map[string]*statement{}, outer: outer}
}

// Render renders a template. Its error is [ErrUnsupported] or [ErrEndless].
func (e *Engine) Render(ctx context.Context, file source.File) ([]Piece, error) {
	e.ctx = ctx
	body, err := parse(string(file.Text))
	if err != nil {
		return nil, err
	}
	var out output
	e.run(body, newScope(file.Path, nil), &out)
	return out.pieces, e.err
}

// Evaluate returns a value with the templates in it rendered. Its error is [ErrEndless].
func (e *Engine) Evaluate(ctx context.Context, written Value) (Value, error) {
	e.ctx = ctx
	value := e.expand(written)
	return value, e.err
}

// Text returns a value as a template would print it. It returns false if any part of the value is unknown.
func (e *Engine) Text(v Value) (string, bool) {
	switch {
	case !e.allKnown(v):
		return "", false
	case v.Data == nil:
		return "", true
	}
	return v.str(), true
}

// spend counts some work, and reports whether the engine may go on.
func (e *Engine) spend(cost int) bool {
	e.work += min(cost, maxWork)
	switch {
	case e.work >= maxWork:
		e.fail(errTooMuchWork)
	case e.depth > maxDepth:
		e.fail(errTooDeep)
	case e.ctx.Err() != nil:
		e.fail(fmt.Errorf("%w: %w", ErrEndless, context.Cause(e.ctx)))
	}
	return e.err == nil
}

// allocate is [Engine.spend] for a new value of count times size bytes.
func (e *Engine) allocate(count, size int) bool {
	if count > 0 && size > maxOutput/count {
		e.fail(errTooLarge)
	}
	return e.spend(max(0, count) * size)
}

func (e *Engine) fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

// descend enters a level of recursion, and returns the function that leaves it.
func (e *Engine) descend() func() {
	e.depth++
	return func() { e.depth-- }
}

// allKnown reports whether some values, and everything in them, are known. If so, they are also small enough to print.
func (e *Engine) allKnown(values ...Value) bool {
	defer e.descend()()
	for _, v := range values {
		if !e.spend(stepCost) || !v.IsKnown() {
			return false
		}
		switch data := v.Data.(type) {
		case string:
			e.spend(len(data) * e.depth)
		case *List:
			if !e.allKnown(data.Items...) {
				return false
			}
		case *Dict:
			if slices.ContainsFunc(data.Pairs, func(p Pair) bool { return !e.allKnown(p.Key, p.Value) }) {
				return false
			}
		}
	}
	return e.err == nil
}

func (e *Engine) lookUp(name string, sc *scope) Value {
	for ; sc != nil; sc = sc.outer {
		if v, ok := sc.names[name]; ok {
			return v
		}
	}
	e.Used = append(e.Used, name)
	if v, ok := e.variables[name]; ok {
		return v
	}
	if e.variables == nil {
		e.variables = map[string]Value{}
	}
	e.variables[name] = unknown // in case the variable refers to itself
	outerDepth := e.uncertainDepth
	e.uncertainDepth = 0
	e.variables[name] = e.expand(e.Variable(name))
	e.uncertainDepth = outerDepth
	return e.variables[name]
}

// expand returns a copy of a variable's value, with the templates in it rendered.
func (e *Engine) expand(v Value) Value {
	defer e.descend()()
	if !e.spend(stepCost) {
		return unknown
	}
	switch data := v.Data.(type) {
	case Verbatim:
		v.Data = string(data)
	case string:
		if strings.Contains(data, "{{") || strings.Contains(data, "{%") || strings.Contains(data, "{#") {
			return e.expandText(data, v.At)
		}
	case *List:
		items := make([]Value, len(data.Items))
		for i, item := range data.Items {
			items[i] = e.expand(item)
		}
		v.Data = &List{Items: items}
	case *Dict:
		dict := &Dict{}
		for _, pair := range data.Pairs {
			dict.Set(pair.Key, e.expand(pair.Value))
		}
		v.Data = dict
	}
	return v
}

// expandText renders the template in a variable. If it prints a single value and nothing else, that value keeps
// its type and line.
func (e *Engine) expandText(text string, at source.Position) Value {
	result := unknown
	if body, err := parse(text); err == nil && e.spend(len(text)*stepCost) {
		var out output
		e.run(body, newScope(at.File, nil), &out)
		result = out.value()
		if out.printCount == 1 && len(out.pieces) == 1 {
			result = out.lastPrinted
		}
	}
	if errors.Is(e.err, ErrUnsupported) {
		e.err = nil
		result = unknown
	}
	if result.Data == (Undefined{}) {
		result = unknown
	}
	if result.At == (source.Position{}) {
		result.At = at
	}
	return result
}
