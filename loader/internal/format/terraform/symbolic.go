package terraform

import (
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

const (
	// maxPrintedExprs limits the number of expressions in the text of one unknown value.
	maxPrintedExprs = 200
	// maxPrintedString is the length of the longest string that such a text shows in full.
	maxPrintedString = 100
)

var operators = map[*hclsyntax.Operation]string{
	hclsyntax.OpLogicalOr: "||", hclsyntax.OpLogicalAnd: "&&", hclsyntax.OpLogicalNot: "!", hclsyntax.OpNegate: "-",
	hclsyntax.OpEqual: "==", hclsyntax.OpNotEqual: "!=", hclsyntax.OpGreaterThan: ">", hclsyntax.OpLessThan: "<",
	hclsyntax.OpGreaterThanOrEqual: ">=", hclsyntax.OpLessThanOrEqual: "<=", hclsyntax.OpAdd: "+",
	hclsyntax.OpSubtract: "-", hclsyntax.OpMultiply: "*", hclsyntax.OpDivide: "/", hclsyntax.OpModulo: "%",
}

// exprPrinter prints an unknown value as a template, such as User:${confluent_service_account.app.id}. It replaces
// variables and locals with their definitions, so the text changes with the value and not with the layout of the files.
type exprPrinter struct {
	steps int
	// incomplete means that an edit to the files could change the value without changing the text.
	incomplete bool
}

// symbolicText returns a known value as text, and an unknown value as a template. complete means that the text shows
// everything that the files say about the value.
func (n *node) symbolicText() (_ string, complete bool) {
	switch {
	case n.unknown() == "":
		return n.known(), true
	case n.enclosing.expr == nil:
		return "", false
	}
	var p exprPrinter
	printed := p.template(n.enclosing)
	return printed, !p.incomplete
}

func (p *exprPrinter) template(t term) string {
	if known, ok := asString(t.value()); ok {
		return known
	}
	t = t.resolve()
	template, ok := t.expr.(*hclsyntax.TemplateExpr)
	p.steps++
	if !ok || p.steps > maxPrintedExprs {
		return "${" + p.expression(t) + "}"
	}
	var parts strings.Builder
	for _, part := range template.Parts {
		parts.WriteString(p.template(t.sub(part)))
	}
	return parts.String()
}

func (p *exprPrinter) omitted() string {
	p.incomplete = true
	return "..."
}

func (p *exprPrinter) expression(t term) string {
	p.steps++
	if p.steps > maxPrintedExprs {
		return p.omitted()
	}
	if v := t.value(); v.IsWhollyKnown() {
		return constantText(v)
	}
	t = t.resolve()
	part := func(expr hclsyntax.Expression) string { return p.expression(t.sub(expr)) }
	switch e := t.expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return p.reference(t.env, e.Traversal)
	case *hclsyntax.RelativeTraversalExpr:
		return part(e.Source) + traversalText(e.Traversal)
	case *hclsyntax.IndexExpr:
		return part(e.Collection) + "[" + part(e.Key) + "]"
	case *hclsyntax.SplatExpr:
		return part(e.Source) + "[*]" + part(e.Each)
	case *hclsyntax.AnonSymbolExpr:
		return ""
	case *hclsyntax.TemplateExpr:
		return `"` + p.template(t) + `"`
	case *hclsyntax.TupleConsExpr:
		return "[" + p.list(t, e.Exprs) + "]"
	case *hclsyntax.ConditionalExpr:
		return "(" + part(e.Condition) + " ? " + part(e.TrueResult) + " : " + part(e.FalseResult) + ")"
	case *hclsyntax.BinaryOpExpr:
		return "(" + part(e.LHS) + " " + operators[e.Op] + " " + part(e.RHS) + ")"
	case *hclsyntax.UnaryOpExpr:
		return operators[e.Op] + part(e.Val)
	case *hclsyntax.ForExpr:
		return p.loop(t, e)
	case *hclsyntax.FunctionCallExpr:
		if name := strings.TrimPrefix(e.Name, "core::"); name != "sensitive" {
			return name + "(" + p.list(t, e.Args) + ")"
		}
	}
	return p.omitted()
}

func (p *exprPrinter) list(t term, exprs []hclsyntax.Expression) string {
	items := make([]string, len(exprs))
	for i, expr := range exprs {
		items[i] = p.expression(t.sub(expr))
	}
	return strings.Join(items, ", ")
}

func (p *exprPrinter) loop(t term, e *hclsyntax.ForExpr) string {
	variable := &binding{value: cty.DynamicVal}
	inner := term{env: t.env.with(map[string]*binding{e.KeyVar: variable, e.ValVar: variable}), at: t.at}
	names := strings.TrimPrefix(e.KeyVar+", "+e.ValVar, ", ")
	printed := "[for " + names + " in " + p.expression(t.sub(e.CollExpr)) + " : "
	if e.KeyExpr != nil {
		printed += p.expression(inner.sub(e.KeyExpr)) + " => "
	}
	printed += p.expression(inner.sub(e.ValExpr))
	if e.CondExpr != nil {
		printed += " if " + p.expression(inner.sub(e.CondExpr))
	}
	return printed + "]"
}

// reference returns the address that a traversal leads to, as it was before any moved block.
func (p *exprPrinter) reference(e *env, steps hcl.Traversal) string {
	ref := e.lookupReference(steps)
	switch {
	case ref.source.expr != nil:
		return p.expression(ref.source) + traversalText(ref.rest)
	case e.names[ref.root] != nil && ref.cause == unknownCause{}: // a variable of a loop that is being printed
		return traversalText(steps)
	case ref.cause.sensitive, e.names[ref.root] != nil, e.names[ref.root+"."+ref.name] != nil:
		p.incomplete = true
	}
	return originalAddress(e.scope.prefix+traversalText(steps), e.scope.moves)
}

// constantText prints a known value within an expression. A collection or a long string, which may be a whole file, is
// shown as a digest.
func constantText(v cty.Value) string {
	switch s, ok := asString(v); {
	case v.IsNull():
		return "null"
	case !ok || len(s) > maxPrintedString:
		return fmt.Sprintf("<value %.4x>", sha256.Sum256([]byte(v.GoString())))
	case v.Type() == cty.String:
		return strconv.Quote(s)
	default:
		return s
	}
}
