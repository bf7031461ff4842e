package terraform

import (
	"cmp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// unknownMarker takes the place of an interpolation that cannot be evaluated, in the text of a [tracedText].
const unknownMarker = "\x1a"

// textLine says where a line of a [tracedText] is written and, if the line has an unknownMarker, why.
type textLine struct {
	place
	reason string
	// valueAt is set if a tfvars file gives a later part of the line.
	valueAt place
}

// tracedText builds the text of a multi-line template, and records where each line is written.
type tracedText struct {
	text  strings.Builder
	lines []textLine
	// lineStarted means that the last line has more than white space.
	lineStarted bool
}

// textNode evaluates a string piece by piece, so that an unknown piece affects only its own line.
func (t term) textNode() *node {
	d := tracedText{lines: []textLine{{place: t.at}}}
	d.add(t)
	return &node{place: t.at, text: d.text.String(), lines: d.lines}
}

func (d *tracedText) lastLine() *textLine { return &d.lines[len(d.lines)-1] }

func (d *tracedText) add(t term) {
	source := t.resolve()
	if last := d.lastLine(); d.lineStarted && isVars(source.at.file) && !t.env.scope.waived[last.place] {
		last.valueAt = source.at
	}
	switch e := source.expr.(type) {
	case *hclsyntax.TemplateExpr:
		for _, part := range e.Parts {
			d.add(term{part, source.env, placeOf(part.Range())})
		}
		return
	case *hclsyntax.LiteralValueExpr:
		if s, ok := asString(e.Val); ok {
			d.write(s, placeOf(e.SrcRange), e.SrcRange.End.Line)
			return
		}
	case *hclsyntax.FunctionCallExpr:
		if d.addCall(source, e) {
			return
		}
	}
	if s, ok := asString(t.value()); ok {
		d.write(s, source.at, source.at.line)
		return
	}
	_, conditional := source.expr.(*hclsyntax.ConditionalExpr)
	_, loop := source.expr.(*hclsyntax.TemplateJoinExpr)
	wholeLines := !d.lineStarted && (conditional || loop)
	d.write(unknownMarker, t.at, t.at.line)
	last := d.lastLine()
	last.reason = cmp.Or(last.reason, t.whyUnknown().reason)
	if wholeLines {
		d.write("\n", t.at, t.at.line)
	}
}

// addCall adds the result of a function whose lines can be traced, and reports whether it did.
func (d *tracedText) addCall(t term, call *hclsyntax.FunctionCallExpr) bool {
	if len(call.Args) == 0 || call.ExpandFinal {
		return false
	}
	s, first := t.env.scope, t.sub(call.Args[0])
	switch {
	case call.Name == "file":
		name, content, ok := s.readFile(first.value())
		if ok {
			d.write(content, place{name, 1}, strings.Count(content, "\n")+1)
		}
		return ok
	case call.Name == "templatefile" && len(call.Args) == 2:
		template, ok := s.template(first.value(), t.sub(call.Args[1]).value(), t.sub(call.Args[1]).whyUnknown())
		if ok {
			d.add(template)
		}
		return ok
	case call.Name == "join" && len(call.Args) == 2 && first.value().RawEquals(cty.StringVal("\n")):
		list := t.sub(call.Args[1]).resolve()
		tuple, ok := list.expr.(*hclsyntax.TupleConsExpr)
		if ok {
			for _, line := range tuple.Exprs {
				d.add(term{line, list.env, placeOf(line.Range())})
				d.write("\n", t.at, t.at.line)
			}
		}
		return ok
	}
	return false
}

// write appends text whose source starts at a place and ends at lastLine.
func (d *tracedText) write(text string, at place, lastLine int) {
	d.text.WriteString(text)
	for line := range strings.Lines(text) {
		if !d.lineStarted && strings.TrimSpace(line) != "" {
			d.lastLine().place = at
			d.lineStarted = true
		}
		if strings.HasSuffix(line, "\n") {
			at.line = min(at.line+1, lastLine)
			d.lines = append(d.lines, textLine{place: at})
			d.lineStarted = false
		}
	}
}
