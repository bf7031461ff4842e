package sniff

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

var (
	// templateComment matches the comments of Jinja, Go templates, ERB and XML, but not the shell's ${#list}.
	templateComment = regexp.MustCompile(`(?s)\{#[\s-].*?#\}|\{\{-?\s*/\*.*?\*/\s*-?\}\}|<%#.*?%>|<!--.*?-->`)
	// blockComment applies only to the syntaxes that have such comments. Elsewhere /* is a glob.
	blockComment           = regexp.MustCompile(`(?s)(^|\s)/\*.*?\*/`)
	blockCommentExtensions = strings.Fields(`.bicep .cue .hcl .json5 .jsonc .jsonnet .libsonnet .nix
		.nomad .pp .tf .tfvars .tofu`)

	// commentStarts holds the prefixes besides # and // that make a whole line a comment, by file extension.
	commentStarts = map[string][]string{
		".bat": {"rem ", "@rem ", "::"}, ".cmd": {"rem ", "@rem ", "::"}, ".properties": {"!"},
		".cfg": {";"}, ".conf": {";"}, ".ini": {";"}, ".service": {";"},
	}
)

// blankComments overwrites the comments of a text with spaces.
func blankComments(name fileName, text []byte) {
	inText := func(s string) bool { return bytes.Contains(text, []byte(s)) }
	if slices.ContainsFunc([]string{"{#", "/*", "<%#", "<!--"}, inText) {
		blankMatches(templateComment, text)
	}
	for line := range bytes.Lines(text) {
		blank(line[commentStart(line, commentStarts[name.ext]):])
	}
	if slices.Contains(blockCommentExtensions, name.ext) || name.isJenkinsfile() {
		blankMatches(blockComment, text)
	}
}

// commentStart returns where a line's comment starts, or the line's length.
func commentStart(line []byte, starts []string) int {
	for _, start := range starts {
		trimmed := bytes.TrimSpace(line)
		if bytes.EqualFold(trimmed[:min(len(start), len(trimmed))], []byte(start)) {
			return 0
		}
	}
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '"' || c == '\'':
			i += 1 + bytes.IndexByte(line[i+1:], c) // skips the quoted text, or nothing if the quote is not closed
		case i > 0 && line[i-1] != ' ' && line[i-1] != '\t':
		case c == '#' || bytes.HasPrefix(line[i:], []byte("//")):
			return i
		}
	}
	return len(line)
}

func blankMatches(pattern *regexp.Regexp, text []byte) {
	for _, at := range pattern.FindAllIndex(text, -1) {
		blank(text[at[0]:at[1]])
	}
}

// blank overwrites a text with spaces, except for its newlines.
func blank(text []byte) {
	for i, c := range text {
		if c != '\n' {
			text[i] = ' '
		}
	}
}
