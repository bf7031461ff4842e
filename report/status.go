package report

import (
	"fmt"
	"strings"

	"github.com/kafvet/kafvet/audit"
)

// clusterStatus sums up a cluster's result in a word or two.
type clusterStatus string

// The statuses, the worst first. A cluster has the first that is true of it.
const (
	statusNotRead    clusterStatus = "not read"
	statusIncomplete clusterStatus = "incomplete"
	statusFailed     clusterStatus = "failed" // it has errors
	statusWarnings   clusterStatus = "warnings"
	statusUnknown    clusterStatus = "unknown"
	statusPartial    clusterStatus = "partial"    // files that may configure it are unread
	statusInfo       clusterStatus = "info"       // its findings are only info
	statusNotJudged  clusterStatus = "not judged" // no rule applied
	statusPassed     clusterStatus = "passed"
)

var statusOrder = []clusterStatus{
	statusNotRead, statusIncomplete, statusFailed, statusWarnings, statusUnknown,
	statusPartial, statusInfo, statusNotJudged, statusPassed,
}

func (c *clusterResult) status() clusterStatus {
	rules, findings := countRules(c.outcomes), severityCounts(c.findings)
	switch {
	case len(c.Observed) == 0:
		return statusNotRead
	case len(c.Errors) > 0:
		return statusIncomplete
	case findings[audit.Error] > 0:
		return statusFailed
	case findings[audit.Warning] > 0:
		return statusWarnings
	case len(c.unknown) > 0:
		return statusUnknown
	case c.UnreadFiles > 0:
		return statusPartial
	case len(c.findings) > 0:
		return statusInfo
	case rules[audit.Passed]+rules[allWaived] == 0:
		return statusNotJudged
	}
	return statusPassed
}

// allWaived is what reports show in place of a pass that rests on waivers or the baseline.
const allWaived audit.Status = "waived"

func shownStatus(o audit.Outcome) audit.Status {
	if o.Waived {
		return allWaived
	}
	return o.Status
}

// countRules counts outcomes by their shown status.
func countRules(outcomes []audit.Outcome) map[audit.Status]int {
	count := map[audit.Status]int{}
	for _, o := range outcomes {
		count[shownStatus(o)]++
	}
	return count
}

var severities = []audit.Severity{audit.Error, audit.Warning, audit.Info}

func severityCounts(findings []audit.Finding) map[audit.Severity]int {
	count := map[audit.Severity]int{}
	for i := range findings {
		count[findings[i].Severity]++
	}
	return count
}

// severitySummary counts findings by severity, as in "3 errors, 1 warning".
func severitySummary(findings []audit.Finding) string {
	var parts []string
	count := severityCounts(findings)
	for _, severity := range severities {
		switch n := count[severity]; {
		case n > 0 && severity == audit.Info:
			parts = append(parts, fmt.Sprint(n, " info"))
		case n > 0:
			parts = append(parts, counted(n, string(severity)))
		}
	}
	return strings.Join(parts, ", ")
}

// statusSummary counts clusters by status, as in "1 not read, 39 passed".
func statusSummary(clusters []*clusterResult) string {
	count := map[clusterStatus]int{}
	for _, c := range clusters {
		count[c.status()]++
	}
	var parts []string
	for _, s := range statusOrder {
		if count[s] > 0 {
			parts = append(parts, fmt.Sprint(count[s], " ", s))
		}
	}
	return strings.Join(parts, ", ")
}
