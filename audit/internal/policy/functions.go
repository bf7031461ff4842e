package policy

import (
	"context"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/types"
)

// customFunction is a function that Rego can call, and that is written in Go.
type customFunction struct {
	*rego.Function
	call rego.BuiltinDyn
}

// customFunctions are those that kafvet adds to OPA's. .regal/config.yaml declares them too.
var customFunctions = []customFunction{
	{missingFunction, recordMiss}, {whereFunction, findWhere}, {valuesFunction, findValues},
}

func (f customFunction) declaration() *ast.Builtin { return &ast.Builtin{Name: f.Name, Decl: f.Decl} }

func (f customFunction) option() func(*rego.Rego) { return rego.FunctionDyn(f.Function, f.call) }

// missingFunction is what lib.setting calls when a value is not there. Its result is always undefined,
// but it records the miss, so that a missing value cannot be taken for a pass.
var missingFunction = &rego.Function{
	Name: "kafvet.missing",
	Decl: types.NewFunction(types.Args(types.A, types.S), types.A),
}

type (
	missRecorder    func(resource, key *ast.Term) error
	missRecorderKey struct{}
)

func withMissRecorder(ctx context.Context, record missRecorder) context.Context {
	return context.WithValue(ctx, missRecorderKey{}, record)
}

// recordMiss does nothing in a Rego test or in [Set.EvalLibrary], which set no recorder.
func recordMiss(ctx rego.BuiltinContext, args []*ast.Term) (*ast.Term, error) {
	if record, ok := ctx.Context.Value(missRecorderKey{}).(missRecorder); ok {
		return nil, record(args[0], args[1])
	}
	return nil, nil
}
