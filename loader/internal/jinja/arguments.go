package jinja

import (
	"maps"
	"slices"

	"github.com/nikolalohinski/gonja/v2/nodes"
)

// arguments are the arguments of a call, a filter or a test.
type arguments struct {
	positional []Value
	named      map[string]Value
}

func (e *Engine) evalArguments(positional []nodes.Expression, named map[string]nodes.Expression, sc *scope) arguments {
	args := arguments{positional: e.evalAll(positional, sc)}
	if len(named) > 0 {
		args.named = map[string]Value{}
	}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		args.named[name] = e.eval(named[name], sc)
	}
	return args
}

// get returns the argument at an index, or else the one with a name, or else the fallback.
func (a arguments) get(index int, name string, fallback Value) Value {
	if index < len(a.positional) {
		return a.positional[index]
	}
	if v, ok := a.named[name]; ok {
		return v
	}
	return fallback
}

func (a arguments) count() int { return len(a.positional) + len(a.named) }

// texts returns the arguments, if they are all positional and strings.
func (a arguments) texts() (texts []string, ok bool) {
	for _, v := range a.positional {
		if text, ok := v.Data.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts, len(texts) == a.count()
}
