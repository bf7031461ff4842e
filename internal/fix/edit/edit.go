// Package edit changes one setting of a user's file and nothing else. It sets a value, renames a key or adds lines.
// It knows only syntax. Package patch proves that an edit has the intended effect.
package edit

import (
	"cmp"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/internal/textfile"
)

// Edit replaces the bytes of a file from Start up to End, which are on one line.
type Edit struct {
	File       string
	Start, End int
	Text       string
	// Exclusive means that no other edit may insert at the same offset, for example because Text opens a new map.
	Exclusive bool
	// DefaultOf names the variable whose default the edit replaces, if any. Setting that variable overrides the edit.
	DefaultOf string
}

// Conflicts reports whether two different edits cannot both be made.
func (e Edit) Conflicts(other Edit) bool {
	if e == other || e.File != other.File {
		return false
	}
	return e.Start < other.End && other.Start < e.End || e.Start == other.Start && (e.Exclusive || other.Exclusive)
}

// Sorted returns edits by file and offset, without duplicates. Insertions at one offset keep their order.
func Sorted(edits []Edit) []Edit {
	seen := make(map[Edit]bool, len(edits))
	edits = slices.DeleteFunc(slices.Clone(edits), func(e Edit) bool {
		repeated := seen[e]
		seen[e] = true
		return repeated
	})
	slices.SortStableFunc(edits, func(a, b Edit) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
	return edits
}

// Apply makes some sorted edits to their file's text.
func Apply(text string, edits []Edit) string {
	var out strings.Builder
	done := 0
	for _, e := range edits {
		out.WriteString(text[done:e.Start])
		out.WriteString(e.Text)
		done = e.End
	}
	return out.String() + text[done:]
}

// Setting is a key as the file spells it, and its value.
type Setting struct{ Key, Value string }

// The reasons for which there is no edit.
var (
	ErrUTF16     = errors.New("the file is in UTF-16; save it as UTF-8")
	ErrNoValue   = errors.New("the line does not hold the value as plain text")
	ErrAmbiguous = errors.New("the line holds the same value more than once")
	ErrNoKey     = errors.New("the line does not hold the key as plain text")
	ErrNoPlace   = errors.New("kafvet knows of no place in the file for a new setting")
	ErrNotPlain  = errors.New("the new text would need escapes")
	ErrAliased   = errors.New("the value has a YAML anchor, and an edit would also change its alias under another key")
)

// VariableError means that a line takes its value from a variable. It holds the variable's name.
type VariableError string

func (name VariableError) Error() string {
	return "the value comes from the variable " + string(name) + "; change it where that is set, such as in .env"
}

// plainText matches text that needs no escapes in any syntax.
var plainText = regexp.MustCompile(`^[\w.-][\w.,:/-]*$`)

// File is a file's text, with the places of its settings.
type File struct {
	lines
	path        string
	assignments map[int][]*assignment // by line
	// declarations maps the line on which a topic or a node is declared to the function that adds settings to it.
	declarations map[int]adder
	// definitions maps Terraform's var.NAME to the line of its default, and local.NAME to the line of its value.
	definitions map[string]int
}

// span is a range of bytes. The zero span means that there is no such text.
type span struct{ start, end int }

// assignment is a key and its value, both without their quotes.
type assignment struct {
	key span
	// value is zero unless it is plain text on one line.
	value span
	// add puts more settings in the same map, list or text. It may be nil.
	add adder
	// aliasKeys are the keys whose values are YAML aliases of this value.
	aliasKeys []string
}

// adder returns the edit that adds settings at one place in a file.
type adder func([]Setting) (Edit, error)

// Parse finds the settings in a file, whose name tells its syntax.
func Parse(name, text string) (*File, error) {
	if textfile.MarkOf([]byte(text)) == textfile.UTF16Mark {
		return nil, ErrUTF16
	}
	f := &File{
		lines: splitLines(text), path: name,
		assignments: map[int][]*assignment{}, declarations: map[int]adder{}, definitions: map[string]int{},
	}
	switch {
	case yamlName.MatchString(name):
		f.readYAML()
	case slices.Contains([]string{".tf", ".tofu", ".tfvars"}, path.Ext(name)):
		f.readHCL()
	default:
		f.readProperties()
	}
	return f, nil
}

// record indexes an assignment under the lines of its key and its value, and under any other lines that stand for it.
func (f *File) record(a *assignment, otherLines ...int) {
	lineNumbers := append([]int{f.lineAt(a.key.start), f.lineAt(cmp.Or(a.value.start, a.key.start))}, otherLines...)
	for _, line := range slices.Compact(slices.Sorted(slices.Values(lineNumbers))) {
		f.assignments[line] = append(f.assignments[line], a)
	}
}

func (f *File) textAt(s span) string { return f.text[s.start:s.end] }

func (f *File) replace(s span, text string) (Edit, error) {
	if !plainText.MatchString(text) {
		return Edit{}, ErrNotPlain
	}
	return Edit{File: f.path, Start: s.start, End: s.end, Text: text}, nil
}

// shellVariable matches Compose's and the shell's $NAME, ${NAME}, ${NAME:?error} and ${NAME:-default}.
var shellVariable = regexp.MustCompile(`^\$\{?(\w+)(?::?-([^${}]+)|:?\?[^{}]*)?\}?$`)

// Set replaces a value on a line. The line need not hold the key, as a variable has a name of its own.
func (f *File) Set(line int, old Setting, value string) (Edit, error) {
	a, err := f.findValue(line, old)
	if err != nil {
		return Edit{}, err
	}
	if slices.ContainsFunc(a.aliasKeys, func(key string) bool { return key != old.Key && key != f.textAt(a.key) }) {
		return Edit{}, ErrAliased
	}
	s, name := f.valueSpan(a)
	if written := f.textAt(s); (written == "True" || written == "False") && value != "" { // as Ansible's users write
		value = strings.ToUpper(value[:1]) + value[1:]
	}
	e, err := f.replace(s, value)
	e.DefaultOf = name
	return e, err
}

// valueSpan returns where an assignment's value is written. If the value is a variable, it returns the span of the
// variable's default, and the variable's name.
func (f *File) valueSpan(a *assignment) (s span, name string) {
	m := shellVariable.FindStringSubmatchIndex(f.textAt(a.value))
	if m == nil {
		return a.value, ""
	}
	if m[4] >= 0 {
		s = span{a.value.start + m[4], a.value.start + m[5]}
	}
	return s, f.textAt(a.value)[m[2]:m[3]]
}

// findValue returns the assignment on a line that gives a setting its value.
func (f *File) findValue(line int, old Setting) (*assignment, error) {
	var byValue, byKeyAndValue []*assignment
	notFound := ErrNoValue
	for _, a := range f.assignments[line] {
		switch s, name := f.valueSpan(a); {
		case s != (span{}) && sameValue(f.textAt(s), old.Value):
			byValue = append(byValue, a)
			if f.textAt(a.key) == old.Key {
				byKeyAndValue = append(byKeyAndValue, a)
			}
		case name != "" && f.textAt(a.key) == old.Key:
			notFound = VariableError(name)
		}
	}
	switch {
	case len(byKeyAndValue) > 0:
		return byKeyAndValue[len(byKeyAndValue)-1], nil // the last one wins
	case len(byValue) == 0:
		return nil, notFound
	case len(byValue) > 1:
		return nil, ErrAmbiguous
	}
	return byValue[0], nil
}

var yamlBooleans = map[string]string{"yes": "true", "on": "true", "no": "false", "off": "false"}

func sameValue(written, value string) bool {
	written = strings.ReplaceAll(strings.ToLower(strings.TrimSpace(written)), ", ", ",")
	return strings.EqualFold(written, value) || value != "" && yamlBooleans[written] == value
}

// Rename replaces a key on a line.
func (f *File) Rename(line int, old, key string) (Edit, error) {
	if a := f.find(line, old); a != nil {
		return f.replace(a.key, key)
	}
	return Edit{}, ErrNoKey
}

// AddBeside adds settings to the map, list or text that holds the key on the given line.
func (f *File) AddBeside(line int, key string, settings []Setting) (Edit, error) {
	if a := f.find(line, key); a != nil {
		return f.add(a.add, settings)
	}
	return Edit{}, ErrNoPlace
}

// AddTo adds settings to the topic or the node that is declared on a line. It creates the config map if there is none.
func (f *File) AddTo(line int, settings []Setting) (Edit, error) {
	return f.add(f.declarations[line], settings)
}

func (f *File) add(add adder, settings []Setting) (Edit, error) {
	if add == nil {
		return Edit{}, ErrNoPlace
	}
	for _, s := range settings {
		if !plainText.MatchString(s.Key) || !plainText.MatchString(s.Value) {
			return Edit{}, ErrNotPlain
		}
	}
	return add(settings)
}

func (f *File) find(line int, key string) *assignment {
	for _, a := range f.assignments[line] {
		if f.textAt(a.key) == key {
			return a
		}
	}
	return nil
}

// insertBelow adds lines below a line. If the file has no final line end, it does not add one.
func (f *File) insertBelow(line int, added []string) Edit {
	text := strings.Join(added, f.lineEnd(line))
	if line == f.count() {
		return f.insert(len(f.text), f.lineEnd(line)+text)
	}
	return f.insert(f.start(line+1), text+f.lineEnd(line))
}

func (f *File) insert(offset int, text string) Edit {
	return Edit{File: f.path, Start: offset, End: offset, Text: text}
}

func formatEach(settings []Setting, format func(Setting) string) []string {
	texts := make([]string, len(settings))
	for i, s := range settings {
		texts[i] = format(s)
	}
	return texts
}

func indented(indent string, lines []string) []string {
	out := make([]string, len(lines))
	for i, line := range lines {
		out[i] = indent + line
	}
	return out
}
