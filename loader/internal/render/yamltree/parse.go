package yamltree

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/source"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// maxAliasedValues limits how many values the aliases in one file may expand to.
const maxAliasedValues = 2_000_000

// Parse returns the documents of a file, with aliases and merge keys expanded. It skips empty documents.
func Parse(file source.File) ([]*Node, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(file.Text))
	p := &parser{file: file, expanding: map[*yaml.Node]bool{}}
	var docs []*Node
	for {
		var doc yaml.Node
		err := decoder.Decode(&doc)
		if errors.Is(err, io.EOF) {
			return docs, nil
		}
		if err != nil {
			fault, _ := errors.AsType[*textfile.Error](yamlnode.SyntaxError(file.Path, file.Text, err))
			return nil, p.errorAt(fault.Line, fault.Err)
		}
		root := p.convert(doc.Content[0], doc.Content[0].Line)
		if p.err != nil {
			return nil, p.err
		}
		if !root.IsNull() {
			docs = append(docs, root)
		}
	}
}

// ParseOne returns the first document of a file, or nil if it has none.
func ParseOne(file source.File) (*Node, error) {
	docs, err := Parse(file)
	if len(docs) == 0 {
		return nil, err
	}
	return docs[0], nil
}

// AsFile returns a scalar's text as a file, such as a patch that is written inside a kustomization.
func (n *Node) AsFile() source.File {
	file := source.NewFile(n.Origin.Value.File, []byte(n.Text))
	file.Origins = n.Lines
	if n.Lines == nil {
		file.Origins = []source.Origin{n.Origin}
	}
	return file
}

// FromFile returns a member whose value is the whole text of a file.
func FromFile(key string, file source.File) *Node {
	n := String(key, string(file.Text), file.Origin(1))
	for line := range strings.Count(n.Text, "\n") + 1 {
		n.Lines = append(n.Lines, file.Origin(line+1))
	}
	return n
}

type parser struct {
	file source.File
	// expanding holds the anchors that are being expanded, and aliasedValues counts the values that came from aliases.
	expanding     map[*yaml.Node]bool
	aliasedValues int
	err           error
}

func (p *parser) errorAt(line int, err error) error {
	at := p.file.Origin(line).Key
	return &textfile.Error{File: at.File, Line: at.Line, Err: err}
}

// convert turns the library's node into a Node. keyLine is the line of its key.
func (p *parser) convert(from *yaml.Node, keyLine int) *Node {
	if len(p.expanding) > 0 {
		p.aliasedValues++
	}
	if p.err == nil && (p.expanding[from.Alias] || p.aliasedValues > maxAliasedValues) {
		p.err = p.errorAt(from.Line, yamlnode.ErrAliases)
	}
	n := &Node{Origin: source.Origin{Key: p.file.Origin(keyLine).Key, Value: p.file.Origin(from.Line).Value}}
	switch {
	case p.err != nil:
	case from.Kind == yaml.AliasNode:
		p.expanding[from.Alias] = true
		defer delete(p.expanding, from.Alias)
		return p.convert(from.Alias, keyLine)
	case from.Kind == yaml.MappingNode:
		n.Kind, n.Children = Mapping, p.members(from)
	case from.Kind == yaml.SequenceNode:
		n.Kind = List
		for _, item := range from.Content {
			n.Children = append(n.Children, p.convert(item, item.Line))
		}
	default:
		n.Text, n.Quoted = from.Value, from.Style != 0 && from.Tag == "!!str"
		if from.Style&yaml.LiteralStyle != 0 {
			for line := range strings.Count(n.Text, "\n") + 1 {
				n.Lines = append(n.Lines, p.file.Origin(from.Line+1+line))
			}
		}
	}
	return n
}

// members returns a mapping's own members, including repeated keys, followed by the merged members that it
// does not override.
func (p *parser) members(mapping *yaml.Node) []*Node {
	var own, merged []*Node
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, value := pair[0], p.convert(pair[1], pair[0].Line)
		if key.Tag != "!!merge" {
			value.Key = key.Value
			own = append(own, value)
			continue
		}
		for _, other := range append([]*Node{value}, value.Items()...) {
			merged = append(merged, other.Members()...)
		}
	}
	for _, member := range merged {
		if !slices.ContainsFunc(own, func(n *Node) bool { return n.Key == member.Key }) {
			own = append(own, member)
		}
	}
	return own
}
