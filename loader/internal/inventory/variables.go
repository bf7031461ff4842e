// Package inventory reads Ansible's variables and inventories, with their lines. It knows nothing of Kafka.
package inventory

import (
	"bytes"
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/jinja"
	"github.com/kafvet/kafvet/loader/internal/source"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// ErrEncrypted is wrapped by the error for a file that ansible-vault has encrypted.
var ErrEncrypted = errors.New("ansible-vault has encrypted it")

// IsEncrypted reports whether ansible-vault has encrypted a whole file.
func IsEncrypted(text []byte) bool { return bytes.HasPrefix(text, []byte("$ANSIBLE_VAULT;")) }

// Variables holds variables by name, as they are written: the templates in them are not yet rendered.
type Variables map[string]jinja.Value

// Parse reads a file of variables.
func Parse(file source.File) (yamlnode.Node, error) {
	if IsEncrypted(file.Text) {
		return yamlnode.Node{}, textfile.Errorf(file.Path, 1, "%w", ErrEncrypted)
	}
	root, err := yamlnode.Parse(file.Path, file.Text)
	if err == nil && root.Exists() && !root.IsMapping() {
		err = textfile.Errorf(file.Path, root.Line, "Ansible's variables must be a mapping")
	}
	return root, err
}

// Add adds a mapping of variables, which override those already there. With merge, dictionaries are merged instead, as
// under Ansible's hash_behaviour=merge.
func (vars Variables) Add(file string, mapping yamlnode.Node, merge bool) {
	own := Variables{} // if a key repeats, only the last counts
	for _, member := range mapping.Members() {
		own[member.Key] = toValue(file, member.Node)
	}
	for name, v := range own {
		if under, ok := vars[name]; ok && merge {
			v = jinja.Combine(under, v, true)
		}
		vars[name] = v
	}
}

// Get returns a variable, which may be undefined.
func (vars Variables) Get(name string) jinja.Value {
	if v, ok := vars[name]; ok {
		return v
	}
	return jinja.Value{Data: jinja.Undefined{}}
}

func toValue(file string, n yamlnode.Node) jinja.Value {
	v := jinja.Value{At: source.Position{File: file, Line: n.Line}, Block: n.IsLiteralBlock()}
	if n.IsScalar() {
		v.At.Line = n.ValueLine()
	}
	switch {
	case n.IsMapping():
		dict := &jinja.Dict{}
		for _, member := range n.Members() {
			key := jinja.Value{Data: member.Key, At: source.Position{File: file, Line: member.Line}}
			if number, err := strconv.Atoi(member.Key); err == nil {
				key.Data = number
			}
			dict.Set(key, toValue(file, member.Node))
		}
		v.Data = dict
	case n.IsList():
		list := &jinja.List{}
		for _, item := range n.Items() {
			list.Items = append(list.Items, toValue(file, item))
		}
		v.Data = list
	case !n.Exists():
	case n.IsPlain():
		v.Data = parsePlainScalar(n.Text())
	case n.Tag() == "!unsafe":
		v.Data = jinja.Verbatim(n.Text())
	case n.Tag() == "!!str":
		v.Data = n.Text()
	default: // such as !vault
		v.Data = jinja.Unknown{}
	}
	return v
}

// The spellings of YAML 1.1, as PyYAML reads them.
var (
	trueWords  = strings.Fields("yes Yes YES true True TRUE on On ON")
	falseWords = strings.Fields("no No NO false False FALSE off Off OFF")
	integer    = regexp.MustCompile(`^[-+]?(0b[01_]+|0[0-7_]*|[1-9][\d_]*|0x[\da-fA-F_]+)$`)
	float      = regexp.MustCompile(`^([-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)([eE][-+]\d+)?$`)
	// unsupported matches numbers in base 60, infinities, NaN and timestamps. Their values count as unknown.
	unsupported = regexp.MustCompile(
		`^[-+]?\d[\d_]*(:[0-5]?\d)+(\.[\d_]*)?$|^[-+]?\.(?i:inf|nan)$|^\d{4}-\d\d?-\d\d?([Tt ]|$)`)
)

// parsePlainScalar returns the value that Ansible reads from an unquoted scalar.
func parsePlainScalar(text string) any {
	digits := strings.ReplaceAll(text, "_", "")
	switch {
	case slices.Contains(trueWords, text):
		return true
	case slices.Contains(falseWords, text):
		return false
	case integer.MatchString(text):
		if n, err := strconv.ParseInt(digits, 0, strconv.IntSize); err == nil {
			return int(n)
		}
	case float.MatchString(text):
		if x, err := strconv.ParseFloat(digits, 64); err == nil && !math.IsInf(x, 0) {
			return x
		}
	case !unsupported.MatchString(text):
		return text
	}
	return jinja.Unknown{}
}
