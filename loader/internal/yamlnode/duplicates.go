package yamlnode

import (
	"regexp"

	"go.yaml.in/yaml/v3"

	"github.com/kafvet/kafvet/internal/textfile"
)

// printableKey matches a key that is safe to name in an error. Anything else could be a piece of a secret.
var printableKey = regexp.MustCompile(`^[A-Za-z][\w./-]{0,80}$`)

// findDuplicateKeys records the first key that a mapping has twice. The library accepts such a mapping, but kubectl,
// Compose and Spring reject it.
func (d *Document) findDuplicateKeys(n *yaml.Node, isRoot bool) {
	if n.Kind == yaml.MappingNode {
		seen := make(map[string]int, len(n.Content)/2) // the index of each key
		for i := 0; i+1 < len(n.Content); i += 2 {
			key := n.Content[i]
			if key.Kind != yaml.ScalarNode || key.Tag == "!!merge" || hasStandIn(key.Value) {
				continue
			}
			if at, ok := seen[key.Value]; ok && d.src.alwaysRenderedTogether(n.Content[at].Line, key.Line) {
				d.noteDuplicateKey(n.Content[at], key, isRoot)
				d.Broken = d.Broken || isRoot || n.Content[at+1].Kind != yaml.ScalarNode
			}
			seen[key.Value] = i
		}
	}
	for _, child := range n.Content {
		d.findDuplicateKeys(child, false)
	}
}

func (d *Document) noteDuplicateKey(first, second *yaml.Node, isRoot bool) {
	if d.Err != nil {
		return
	}
	name, advice := "this key", "keep one of them"
	if printableKey.MatchString(second.Value) {
		name = "the key " + second.Value
	}
	if isRoot {
		advice = "merge the two, or put --- between two documents"
	}
	d.HasDuplicateKey = true
	d.Err = textfile.Errorf(d.Path(), second.Line, "broken YAML: %s is also at line %d; %s", name, first.Line, advice)
}
