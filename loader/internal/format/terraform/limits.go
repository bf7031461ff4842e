package terraform

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/dustin/go-humanize"

	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

const (
	// maxNesting is for brackets, for a chain of operators, and for values that each refer to the next.
	maxNesting = 1000
	// maxWeight is how much one expression may build; see [weigh].
	maxWeight    = 2_000_000
	bytesToValue = 16
	// maxExponent is that of a float64. Spelling out a number far past it would take for ever.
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

// chainsTooLong is the same for operators, each of which is a level of the syntax tree.
func chainsTooLong(text []byte) bool {
	if len(text) < 64<<10 { // too short to do harm, and not worth a second pass
		return false
	}
	tokens, _ := hclsyntax.LexConfig(text, "", hcl.InitialPos)
	type bracket struct {
		operators int
		isBrace   bool // within which the end of a line ends an expression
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
			if inner.operators++; inner.operators > maxNesting {
				return true
			}
		}
	}
	return false
}

// weigh counts the values within one, and so many bytes of text as one more. It stops once it is past maxWeight.
func weigh(v cty.Value) int {
	weight := 1
	switch {
	case iterable(v):
		for it := v.ElementIterator(); weight <= maxWeight && it.Next(); {
			_, element := it.Element()
			weight += weigh(element)
		}
	case v.IsKnown() && !v.IsNull() && v.Type() == cty.String:
		weight += len(v.AsString()) / bytesToValue
	}
	return weight
}

// meter stops an expression that multiplies without end. HCL has no such limit of its own.
type meter struct {
	// depth counts the terms under evaluation, and spent is what the loops of the outermost have built.
	depth, spent int
	// exceeded names the limit that was passed. It stays set for the rest of the root module, of which nothing more
	// is evaluated.
	exceeded string
}

// allows reports whether evaluation may go on, with a value of this weight.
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

// metered is a loop's collection or body. The parentheses keep it visible to HCL's walks.
type metered struct {
	*hclsyntax.ParenthesesExpr
	meter *meter
	// isBody means that its value is kept, and not only gone through.
	isBody bool
}

func (e *metered) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	v, diags := e.Expression.Value(ctx)
	weight := weigh(v)
	if !e.meter.allows(weight) {
		panic(errTooLarge) // the one way out of HCL's loops; [term.try] recovers
	}
	if e.isBody {
		e.meter.spent += weight
	} else if iterable(v) {
		e.meter.spent += v.LengthInt()
	}
	return v, diags
}

// watch puts the meter on the loops in a syntax tree, and makes its outsize numbers unknown.
func (m *meter) watch(tree hclsyntax.Node) {
	wrap := func(e hclsyntax.Expression, isBody bool) hclsyntax.Expression {
		return &metered{&hclsyntax.ParenthesesExpr{Expression: e, SrcRange: e.Range()}, m, isBody}
	}
	_ = hclsyntax.VisitAll(tree, func(n hclsyntax.Node) hcl.Diagnostics {
		switch e := n.(type) {
		case *hclsyntax.ForExpr:
			e.CollExpr, e.ValExpr = wrap(e.CollExpr, false), wrap(e.ValExpr, true)
		case *hclsyntax.LiteralValueExpr:
			if outsize(e.Val) {
				e.Val = cty.UnknownVal(cty.Number)
			}
		}
		return nil
	})
}

func outsize(v cty.Value) bool {
	if !v.IsKnown() || v.IsNull() || v.Type() != cty.Number {
		return false
	}
	exponent := v.AsBigFloat().MantExp(nil)
	return max(exponent, -exponent) > maxExponent
}

// growth has, for each function whose result can dwarf its arguments, about how much the result would weigh.
var growth = map[string]func(args []cty.Value) float64{
	"format":     padding,
	"formatlist": padding,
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
		source, _ := text(args[0])
		if docs := yamlnode.ReadLiteral("", []byte(source)); len(docs) > 0 && errors.Is(docs[len(docs)-1].Err, yamlnode.ErrAliases) {
			return maxWeight + 1
		}
		return 0
	},
}

var width = regexp.MustCompile(`%[-+# 0]*(?:\d*\.)?(\d{4,})`)

func padding(args []cty.Value) (weight float64) {
	format, _ := text(args[0])
	for _, m := range width.FindAllStringSubmatch(format, -1) {
		n, _ := strconv.ParseFloat(m[1], 64) // too many digits give infinity
		weight += n / bytesToValue
	}
	return weight
}

// guard makes a function fail before it builds too much.
func (m *meter) guard(f function.Function, growth func([]cty.Value) float64) function.Function {
	return function.New(&function.Spec{
		Params: f.Params(), VarParam: f.VarParam(), Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if len(args) > 0 && !m.allows(int(min(growth(args), maxWeight+1))) {
				return cty.NilVal, errTooLarge
			}
			return f.Call(args)
		},
	})
}
