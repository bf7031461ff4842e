package access

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/internal/quote"
	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/properties"
)

// settings are the keys of a file, or the options of a login module.
type settings struct {
	path   string
	values map[string]value
	prefix string // added to every key that is looked up
}

type value struct {
	text  string
	line  int
	order int
	// fromProvider means that the value came from a config provider, so errors must never show it.
	fromProvider bool
}

func readSettings(path string) (settings, error) {
	data, err := withoutPath(textfile.Read(path, textfile.MaxSize))
	if err != nil {
		return settings{}, fmt.Errorf("%s: %w", path, err)
	}
	s, err := parseSettings(path, data)
	if err != nil {
		return s, err
	}
	if err := checkKeys(s); err != nil {
		return s, err
	}
	return s, s.resolveProviders()
}

func parseSettings(path string, data []byte) (settings, error) {
	s := settings{path: path, values: map[string]value{}}
	text := textfile.Decode(data)
	if textfile.IsBinary(text) {
		return s, fmt.Errorf("%s: this is not a properties file: %s", path, textfile.NotText)
	}
	for i, e := range properties.Entries(string(text)) {
		if e.Unknown != "" && e.Value == "" {
			return s, fmt.Errorf(`%s:%d: \u must be followed by four hexadecimal digits; write a backslash as \\`, path, e.Line)
		}
		s.values[e.Key] = value{text: e.Value, line: e.Line, order: i}
	}
	return s, nil
}

// withPrefix returns a view of the settings in which every lookup adds a prefix to the key.
func (s settings) withPrefix(prefix string) settings {
	s.prefix = prefix
	return s
}

// keys returns the keys in the order of the file.
func (s settings) keys() []string {
	return slices.SortedFunc(maps.Keys(s.values), func(a, b string) int { return s.values[a].order - s.values[b].order })
}

func (s settings) has(key string) bool {
	_, ok := s.values[s.prefix+key]
	return ok
}

// rawText returns a value without trimming it, because a JAAS password keeps its surrounding spaces.
func (s settings) rawText(key string) string { return s.values[s.prefix+key].text }

func (s settings) text(key string) string { return strings.TrimSpace(s.rawText(key)) }

func (s settings) isTrue(key string) bool { return strings.EqualFold(s.text(key), "true") }

func (s settings) list(key string) []string {
	return strings.Fields(strings.ReplaceAll(s.text(key), ",", " "))
}

// place returns the file, and the key's line if it has one.
func (s settings) place(key string) string {
	if line := s.values[s.prefix+key].line; line > 0 {
		return fmt.Sprintf("%s:%d", s.path, line)
	}
	return s.path
}

// keyErrorf returns an error that starts with a key's place and name. The format continues that sentence.
func (s settings) keyErrorf(key, format string, args ...any) error {
	return fmt.Errorf("%s: %s%s %s", s.place(key), s.prefix, key, fmt.Sprintf(format, args...))
}

// isSafeToShow is false for a path that may hold a secret: one that has swallowed the next line, or that is really a
// private key pasted in the wrong place.
func isSafeToShow(path string) bool { return len(path) < 250 && !strings.ContainsAny(path, "=\"';\n") }

// loadFile reads the file that a key names. As in Kafka's tools, a relative path starts at the working folder.
func (s settings) loadFile(key string) ([]byte, error) {
	path := s.text(key)
	data, err := readFile(path)
	switch {
	case err == nil:
		return data, nil
	case s.values[s.prefix+key].fromProvider || !isSafeToShow(path):
		return nil, s.keyErrorf(key, "names a file that cannot be read: %v", err)
	case !filepath.IsAbs(path):
		return nil, s.keyErrorf(key, "names %s, which cannot be read from the working folder: %v", quote.Printable(path), err)
	}
	return nil, s.keyErrorf(key, "names %s, which cannot be read: %v", quote.Printable(path), err)
}

// readFile reads a file that a setting names.
func readFile(path string) ([]byte, error) { return withoutPath(textfile.ReadRegular(path)) }

// withoutPath removes the path from an error, because it may be a misplaced secret.
func withoutPath(data []byte, err error) ([]byte, error) {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, failed.Err
	}
	return data, err
}

var errDamaged = errors.New("it is damaged")

// catchPanic runs a decoder that is known to panic on some damaged input, and turns a panic into errDamaged.
func catchPanic(decode func() error) (err error) {
	defer func() {
		if recover() != nil {
			err = errDamaged
		}
	}()
	return decode()
}
