package yamlnode

import (
	"errors"

	"go.yaml.in/yaml/v3"
)

// maxAliasedNodes limits how many keys and values a file's aliases may expand to. For scale, 20,000 topics that each
// merge 20 settings come to 820,000.
const maxAliasedNodes = 2_000_000

// ErrAliases means that a file is too large to walk once its aliases are followed.
var ErrAliases = errors.New("its aliases loop, or expand past the limit of 2,000,000 keys and values")

// aliasCounter counts the nodes that a file's aliases expand to.
type aliasCounter struct {
	sizes map[*yaml.Node]int // of the anchored nodes that have been measured in full
	total int
	// errorLine is the line of the first alias that loops or exceeds the limit, or 0.
	errorLine int
}

// measure returns the number of nodes in a tree, as if its aliases were written out.
func (c *aliasCounter) measure(n *yaml.Node) int {
	if n.Kind == yaml.AliasNode && c.errorLine == 0 {
		size, isMeasured := c.sizes[n.Alias] // if it is not, the alias is inside its own anchor
		c.total += size
		if !isMeasured || c.total > maxAliasedNodes {
			c.errorLine = n.Line
		}
		return size
	}
	size := 1
	for _, child := range n.Content {
		size += c.measure(child)
	}
	if n.Anchor != "" {
		c.sizes[n] = size
	}
	return size
}
