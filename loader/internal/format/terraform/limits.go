package terraform

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

const (
	// maxNesting limits the depth of brackets, and the length of a chain of operators or of references.
	maxNesting = 1000
	// maxWeight is how much one expression may build; see [weigh].
	maxWeight     = 2_000_000
	bytesPerValue = 16
	// maxExponent is the largest exponent of a float64. A number far past it would take too long to print.
	maxExponent = 1024
)

var errTooLarge = errors.New("too large")

// nestsTooDeep reports whether the brackets in a text could exhaust a parser's stack.
func nestsTooDeep(text []byte) bool {
	depth := 0
	return bytes.ContainsFunc(text, func(r rune) bool {
		switch r {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth = max(0, depth-1)
		}
		return depth > maxNesting
	})
}

// chainsTooLong is like nestsTooDeep for chains of operators. Each operator adds a level to the syntax tree.
func chainsTooLong(text []byte) bool {
	if len(text) < 64<<10 { // too short to do harm, and not worth a second pass
		return false
	}
	tokens, _ := hclsyntax.LexConfig(text, "", hcl.InitialPos)
	type bracket struct {
		operators int
		isBrace   bool // within braces, a newline ends an expression
	}
	open := []bracket{{isBrace: true}}
	for _, token := range tokens {
		switch inner := &open[len(open)-1]; token.Type {
		case hclsyntax.TokenOParen, hclsyntax.TokenOBrack, hclsyntax.TokenOBrace:
			open = append(open, bracket{isBrace: token.Type == hclsyntax.TokenOBrace})
		case hclsyntax.TokenCParen, hclsyntax.TokenCBrack, hclsyntax.TokenCBrace:
			open = open[:max(1, len(open)-1)]
		case hclsyntax.TokenComma, hclsyntax.TokenEqual, hclsyntax.TokenNewline:
			if inner.isBrace || token.Type != hclsyntax.TokenNewline {
				inner.operators = 0
			}
		case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenPlus, hclsyntax.TokenStar, hclsyntax.TokenSlash,
			hclsyntax.TokenAnd, hclsyntax.TokenOr, hclsyntax.TokenQuestion:
			inner.operators++
			if inner.operators > maxNesting {
				return true
			}
		}
	}
	return false
}

// weigh estimates the size of a value. Each value in it counts as one, as does each bytesPerValue bytes of a string. It
// stops counting once it is past maxWeight.
func weigh(v cty.Value) int {
	weight := 1
	switch {
	case iterable(v):
		for it := v.ElementIterator(); weight <= maxWeight && it.Next(); {
			_, element := it.Element()
			weight += weigh(element)
		}
	case v.IsKnown() && !v.IsNull() && v.Type() == cty.String:
		weight += len(v.AsString()) / bytesPerValue
	}
	return weight
}

// meter stops an expression that grows without bound. HCL has no such limit of its own.
type meter struct {
	// depth counts the terms under evaluation. spent is the weight that loops have built within the outermost one.
	depth, spent int
	// exceeded names the limit that was passed. Once it is set, nothing more of the root module is evaluated.
	exceeded string
}

// allows reports whether evaluation may go on after it has built a value of this weight.
func (m *meter) allows(weight int) bool {
	switch {
	case m.exceeded != "":
	case m.depth > maxNesting:
		m.exceeded = fmt.Sprint(maxNesting, " references in a chain")
	case max(m.spent, weight) > maxWeight:
		m.exceeded = humanize.Comma(maxWeight) + " values"
	}
	return m.exceeded == ""
}

// meteredExpr wraps a loop's collection or body. It embeds parentheses so that HCL's walks still visit the expression.
type meteredExpr struct {
	*hclsyntax.ParenthesesExpr
	meter *meter
	// isBody means that the loop keeps the value. A collection is only iterated over.
	isBody bool
}

func (e *meteredExpr) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	v, diags := e.Expression.Value(ctx)
	weight := weigh(v)
	if !e.meter.allows(weight) {
		panic(errTooLarge) // the only way out of HCL's loops; [term.try] recovers
	}
	if e.isBody {
		e.meter.spent += weight
	} else if iterable(v) {
		e.meter.spent += v.LengthInt()
	}
	return v, diags
}

// instrument attaches the meter to the loops in a syntax tree, and makes the tree's extreme numbers unknown.
func (m *meter) instrument(tree hclsyntax.Node) {
	wrap := func(e hclsyntax.Expression, isBody bool) hclsyntax.Expression {
		return &meteredExpr{&hclsyntax.ParenthesesExpr{Expression: e, SrcRange: e.Range()}, m, isBody}
	}
	_ = hclsyntax.VisitAll(tree, func(n hclsyntax.Node) hcl.Diagnostics {
		switch e := n.(type) {
		case *hclsyntax.ForExpr:
			e.CollExpr, e.ValExpr = wrap(e.CollExpr, false), wrap(e.ValExpr, true)
		case *hclsyntax.LiteralValueExpr:
			if isExtremeNumber(e.Val) {
				e.Val = cty.UnknownVal(cty.Number)
			}
		}
		return nil
	})
}

func isExtremeNumber(v cty.Value) bool {
	if !v.IsKnown() || v.IsNull() || v.Type() != cty.Number {
		return false
	}
	exponent := v.AsBigFloat().MantExp(nil)
	return max(exponent, -exponent) > maxExponent
}

// resultWeights estimates the weight of the result, for each function whose result can be far larger than its
// arguments.
var resultWeights = map[string]func(args []cty.Value) float64{
	"format":     paddingWeight,
	"formatlist": paddingWeight,
	"setproduct": func(args []cty.Value) float64 {
		product := float64(len(args))
		for _, arg := range args {
			if iterable(arg) {
				product *= float64(arg.LengthInt())
			}
		}
		return product
	},
	"replace": func(args []cty.Value) float64 {
		return float64(weigh(args[0])) * float64(weigh(args[len(args)-1])-1)
	},
	"join": func(args []cty.Value) float64 {
		return float64(weigh(args[0])-1) * float64(weigh(cty.TupleVal(args[1:])))
	},
	"yamldecode": func(args []cty.Value) float64 {
		source, _ := asString(args[0])
		docs := yamlnode.ReadLiteral("", []byte(source))
		if len(docs) > 0 && errors.Is(docs[len(docs)-1].Err, yamlnode.ErrAliases) {
			return maxWeight + 1
		}
		return 0
	},
}

var wideFormatVerb = regexp.MustCompile(`%[-+# 0]*(?:\d*\.)?(\d{4,})`)

func paddingWeight(args []cty.Value) (weight float64) {
	format, _ := asString(args[0])
	for _, m := range wideFormatVerb.FindAllStringSubmatch(format, -1) {
		n, _ := strconv.ParseFloat(m[1], 64) // too many digits give infinity
		weight += n / bytesPerValue
	}
	return weight
}

// guard makes a function fail before it builds too much.
func (m *meter) guard(f function.Function, resultWeight func([]cty.Value) float64) function.Function {
	return function.New(&function.Spec{
		Params: f.Params(), VarParam: f.VarParam(), Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if len(args) > 0 && !m.allows(int(min(resultWeight(args), maxWeight+1))) {
				return cty.NilVal, errTooLarge
			}
			return f.Call(args)
		},
	})
}
