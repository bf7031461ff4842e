package template

import (
	"regexp"
	"strings"
)

// kindRule gives a kind to the tags whose code it matches.
type kindRule struct {
	kind Kind
	code *regexp.Regexp
}

var (
	// expressionRules are for {{ }}, which holds a Go action or a Jinja expression.
	expressionRules = []kindRule{
		{Comment, regexp.MustCompile(`^/\*|^ansible_managed\s*(\||$)|\|\s*(ansible\.builtin\.)?comment\s*(\(.*\))?$`)},
		{Opens, regexp.MustCompile(`^(if|with|define|block|range)\s|^(if|with)\(`)},
		{Else, regexp.MustCompile(`^else\b`)},
		{Ends, regexp.MustCompile(`^end$`)},
		{Silent, regexp.MustCompile(`^(\$\w+\s*:?=|fail\s|(break|continue)$)`)},
	}
	// statementRules are for Jinja's {% %} and Terraform's %{ }.
	statementRules = []kindRule{
		{Opens, regexp.MustCompile(`^(if|for|macro)\b|^set\s[^=]*$`)},
		{Else, regexp.MustCompile(`^(else|elif)\b`)},
		{Ends, regexp.MustCompile(`^end(if|for|macro|set)\b`)},
		{Silent, regexp.MustCompile(`^(set|do|import|from|raw|with|break|continue|end\w+)\b`)},
	}
	// scriptRules are for the <% %> of ERB and EPP. They see the code without its strings and comments.
	scriptRules = []kindRule{
		{Comment, regexp.MustCompile(`^$`)},
		{Else, regexp.MustCompile(`(?s)^(else|elsif|when)\b|^\}.*\{$`)},
		{Opens, regexp.MustCompile(`\{\s*(\|[^|]*\|)?$`)},
		{Ends, regexp.MustCompile(`^\}`)},
	}

	loopKeyword = regexp.MustCompile(`^(range|for|while|until)\b|\.(each\w*|map|times|upto)\b`)

	stringOrComment = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|#.*`)
	// Ruby's if opens a block only at the start of a statement or a value.
	rubyOpen = regexp.MustCompile(`(?m)(?:^|[;=])\s*(?:if|unless|case|begin|def)\b` +
		`|(?:^|;)\s*(?:while|until|for)\b.*|\bdo\b`)
	rubyEnd = regexp.MustCompile(`(?:^|[\s;])end\b`)
)

func (t *Tag) classify() {
	start := t.Text[:2]
	inner := t.Text[len(start) : len(t.Text)-len(closers[start])]
	t.Code = strings.TrimSpace(strings.Trim(inner, "-+=~"))
	switch {
	case start == "{#", start == "<%" && strings.HasPrefix(inner, "#"):
		t.Kind = Comment
	case start == "{{":
		t.Kind = matchKind(expressionRules, t.Code, Prints)
	case start == "{%", start == "%{":
		t.Kind = matchKind(statementRules, t.Code, Prints)
	case strings.HasPrefix(strings.TrimPrefix(inner, "-"), "="):
		t.Kind = Prints
	default:
		t.classifyScript()
	}
	t.opensLoop = t.Kind == Opens && loopKeyword.MatchString(t.Code)
}

// classifyScript classifies an ERB or EPP tag. One tag may hold many statements, so if no rule matches, it counts the
// Ruby keywords that open and end blocks.
func (t *Tag) classifyScript() {
	code := strings.TrimSpace(stringOrComment.ReplaceAllStringFunc(t.Code, func(text string) string {
		if text[0] == '#' {
			return ""
		}
		return `""`
	}))
	t.Kind = matchKind(scriptRules, code, Silent)
	if t.Kind != Silent {
		return
	}
	switch depth := len(rubyOpen.FindAllString(code, -1)) - len(rubyEnd.FindAllString(code, -1)); {
	case depth > 0:
		t.Kind, t.blockCount = Opens, depth
	case depth < 0:
		t.Kind, t.blockCount = Ends, -depth
	}
}

func matchKind(rules []kindRule, code string, otherwise Kind) Kind {
	for _, r := range rules {
		if r.code.MatchString(code) {
			return r.kind
		}
	}
	return otherwise
}
