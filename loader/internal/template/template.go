// Package template finds the tags of Go, Helm, Jinja, ERB, EPP and Terraform templates in a text. It renders
// nothing.
package template

import (
	"regexp"
	"strings"
)

// Kind says what a tag does.
type Kind int

// The kinds.
const (
	// Prints writes something that is known only after rendering.
	Prints Kind = iota
	// Comment writes nothing, or only a comment, as Ansible's banner does.
	Comment
	// Opens starts a conditional, a loop or a definition.
	Opens
	// Else ends one branch of a block and starts the next.
	Else
	// Ends closes a block.
	Ends
	// Silent is any other code that writes nothing, such as an assignment.
	Silent
)

// Tag is one tag. It may span lines.
type Tag struct {
	Kind Kind
	// Text is the whole tag, and Code is the part between its delimiters.
	Text, Code string
	// Offset and Line say where the tag starts in the text.
	Offset, Line int
	// Alone means that nothing else is on the tag's lines.
	Alone bool

	opensLoop bool
	// blockCount is how many blocks the tag opens or ends. Only a Ruby tag can have more than one, and 0 counts as 1.
	blockCount int
}

// opener matches the start of a tag. After {% and <% it requires a space, a modifier or a keyword, because log4j's
// patterns, such as {%msg} and <%t>, use the same characters. After %{ it requires a keyword, because Hiera and Grok
// write their variables that way.
var opener = regexp.MustCompile(`^(?:\{\{|\{#` +
	`|\{%(?:[-+\s]|(?:if|el|end|for|set|include))` +
	`|<%(?:[-=#\s}]|(?:if|el|end|unless))` +
	`|%\{~?\s*(?:(?:if|for)[\s(]|(?:else|endif|endfor)[\s~}]))`)

// Scan returns the tags of a text, in order.
func Scan(text string) []Tag {
	var tags []Tag
	unclosed := map[string]bool{} // the closers that the rest of the text lacks
	line, counted := 1, 0
	for at := 0; ; {
		skip := strings.IndexAny(text[at:], "{<%")
		if skip < 0 || at+skip+2 >= len(text) {
			return tags
		}
		at += skip
		length := tagLength(text, at, unclosed)
		if length == 0 {
			at++
			continue
		}
		line += strings.Count(text[counted:at], "\n")
		counted = at
		tag := Tag{Text: text[at : at+length], Offset: at, Line: line}
		before, after := strings.TrimRight(text[:at], " \t"), strings.TrimLeft(text[at+length:], " \t\r")
		tag.Alone = (before == "" || strings.HasSuffix(before, "\n")) && (after == "" || after[0] == '\n')
		tag.classify()
		tags = append(tags, tag)
		at += length
	}
}

var (
	closers        = map[string]string{"{{": "}}", "{%": "%}", "{#": "#}", "<%": "%>", "%{": "}"}
	goCommentStart = regexp.MustCompile(`^\{\{-?\s*/\*`)
)

// tagLength returns the length of the tag at an offset, or 0 if none starts there.
func tagLength(text string, at int, unclosed map[string]bool) int {
	rest := text[at:]
	start, head := rest[:2], rest[:min(len(rest), 16)]
	closer := closers[start]
	isShellLength := start == "{#" && strings.HasSuffix(text[:at], "$") // as in ${#list}
	if closer == "" || !opener.MatchString(head) || isShellLength {
		return 0
	}
	end := 2
	isComment := start == "{#" || goCommentStart.MatchString(head)
	skipPast := func(mark string) bool {
		n := -1
		if !unclosed[mark] {
			n = strings.Index(rest[end:], mark)
		}
		end += n + len(mark)
		unclosed[mark] = n < 0
		return n >= 0
	}
	if isComment && start == "{{" && !skipPast("*/") {
		return 0
	}
	// A stray opener must not swallow the lines up to the end of the next real tag.
	if next := strings.Index(rest[end:], start); !isComment && next >= 0 {
		if between := rest[end : end+next]; strings.Contains(between, "\n") && !strings.Contains(between, closer) {
			return 0
		}
	}
	if !skipPast(closer) {
		return 0
	}
	return end
}

// StripComments returns a text without its comment tags. Its lines keep their numbers.
func StripComments(text []byte) []byte {
	var out []byte
	done := 0
	for _, tag := range Scan(string(text)) {
		if tag.Kind == Comment {
			out = append(out, text[done:tag.Offset]...)
			out = append(out, strings.Repeat("\n", strings.Count(tag.Text, "\n"))...)
			done = tag.Offset + len(tag.Text)
		}
	}
	if done == 0 {
		return text
	}
	return append(out, text[done:]...)
}
