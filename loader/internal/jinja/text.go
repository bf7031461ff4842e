package jinja

import (
	"regexp"
	"strings"
)

func (e *Engine) filterText(name string, v Value, args arguments) Value {
	text := v.str()
	_, isString := v.Data.(string)
	texts, ok := args.texts()
	switch {
	case name == "comment" && (args.count() == 0 || ok && texts[0] == "plain"):
		return Value{Data: "#\n# " + strings.ReplaceAll(text, "\n", "\n# ") + "\n#"}
	case name == "format" && isString && args.named == nil:
		return e.format(text, args.positional)
	case !ok:
	case name == "regex_replace" && len(texts) == 2:
		return e.replacePattern(text, texts[0], texts[1])
	case name == "lower":
		return Value{Data: strings.ToLower(text)}
	case name == "upper":
		return Value{Data: strings.ToUpper(text)}
	case name == "trim" && len(texts) == 0:
		return Value{Data: strings.TrimSpace(text)}
	case name == "replace" && len(texts) == 2 && e.allocate(strings.Count(text, texts[0]), len(texts[1])):
		return Value{Data: strings.ReplaceAll(text, texts[0], texts[1])}
	case name == "to_json" && !isString && len(texts) == 0:
		return Value{Data: strings.ToLower(text)}
	case !isString:
	case name == "length" || name == "count":
		return Value{Data: len([]rune(text))}
	case name == "split" && len(texts) == 1 && texts[0] != "" && e.allocate(strings.Count(text, texts[0])+1, stepCost):
		var items []Value
		for part := range strings.SplitSeq(text, texts[0]) {
			items = append(items, Value{Data: part, At: v.At})
		}
		return list(items...)
	}
	return unknown
}

var formatVerb = regexp.MustCompile(`%.?`)

// format is Python's % operator for the verbs %s and %d. The values must be fully known.
func (e *Engine) format(pattern string, values []Value) Value {
	ok := e.spend(len(pattern))
	text := formatVerb.ReplaceAllStringFunc(pattern, func(verb string) string {
		if verb == "%%" {
			return "%"
		}
		if !ok || len(values) == 0 {
			ok = false
			return ""
		}
		v := values[0]
		values = values[1:]
		_, isInt := v.Data.(int)
		ok = v.Data != nil && (verb == "%s" || verb == "%d" && isInt)
		return v.str()
	})
	if !ok || len(values) > 0 {
		return unknown
	}
	return Value{Data: text}
}

// maxPatternText limits the length of a pattern and its text together, so that one replacement is quick.
const maxPatternText = 1000

// replacePattern is the filter regex_replace, limited to the cases where Go and Python are sure to agree: one line of
// ASCII, a pattern that cannot match the empty string, and a replacement without group references.
func (e *Engine) replacePattern(text, pattern, replacement string) Value {
	isUnprintable := func(r rune) bool { return r < ' ' || r > '~' }
	if len(text)+len(pattern) > maxPatternText || strings.ContainsFunc(text+pattern, isUnprintable) {
		return unknown
	}
	differsInPython := strings.Contains(replacement, `\`) ||
		strings.Contains(pattern, "[:") || strings.Contains(pattern, "{,")
	if differsInPython || !e.allocate(len(text), len(replacement)+len(pattern)*stepCost) {
		return unknown
	}
	re, err := regexp.Compile(pattern)
	if err != nil || re.MatchString("") {
		return unknown
	}
	return Value{Data: re.ReplaceAllLiteralString(text, replacement)}
}
