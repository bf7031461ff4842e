package policy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/kafvet/kafvet/cluster"
)

// timeLimit ends a policy that would run for ever. Built-in ones take well under a second.
const timeLimit = time.Minute

// Output is the result of one rule on one document.
type Output struct {
	Findings []Finding
	Unknown  []Unknown
	// Misses are the settings that it looked for and did not find.
	Misses []Miss
	// NothingToJudge is set by a built-in rule if the document has nothing for it to judge, and says why.
	NothingToJudge string
}

// Miss is a setting of a resource that a rule looked for and did not find.
type Miss struct {
	Resource cluster.Resource
	Key      string
}

// Eval runs the rule. It is safe to run many at once on one input.
func (p *Program) Eval(ctx context.Context, in Input, params map[string]json.RawMessage) (Output, error) {
	if err := p.set.Prepare([]*Program{p}); err != nil {
		return Output{}, err
	}
	if !slices.Contains(in.programs, p) {
		return Output{}, fmt.Errorf("rule %s was given an input that was made for other rules", p.ID)
	}
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	var out Output
	checked := map[string]bool{}
	record := func(resource, key *ast.Term) error {
		var miss Miss
		err := errors.Join(decodeResource(resource, &miss.Resource), decodeString(key, &miss.Key))
		// A computed key cannot be checked until the rule runs.
		needsCheck := !p.IsBuiltin() && miss.Resource.Kind != cluster.KindCluster && !checked[miss.Key]
		if err == nil && needsCheck {
			_, err = checkKey(miss.Resource.Kind, miss.Key)
			checked[miss.Key] = true
		}
		out.Misses = append(out.Misses, miss)
		return err
	}
	result, err := p.query.eval(withMissRecorder(ctx, record), in, params)
	if err == nil {
		err = out.decode(result)
	}
	if err != nil {
		return Output{}, p.evalError(ctx, err)
	}
	return out, nil
}

// prepare makes the query whose result [Output.decode] takes.
func (p *Program) prepare(compiler *ast.Compiler, store storage.Store) (err error) {
	path := func(name string) ast.Ref { return p.pkg.Path.Append(ast.StringTerm(name)) }
	unknown, nothingToJudge := "set()", "[]"
	if p.defines["unknown"] {
		unknown = path("unknown").String()
	}
	if p.defines["nothing_to_judge"] && p.IsBuiltin() {
		nothingToJudge = fmt.Sprintf("[reason | reason := %s]", path("nothing_to_judge"))
	}
	text := fmt.Sprintf("[%s, %s, %s]", path("findings"), unknown, nothingToJudge)
	p.query, err = newQuery(compiler, store, text, path("findings"), path("unknown"), path("nothing_to_judge"))
	return err
}

// EvalLibrary evaluates a rule of the library, and decodes its value as json.Unmarshal would.
func (s *Set) EvalLibrary(
	ctx context.Context, name string, doc *cluster.Document, params map[string]json.RawMessage, into any,
) error {
	q, err := s.libraryQuery(name)
	if err != nil {
		return err
	}
	result, err := q.eval(ctx, newInput(doc, q.reads), params)
	if err != nil {
		return err
	}
	return decodeJSON(result, into)
}

func (s *Set) libraryQuery(name string) (*query, error) {
	compileMu.Lock()
	defer compileMu.Unlock()
	if q := libraryQueries[name]; q != nil {
		return q, nil
	}
	compiler, err := s.compileWithLibrary(map[string]*ast.Module{}, name)
	if err != nil {
		return nil, err
	}
	rule := libraryRoot.Append(ast.StringTerm(name))
	libraryQueries[name], err = newQuery(compiler, noData, rule.String(), rule)
	return libraryQueries[name], err
}

func (p *Program) evalError(ctx context.Context, err error) error {
	evalErr, isEval := errors.AsType[*topdown.Error](err)
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return errorAt(p.pkg.Location, "rule %s did not finish within %s", p.ID, timeLimit)
	case ctx.Err() != nil:
		return errors.New("interrupted")
	case isEval && evalErr.Location != nil && (p.IsBuiltin() || !isBuiltinFile(evalErr.Location.File)):
		return errorAt(evalErr.Location, "rule %s failed: %s", p.ID, evalErr.Message)
	case isEval:
		message := strings.TrimPrefix(evalErr.Message, missingFunction.Name+": ")
		return errorAt(p.pkg.Location, "rule %s failed: %s", p.ID, message)
	}
	return errorAt(p.pkg.Location, "rule %s failed: %v", p.ID, err)
}
