package yamlnode

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

// AsAssignment splits a scalar such as "key=value" into an entry. It returns false if the key is not literal.
func (f Field) AsAssignment() (nodeconfig.Entry, bool) {
	key, value, _ := strings.Cut(f.Text(), "=")
	e := nodeconfig.Entry{Key: strings.TrimSpace(key), Line: f.Line, Unknown: f.Unknown()}
	if e.Unknown == "" {
		e.Value = strings.TrimSpace(value)
	}
	return e, e.Key != "" && !hasPlaceholder(key)
}

// Entry returns the field's value as Kafka receives it: a number in plain digits, a list joined by commas.
// It returns nil if the field is certainly absent or null.
func (f Field) Entry() *nodeconfig.Entry {
	e := &nodeconfig.Entry{Key: f.Key, Line: f.Line, Unknown: f.Unknown()}
	switch {
	case e.Unknown != "":
	case !f.Exists():
		return nil
	case f.IsMapping():
		e.Unknown = "the value is a mapping"
	case f.IsScalar():
		e.Value = f.canonical()
	default:
		var values []string
		for _, item := range f.Items() {
			values = append(values, item.canonical())
		}
		e.Value = strings.Join(values, ",")
	}
	return e
}

// Entries returns a mapping of settings as entries. If several branches of a template set a key, it keeps the last.
func (f Field) Entries() []nodeconfig.Entry {
	members := f.Members()
	entries := slices.Grow([]nodeconfig.Entry(nil), len(members))
	for _, m := range members {
		e := m.Entry()
		if e == nil {
			continue
		}
		if m.IsUncertain() {
			entries = slices.DeleteFunc(entries, func(earlier nodeconfig.Entry) bool { return earlier.Key == e.Key })
		}
		entries = append(entries, *e)
	}
	return entries
}

// canonical returns a scalar as it reads after conversion from YAML 1.1 to JSON.
func (n Node) canonical() string {
	text := n.Text()
	switch digits := strings.ReplaceAll(text, "_", ""); n.Tag() {
	case "!!int":
		if i, err := strconv.ParseInt(digits, 0, 64); err == nil {
			return strconv.FormatInt(i, 10)
		}
	case "!!float":
		if x, err := strconv.ParseFloat(digits, 64); err == nil && math.Abs(x) < math.MaxInt64 {
			return strconv.FormatFloat(x, 'f', -1, 64)
		}
	case "!!bool", "!!str":
		switch word := strings.ToLower(text); {
		case n.raw.Style != 0: // quoted or tagged
		case word == "true" || word == "yes" || word == "on":
			return "true"
		case word == "false" || word == "no" || word == "off":
			return "false"
		}
	}
	return text
}

// Annotations returns a resource's annotations, without secrets or the copy of the resource that kubectl keeps there.
func (f Field) Annotations() map[string]string {
	annotations := f.Get("metadata", "annotations").Labels()
	delete(annotations, "kubectl.kubernetes.io/last-applied-configuration")
	return nodeconfig.WithoutSecrets(annotations)
}
