package initconfig

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/config"
	"github.com/kafvet/kafvet/internal/quote"
)

const configExamples = `
# A topic is critical unless a tier says otherwise. The first match wins.
# tiers:
#   - {topics: ["telemetry.*"], tier: best-effort}

# A waiver accepts a rule's findings, for a reason. "kafvet rules" lists the rules.
# waivers:
#   - {rule: unclean-election, resource: clicks, reason: "loss is accepted"}
`

// configText declares the clusters that have an entry or an environment, and names the rest in comments. The Kafka
// version is also only a comment: if it were set, a guess would count as known, and would decide results that check now
// reports as unknown.
func configText(docs []*cluster.Document, entries map[string]entry) ([]byte, error) {
	var declared, others strings.Builder
	var errs []error
	write := func(key string, value *yaml.Node) {
		text, err := yaml.Marshal(value)
		errs = append(errs, err)
		fmt.Fprintf(&declared, "%s: %s", key, text)
	}
	for _, doc := range docs {
		own, ok := entries[doc.Name]
		if !ok && doc.Environment == "" {
			fmt.Fprintf(&others, "#   %s\n", quote.Printable(doc.Name))
			continue
		}
		write("  - name", quotedNode(doc.Name))
		if own.paths != nil {
			write("    paths", listNode(own.paths))
		}
		if own.values != nil {
			write("    values", listNode(own.values))
		}
		if doc.Kafka.Version != "" && own.paths != nil {
			fmt.Fprintf(&declared, "    # kafka_version: %q  # what kafvet judges it as; set the release that you run\n",
				doc.Kafka.Version)
		}
		if isDevelopment(doc) {
			declared.WriteString("    profile: development  # by its name; remove this if it needs redundancy\n")
		} else {
			declared.WriteString("    # profile: development  # if it needs no redundancy\n")
		}
	}

	out := fmt.Appendf(nil, "# The config of kafvet. Paths are relative to this file.\nversion: %d\n", config.Version)
	if declared.Len() > 0 {
		out = fmt.Appendf(out, "\n# The files under a cluster's paths form it. "+
			"Baselines go by its name, so rename it before you write one.\nclusters:\n%s", &declared)
	}
	if others.Len() > 0 {
		out = fmt.Appendf(out, "\n# These clusters are found by their content, and checked with no entry:\n%s", &others)
	}
	return append(out, configExamples...), errors.Join(errs...)
}

func listNode(items []string) *yaml.Node {
	list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for _, item := range items {
		list.Content = append(list.Content, quotedNode(item))
	}
	return list
}

// quotedNode is a string that is written on one line, whatever it holds.
func quotedNode(text string) *yaml.Node {
	node := &yaml.Node{}
	node.SetString(text)
	node.Style = yaml.DoubleQuotedStyle
	return node
}
