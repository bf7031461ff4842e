package terraform

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
)

// labelCounts gives the number of labels of each top-level block that is read.
var labelCounts = map[string]int{
	"resource": 2, "module": 1, "output": 1, "provider": 1, "variable": 1, "locals": 0, "moved": 0, "removed": 0,
}

// nestedBlocks names the blocks within the resources that are read. In JSON, a block looks the same as a map.
var nestedBlocks = []string{
	"broker_node_group_info", "client_authentication", "configuration_info", "content", "encryption_in_transit",
	"encryption_info", "kafka", "kafka_cluster", "kafka_user_config", "sasl", "tag", "tls",
}

// jsonFile translates a file in Terraform's JSON syntax to the native syntax tree, so that both are evaluated and
// traced alike. Every node keeps the line that it has in the JSON.
type jsonFile struct{ diags hcl.Diagnostics }

func parseJSON(text []byte, name string) (*hclsyntax.Body, hcl.Diagnostics) {
	root, diags := hcljson.ParseExpression(text, name)
	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}}
	if diags.HasErrors() {
		return body, diags
	}
	var f jsonFile
	for _, object := range f.objects(root) {
		for _, member := range members(object) {
			if isVars(name) {
				f.addAttribute(body, member, f.expression(member.value, false))
			} else if count, ok := labelCounts[member.name]; ok {
				body.Blocks = append(body.Blocks, f.blocks(member.name, nil, count, member, "")...)
			}
		}
	}
	return body, f.diags
}

// member is a property of a JSON object.
type member struct {
	name  string
	at    hcl.Range
	value hcl.Expression
}

// members returns an object's properties, without the "//" comments.
func members(object hcl.Expression) (all []member) {
	pairs, _ := hcl.ExprMap(object)
	for _, pair := range pairs {
		if name := literal(pair.Key); name != "//" {
			all = append(all, member{name, pair.Key.Range(), pair.Value})
		}
	}
	return all
}

func (f *jsonFile) fail(at hcl.Range, summary string) {
	f.diags = append(f.diags, &hcl.Diagnostic{Severity: hcl.DiagError, Summary: summary, Subject: &at})
}

// objects returns the objects at a point where blocks or their labels belong. JSON allows one, or an array of them.
func (f *jsonFile) objects(value hcl.Expression) []hcl.Expression {
	list, diags := hcl.ExprList(value)
	if diags.HasErrors() {
		list = []hcl.Expression{value}
	}
	return slices.DeleteFunc(list, func(item hcl.Expression) bool {
		_, diags := hcl.ExprMap(item)
		if diags.HasErrors() {
			if v, _ := item.Value(nil); !v.IsNull() {
				f.fail(item.Range(), "Incorrect JSON value type")
			}
		}
		return diags.HasErrors()
	})
}

// blocks returns the blocks under a property. labelsLeft is the number of levels of labels still to read. kind is the
// type of the resource that the blocks are in, or "".
func (f *jsonFile) blocks(blockType string, labels []string, labelsLeft int, m member, kind string) hclsyntax.Blocks {
	var blocks hclsyntax.Blocks
	for _, object := range f.objects(m.value) {
		if labelsLeft > 0 {
			for _, label := range members(object) {
				withLabel := append(slices.Clip(labels), label.name)
				blocks = append(blocks, f.blocks(blockType, withLabel, labelsLeft-1, label, kind)...)
			}
			continue
		}
		if blockType == "resource" {
			kind = labels[0]
		}
		blocks = append(blocks, &hclsyntax.Block{
			Type: blockType, Labels: labels, Body: f.body(object, blockType, kind),
			TypeRange: m.at, CloseBraceRange: object.Range(),
		})
	}
	return blocks
}

func (f *jsonFile) body(object hcl.Expression, blockType, kind string) *hclsyntax.Body {
	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}, SrcRange: object.Range()}
	for _, m := range members(object) {
		switch isRead := evaluatedArguments[kind] != nil; {
		case isRead && m.name == "dynamic":
			body.Blocks = append(body.Blocks, f.blocks(m.name, nil, 1, m, kind)...)
		case isRead && slices.Contains(nestedBlocks, m.name), kind == aivenTopic && m.name == "config":
			body.Blocks = append(body.Blocks, f.blocks(m.name, nil, 0, m, kind)...)
		case m.name == "lifecycle" && (blockType == "removed" || blockType == "resource" && isRead):
			body.Blocks = append(body.Blocks, f.blocks(m.name, nil, 0, m, "")...)
		case kind != "" && !isRead && body.Attributes[m.name] != nil: // it may be a block, which can be repeated
		case blockType == "moved", blockType == "removed" && m.name == "from",
			blockType == "variable" && m.name == "type", blockType == "dynamic" && m.name == "iterator":
			expr, diags := hclsyntax.ParseExpression([]byte(literal(m.value)), m.at.Filename, m.value.Range().Start)
			f.diags = append(f.diags, diags...)
			f.addAttribute(body, m, expr)
		default:
			f.addAttribute(body, m, f.expression(m.value, blockType != "variable"))
		}
	}
	return body
}

func (f *jsonFile) addAttribute(body *hclsyntax.Body, m member, expr hclsyntax.Expression) {
	if body.Attributes[m.name] != nil {
		f.fail(m.at, "Duplicate argument")
	}
	whole := hcl.RangeBetween(m.at, m.value.Range())
	body.Attributes[m.name] = &hclsyntax.Attribute{Name: m.name, Expr: expr, NameRange: m.at, SrcRange: whole}
}

// expression translates a value. Its strings are templates, except in variable blocks and tfvars files.
func (f *jsonFile) expression(value hcl.Expression, templates bool) hclsyntax.Expression {
	at := value.Range()
	if pairs, diags := hcl.ExprMap(value); !diags.HasErrors() {
		object := &hclsyntax.ObjectConsExpr{SrcRange: at, OpenRange: at}
		for _, pair := range pairs {
			object.Items = append(object.Items, hclsyntax.ObjectConsItem{
				KeyExpr: f.expression(pair.Key, templates), ValueExpr: f.expression(pair.Value, templates),
			})
		}
		return object
	}
	if items, diags := hcl.ExprList(value); !diags.HasErrors() {
		tuple := &hclsyntax.TupleConsExpr{SrcRange: at, OpenRange: at}
		for _, item := range items {
			tuple.Exprs = append(tuple.Exprs, f.expression(item, templates))
		}
		return tuple
	}
	v, _ := value.Value(nil)
	if templates && v.Type() == cty.String && strings.Contains(v.AsString(), "{") {
		return f.template([]byte(v.AsString()), at)
	}
	return &hclsyntax.LiteralValueExpr{Val: v, SrcRange: at}
}

func (f *jsonFile) template(text []byte, at hcl.Range) hclsyntax.Expression {
	if nestsTooDeep(text) || chainsTooLong(slices.Concat([]byte(`"`), text)) {
		f.fail(at, fmt.Sprintf("Template nests past the limit of %d levels", maxNesting))
		return &hclsyntax.LiteralValueExpr{Val: cty.DynamicVal, SrcRange: at}
	}
	expr, diags := hclsyntax.ParseTemplate(text, at.Filename, at.Start)
	if diags.HasErrors() {
		f.fail(at, diags[0].Summary)
	}
	if slices.Contains(text, '\n') {
		return &escapedLines{&hclsyntax.ParenthesesExpr{Expression: expr, SrcRange: at}}
	}
	return expr
}

// escapedLines is a multi-line template in one JSON string. Its parts have line numbers that do not match the file's,
// so tracing stops here.
type escapedLines struct{ *hclsyntax.ParenthesesExpr }
