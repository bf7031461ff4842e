package quote

import (
	"regexp"
	"strings"
)

// MaxComment is how long Markdown may grow, with room to end within the 65,536 characters of a GitHub comment.
const MaxComment = 60_000

var backticks = regexp.MustCompile("`+")

// fence returns a run of at least minLength backticks that is longer than any run in text.
func fence(text string, minLength int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		minLength = max(minLength, len(run)+1)
	}
	return strings.Repeat("`", minLength)
}

// Code returns text as a span of code in Markdown, where it can neither mention, link nor hide anything.
func Code(text string) string {
	if text = Printable(text); strings.Contains(text, "`") {
		text = " " + text + " "
	}
	return fence(text, 1) + text + fence(text, 1)
}

// CodeBlock returns lines as a block of code in Markdown.
func CodeBlock(language, text string) string {
	return fence(text, 3) + language + "\n" + text + "\n" + fence(text, 3)
}
