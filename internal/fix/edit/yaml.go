package edit

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

var (
	// Ansible's variables and a kustomization need no extension.
	yamlName = regexp.MustCompile(`(?i)\.(ya?ml|json)(\.\w+)?$|(^|/)((group|host)_vars/.*|Kustomization)$`)

	templateTag = regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*?%\}`)
	// anchorAndTag matches the anchor and the tag that may come before a node's content.
	anchorAndTag = regexp.MustCompile(`^(?:[&!]\S*\s+)*`)
	// keyAndValue matches an item of Compose's environment, or of a list of properties.
	keyAndValue = regexp.MustCompile(`^([\w.-]+)(\s*=\s*)(.*)$`)
)

// yamlReader finds the settings in YAML or JSON.
type yamlReader struct {
	*File
	// masked is the text with its template tags blanked out. Each byte is in the same place.
	masked lines
	// aliasKeys maps a node with an anchor to the keys whose values are its aliases. An alias in a list has the key "".
	aliasKeys map[*yaml.Node][]string
}

// readYAML reads the documents up to the first that is broken.
func (f *File) readYAML() {
	r := yamlReader{f, splitLines(maskTags(f.lines)), map[*yaml.Node][]string{}}
	decoder := yaml.NewDecoder(strings.NewReader(r.masked.text))
	for {
		var doc yaml.Node
		if decoder.Decode(&doc) != nil {
			return
		}
		r.findAliases(&doc)
		r.walk(&doc)
	}
}

func (r yamlReader) findAliases(n *yaml.Node) {
	for i, child := range n.Content {
		if child.Kind != yaml.AliasNode {
			r.findAliases(child)
			continue
		}
		var key string
		if n.Kind == yaml.MappingNode && i%2 == 1 {
			key = n.Content[i-1].Value
		}
		if name := member(n, "name"); key == "value" && name != nil { // a variable in Kubernetes
			key = name.Value
		}
		r.aliasKeys[child.Alias] = append(r.aliasKeys[child.Alias], key)
	}
}

// maskTags makes a template parse as YAML. It turns a tag that starts a line into blanks, unless the tag is a key, and
// any other tag into a word.
func maskTags(l lines) string {
	masked := []byte(l.text)
	for _, tag := range templateTag.FindAllStringIndex(l.text, -1) {
		before := masked[l.start(l.lineAt(tag[0])):tag[0]]
		isBlock := strings.TrimSpace(string(before)) == "" && !strings.HasPrefix(l.text[tag[1]:], ":")
		filler := byte('_')
		if isBlock {
			filler = ' '
		}
		for i := tag[0]; i < tag[1]; i++ {
			if masked[i] == '\n' || masked[i] == '\r' {
				filler = ' '
			} else {
				masked[i] = filler
			}
		}
	}
	return string(masked)
}

func (r yamlReader) walk(n *yaml.Node) {
	switch n.Kind {
	case yaml.MappingNode:
		r.readMap(n)
	case yaml.SequenceNode:
		for i, item := range n.Content {
			r.readItem(n, item, i > 0 && n.Content[i-1].Value == "--override")
		}
	case yaml.ScalarNode:
		r.readInline(r.scalar(n))
	default:
	}
	for _, child := range n.Content {
		r.walk(child)
	}
}

func (r yamlReader) readMap(m *yaml.Node) {
	r.readDeclaration(m)
	for i := 0; i < len(m.Content); i += 2 {
		key, value := m.Content[i], m.Content[i+1]
		if value.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
			r.readEmbedded(value.Line+1, r.lastLine(value.Line, key.Column-1))
		}
		if r.scalar(key) == (span{}) || key.Value == "value" && member(m, "name") != nil { // readItem reads name/value pairs
			continue
		}
		a := &assignment{key: r.scalar(key), value: r.scalar(value), aliasKeys: r.aliasKeys[value]}
		a.add = func(settings []Setting) (Edit, error) { return r.addToMap(m, key, settings, r.quoteFor(m, settings)) }
		if path := member(m, "path"); key.Value == "value" && path != nil { // an operation of a JSON patch
			r.record(a, m.Line, path.Line)
		} else {
			r.record(a)
		}
	}
}

// readItem reads a list item that is KEY=value, or the name and the value of a variable in Kubernetes. If the item is
// an option of a command, no settings may be added beside it.
func (r yamlReader) readItem(list, item *yaml.Node, isOption bool) {
	name, value := member(item, "name"), member(item, "value")
	if name != nil && value != nil && r.scalar(name) != (span{}) {
		a := &assignment{key: r.scalar(name), value: r.scalar(value), aliasKeys: r.aliasKeys[value]}
		a.add = func(settings []Setting) (Edit, error) { return r.addVariables(list, item, settings) }
		r.record(a, item.Line)
	}
	if item.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		r.readEmbedded(item.Line+1, r.lastLine(item.Line, len(r.indent(item.Line))))
	}
	text := r.scalar(item)
	m := keyAndValue.FindStringSubmatch(r.textAt(text))
	if m == nil {
		return
	}
	a := &assignment{key: span{text.start, text.start + len(m[1])}, value: span{text.end - len(m[3]), text.end}}
	if !isOption {
		quote, separator := quoteOf(item), m[2]
		format := func(s Setting) string { return quote + s.Key + separator + s.Value + quote }
		a.add = func(settings []Setting) (Edit, error) {
			return r.addToList(list, formatEach(settings, format))
		}
	}
	r.record(a)
}

// offset returns where a node's content starts. The parser counts columns in characters.
func (r yamlReader) offset(n *yaml.Node) int {
	if n.Line > r.count() { // the parser also ends a line at U+2028
		return len(r.text)
	}
	offset := r.start(n.Line)
	for range n.Column - 1 {
		_, size := utf8.DecodeRuneInString(r.masked.text[offset:])
		offset += size
	}
	return offset + len(anchorAndTag.FindString(r.masked.text[offset:]))
}

// scalar returns the span of a scalar without its quotes. It is zero unless the value is written there verbatim.
func (r yamlReader) scalar(n *yaml.Node) span {
	if n.Kind != yaml.ScalarNode || n.Value == "" {
		return span{}
	}
	start := min(r.offset(n)+len(quoteOf(n)), len(r.text))
	if !strings.HasPrefix(r.masked.text[start:], n.Value) {
		return span{}
	}
	return span{start, start + len(n.Value)}
}

// lastLine returns the last line of the value that starts on line first. Its other lines are indented more than depth.
func (r yamlReader) lastLine(first, depth int) int {
	last := min(first, r.count())
	for n := first + 1; n <= r.count(); n++ {
		indent := len(r.masked.indent(n))
		switch content := r.masked.line(n)[indent:]; {
		case r.masked.isBlank(n), indent <= depth && content[0] == '#':
		case indent > depth:
			last = n
		default:
			return last
		}
	}
	return last
}

func quoteOf(n *yaml.Node) string {
	switch {
	case n.Style&yaml.DoubleQuotedStyle != 0:
		return `"`
	case n.Style&yaml.SingleQuotedStyle != 0:
		return "'"
	}
	return ""
}

// entry returns a key of a map and its value, or nils.
func entry(m *yaml.Node, name string) (key, value *yaml.Node) {
	for i := 0; m.Kind == yaml.MappingNode && i < len(m.Content); i += 2 {
		if m.Content[i].Value == name {
			return m.Content[i], m.Content[i+1]
		}
	}
	return nil, nil
}

func member(m *yaml.Node, name string) *yaml.Node {
	_, value := entry(m, name)
	return value
}
