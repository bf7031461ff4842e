package helm

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// failure is a template that helm could not render.
type failure struct {
	templateRef
	line int
	// isDeliberate means that the template called required or fail, and isSyntaxError that it does not parse.
	isDeliberate, isSyntaxError bool
	// cause is in kafvet's words, because helm's message may quote a value.
	cause string
}

// templateInError matches a template's path in helm's error output, and the line number after it if there is one.
var templateInError = regexp.MustCompile(`([\w.-]+(?:/charts/[\w.-]+)*/templates/[^:\n"()]+?)(?::(\d+)|[:")\n]|$)`)

// failureIn returns the template that an error from helm is about. Helm gives that only in the text of its message.
func (p *project) failureIn(err error) (f failure, ok bool) {
	helmErr, ok := errors.AsType[*helmError](err)
	if !ok {
		return f, false
	}
	m := templateInError.FindStringSubmatch(helmErr.stderr)
	if m == nil {
		return f, false
	}
	f.templateRef, ok = p.templateAt(m[1])
	f.line, _ = strconv.Atoi(m[2])
	says := func(phrase string) bool { return strings.Contains(helmErr.stderr, phrase) }
	switch {
	case says("YAML parse error"):
		f.cause = "what it prints is not YAML"
	case says("parse error"):
		f.isSyntaxError = true
		f.cause = "the template's syntax is broken"
	case says("execution error"):
		f.isDeliberate = true
		f.cause = "it refuses the values"
	case says("nil pointer"), says("untyped nil"), says("invalid value"):
		f.cause = "it needs a value that is not given"
	default:
		f.cause = "the template fails"
	}
	return f, ok
}
