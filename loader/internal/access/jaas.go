package access

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/internal/spell"
	"github.com/kafvet/kafvet/internal/textfile"
)

const jaasKey = "sasl.jaas.config"

// loginModule is a JAAS login module with its options.
type loginModule struct {
	settings
	class string
	// origin is the file and line.
	origin string
}

// token is a word, a quoted string or a single punctuation character.
type token struct {
	text  string
	punct bool
	line  int
}

// These follow java.io.StreamTokenizer: a single slash starts a comment, and the end of a line closes a quote.
var (
	lexeme = regexp.MustCompile(`^(?:` +
		`([\x00- ]+|/\*(?s:.*?)(?:\*/|$)|/.*)|` + // 1: white space or a comment
		`"((?:\\(?s:.)|[^"\\\n])*)"?|` + // 2: a string in double quotes
		`'((?:\\(?s:.)|[^'\\\n])*)'?|` + // 3: a string in single quotes
		`([\w.$*\x{a0}-\x{10ffff}-]+)|` + // 4: a word
		`(?s:.))`) // punctuation
	escape = regexp.MustCompile(`\\(?:[0-3][0-7]{2}|[0-7]{1,2}|(?s:.))`)
)

func tokenize(text string) []token {
	var tokens []token
	for line := 1; text != ""; {
		m := lexeme.FindStringSubmatch(text)
		switch {
		case m[1] != "":
		case text[0] == '"' || text[0] == '\'':
			tokens = append(tokens, token{text: escape.ReplaceAllStringFunc(m[2]+m[3], unescape), line: line})
		default:
			tokens = append(tokens, token{text: m[0], punct: m[4] == "", line: line})
		}
		line += strings.Count(m[0], "\n")
		text = text[len(m[0]):]
	}
	return tokens
}

func unescape(sequence string) string {
	if code, err := strconv.ParseUint(sequence[1:], 8, 8); err == nil {
		return string(rune(code))
	}
	if i := strings.Index("abfnrtv", sequence[1:]); i >= 0 {
		return "\a\b\f\n\r\t\v"[i : i+1]
	}
	return sequence[1:]
}

func (t token) isPunct(char string) bool { return t.punct && t.text == char }

// parseModule parses the one login module that a client may have. Each of its options starts as a copy of option, so
// they all have the same line.
func parseModule(tokens []token, path string, option value) (loginModule, error) {
	m := loginModule{
		settings: settings{path: path, values: map[string]value{}},
		origin:   fmt.Sprintf("%s:%d", path, option.line),
	}
	flags := []string{"required", "requisite", "sufficient", "optional"}
	if len(tokens) < 2 || tokens[0].punct || !slices.Contains(flags, strings.ToLower(tokens[1].text)) {
		return m, errors.New(`must start with a login module's class and the word "required"`)
	}
	m.class = tokens[0].text
	tokens = tokens[2:]
	for option.order = 1; len(tokens) > 0 && !tokens[0].isPunct(";"); option.order++ {
		isOption := len(tokens) >= 3 && !tokens[0].punct && tokens[1].isPunct("=") && !tokens[2].punct
		if !isOption {
			return m, fmt.Errorf(`has an option (number %d) that is not name="value"; `+
				`a quote or a backslash inside a value needs a backslash, which a properties file doubles`, option.order)
		}
		option.text = tokens[2].text
		m.values[tokens[0].text] = option
		tokens = tokens[3:]
	}
	switch {
	case len(tokens) == 0:
		return m, errors.New("does not end in a semicolon; " +
			"a quote may be open, or a line may lack the backslash that continues it")
	case len(tokens) > 1:
		return m, errors.New("goes on after its semicolon; a client has one login module")
	}
	return m, nil
}

// readModule looks for the login module where Kafka's tools do: in sasl.jaas.config, or else in the JAAS
// file that KAFKA_OPTS names.
func readModule(s settings) (loginModule, error) {
	if s.text(jaasKey) != "" {
		m, err := parseModule(tokenize(s.text(jaasKey)), s.path, s.values[jaasKey])
		if err != nil {
			return m, s.keyErrorf(jaasKey, "%v", err)
		}
		return m, nil
	}
	path := javaProperty("java.security.auth.login.config")
	if path == "" {
		return loginModule{}, s.keyErrorf("security.protocol", "asks for SASL, but %s is not set", jaasKey)
	}
	data, err := readFile(path)
	if err != nil {
		return loginModule{}, fmt.Errorf("%s, the JAAS file in KAFKA_OPTS: %w", path, err)
	}
	return parseJAASFile(path, data)
}

func parseJAASFile(path string, data []byte) (loginModule, error) {
	text := textfile.Decode(data)
	tokens := tokenize(strings.Join(textfile.Lines(text), "\n"))
	for i, t := range tokens {
		end := slices.IndexFunc(tokens[i:], func(t token) bool { return t.isPunct("}") })
		if t.text == "KafkaClient" && end > 1 && tokens[i+1].isPunct("{") {
			m, err := parseModule(tokens[i+2:i+end], path, value{line: t.line})
			if err != nil {
				return m, fmt.Errorf("%s: KafkaClient %w", m.origin, err)
			}
			return m, nil
		}
	}
	return loginModule{}, fmt.Errorf("%s, the JAAS file in KAFKA_OPTS, has no section KafkaClient { ... }", path)
}

// javaProperty returns a Java system property from KAFKA_OPTS, which Kafka's scripts pass to the JVM.
func javaProperty(name string) string {
	var text string
	for option := range strings.FieldsSeq(os.Getenv("KAFKA_OPTS")) {
		if rest, ok := strings.CutPrefix(option, "-D"+name+"="); ok {
			text = strings.TrimPrefix(rest, "=")
		}
	}
	return text
}

// allowOnly returns an error for the first unknown option, so that none is silently ignored. The error does not name
// the option, because after a misplaced quote the name is a piece of the password.
func (m loginModule) allowOnly(known ...string) error {
	for _, name := range m.keys() {
		if matchesAny(known, name) || name == "debug" || name == "serviceName" {
			continue
		}
		hint := "; kafvet knows " + strings.Join(known, ", ")
		if meant := spell.Closest(name, known, 2); meant != "" {
			hint = fmt.Sprintf("; did you mean %s?", meant)
		}
		return fmt.Errorf("%s: option number %d of the login module is not supported%s", m.origin, m.values[name].order, hint)
	}
	return nil
}

// require returns an error for the first of some options that is missing or empty.
func (m loginModule) require(names ...string) (err error) {
	for _, name := range names {
		if m.rawText(name) == "" {
			err = cmp.Or(err, fmt.Errorf("%s: the login module needs the option %s", m.origin, name))
		}
	}
	return err
}
