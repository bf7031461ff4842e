package helm

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/kafvet/kafvet/loader/internal/template"
)

// unknownWord is printed for a value that nothing gives. It is a valid name, and needs no quotes.
const unknownWord = "kafvet-unknown"

// isMissingCode is template code that tests whether a value is missing or empty.
const isMissingCode = `has (toString (%s)) (list "" "<nil>")`

const conversion = `(?:quote|squote|int|int64|float64|toString|lower|upper|trim)`

var (
	// plainValue matches a tag that prints one value, with nothing but conversions, and trims no whitespace.
	plainValue = regexp.MustCompile(`^\{\{\s*(?:` + conversion + `\s+)?(\$\w*(?:\.\w+)*|(?:\.\w+)+)` +
		`(?:\s*\|\s*` + conversion + `)*\s*\}\}$`)
	// afterKey and endOfLine match the text before and after a tag that is the whole value of a key.
	afterKey       = regexp.MustCompile(`(: +|=)["']?$`)
	endOfLine      = regexp.MustCompile(`^["']?\s*(#.*)?$`)
	requiredOrFail = regexp.MustCompile(`\b(required|fail)\b`)
	variable       = regexp.MustCompile(`\$\w+`)
)

// rewrite returns a template in which a key that would be left empty gets [unknownWord]. If placeholder is set, it also
// replaces each required value that is missing, and the calls to fail are removed.
func (t *templates) rewrite(ref templateRef, placeholder int) []byte {
	text := string(ref.file().Text)
	var out []byte
	done := 0
	for _, tag := range t.tags[ref] {
		end := tag.Offset + len(tag.Text)
		before := text[strings.LastIndexByte(text[:tag.Offset], '\n')+1 : tag.Offset]
		after, _, _ := strings.Cut(text[end:], "\n")
		out = append(out, text[done:tag.Offset]...)
		done = end
		switch m := plainValue.FindStringSubmatch(tag.Text); {
		case m != nil && afterKey.MatchString(before) && endOfLine.MatchString(after):
			out = fmt.Appendf(out, "{{ if "+isMissingCode+" }}%s{{ else }}%s{{ end }}", m[1], unknownWord, tag.Text)
		case placeholder != 0 && tag.Kind != template.Comment && requiredOrFail.MatchString(tag.Code):
			out = append(out, lenientTag(tag, placeholder)...)
		default:
			out = append(out, tag.Text...)
		}
	}
	return append(out, text[done:]...)
}

// tagParts splits a tag into three: its start with any keyword or assignment, its pipeline, and its end.
var tagParts = regexp.MustCompile(`(?s)^(\{\{(?:- )?\s*(?:(?:else\s+)?(?:if|with|range)\s+)?` +
	`(?:\$\w+\s*(?:,\s*\$\w+\s*)?:?=\s*)?)(.*?)((?:\s-)?\}\})$`)

// lenientTag rewrites a tag so that it calls neither required nor fail. A tag that cannot be parsed stays as it is.
func lenientTag(tag template.Tag, placeholder int) string {
	m := tagParts.FindStringSubmatch(tag.Text)
	if m == nil {
		return tag.Text
	}
	var declarations strings.Builder // the parser refuses a variable that it has not seen
	for _, name := range variable.FindAllString(m[2], -1) {
		declarations.WriteString("{{" + name + " := 0}}")
	}
	tree := &parse.Tree{Mode: parse.SkipFuncCheck}
	if _, err := tree.Parse(declarations.String()+"{{ "+m[2]+" }}", "", "", map[string]*parse.Tree{}); err != nil {
		return tag.Text
	}
	action, ok := tree.Root.Nodes[len(tree.Root.Nodes)-1].(*parse.ActionNode)
	if !ok {
		return tag.Text
	}
	return m[1] + lenientPipeline(action.Pipe, placeholder) + " " + m[3]
}

// lenientPipeline returns a pipeline's code with each call of required and fail replaced.
func lenientPipeline(pipe *parse.PipeNode, placeholder int) (code string) {
	for _, command := range pipe.Cmds {
		var words []string
		for _, arg := range command.Args {
			words = append(words, lenientArgument(arg, placeholder))
		}
		if code != "" { // what is piped in is the last argument
			words = append(words, "("+code+")")
		}
		switch value := words[len(words)-1]; {
		case words[0] == "fail":
			code = `""`
		case words[0] == "required" && len(words) == 3:
			code = fmt.Sprintf("ternary %d %s ("+isMissingCode+")", placeholder, value, value)
		default:
			code = strings.Join(words, " ")
		}
	}
	return code
}

func lenientArgument(arg parse.Node, placeholder int) string {
	switch arg := arg.(type) {
	case *parse.PipeNode:
		return "(" + lenientPipeline(arg, placeholder) + ")"
	case *parse.ChainNode:
		return strings.Join(slices.Insert(slices.Clone(arg.Field), 0, lenientArgument(arg.Node, placeholder)), ".")
	}
	return arg.String()
}
