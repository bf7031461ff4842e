package yamlnode

import (
	"bytes"
	"regexp"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/kafvet/kafvet/internal/textfile"
)

var (
	errorPrefix   = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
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
	line, cause := splitError(text, err)
	return textfile.Errorf(path, line, "broken YAML: %s", cause)
}

// splitError splits the library's error into a line and a cause. It leaves out the name of an unknown anchor, which is
// often a password that starts with *.
func splitError(text []byte, err error) (line int, cause string) {
	line, cause = 1, errorPrefix.ReplaceAllString(err.Error(), "")
	if m := errorPrefix.FindStringSubmatch(err.Error()); m != nil && m[1] != "" {
		line, _ = strconv.Atoi(m[1])
	}
	if m := unknownAnchor.FindStringSubmatch(cause); m != nil {
		before, _, _ := bytes.Cut(text, []byte("*"+m[1]))
		line = 1 + bytes.Count(before, []byte("\n"))
		cause = "unknown anchor; put quotes around a value that starts with *"
	}
	return line, cause
}
