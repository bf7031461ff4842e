package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
)

const (
	maxCauses  = 10 // shown for a rule
	maxDetails = 3  // shown for a cause
)

// findingGroup is the findings of one rule that have the same message.
type findingGroup struct {
	findings []audit.Finding
	// sameCause are the other rules whose findings this group's fix would fix too.
	sameCause []string
	// alsoIn are the other environments that have the same findings.
	alsoIn []string
}

// sharedParts returns the parts of the message that all the findings have.
func sharedParts(findings []audit.Finding) audit.Parts {
	shared := findings[0].Parts
	for i := range findings {
		parts := &findings[i].Parts
		if parts.Summary != shared.Summary {
			return audit.Parts{}
		}
		if parts.Origin != shared.Origin {
			shared.Origin = ""
		}
		if *parts != findings[0].Parts {
			shared.Detail = ""
		}
	}
	return shared
}

// unsharedText returns what is left of a message without the shared parts.
func unsharedText(own, shared audit.Parts) string {
	return audit.Parts{
		Summary: strings.TrimPrefix(own.Summary, shared.Summary),
		Origin:  strings.TrimPrefix(own.Origin, shared.Origin),
		Detail:  strings.TrimPrefix(own.Detail, shared.Detail),
	}.String()
}

func (c *clusterResult) findingGroups(fold bool) []*findingGroup {
	return groupFindings(c.findings, c.alsoIn, fold)
}

// groupFindings groups findings by their message. alsoIn holds, by fingerprint, the other environments that have a
// finding. With fold, a group whose causes other rules already show is dropped, and its rule is added to the
// sameCause of the group that shows its first cause.
func groupFindings(findings []audit.Finding, alsoIn map[string][]string, fold bool) []*findingGroup {
	key := func(f audit.Finding) [6]string {
		// Each node has a value of its own, whereas topics may all inherit one.
		if f.Resource.Kind == cluster.KindNode {
			f.Parts.Origin = ""
		}
		environments := strings.Join(alsoIn[f.Fingerprint], "\n")
		return [6]string{f.Rule, string(f.Severity), f.Key, f.Parts.Summary, f.Parts.Origin, environments}
	}
	var groups []*findingGroup
	shownBy := make(map[string]*findingGroup, len(findings)) // by cause
	for _, group := range groupBy(findings, key) {
		rule := group[0].Rule
		isNew := func(f audit.Finding) bool {
			first := shownBy[f.Cause]
			return first == nil || first.findings[0].Rule == rule || !slices.Equal(first.alsoIn, alsoIn[f.Fingerprint])
		}
		if fold && !slices.ContainsFunc(group, isNew) {
			if first := shownBy[group[0].Cause]; !slices.Contains(first.sameCause, rule) {
				first.sameCause = append(first.sameCause, rule)
			}
			continue
		}
		current := &findingGroup{findings: group, alsoIn: alsoIn[group[0].Fingerprint]}
		groups = append(groups, current)
		for _, f := range group {
			if shownBy[f.Cause] == nil {
				shownBy[f.Cause] = current
			}
		}
	}
	return groups
}

func (p *textPage) findings(groups []*findingGroup, nodes int) {
	ruleAndSeverity := func(g *findingGroup) [2]string {
		return [2]string{g.findings[0].Rule, string(g.findings[0].Severity)}
	}
	for _, ofRule := range groupBy(groups, ruleAndSeverity) {
		shown := ofRule
		if !p.Verbose {
			shown = ofRule[:min(len(ofRule), p.causeLimit)]
		}
		for _, g := range shown {
			p.findingGroup(g, nodes)
		}
		if rest := len(ofRule) - len(shown); rest > 0 {
			p.startBlock()
			p.line(p.paint(faint, fmt.Sprintf("... and %d more of %s; --verbose shows them", rest, ofRule[0].findings[0].Rule)))
		}
	}
}

func (p *textPage) findingGroup(g *findingGroup, nodes int) {
	first := g.findings[0]
	p.startBlock()
	label := p.paint(severityStyles[first.Severity], string(first.Severity))
	if first.Verdict != "" {
		label = p.paint(verdictStyles[first.Verdict], string(first.Verdict))
	}
	p.line(label, "  ", p.paint(bold, first.Rule), "  ", p.paint(plain, fileAndLine(first)))
	p.body(g, nodes)
}

// body returns the text below a group's heading, as plain lines.
func (g *findingGroup) body(nodes, width int) string {
	p := &textPage{Options: Options{Width: width}}
	p.body(g, nodes)
	return strings.TrimSpace(strings.ReplaceAll(p.text.String(), "\n"+indent, "\n"))
}

func (p *textPage) body(g *findingGroup, nodes int) {
	first := g.findings[0]
	places := nonEmpty(distinct(g.findings, fileAndLine)...)
	shared := sharedParts(g.findings)
	// The heading already names the file, and so also the node if the cluster has only one.
	isOnlyNode := nodes == 1 && first.Resource.Kind == cluster.KindNode && first.Location != nil
	p.paragraph(plain, shared.String())
	switch {
	case slices.ContainsFunc(g.findings, func(f audit.Finding) bool { return f.Parts != first.Parts }):
		p.details(g.findings, shared)
	case !isOnlyNode && first.Resource.Kind != cluster.KindFile:
		p.resources(resourcesOf(g.findings))
	}
	others := slices.DeleteFunc(places, func(place string) bool { return place == fileAndLine(first) })
	if len(others) > 0 {
		p.paragraph(plain, "also at: "+p.shortList(others))
	}
	if len(g.alsoIn) > 0 {
		p.paragraph(plain, "also in: "+p.shortList(g.alsoIn))
	}
	if len(g.sameCause) > 0 {
		p.paragraph(plain, "same cause: "+strings.Join(g.sameCause, ", "))
	}
	p.fixes(g.findings)
	p.trailers(g.findings)
}

// details writes, for each finding, the part of its message that is not shared.
func (p *textPage) details(findings []audit.Finding, shared audit.Parts) {
	for i, f := range findings {
		if rest := findings[i:]; i == maxDetails && len(rest) > 1 && !p.Verbose {
			p.line(indent, p.paint(faint, "... and "+counted(len(rest), "more "+string(f.Resource.Kind))))
			return
		}
		p.paragraph(plain, f.Resource.String()+prefixed(": ", unsharedText(f.Parts, shared)))
	}
}

// fixes writes the findings' fixes. It does not wrap them, so that commands can be pasted.
func (p *textPage) fixes(findings []audit.Finding) {
	fixes := distinct(findings, fixWithoutTrailer)
	const blank = "     "
	label := p.paint(green, "fix:") + " "
	for i, fix := range fixes {
		if i > 0 && !p.Verbose {
			text := fmt.Sprintf("and likewise for %d more; --verbose shows each", len(fixes)-i)
			p.line(indent, label, p.paint(faint, text))
			return
		}
		for step := range strings.Lines(fix) {
			p.line(indent, label, p.paint(plain, strings.TrimSuffix(step, "\n")))
			label = blank
		}
	}
}

func fileAndLine(f audit.Finding) string {
	if f.Location == nil {
		return ""
	}
	return fmt.Sprintf("%s:%d", f.Location.File, f.Location.Line)
}

func resourcesOf(findings []audit.Finding) []cluster.Resource {
	return distinct(findings, func(f audit.Finding) cluster.Resource { return f.Resource })
}
