package logging

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// parseYAML reads a log4j2.yaml or log4j2.json as Jackson does for log4j2: the last of repeated keys
// wins, and an alias is read as its own name.
func parseYAML(file *configFile) (*element, error) {
	if file.mark == textfile.UTF16Mark {
		return nil, file.errorf(1, "the file is saved as UTF-16, which log4j2 cannot read; save it as UTF-8")
	}
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(file.text), &doc); err != nil {
		return nil, yamlnode.SyntaxError(file.path, []byte(file.text), err)
	}
	if len(doc.Content) > 0 {
		if top := file.yamlElement("", doc.Content[0], 1); len(top.children) == 1 && len(top.attrs) == 0 {
			return top.children[0], nil
		}
	}
	return nil, file.errorf(1, "log4j2 reads nothing from a file unless all of it is below one key, Configuration")
}

func (f *configFile) yamlElement(kind string, n *yaml.Node, line int) *element {
	e := newElement(kind, line)
	seen := map[string]bool{}
	for i := len(n.Content) - 2; i >= 0 && n.Kind == yaml.MappingNode; i -= 2 {
		key, value := n.Content[i], n.Content[i+1]
		if seen[key.Value] {
			continue
		}
		seen[key.Value] = true
		switch value.Kind {
		case yaml.MappingNode:
			e.children = append(e.children, f.yamlElement(key.Value, value, key.Line))
		case yaml.SequenceNode:
			for _, item := range slices.Backward(value.Content) {
				child := f.yamlElement(key.Value, item, item.Line)
				child.kind = cmp.Or(strings.ToLower(child.attrs["type"]), child.kind)
				e.children = append(e.children, child)
			}
		default:
			e.set(key.Value, f.value(key.Line, value.Value))
		}
	}
	slices.Reverse(e.children)
	return e
}
