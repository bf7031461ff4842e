package jinja

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/source"
)

// The limits of one engine. Work is counted roughly in the bytes that it allocates.
const (
	maxDepth  = 100
	maxOutput = 4 << 20
	maxWork   = 128 << 20
	stepCost  = 64
)

// ErrEndless is in the error for a template that goes past a limit.
var ErrEndless = errors.New("the template does not end")

var (
	errTooDeep  = fmt.Errorf("%w within the limit of %d levels", ErrEndless, maxDepth)
	errTooLarge = fmt.Errorf("%w within the limit of %d MiB for a value or for its output", ErrEndless, maxOutput>>20)
	errTooLong  = fmt.Errorf("%w before its loops pass the limit of %d MiB of values", ErrEndless, maxWork>>20)
)

// Engine evaluates templates with one set of variables.
type Engine struct {
	// Variable returns a variable as it is written. The engine evaluates the templates in it.
	Variable func(name string) Value
	// Include returns a template that another includes. If it is nil or returns false, the text is unknown.
	Include func(name string) (source.File, bool)
	// Used are the variables that have had a part in something known, with repeats.
	Used []string

	ctx         context.Context //nolint:containedctx // every step of the evaluation checks it
	err         error
	work, depth int
	variables   map[string]Value
	// uncertain counts the blocks around the current statement that may or may not be run.
	uncertain int
}

// Verbatim is the Data of a variable's text that is not to be taken for a template.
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
	value := e.evaluate(written)
	return value, e.err
}

// Text returns a value as a template prints it, if it is known throughout.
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
	switch e.work += min(cost, maxWork); {
	case e.work >= maxWork:
		e.fail(errTooLong)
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

// descend counts a level of recursion until the function that it returns is called.
func (e *Engine) descend() func() {
	e.depth++
	return func() { e.depth-- }
}

// allKnown reports whether values and all that is in them are known. If so, they are also small enough to print.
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

func (e *Engine) lookUp(name string, in *scope) Value {
	for ; in != nil; in = in.outer {
		if v, ok := in.names[name]; ok {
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
	e.variables[name] = unknown // for a variable that refers to itself
	uncertain := e.uncertain
	e.uncertain = 0
	e.variables[name] = e.evaluate(e.Variable(name))
	e.uncertain = uncertain
	return e.variables[name]
}

// evaluate returns a copy of a variable's value, with the templates in it rendered.
func (e *Engine) evaluate(v Value) Value {
	defer e.descend()()
	if !e.spend(stepCost) {
		return unknown
	}
	switch data := v.Data.(type) {
	case Verbatim:
		v.Data = string(data)
	case string:
		if strings.Contains(data, "{{") || strings.Contains(data, "{%") || strings.Contains(data, "{#") {
			return e.evaluateText(data, v.At)
		}
	case *List:
		items := make([]Value, len(data.Items))
		for i, item := range data.Items {
			items[i] = e.evaluate(item)
		}
		v.Data = &List{Items: items}
	case *Dict:
		dict := &Dict{}
		for _, pair := range data.Pairs {
			dict.Set(pair.Key, e.evaluate(pair.Value))
		}
		v.Data = dict
	}
	return v
}

// evaluateText renders a variable's text. If that prints one value and nothing else, the value keeps its type and line.
func (e *Engine) evaluateText(text string, at source.Position) Value {
	result := unknown
	if body, err := parse(text); err == nil && e.spend(len(text)*stepCost) {
		var out output
		e.run(body, newScope(at.File, nil), &out)
		if result = out.value(); out.prints == 1 && len(out.pieces) == 1 {
			result = out.printed
		}
	}
	if errors.Is(e.err, ErrUnsupported) {
		e.err, result = nil, unknown
	}
	if result.Data == (Undefined{}) {
		result = unknown
	}
	if result.At == (source.Position{}) {
		result.At = at
	}
	return result
}
