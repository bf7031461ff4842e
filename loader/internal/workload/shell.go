package workload

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/kafvet/kafvet/loader/internal/image"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

var (
	writeRedirects  = []syntax.RedirOperator{syntax.RdrOut, syntax.AppOut, syntax.RdrClob, syntax.RdrAll, syntax.AppAll}
	backslashEscape = regexp.MustCompile(`\\(.)`)
)

// followScript records the effects of every command in a shell script, whatever its conditions. It runs nothing.
func (c *container) followScript(text string, field yamlnode.Field) {
	s := &c.script
	s.shellCount++
	parsed, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil || s.shellCount > maxScripts || len(text) > maxValueLength {
		s.isOpaque = true
		s.literals = append(s.literals, text)
		return
	}
	isOutermost := s.shellCount == 1
	syntax.Walk(parsed, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Lit:
			s.literals = append(s.literals, node.Value)
		case *syntax.SglQuoted:
			s.literals = append(s.literals, node.Value)
		case *syntax.FuncDecl:
			s.functions = append(s.functions, node.Name.Value)
		case *syntax.Redirect:
			writesFile := slices.Contains(writeRedirects, node.Op) && !strings.HasPrefix(node.Word.Lit(), "/dev/")
			s.isOpaque = s.isOpaque || writesFile
		case *syntax.DeclClause:
			if isOutermost && c.isUnconditionalExport(node, parsed) {
				c.export(node.Args, field)
			} else {
				c.followAssignments(node.Args, field, node.Variant.Value != "local")
			}
		case *syntax.CallExpr:
			c.followAssignments(node.Assigns, field, len(node.Args) > 0)
			var words []word
			for _, arg := range node.Args {
				words = append(words, c.expandWord(arg, field)...)
			}
			c.followCommand(words)
		}
		return true
	})
}

// isUnconditionalExport reports whether a declaration is a plain export that always runs before Kafka starts. No export
// counts once the script has defined a function, as a later call of that function may undo it.
func (c *container) isUnconditionalExport(decl *syntax.DeclClause, parsed *syntax.File) bool {
	s := &c.script
	isTopLevel := slices.ContainsFunc(parsed.Stmts, func(stmt *syntax.Stmt) bool {
		return stmt.Cmd == decl && !stmt.Background
	})
	isPlain := !slices.ContainsFunc(decl.Args, func(a *syntax.Assign) bool {
		return a.Name == nil || a.Value == nil || a.Append
	})
	hasStarted := s.runsEntrypoint || s.serverStarts > 0
	return decl.Variant.Value == "export" && isTopLevel && isPlain && !hasStarted && len(s.functions) == 0
}

// export sets variables to the values that are written. The shell expands them all before it sets any.
func (c *container) export(assignments []*syntax.Assign, field yamlnode.Field) {
	var variables []image.Variable
	for _, a := range assignments {
		line := field.EmbeddedLine(int(a.Pos().Line()), a.Name.Value)
		value := c.evaluate(a.Value.Parts)
		variables = append(variables, image.Variable{Name: a.Name.Value, Value: value, File: field.Path(), Line: line})
	}
	for _, v := range variables {
		c.Env.Set(v)
	}
}

// followAssignments records the assignments that reach Kafka: exports, and changes to an already exported variable.
func (c *container) followAssignments(assignments []*syntax.Assign, field yamlnode.Field, exports bool) {
	for _, a := range assignments {
		if a.Name == nil {
			isFlag := a.Value != nil && strings.HasPrefix(a.Value.Lit(), "-")
			c.script.isOpaque = c.script.isOpaque || !isFlag
			continue
		}
		if _, isExported := c.Env.Get(a.Name.Value); exports || isExported {
			c.setUnknown(a.Name.Value, field, field.EmbeddedLine(int(a.Pos().Line()), a.Name.Value))
		}
	}
}

// expandWord returns the arguments that a shell word expands to. A lone, unquoted variable may expand to several.
func (c *container) expandWord(w *syntax.Word, field yamlnode.Field) []word {
	value := c.evaluate(w.Parts)
	texts := []string{value.Text}
	if _, isVariable := w.Parts[0].(*syntax.ParamExp); isVariable && len(w.Parts) == 1 {
		texts = strings.Fields(value.Text)
	}
	var words []word
	for _, text := range texts {
		value.Text = text
		key, _, _ := strings.Cut(text, "=")
		words = append(words, word{value, field, field.EmbeddedLine(int(w.Pos().Line()), key+"=")})
	}
	return words
}

// evaluate returns the value of a shell word. Only literal text and plain references to the container's variables are
// known.
func (c *container) evaluate(parts []syntax.WordPart) image.Value {
	var whole image.Value
	var written strings.Builder
	for _, part := range parts {
		v := unknownValue(fromScript)
		switch part := part.(type) {
		case *syntax.Lit:
			v = image.Value{Text: backslashEscape.ReplaceAllString(part.Value, "$1")}
		case *syntax.SglQuoted:
			v = image.Value{Text: part.Value}
		case *syntax.DblQuoted:
			v = c.evaluate(part.Parts)
		case *syntax.ParamExp:
			if found, ok := c.Env.Get(plainName(part)); ok && len(whole.Text) < maxValueLength {
				v = found.Value
			}
			v.Written = "${unknown}"
		}
		written.WriteString(cmp.Or(v.Written, v.Text))
		whole.Text += v.Text
		whole.Unknown = cmp.Or(whole.Unknown, v.Unknown)
	}
	if written.String() != whole.Text {
		whole.Written = written.String()
	}
	return whole
}

// plainName returns the NAME of $NAME or ${NAME}, and "" for any other expansion.
func plainName(p *syntax.ParamExp) string {
	hasOperator := p.Excl || p.Length || p.Index != nil || p.Slice != nil || p.Repl != nil || p.Exp != nil
	if p.Param == nil || hasOperator {
		return ""
	}
	return p.Param.Value
}
