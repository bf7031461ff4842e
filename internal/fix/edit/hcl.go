package edit

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// hclReader finds the settings in Terraform's and OpenTofu's files.
type hclReader struct{ *File }

// readHCL records the file's settings. It records none if the file does not parse.
func (f *File) readHCL() {
	file, diagnostics := hclsyntax.ParseConfig([]byte(f.text), f.path, hcl.InitialPos)
	body, ok := file.Body.(*hclsyntax.Body)
	if diagnostics.HasErrors() || !ok {
		return
	}
	r := hclReader{f}
	r.readAttributes(body, nil)
	_ = hclsyntax.VisitAll(body, func(node hclsyntax.Node) hcl.Diagnostics { // the callback returns no diagnostics
		switch n := node.(type) {
		case *hclsyntax.Block:
			r.readBlock(n)
		case *hclsyntax.ObjectConsExpr:
			r.readObject(n)
		case *hclsyntax.TemplateExpr:
			if strings.HasPrefix(r.textAt(spanOf(n.Range())), "<<") {
				r.readEmbedded(n.Range().Start.Line+1, n.Range().End.Line-1)
			}
		}
		return nil
	})
}

var wholeReference = regexp.MustCompile(`^(?:\$\{|tostring\()?((?:var|local)\.[\w-]+)[})]?$`)

// Reference returns the var.NAME or local.NAME that is the whole value of a key on a line, or "".
func (f *File) Reference(line int, key string) string {
	if a := f.find(line, key); a != nil {
		if m := wholeReference.FindStringSubmatch(f.textAt(a.value)); m != nil {
			return m[1]
		}
	}
	return ""
}

// Definition returns the line that gives a reference its value or its default, or 0.
func (f *File) Definition(reference string) int { return f.definitions[reference] }

func spanOf(r hcl.Range) span { return span{r.Start.Byte, r.End.Byte} }

// literal returns the span of an expression without its quotes. It is zero if the expression takes several lines.
func (r hclReader) literal(expr hclsyntax.Expression) span {
	s := spanOf(expr.Range())
	switch {
	case expr.Range().Start.Line != expr.Range().End.Line:
		return span{}
	case strings.HasPrefix(r.textAt(s), `"`):
		return span{s.start + 1, s.end - 1}
	}
	return s
}

func (r hclReader) readAttributes(body *hclsyntax.Body, add adder) {
	for _, attribute := range body.Attributes {
		r.record(&assignment{key: spanOf(attribute.NameRange), value: r.literal(attribute.Expr), add: add})
	}
}

func (r hclReader) readBlock(block *hclsyntax.Block) {
	r.readAttributes(block.Body, func(settings []Setting) (Edit, error) {
		return r.addToBlock(block, blockArguments(settings))
	})
	for name, attribute := range block.Body.Attributes {
		if block.Type == "locals" {
			r.definitions["local."+name] = attribute.NameRange.Start.Line
		} else if block.Type == "variable" && name == "default" && len(block.Labels) == 1 {
			r.definitions["var."+block.Labels[0]] = attribute.NameRange.Start.Line
		}
	}
	if block.Type != "resource" || len(block.Labels) == 0 {
		return
	}
	switch line := block.TypeRange.Start.Line; block.Labels[0] {
	case "kafka_topic", "confluent_kafka_topic":
		r.declarations[line] = func(settings []Setting) (Edit, error) { return r.addConfigMap(block, settings) }
	case "aiven_kafka_topic":
		r.declarations[line] = func(settings []Setting) (Edit, error) { return r.addConfigBlock(block, settings) }
	}
}

func (r hclReader) readObject(object *hclsyntax.ObjectConsExpr) {
	for _, item := range object.Items {
		if key := r.literal(item.KeyExpr); key != (span{}) {
			r.record(&assignment{key: key, value: r.literal(item.ValueExpr), add: func(settings []Setting) (Edit, error) {
				return r.addToObject(object, settings), nil
			}})
		}
	}
}

// blockArguments formats settings as the arguments of a block.
func blockArguments(settings []Setting) []string {
	return formatEach(settings, func(s Setting) string {
		if !json.Valid([]byte(s.Value)) { // it is no number or boolean
			s.Value = strconv.Quote(s.Value)
		}
		return s.Key + " = " + s.Value
	})
}

// objectItems formats settings as the items of a map of strings. Keys are padded so that the equals signs line up.
func objectItems(settings []Setting, keyWidth int) []string {
	return formatEach(settings, func(s Setting) string {
		key := strconv.Quote(s.Key)
		return key + strings.Repeat(" ", max(1, keyWidth-len(key))) + "= " + strconv.Quote(s.Value)
	})
}

func (r hclReader) addToObject(object *hclsyntax.ObjectConsExpr, settings []Setting) Edit {
	whole := object.Range()
	if len(object.Items) == 0 {
		if whole.End.Line > whole.Start.Line {
			return r.insertBelow(whole.Start.Line, indented(r.indent(whole.End.Line)+"  ", objectItems(settings, 0)))
		}
		e := r.insert(whole.Start.Byte+1, " "+strings.Join(objectItems(settings, 0), ", ")+" ")
		e.Exclusive = true
		return e
	}
	last := object.Items[len(object.Items)-1]
	key, value := last.KeyExpr.Range(), last.ValueExpr.Range()
	if !r.startsLine(key.Start.Byte) || value.End.Line == whole.End.Line {
		return r.insert(value.End.Byte, ", "+strings.Join(objectItems(settings, 0), ", "))
	}
	keyWidth := key.End.Byte - key.Start.Byte + strings.IndexAny(r.text[key.End.Byte:], "=:")
	added := objectItems(settings, keyWidth)
	if strings.HasPrefix(r.text[value.End.Byte:], ",") {
		for i := range added {
			added[i] += ","
		}
	}
	return r.insertBelow(value.End.Line, indented(r.indent(key.Start.Line), added))
}

func (r hclReader) addToBlock(block *hclsyntax.Block, added []string) (Edit, error) {
	closing := block.CloseBraceRange.Start
	if !r.startsLine(closing.Byte) { // a block on one line takes one argument
		return Edit{}, ErrNoPlace
	}
	return r.insertBelow(closing.Line-1, indented(r.indent(closing.Line)+"  ", added)), nil
}

// addNested adds a new map or block inside a block. opening is its first line.
func (r hclReader) addNested(block *hclsyntax.Block, opening string, content []string) (Edit, error) {
	e, err := r.addToBlock(block, slices.Concat([]string{opening}, indented("  ", content), []string{"}"}))
	e.Exclusive = true
	return e, err
}

func (r hclReader) addConfigMap(topic *hclsyntax.Block, settings []Setting) (Edit, error) {
	config := topic.Body.Attributes["config"]
	if config == nil {
		return r.addNested(topic, "config = {", objectItems(settings, 0))
	}
	if object, ok := config.Expr.(*hclsyntax.ObjectConsExpr); ok {
		return r.addToObject(object, settings), nil
	}
	return Edit{}, ErrNoPlace
}

func (r hclReader) addConfigBlock(topic *hclsyntax.Block, settings []Setting) (Edit, error) {
	for _, block := range topic.Body.Blocks {
		if block.Type == "config" {
			return r.addToBlock(block, blockArguments(settings))
		}
		if slices.Equal(block.Labels, []string{"config"}) { // a dynamic block
			return Edit{}, ErrNoPlace
		}
	}
	return r.addNested(topic, "config {", blockArguments(settings))
}
