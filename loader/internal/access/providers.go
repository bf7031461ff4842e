package access

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/kafvet/kafvet/internal/textfile"
)

const providerPackage = "org.apache.kafka.common.config.provider."

var (
	// reference is ${provider:key} or ${provider:path:key}.
	reference = regexp.MustCompile(`\$\{([^}]*?):(?:([^}]*?):)?([^}]*?)\}`)

	errEnvPathOrDefault = errors.New("a variable takes no path and no default")

	usualProviders = map[string]string{
		"env":  "EnvVarConfigProvider",
		"file": "FileConfigProvider",
		"dir":  "DirectoryConfigProvider",
	}
)

// resolveProviders replaces the references to config providers in the values that kafvet uses. It fails where Kafka
// would leave a reference unresolved, and would send that as the password.
func (s settings) resolveProviders() error {
	for _, key := range s.keys() {
		if !matchesAny(usedKeys, key) {
			continue
		}
		v := s.values[key]
		var failure error
		v.text = reference.ReplaceAllStringFunc(v.text, func(whole string) string {
			parts := reference.FindStringSubmatch(whole)
			name := parts[1]
			if !slices.Contains(s.list("config.providers"), name) {
				if class, ok := usualProviders[name]; ok {
					failure = s.keyErrorf(key, "uses a provider that is not declared; "+
						"add %[1]s to config.providers, and config.providers.%[1]s.class=%s", name, providerPackage+class)
				}
				return whole
			}
			text, err := s.withPrefix("config.providers."+name+".").provide(parts[2], parts[3])
			if errors.Is(err, errEnvPathOrDefault) { // hide the default, which may be the password
				whole = "${" + name + ":...}"
			}
			if err != nil {
				failure = cmp.Or(failure, s.keyErrorf(key, "uses %s, but %v", whole, err))
			}
			v.fromProvider = true
			return text
		})
		if failure != nil {
			return failure
		}
		s.values[key] = v
	}
	return nil
}

// provide asks the provider that s configures for a value.
func (s settings) provide(path, key string) (string, error) {
	switch s.text("class") {
	case providerPackage + "EnvVarConfigProvider":
		return s.fromEnvironment(path, key)
	case providerPackage + "DirectoryConfigProvider":
		if filepath.Base(key) != key {
			return "", errors.New("the key must be the name of a file in that folder")
		}
		data, err := s.readAllowed(filepath.Join(path, key))
		return string(data), err
	case providerPackage + "FileConfigProvider":
		return s.fromProperties(path, key)
	case "":
		return "", fmt.Errorf("%sclass is not set", s.prefix)
	}
	return "", fmt.Errorf("the class at %s is not supported; "+
		"kafvet has Kafka's own providers for variables, files and folders", s.place("class"))
}

func (s settings) fromEnvironment(path, name string) (string, error) {
	const key = "param.allowlist.pattern"
	allowed, err := regexp.Compile("^(?:" + cmp.Or(s.text(key), ".*") + ")$")
	text, set := os.LookupEnv(name)
	switch {
	case path != "":
		return "", errEnvPathOrDefault
	case err != nil:
		return "", fmt.Errorf("the pattern at %s cannot be read", s.place(key))
	case !allowed.MatchString(name):
		return "", fmt.Errorf("the pattern at %s does not allow that variable", s.place(key))
	case !set:
		return "", errors.New("that variable is not set")
	}
	return text, nil
}

func (s settings) fromProperties(path, key string) (string, error) {
	data, err := s.readAllowed(path)
	if err != nil {
		return "", err
	}
	file, err := parseSettings(path, escapeUTF8(data))
	if err == nil && !file.has(key) {
		err = errors.New("that file has no such key")
	}
	return file.rawText(key), err
}

// escapeUTF8 rewrites non-ASCII characters as \u escapes. Kafka reads a provider's file as UTF-8,
// unlike other properties files.
func escapeUTF8(data []byte) []byte {
	text := textfile.Decode(data)
	var escaped []byte
	for _, r := range string(text) {
		if r < utf8.RuneSelf {
			escaped = append(escaped, byte(r))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	return escaped
}

func (s settings) readAllowed(path string) ([]byte, error) {
	const key = "param.allowed.paths"
	containsPath := func(allowed string) bool {
		rest, err := filepath.Rel(strings.TrimSpace(allowed), path)
		return err == nil && filepath.IsLocal(rest)
	}
	if s.text(key) != "" && !slices.ContainsFunc(strings.Split(s.text(key), ","), containsPath) {
		return nil, fmt.Errorf("%s does not allow that path", s.place(key))
	}
	data, err := readFile(path)
	if err != nil {
		return nil, fmt.Errorf("that file cannot be read: %w", err)
	}
	return data, nil
}
