package policy

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/storage"
)

// query is a Rego query, compiled once for any number of documents.
type query struct {
	text     string
	prepared rego.PreparedEvalQuery
	reads    *selection
}

// newQuery compiles a query. It must refer only to the given rules, as they decide what part of the input it gets.
func newQuery(compiler *ast.Compiler, store storage.Store, text string, rules ...ast.Ref) (*query, error) {
	options := []func(*rego.Rego){
		rego.Query(text),
		rego.Compiler(compiler),
		rego.Store(store),
		rego.StrictBuiltinErrors(true), // or else an error would be a pass
		rego.GenerateJSON(func(term *ast.Term, _ *rego.EvalContext) (any, error) { return term, nil }),
	}
	for _, f := range customFunctions {
		options = append(options, f.option())
	}
	prepared, err := rego.New(options...).PrepareForEval(context.Background())
	if err != nil {
		return nil, err
	}
	return &query{text, prepared, selectionOf(compiler, rules...)}, nil
}

func (q *query) eval(ctx context.Context, in Input, params map[string]json.RawMessage) (*ast.Term, error) {
	ctx = context.WithValue(ctx, topicTableKey{}, in.topics)
	results, err := q.prepared.Eval(ctx, rego.EvalParsedInput(in.value(q.reads, params)))
	if err != nil {
		return nil, err
	}
	if len(results) != 1 {
		return nil, fmt.Errorf("%s is undefined", q.text)
	}
	term, _ := results[0].Expressions[0].Value.(*ast.Term)
	return term, nil
}
