package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/diff"
	"github.com/kafvet/kafvet/internal/quote"
)

// ruleStatus is how a rule ended on a cluster, in the page's words.
type ruleStatus string

const (
	ruleFailed        ruleStatus = "failed"
	ruleUnknown       ruleStatus = "unknown"
	ruleWaived        ruleStatus = "waived" // it passes only because its findings are accepted
	rulePassed        ruleStatus = "passed"
	ruleNotApplicable ruleStatus = "not applicable"
)

// maxHTMLReasons is how many reasons for unknowns, and how many waivers, have an entry each. The others share one.
const maxHTMLReasons = 100

// htmlCluster is a cluster's section.
type htmlCluster struct {
	audit.Cluster
	Anchor, Software, Findings string
	NodesText                  string
	Status                     clusterStatus
	HasTopics                  bool
	// Count has the number of rules with each status.
	Count struct{ Failed, Unknown, Waived, Passed int }
	Bars  []htmlBar
	// Changed has a line for each change, and Reviewed means that the cluster was compared with an earlier state.
	Changed  htmlList
	Reviewed bool
	// Access is nil if the inputs show no rights, and in the gate.
	Access *htmlAccess

	Failed                         []htmlFailure
	Unknown, Waived, NotApplicable []htmlReason
	Passed                         []audit.Rule

	ruleStatuses map[string]ruleStatus // by rule id
}

// htmlFailure is a rule with its findings.
type htmlFailure struct {
	audit.Rule
	// Label is the highest severity or, in the gate, the verdict.
	Label, Findings string
	Causes          []htmlCause
}

type htmlCause struct {
	Message, Fix, FixFor string
	List                 htmlList
}

// htmlReason is a reason for which rules are unknown, waived or not applicable.
type htmlReason struct {
	Rules                            []audit.Rule
	Reason, Until, Accepted, Message string
	List                             htmlList
}

// htmlList has a line for each resource. All but the first few are joined into Rest, a single text that costs a browser
// little until it is opened.
type htmlList struct {
	First []string
	Rest  string
	More  int
}

func newHTMLList(lines []string) htmlList {
	const few = 5
	for i, line := range lines {
		lines[i] = quote.Printable(line)
	}
	if len(lines) <= 2*few {
		return htmlList{First: lines}
	}
	return htmlList{lines[:few], strings.Join(lines[few:], "\n"), len(lines) - few}
}

func newHTMLCluster(result *audit.Result, c *clusterResult, index int) *htmlCluster {
	h := &htmlCluster{
		Cluster: c.Cluster, Anchor: fmt.Sprint("cluster-", index+1), Software: describeSoftware(c.Kafka),
		Findings: severitySummary(c.findings), NodesText: number(knownNodes(c.Cluster)), Status: c.status(),
		HasTopics: slices.Contains(c.Observed, cluster.Topics), Bars: htmlBars(c.Brokers),
		ruleStatuses: map[string]ruleStatus{},
	}
	if c.UnsizedPools > 0 {
		h.NodesText = describeNodes(c.Cluster)
	}
	h.Errors = distinct(c.Errors, func(message string) string {
		return strings.TrimPrefix(message, "cluster "+c.Name+": ")
	})
	for _, group := range groupBy(c.findings, findingRule) {
		h.Failed = append(h.Failed, newHTMLFailure(result.Rule(group[0].Rule), group))
	}
	h.Unknown = htmlUnknowns(result, c.unknown)
	h.Waived = htmlWaivers(result, c.suppressed)
	h.addOutcomes(result, c)
	h.Reviewed = c.Changes != nil || result.Review != nil && len(c.Observed) > 0
	h.Changed = htmlChanges(c.Changes)
	if result.Verdict == "" {
		h.Access = newHTMLAccess(c.Cluster)
	}
	return h
}

func htmlChanges(changes []diff.Change) htmlList {
	const shown = 50
	lines := make([]string, len(changes))
	for i, change := range changes {
		lines[i] = change.Line(false)
	}
	n := min(len(lines), shown)
	return htmlList{lines[:n], strings.Join(lines[n:], "\n"), len(lines) - n}
}

func htmlUnknowns(result *audit.Result, unknown []audit.Unknown) (reasons []htmlReason) {
	groups, rest := firstGroups(byReasonAndWaiver(unknown), maxHTMLReasons)
	for _, group := range groups {
		var lines []string
		for _, resource := range unknownResources(group) {
			if resource.Kind != cluster.KindCluster {
				lines = append(lines, resource.String())
			}
		}
		reasons = append(reasons, htmlReason{
			Rules: rulesByID(result, rulesOf(group)...), Reason: sentence(group[0].Reason),
			Accepted: group[0].Waived, List: newHTMLList(lines),
		})
	}
	if len(rest) > 0 {
		lines := distinct(rest, func(u audit.Unknown) string {
			return u.Resource.String() + ": " + u.Reason + prefixed("; accepted: ", u.Waived)
		})
		reasons = append(reasons, htmlReason{
			Rules: rulesByID(result, rulesOf(rest)...), Reason: "For other reasons:", List: newHTMLList(lines),
		})
	}
	return reasons
}

func htmlWaivers(result *audit.Result, suppressed []audit.Finding) (reasons []htmlReason) {
	groups, rest := firstGroups(byWaiver(suppressed), maxHTMLReasons)
	for _, group := range groups {
		first, shared := group[0], sharedParts(group)
		until := cmp.Or(
			prefixed("until the end of ", first.Expires), prefixed("in commit ", first.AcceptedIn), "with no end date",
		)
		reasons = append(reasons, htmlReason{
			Rules: rulesByID(result, first.Rule), Reason: first.Reason, Until: until,
			Message: shared.String(), List: findingList(group, shared),
		})
	}
	for _, group := range groupBy(rest, findingRule) {
		lines := distinct(group, func(f audit.Finding) string {
			return f.Resource.String() + ": " + f.Reason + prefixed("; until ", f.Expires)
		})
		reasons = append(reasons, htmlReason{
			Rules: rulesByID(result, group[0].Rule), Reason: "each has a reason of its own", List: newHTMLList(lines),
		})
	}
	return reasons
}

// firstGroups returns up to n groups, and the items of all the others.
func firstGroups[T any](groups [][]T, n int) (first [][]T, rest []T) {
	n = min(n, len(groups))
	return groups[:n], slices.Concat(groups[n:]...)
}

func (h *htmlCluster) addOutcomes(result *audit.Result, c *clusterResult) {
	var skipped []audit.Outcome
	for _, o := range c.outcomes {
		switch {
		case o.Status == audit.NotApplicable:
			h.ruleStatuses[o.ID] = ruleNotApplicable
			skipped = append(skipped, o)
		case o.Status == audit.Failed:
			h.ruleStatuses[o.ID] = ruleFailed
			h.Count.Failed++
		case o.Status == audit.Undecided:
			h.ruleStatuses[o.ID] = ruleUnknown
			h.Count.Unknown++
		case o.Waived:
			h.ruleStatuses[o.ID] = ruleWaived
			h.Count.Waived++
		default:
			h.ruleStatuses[o.ID] = rulePassed
			h.Count.Passed++
			h.Passed = append(h.Passed, result.Rule(o.ID))
		}
	}
	for _, group := range groupBy(skipped, func(o audit.Outcome) string { return o.Reason }) {
		ids := distinct(group, func(o audit.Outcome) string { return o.ID })
		h.NotApplicable = append(h.NotApplicable, htmlReason{Rules: rulesByID(result, ids...), Reason: group[0].Reason})
	}
}

func rulesByID(result *audit.Result, ids ...string) []audit.Rule {
	rules := make([]audit.Rule, len(ids))
	for i, id := range ids {
		rules[i] = result.Rule(id)
	}
	return rules
}

func newHTMLFailure(rule audit.Rule, findings []audit.Finding) htmlFailure {
	failure := htmlFailure{Rule: rule, Label: string(findings[0].Severity), Findings: severitySummary(findings)}
	var verdict audit.Verdict
	for i := range findings {
		verdict.Raise(findings[i].Verdict)
	}
	if verdict != "" {
		failure.Label = string(verdict)
	}
	groups := groupFindings(findings, nil, false)
	for _, g := range groups[:min(len(groups), maxCauses)] {
		first, shared := g.findings[0], sharedParts(g.findings)
		cause := htmlCause{Message: shared.String(), List: findingList(g.findings, shared)}
		if first.Severity != findings[0].Severity {
			cause.Message = "(" + string(first.Severity) + ") " + cause.Message
		}
		for step := range strings.Lines(first.Fix) {
			cause.Fix += quote.Printable(strings.TrimSuffix(step, "\n")) + "\n"
		}
		if slices.ContainsFunc(g.findings, func(f audit.Finding) bool { return f.Fix != first.Fix }) {
			cause.FixFor = first.Resource.String()
		}
		failure.Causes = append(failure.Causes, cause)
	}
	var rest []audit.Finding
	for _, g := range groups[min(len(groups), maxCauses):] {
		rest = append(rest, g.findings...)
	}
	if rest != nil {
		others := htmlCause{Message: "With other causes:", List: findingList(rest, audit.Parts{})}
		failure.Causes = append(failure.Causes, others)
	}
	return failure
}

// findingList has a line for each finding, with the part of its message that is not shared.
func findingList(findings []audit.Finding, shared audit.Parts) htmlList {
	lines := make([]string, len(findings))
	for i, f := range findings {
		lines[i] = f.Resource.String() + prefixed(" at ", fileAndLine(f)) + prefixed(": ", unsharedText(f.Parts, shared))
	}
	return newHTMLList(lines)
}
