package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/quote"
)

// maxNameColumn keeps one long path from pushing every row off the screen.
const maxNameColumn = 40

var statusStyles = map[clusterStatus]style{
	statusNotRead: red, statusIncomplete: red, statusFailed: red, statusWarnings: yellow,
	statusUnknown: magenta, statusPartial: magenta, statusInfo: blue, statusNotJudged: faint, statusPassed: green,
}

// fleet gives each cluster a row, the worst first.
func (p *textPage) fleet(clusters []*clusterResult) {
	width := len("name")
	for _, c := range clusters {
		width = min(maxNameColumn, max(width, utf8.RuneCountInString(quote.Printable(c.Name))))
	}
	p.startBlock()
	p.line(p.paint(bold, counted(len(clusters), "cluster")), ": ", statusSummary(clusters))
	header := fmt.Sprintf("%-10s  %-*s  passed  failed  waived  unknown  findings", "result", width, "name")
	p.line(indent, p.paint(faint, header))
	for _, c := range worstFirst(clusters) {
		count, figures := countRules(c.outcomes), ""
		if c.status() != statusNotRead {
			findings := nonEmpty(severitySummary(c.findings))
			if n := len(c.suppressed); n > 0 {
				findings = append(findings, fmt.Sprint(n, " waived"))
			}
			figures = fmt.Sprintf("%6d  %6d  %6d  %7d  %s",
				count[audit.Passed], count[audit.Failed], count[allWaived], count[audit.Undecided], strings.Join(findings, ", "))
		}
		status := p.paint(statusStyles[c.status()], fmt.Sprintf("%-10s", c.status()))
		p.line(indent, status, fmt.Sprintf("  %-*s  ", width, quote.Printable(c.Name)), figures)
	}
}

func worstFirst(clusters []*clusterResult) []*clusterResult {
	return slices.SortedStableFunc(slices.Values(clusters), func(a, b *clusterResult) int {
		return slices.Index(statusOrder, a.status()) - slices.Index(statusOrder, b.status())
	})
}
