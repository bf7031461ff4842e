package policy

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/tester"
	"github.com/open-policy-agent/opa/v1/types"
)

// judgeFunction is kafvet.judge(rule, document), through which a test sees a rule's result as a user would.
var judgeFunction = &rego.Function{
	Name: "kafvet.judge",
	Decl: types.NewFunction(types.Args(types.S, types.A), types.A),
}

// Judge implements kafvet.judge. It takes the document as JSON, and returns a value that can be encoded as JSON.
type Judge func(ctx context.Context, rule string, document []byte) (any, error)

// TestResult is how one Rego test ended.
type TestResult struct {
	Package, Name string
	Location      Location
	Passed        bool
	// Output is what it printed, and then its error, if it had one.
	Output string
}

// Test runs the tests in some sources, by file, with the rules, the library and the user's data loaded.
func (s *Set) Test(ctx context.Context, sources map[string]string, judge Judge) ([]TestResult, error) {
	judgeBuiltin := customFunction{judgeFunction, judge.builtin}
	allowed := *capabilities()
	allowed.Builtins = append(slices.Clone(allowed.Builtins), judgeBuiltin.declaration())
	texts, modules := maps.Clone(s.texts), map[string]*ast.Module{}
	maps.Copy(texts, sources)
	for _, file := range slices.Sorted(maps.Keys(texts)) {
		options := ast.ParserOptions{Capabilities: &allowed, ProcessAnnotation: sources[file] == ""}
		var err error
		if modules[file], err = ast.ParseModuleWithOpts(file, texts[file], options); err != nil {
			return nil, firstError(file, err)
		}
	}
	var builtins []*tester.Builtin
	for _, f := range append(slices.Clone(customFunctions), judgeBuiltin) {
		builtins = append(builtins, &tester.Builtin{Decl: f.declaration(), Func: f.option()})
	}
	finished, err := tester.NewRunner().
		SetCompiler(ast.NewCompiler().WithCapabilities(&allowed).WithEnablePrintStatements(true)).
		SetModules(modules).SetStore(s.store).SetTimeout(timeLimit).CapturePrintOutput(true).RaiseBuiltinErrors(true).
		AddCustomBuiltins(builtins).
		RunTests(ctx, nil)
	if err != nil {
		return nil, firstError("tests", err)
	}
	var results []TestResult
	for r := range finished {
		if r.Skip {
			continue
		}
		output := string(r.Output)
		if r.Error != nil {
			output += r.Error.Error()
		}
		results = append(results, TestResult{
			Package: strings.TrimPrefix(r.Package, "data."), Name: r.Name, Location: Location{r.Location.File, r.Location.Row},
			Passed: r.Pass(), Output: strings.TrimSpace(output),
		})
	}
	return results, nil
}

func (j Judge) builtin(ctx rego.BuiltinContext, args []*ast.Term) (*ast.Term, error) {
	var id string
	var text json.RawMessage
	if err := decodeString(args[0], &id); err != nil {
		return nil, err
	}
	if err := decodeJSON(args[1], &text); err != nil {
		return nil, err
	}
	answer, err := j(ctx.Context, id, text)
	if err != nil {
		return nil, err
	}
	value, err := ast.InterfaceToValue(answer)
	return ast.NewTerm(value), err
}
