package patch

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/internal/fix/edit"
	"github.com/kafvet/kafvet/internal/textfile"
)

// These patterns judge the lines that a diff must show: those that it changes, and the one below each change. When in
// doubt they take a line for a secret. That only means that the edit is left to --write.
var (
	secretWords = regexp.MustCompile(`(?i)passw|passphrase|pwd|secret|credential|jaas|user[._]info|token|bearer|webhook|` +
		`(\b|_)(pass|pw|pin)(\b|_)|(key|licen[cs]e|auth|authorization)["']?\s*[=:]|user_\S+\s*=|://[^/@\s]+@|-----BEGIN|` +
		`\s(-u|--user)[\s=]*\S+:\S|\s-p\S|[?&]sig=`)
	longWord = regexp.MustCompile(`[A-Za-z0-9+/]{20,}`)
	// anyAssignment matches a line of any syntax that starts with a key.
	anyAssignment = regexp.MustCompile(`^\s*(?:#\s*)?(?:-\s+|export\s+)?["']?([\w./-]+)["']?\s*[=:]\s*(.*)`)
	// blankAssignment matches a line of properties that has only blanks between its key and its value.
	blankAssignment = regexp.MustCompile(`^\s*(?:[#!]\s*)?([\w-]+(?:\.[\w-]+)+)\s+([^\s=:].*)`)
	// leadInComment matches a comment that ends in a colon or an equals sign, so its value may be on the next line.
	leadInComment = regexp.MustCompile(`^\s*[#!].*[:=]\s*$`)
	harmlessValue = regexp.MustCompile(`(?i)^["']?(-?[\d.]*|true|false|[|>{\[][+-]?)["']?,?\s*(#.*)?$`)
	// structuralLine matches a line that cannot be the rest of the value above it.
	structuralLine = regexp.MustCompile(`^\s*($|[#!]|---\s*$|[}\])]+,?\s*$|\w+( "[^"]*")* \{|\{[{%])`)
	variableName   = regexp.MustCompile(`^[A-Z][A-Z0-9]*_[A-Z0-9_]*$`)
	secretKind     = regexp.MustCompile(`^["']?kind["']?:\s*["']?Secret\b`)
)

// checkDiffHidesSecrets returns an error if git could not apply an edit without seeing a line that may hold a secret.
func (fs *fileSet) checkDiffHidesSecrets(e edit.Edit) error {
	f := fs.byPath[e.File]
	line := f.lineOf(e)
	addsLines := e.Start == e.End && strings.HasSuffix(f.text[:e.Start], "\n") && strings.HasSuffix(f.lines[line], "\n")
	switch {
	case f.isSecret(line) && !addsLines:
		return f.secretError(line)
	case f.isSecret(line + 1):
		return f.secretError(line + 1)
	}
	return nil
}

func (f *file) secretError(line int) error {
	return fmt.Errorf("a diff would have to show %s:%d, which may hold a secret, so this is left to --write",
		textfile.DisplayPath(f.path), line+1)
}

func (f *file) isSecret(line int) bool {
	if f.secret == nil {
		f.secret = secretLines(f.lines)
	}
	return line < len(f.secret) && f.secret[line]
}

// secretLines marks the lines that may hold a secret, or a part of one.
func secretLines(lines []string) []bool {
	secret := make([]bool, len(lines))
	depth := -1 // the indent of the secret that the line above belongs to, or -1
	continued := false
	for i, line := range lines {
		line = strings.TrimRight(line, "\r\n")
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		switch {
		case indent == len(line): // a blank line does not end a secret
		case depth >= 0 && (continued || indent > depth || !startsNewEntry(line)):
			secret[i] = true
		case holdsSecret(line):
			secret[i], depth = true, indent
		default:
			depth = -1
		}
		continued = strings.HasSuffix(line, `\`) || leadInComment.MatchString(line)
	}
	markKubernetesSecrets(lines, secret)
	return secret
}

func startsNewEntry(line string) bool {
	return anyAssignment.MatchString(line) || structuralLine.MatchString(line)
}

// markKubernetesSecrets marks every line of each YAML document whose kind is Secret.
func markKubernetesSecrets(lines []string, secret []bool) {
	for start, end := 0, 0; start < len(lines); start = end {
		end = start + 1
		for end < len(lines) && !strings.HasPrefix(lines[end], "---") {
			end++
		}
		if slices.ContainsFunc(lines[start:end], secretKind.MatchString) {
			for i := start; i < end; i++ {
				secret[i] = secret[i] || !strings.HasPrefix(lines[i], "---")
			}
		}
	}
}

func holdsSecret(line string) bool {
	hasDigit := func(word string) bool { return strings.ContainsAny(word, "0123456789") }
	if secretWords.MatchString(line) || slices.ContainsFunc(longWord.FindAllString(line, -1), hasDigit) {
		return true
	}
	m := anyAssignment.FindStringSubmatch(line)
	if m == nil {
		m = blankAssignment.FindStringSubmatch(line)
	}
	if m == nil || harmlessValue.MatchString(m[2]) {
		return false
	}
	// Like Kafka, treat the value of an unknown setting as a secret. Do the same for "value" and "default", as the name
	// that they belong to may be on another line.
	key := m[1]
	isSetting := variableName.MatchString(key) || strings.Contains(key, ".") && !strings.Contains(key, "/")
	return isSetting && !isPublicSetting(key) || key == "value" || key == "default"
}
