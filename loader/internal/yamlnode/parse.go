package yamlnode

import (
	"go.yaml.in/yaml/v3"

	"github.com/kafvet/kafvet/internal/textfile"
)

// Parse returns a file's first document as it is written. It looks for no template tags, and allows duplicate keys.
func Parse(path string, text []byte) (Node, error) {
	var doc yaml.Node
	if err := yaml.Unmarshal(text, &doc); err != nil {
		return Node{}, SyntaxError(path, text, err)
	}
	if len(doc.Content) == 0 {
		return Node{}, nil
	}
	root := doc.Content[0]
	aliases := aliasCounter{sizes: map[*yaml.Node]int{}}
	aliases.measure(root)
	if aliases.errorLine > 0 {
		return Node{}, textfile.Errorf(path, aliases.errorLine, "%w", ErrAliases)
	}
	return wrap(root, root.Line), nil
}

// SyntaxError turns the YAML library's error for a text into one that names the file and the line.
func SyntaxError(path string, text []byte, err error) error {
	line, cause := textfile.SplitYAMLError(text, err)
	return textfile.Errorf(path, line, "broken YAML: %s", cause)
}
