package terraform

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// move is a moved block.
type move struct{ from, to string }

func (m *module) addMove(body *hclsyntax.Body) {
	if mv := (move{addressIn(body, "from"), addressIn(body, "to")}); mv.from != "" && mv.to != "" {
		m.moves = append(m.moves, mv)
	}
}

// originalAddress returns the address that an instance had before all the moves.
func originalAddress(address string, moves []move) string {
	for i, mv := range moves {
		rest, ok := strings.CutPrefix(address, mv.to)
		isMoved := ok && (rest == "" || rest[0] == '.' || rest[0] == '[' && mv.keepsKeys())
		if isMoved {
			return originalAddress(mv.from+rest, slices.Concat(moves[:i], moves[i+1:]))
		}
	}
	return address
}

// keepsKeys reports whether the move covers a whole block, so that each instance keeps its key.
func (mv move) keepsKeys() bool { return !strings.HasSuffix(mv.from, "]") }

// addressIn returns the address that an attribute holds, or "".
func addressIn(body *hclsyntax.Body, name string) string {
	attribute := body.Attributes[name]
	if attribute == nil {
		return ""
	}
	return address(attribute.Expr)
}

// address returns an expression as an address, or "" if it is not one.
func address(expr hcl.Expression) string {
	steps, _ := hcl.AbsTraversalForExpr(expr)
	return traversalText(steps)
}

// traversalText returns steps as they are written in an address.
func traversalText(steps hcl.Traversal) string {
	var address strings.Builder
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			address.WriteString(step.Name)
		case hcl.TraverseAttr:
			address.WriteString("." + step.Name)
		case hcl.TraverseIndex:
			address.WriteString(subscript(step.Key))
		}
	}
	return address.String()
}

// subscript returns an instance's key as it is written in an address, such as [0] or ["eu"].
func subscript(key cty.Value) string {
	s, _ := asString(key)
	if key.Type() == cty.String {
		s = strconv.Quote(s)
	}
	return "[" + s + "]"
}
