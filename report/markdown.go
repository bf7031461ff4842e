package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/quote"
)

// maxMarkdownClusters is how many the footer names.
const maxMarkdownClusters = 50

// writeMarkdown writes one comment for a pull request. All text from the input is formatted as code,
// where it cannot mention anyone, make a link or hide anything.
func writeMarkdown(w io.Writer, result *audit.Result, opts Options) error {
	var blocks []string
	for _, message := range result.Errors {
		blocks = append(blocks, "**incomplete** "+quote.Code(message))
	}
	if unread := opts.unreadToList(result); len(unread) > 0 {
		blocks = append(blocks, markdownUnread(unread, opts))
	}
	blocks = append(blocks, markdownTrailers(result)...)
	for _, c := range foldEnvironments(byCluster(result)) {
		plans := markdownPlans(c)
		if len(c.findings)+len(c.unknown)+len(plans) > 0 && len(result.Clusters) > 1 {
			blocks = append(blocks, "#### Cluster "+quote.Code(c.Name))
		}
		for _, g := range c.findingGroups(true) {
			first := g.findings[0]
			heading := fmt.Sprintf("**%s** %s", first.Severity, quote.Code(first.Rule))
			if first.Location != nil {
				path, line := opts.repoLocation(first)
				heading += " at " + quote.Code(fmt.Sprintf("%s:%d", path, line))
			}
			blocks = append(blocks, heading+"\n"+fenced(g.body(c.Nodes, defaultWidth)))
		}
		for _, group := range groupBy(c.unknown, func(u audit.Unknown) string { return u.Reason }) {
			heading := "**unknown** " + quote.Code(strings.Join(rulesOf(group), ", "))
			blocks = append(blocks, heading+"\n"+fenced(quote.Printable(group[0].Reason)))
		}
		blocks = append(blocks, plans...)
		if len(c.findings)+len(c.unknown) > 0 && len(c.Assumed) > 0 {
			blocks = append(blocks, "Assumed: "+quote.Code(strings.Join(c.Assumed, "; ")))
		}
	}
	// The HTML comment lets a CI job find its earlier report, and replace it.
	text := "<!-- kafvet -->\n### kafvet\n\n" + lastLine(result) + "\n"
	if len(result.Unread) > 0 {
		text += "\n**unread** " + unreadCount(result.Unread) + "\n"
	}
	if result.Narrowed != nil {
		text += "\n**narrowed** " + quote.Code(describeNarrowing(result.Narrowed)) + "\n"
	}
	footer := markdownFooter(result, opts)
	for i, block := range blocks {
		if len(text)+len(block)+len(footer) > quote.MaxComment {
			text += fmt.Sprintf("\n%d more do not fit here; the text format has them.\n", len(blocks)-i)
			break
		}
		text += "\n" + block + "\n"
	}
	if n := len(result.Suppressed); n > 0 {
		text += fmt.Sprintf("\nWaived, or in the baseline: %s.\n", counted(n, "finding"))
	}
	_, err := io.WriteString(w, text+footer)
	return err
}

// markdownTrailers lists the trailers that accept nothing, and what the others accept, as a reviewer must see that.
func markdownTrailers(result *audit.Result) (blocks []string) {
	for _, line := range ignoredTrailers(result) {
		blocks = append(blocks, "**ignored** "+quote.Code(line))
	}
	for _, f := range result.Suppressed {
		if f.AcceptedIn != "" {
			heading := fmt.Sprintf("**accepted** %s on %s in %s",
				quote.Code(f.Rule), quote.Code(f.Resource.String()), quote.Code(f.Cluster))
			body := quote.Printable(f.Message) + "\ncommit " + f.AcceptedIn + ": " + quote.Printable(f.Reason)
			blocks = append(blocks, heading+"\n"+fenced(body))
		}
	}
	return blocks
}

// markdownUnread lists the unread files as text does, by their paths in the repository.
func markdownUnread(files []cluster.UnreadFile, opts Options) string {
	files = slices.Clone(files)
	for i := range files {
		files[i].File, _ = opts.inRepo(files[i].File, 0)
	}
	p := &textPage{}
	p.unread(files)
	return fenced(strings.TrimSpace(p.text.String()))
}

// markdownFooter says what was judged, and by what.
func markdownFooter(result *audit.Result, opts Options) string {
	var lines []string
	clusters, untouched := splitUntouched(byCluster(result))
	for i, c := range clusters {
		if i == maxMarkdownClusters {
			lines = append(lines, fmt.Sprintf("and %d more", len(clusters)-i))
			break
		}
		facts := strings.Join(nonEmpty(describeSoftware(c.Kafka), describeRead(c.Cluster)), ", ")
		lines = append(lines, quote.Code(c.Name)+" "+string(c.status())+": "+quote.Code(facts))
	}
	lines = append(lines, nonEmpty(untouchedLine(clusters, untouched))...)
	if len(lines) > 1 {
		return fmt.Sprintf("\n<details><summary>%s</summary>\n\n- %s\n\n</details>\n\n<sub>%s</sub>\n",
			counted(len(result.Clusters), "cluster"), strings.Join(lines, "\n- "), runStamp(result, opts))
	}
	return "\n<sub>" + strings.Join(append(lines, runStamp(result, opts)), "; ") + "</sub>\n"
}

func fenced(text string) string { return quote.CodeBlock("text", text) }
