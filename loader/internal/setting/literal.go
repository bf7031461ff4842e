package setting

import (
	"regexp"
	"slices"
	"strings"
)

// The patterns in secret.go would rather withhold a harmless value than leak a secret. These would rather miss a
// secret, because a match here is reported as a finding.
var (
	passwordName = regexp.MustCompile(
		`(?i)(passw(or)?ds?|passphrase|pwd|secret|user[._-]info|security\.credentials|[._-]token)$`)
	keyName = regexp.MustCompile(`(?i)(secret([._-]?access)?|api|private|master|account|keystore)[._-]?key$`)
	keyFile = regexp.MustCompile(`^(\.?/|file:|classpath:)`)
	// secretOption matches an option of a JAAS entry or a command line, or the password in a URL.
	secretOption = regexp.MustCompile(`(?i)(?:password|passphrase|secret(?:\w*key)?|[\s"']user_[\w.@-]+)\s*=\s*` +
		`(?:"([^"]*)"|'([^']*)'|([^\s;]+))|` +
		`://[^/@\s,:]+:([^/@\s,]+)@`)
	// notSecret matches what tools print in place of a secret, and words that only switch one off or on.
	notSecret        = regexp.MustCompile(`(?i)^(|null|true|false|yes|no|\[hidden\]|\*+|""|ENC\(.*\)|\{cipher\}.*)$`)
	reference        = regexp.MustCompile(`\$\{|\{\{|\{%|<%|\x1a`)
	placeholderStart = regexp.MustCompile(`^([$<{%@#]|__)`)
)

// IsLiteralSecret reports whether a value is or contains a secret in plain text, where a reference could be used
// instead. In a templated value, anything that starts like a placeholder of any syntax counts as a reference.
func IsLiteralSecret(key, value string, templated bool) bool {
	isLiteral := func(text string) bool {
		isPlaceholder := reference.MatchString(text) || templated && placeholderStart.MatchString(text)
		return !notSecret.MatchString(text) && !isPlaceholder
	}
	value = strings.TrimSpace(value)
	if passwordName.MatchString(key) || keyName.MatchString(key) && !keyFile.MatchString(value) {
		return isLiteral(value)
	}
	hasLiteral := func(match []string) bool { return isLiteral(strings.Join(match[1:], "")) }
	return strings.Contains(value, "PRIVATE KEY-----") ||
		slices.ContainsFunc(secretOption.FindAllStringSubmatch(value, -1), hasLiteral)
}
