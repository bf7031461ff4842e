package helm

import (
	"bytes"
	"errors"
	"regexp"
	"strings"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/render"
	"github.com/kafvet/kafvet/loader/internal/render/yamltree"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// documentHeader matches what helm prints above each document.
var documentHeader = regexp.MustCompile(`(?m)^---\n# Source: (.+)\n`)

// document is one of the documents that helm has printed.
type document struct {
	// Node's origins are lines of the output, until [project.locate] replaces them with lines of the template.
	*yamltree.Node
	template templateRef
	// helmPath is the template's path within the chart as helm prints it, with the alias of any subchart. index is the
	// document's position among those with the same path.
	helmPath string
	index    int
	lines    []string

	hasUnknowns bool
}

// parseOutput parses helm's output into documents.
func (c *chart) parseOutput(output []byte) (docs []*document, err error) {
	headers, counts := documentHeader.FindAllSubmatchIndex(output, -1), map[string]int{}
	for i, at := range headers {
		text, helmPath := output[at[1]:], string(output[at[2]:at[3]])
		if i+1 < len(headers) {
			text = output[at[1]:headers[i+1][0]]
		}
		ref, ok := c.templateAt(helmPath)
		if !ok {
			return nil, errors.New("helm names a template that the chart does not have")
		}
		roots, err := yamltree.Parse(source.NewFile("", text))
		if err != nil {
			return nil, &helmError{"YAML parse error on " + helmPath}
		}
		_, helmPath, _ = strings.Cut(helmPath, "/")
		for _, root := range roots {
			keepLastKeys(root)
			if bytes.Contains(text, []byte(unknownWord)) {
				root.Walk(replaceUnknownWord)
			}
			docs = append(docs, &document{
				Node: root, template: ref, helmPath: helmPath, index: counts[helmPath], lines: textfile.Lines(text),
			})
			counts[helmPath]++
		}
	}
	return docs, nil
}

// keepLastKeys drops all but the last occurrence of a repeated key, as helm does. It leaves the top level alone: a
// repeat there means a forgotten separator, which the formats report.
func keepLastKeys(doc *yamltree.Node) {
	for _, top := range doc.Children {
		top.Walk(func(n *yamltree.Node) {
			if members := n.Members(); members != nil {
				n.Children = nil
				for _, member := range members {
					n.Set(member)
				}
			}
		})
	}
}

func replaceUnknownWord(n *yamltree.Node) {
	n.Key = strings.ReplaceAll(n.Key, unknownWord, render.Unknown)
	if strings.Contains(n.Text, unknownWord) {
		n.Text, n.Quoted = strings.ReplaceAll(n.Text, unknownWord, render.Unknown), true
	}
}

func rootsOf(docs []*document) []*yamltree.Node {
	roots := make([]*yamltree.Node, len(docs))
	for i, doc := range docs {
		roots[i] = doc.Node
	}
	return roots
}

// byTemplate groups documents by helm's path of their template, and keeps their order.
func byTemplate(docs []*document) map[string][]*document {
	groups := map[string][]*document{}
	for _, doc := range docs {
		groups[doc.helmPath] = append(groups[doc.helmPath], doc)
	}
	return groups
}

// counterparts returns a function that finds the same document in another rendering. That function returns nil if the
// template printed a different number of documents there.
func counterparts(docs, others []*document) func(*document) *yamltree.Node {
	ours, theirs := byTemplate(docs), byTemplate(others)
	return func(doc *document) *yamltree.Node {
		if len(ours[doc.helmPath]) != len(theirs[doc.helmPath]) {
			return nil
		}
		return theirs[doc.helmPath][doc.index].Node
	}
}

// walkPairs calls visit with each scalar and the value at the same place in another rendering, which may be nil.
func walkPairs(n, other *yamltree.Node, visit func(n, other *yamltree.Node)) {
	if n.Kind == yamltree.Scalar {
		visit(n, other)
	}
	for i, child := range n.Children {
		theirs := other.Get(child.Key)
		if items := other.Items(); n.Kind == yamltree.List && len(items) == len(n.Children) {
			theirs = items[i]
		}
		walkPairs(child, theirs, visit)
	}
}

// markUnknowns marks as unknown each value that differs between the renderings with the two placeholders. In a
// multi-line text, it marks only the lines that differ.
func markUnknowns(docs, others []*document) {
	counterpart := counterparts(docs, others)
	for _, doc := range docs {
		other := counterpart(doc)
		if other == nil { // the missing value decides how many documents there are
			other = yamltree.Map("", doc.Origin, doc.Get("apiVersion"), doc.Get("kind"))
		}
		walkPairs(doc.Node, other, func(n, other *yamltree.Node) {
			if n.Equal(other) {
				return
			}
			// Charts give every resource the standard labels, whose version is the image's tag. Those do not count.
			doc.hasUnknowns = doc.hasUnknowns || !strings.HasPrefix(n.Key, "app.kubernetes.io/")
			lines, theirs := strings.Split(n.Text, "\n"), strings.Split(other.Str(), "\n")
			for i, line := range lines {
				if len(lines) == len(theirs) && line == theirs[i] {
					continue
				}
				lines[i] = render.Unknown
				at := strings.IndexAny(line, "=:")
				if at >= 0 && len(lines) == len(theirs) && strings.HasPrefix(theirs[i], line[:at+1]) {
					lines[i] = line[:at+1] + render.Unknown
				}
			}
			n.Text, n.Quoted = strings.Join(lines, "\n"), true
		})
	}
}
