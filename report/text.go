package report

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
)

// maxLines is how many lines a cluster may take, unless even one cause for each rule needs more.
const maxLines = 190

func writeText(w io.Writer, result *audit.Result, opts Options) error {
	p := &textPage{Options: opts}
	clusters, untouched := byCluster(result), 0
	shown := clusters
	if !p.Verbose {
		clusters, untouched = splitUntouched(clusters)
		shown = foldEnvironments(clusters)
	}
	for _, c := range shown {
		// For a cluster that never answered there is only the error to show, and stderr has it.
		if len(c.Observed) > 0 {
			p.cluster(c)
		}
	}
	p.unread(p.unreadToList(result))
	for _, line := range ignoredTrailers(result) {
		p.startBlock()
		p.line(p.paint(yellow, "ignored"), "  ", p.paint(plain, line))
	}
	if untouched > 0 {
		p.startBlock()
		p.line(p.paint(faint, untouchedLine(clusters, untouched)))
	}
	if p.text.Len() == 0 && len(clusters) < 2 && result.Verdict == "" {
		return nil
	}
	if p.Verbose && result.Verdict == "" {
		p.outcomes(result)
	}
	if len(clusters) > 1 {
		p.fleet(clusters)
	}
	p.line(p.paint(faint, "---- "+runStamp(result, opts)+" ----"))
	p.conclusion(result)
	return p.flush(w)
}

// cluster writes a cluster's section. While that is too long, it writes it again with fewer causes.
func (p *textPage) cluster(c *clusterResult) {
	groups, start := c.findingGroups(!p.Verbose), p.text.Len()
	for _, limit := range []int{maxCauses, 5, 3, 1} {
		p.causeLimit = limit
		p.text.Truncate(start)
		p.heading(c)
		p.findings(groups, c.Nodes)
		p.unknowns(c)
		p.waived(c)
		p.migration(c.Migration)
		p.upgrade(c.Upgrade)
		if p.Verbose || bytes.Count(p.text.Bytes()[start:], []byte("\n")) <= maxLines {
			return
		}
	}
}

func (p *textPage) heading(c *clusterResult) {
	var facts []string
	if software := describeSoftware(c.Kafka); software != "" {
		facts = append(facts, software)
	}
	if c.Nodes > 0 {
		facts = append(facts, describeNodes(c.Cluster))
	}
	if slices.Contains(c.Observed, cluster.Topics) {
		facts = append(facts, counted(c.Topics, "topic"))
	}
	facts = append(facts, string(c.Profile)+" profile")
	if c.UnreadFiles > 0 {
		facts = append(facts, counted(c.UnreadFiles, "unread file"))
	}
	p.startBlock()
	p.line(p.paint(bold, "cluster "+c.Name), "  ", p.paint(plain, strings.Join(facts, ", ")))
	if c.Kafka.ClusterID != "" {
		p.paragraph(faint, describeRead(c.Cluster))
	}
	if len(c.Assumed) > 0 {
		p.paragraph(faint, "assumed: "+strings.Join(c.Assumed, "; "))
	}
	p.paragraph(plain, c.sharedNote())
}

func (p *textPage) unknowns(c *clusterResult) {
	groups := byReasonAndWaiver(c.unknown)
	for i, group := range groups {
		p.startBlock()
		if p.isAtLimit(i) {
			p.line(p.paint(faint, fmt.Sprintf("... and %d more reasons for unknowns; --verbose shows them", len(groups)-i)))
			return
		}
		// Every rule is named, because the reader needs to know which ones could not be judged.
		rules := rulesOf(group)
		heading := rules[:min(len(rules), 3)]
		p.line(p.paint(magenta, "unknown"), "  ", p.paint(bold, strings.Join(heading, ", ")))
		if rest := rules[len(heading):]; len(rest) > 0 {
			p.paragraph(bold, "and "+strings.Join(rest, ", "))
		}
		p.paragraph(plain, sentence(group[0].Reason))
		p.resources(unknownResources(group))
		if group[0].Waived != "" {
			p.paragraph(faint, "accepted: "+group[0].Waived)
		}
	}
}

func byReasonAndWaiver(unknown []audit.Unknown) [][]audit.Unknown {
	return groupBy(unknown, func(u audit.Unknown) [2]string { return [2]string{u.Reason, u.Waived} })
}

func rulesOf(unknown []audit.Unknown) []string { return distinct(unknown, unknownRule) }

func unknownResources(unknown []audit.Unknown) []cluster.Resource {
	return distinct(unknown, func(u audit.Unknown) cluster.Resource { return u.Resource })
}

// lastLine returns the last line of the text report, for formats that want it too.
func lastLine(result *audit.Result) string {
	p := &textPage{}
	p.conclusion(result)
	lines := strings.Split(strings.TrimSpace(p.text.String()), "\n")
	return lines[len(lines)-1]
}

func (p *textPage) conclusion(result *audit.Result) {
	if result.Narrowed != nil {
		p.line(p.paint(yellow, "narrowed"), "  ", p.paint(plain, describeNarrowing(result.Narrowed)))
	}
	if len(result.Unread) > 0 {
		p.line(p.paint(magenta, "unread"), "  ", p.paint(plain, unreadCount(result.Unread)))
	}
	if result.Verdict != "" {
		p.verdict(result)
	} else {
		p.summary(result)
	}
}

// sentence ends a reason with a full stop. It cannot also capitalise it, as it may start with a path or a key.
func sentence(reason string) string { return strings.TrimSuffix(reason, ".") + "." }

// resources names resources by kind. The cluster itself goes without saying.
func (p *textPage) resources(resources []cluster.Resource) {
	for _, group := range groupBy(resources, func(r cluster.Resource) cluster.Kind { return r.Kind }) {
		kind := group[0].Kind
		if kind == cluster.KindCluster {
			continue
		}
		names := make([]string, len(group))
		for i, resource := range group {
			names[i] = resource.Name
		}
		label := string(kind)
		if len(names) > 1 {
			label = counted(len(names), label)
		}
		p.paragraph(plain, label+": "+p.shortList(names))
	}
}

func (p *textPage) waived(c *clusterResult) {
	groups := byWaiver(c.suppressed)
	for i, group := range groups {
		p.startBlock()
		if p.isAtLimit(i) {
			p.line(p.paint(faint, fmt.Sprintf("... and %d more waivers; --verbose shows them", len(groups)-i)))
			return
		}
		p.line(p.paint(faint, "waived"), "  ", p.paint(bold, group[0].Rule))
		p.paragraph(plain, group[0].Reason)
		p.resources(resourcesOf(group))
		p.paragraph(plain, prefixed("until: ", group[0].Expires))
		if group[0].AcceptedIn != "" {
			p.paragraph(plain, "accepted in commit "+group[0].AcceptedIn+":")
			for _, summary := range distinct(group, func(f audit.Finding) string { return f.Parts.Summary }) {
				p.paragraph(faint, summary)
			}
		}
	}
}

func byWaiver(suppressed []audit.Finding) [][]audit.Finding {
	return groupBy(suppressed, func(f audit.Finding) [4]string {
		return [4]string{f.Rule, f.Reason, f.Expires, f.AcceptedIn}
	})
}

func (p *textPage) summary(result *audit.Result) {
	count := countRules(result.Outcomes)
	if len(result.Errors) > 0 {
		text := counted(len(result.Errors), "error") + " kept part of the input from being judged"
		p.line(p.paint(red, "incomplete"), "  ", p.paint(plain, text))
	}
	figure := func(status audit.Status, s style, word string) string {
		if count[status] == 0 {
			s = plain
		}
		return p.paint(s, fmt.Sprintf("%d %s", count[status], word))
	}
	figures := []string{figure(audit.Passed, green, "passed"), figure(audit.Failed, red, "failed")}
	if count[allWaived] > 0 {
		figures = append(figures, figure(allWaived, blue, "waived"))
	}
	figures = append(figures,
		figure(audit.Undecided, magenta, "unknown"), figure(audit.NotApplicable, faint, "not applicable"))
	p.line("rules: ", strings.Join(figures, ", "))
}

func (p *textPage) outcomes(result *audit.Result) {
	key := func(o audit.Outcome) [3]string { return [3]string{o.Cluster, string(shownStatus(o)), o.Reason} }
	for _, group := range groupBy(result.Outcomes, key) {
		ids := make([]string, len(group))
		for i, o := range group {
			ids[i] = o.ID
		}
		p.startBlock()
		first := group[0]
		p.line(p.paint(bold, string(shownStatus(first))), "  ",
			p.paint(plain, "cluster "+first.Cluster), "  ", p.paint(faint, first.Reason))
		p.paragraph(plain, p.shortList(ids))
	}
}
