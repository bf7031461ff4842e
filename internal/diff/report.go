package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/quote"
)

// Report is what kafvet diff prints.
type Report struct {
	// Clusters are those that changed, and Unchanged the names of the rest.
	Clusters  []Cluster `json:"clusters"`
	Unchanged []string  `json:"unchanged"`
	// Errors say why changes may be missing, a line each.
	Errors []string `json:"errors"`
}

// Cluster is the changes to one cluster.
type Cluster struct {
	Name    string   `json:"name"`
	Changes []Change `json:"changes"`
}

// NewReport compares each document with its Previous.
func NewReport(docs []*cluster.Document, errors []string) *Report {
	r := &Report{Clusters: []Cluster{}, Unchanged: []string{}, Errors: append([]string{}, errors...)}
	for _, doc := range docs {
		for _, section := range notCompared(doc) {
			r.Errors = append(r.Errors, fmt.Sprintf("cluster %s: only one side has its %s", doc.Name, section))
		}
		switch changes := Changes(doc); {
		case changes != nil:
			r.Clusters = append(r.Clusters, Cluster{doc.Name, changes})
		case len(doc.Failures()) == 0:
			r.Unchanged = append(r.Unchanged, doc.Name)
		}
	}
	return r
}

// Line returns a change as one line of plain text.
func (c Change) Line(allNames bool) string {
	line := c.Action.Sign() + " " + c.describe(allNames)
	if cause := c.describeCause(); cause != "" {
		line += "  (" + cause + ")"
	}
	return quote.Printable(line)
}

// Text returns the report for a terminal.
func (r *Report) Text(allNames bool) string {
	var text strings.Builder
	for _, c := range r.Clusters {
		fmt.Fprintln(&text, "cluster", quote.Printable(c.Name))
		for _, change := range c.Changes {
			fmt.Fprintln(&text, " ", change.Line(allNames))
		}
		fmt.Fprintln(&text)
	}
	return text.String() + r.summary() + "\n"
}

func (r *Report) summary() string {
	const incomplete = "Incomplete: part of the input was not compared. "
	summary := "No changes."
	if len(r.Clusters) > 0 {
		summary = "Changes: " + tally(r.Clusters) + "."
	}
	switch n := len(r.Unchanged); {
	case len(r.Errors) > 0 && len(r.Clusters) == 0:
		return incomplete + "The rest has no changes."
	case len(r.Errors) > 0:
		return incomplete + summary
	case n == 0 || len(r.Clusters) == 0:
		return summary
	case n == 1:
		return summary + " 1 other cluster has none."
	default:
		return fmt.Sprintf("%s %d other clusters have none.", summary, n)
	}
}

// Markdown returns the report as a comment on a pull request. If it is too long, additions and changes are left out
// before removals and replacements.
func (r *Report) Markdown() string {
	const maxErrors = 10
	// The HTML comment lets a CI job find its earlier report, and replace it.
	text := "<!-- kafvet diff -->\n### kafvet diff\n\n" + r.summary() + "\n"
	for _, message := range r.Errors[:min(len(r.Errors), maxErrors)] {
		text += "\n**incomplete** " + quote.Code(shorten(message)) + "\n"
	}
	lines, leftOut := r.linesThatFit(quote.MaxComment - len(text))
	for i, c := range r.Clusters {
		if shown := slices.DeleteFunc(lines[i], func(line string) bool { return line == "" }); len(shown) > 0 {
			text += markdownBlock(c.Name, shown)
		}
	}
	if leftOut > 0 {
		text += fmt.Sprintf("\n%d more do not fit here; the text format has them.\n", leftOut)
	}
	return text
}

func markdownBlock(name string, lines []string) string {
	return "\n#### Cluster " + quote.Code(name) + "\n\n" + quote.CodeBlock("diff", strings.Join(lines, "\n")) + "\n"
}

// linesThatFit returns a line for each change of each cluster, or "" for one that there is no room for.
func (r *Report) linesThatFit(room int) (lines [][]string, leftOut int) {
	hasHeading := make([]bool, len(r.Clusters))
	for _, c := range r.Clusters {
		lines = append(lines, make([]string, len(c.Changes)))
	}
	for _, actions := range [][]Action{{Removed, Replaced}, {Changed, Added}} {
		for i, c := range r.Clusters {
			for j, change := range c.Changes {
				if !slices.Contains(actions, change.Action) {
					continue
				}
				line := shorten(change.Line(false))
				if change.Action == Changed {
					line = "!" + line[1:] // a diff block colours "!", but not "~"
				}
				size := len(line) + 1 + 2*strings.Count(line, "`") // the fences may grow
				if !hasHeading[i] {
					size += len(markdownBlock(c.Name, nil))
				}
				if size > room {
					leftOut++
					continue
				}
				lines[i][j] = line
				hasHeading[i] = true
				room -= size
			}
		}
	}
	return lines, leftOut
}

// shorten truncates a long line, so that it does not crowd out the others.
func shorten(line string) string {
	const longest = 2000
	if len(line) <= longest {
		return line
	}
	return strings.ToValidUTF8(line[:longest], "") + " ..."
}
