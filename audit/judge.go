package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/kafvet/kafvet/audit/internal/policy"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/parallel"
	"github.com/kafvet/kafvet/internal/sections"
)

// ruleResult is the result of one rule on one cluster.
type ruleResult struct {
	rule       *rule
	skipReason string // why the rule does not apply
	findings   []Finding
	suppressed []Finding
	unknown    []Unknown
	misses     []policy.Miss // the settings that the rule looked for and did not find
	err        error
	// ratedError means that the rule rated a finding as an error, before the config's severities apply.
	ratedError bool
}

// clusterAudit is a cluster's document, with all that the audit has found so far.
type clusterAudit struct {
	*cluster.Document
	auditor       *Auditor
	input         policy.Input // the input of the rules that ran last
	topics        map[string]*cluster.Topic
	gaps          cluster.GapIndex
	results       []*ruleResult
	groupStatuses []Group
	upgrade       *UpgradePlan
	migration     *Migration
}

func (a *Auditor) newClusterAudit(doc *cluster.Document) *clusterAudit {
	ca := &clusterAudit{
		Document: doc, auditor: a, topics: make(map[string]*cluster.Topic, len(doc.Topics)), gaps: doc.GapIndex(),
	}
	for i := range doc.Topics {
		ca.topics[doc.Topics[i].Name] = &doc.Topics[i]
	}
	return ca
}

// judge runs rules in parallel. It records their results, and returns them.
func (ca *clusterAudit) judge(ctx context.Context, rules []*rule, run policy.Run) []*ruleResult {
	available := ca.availableSections(run)
	var results []*ruleResult
	var applicable []*policy.Program
	for _, r := range rules {
		rr := &ruleResult{rule: r, skipReason: ca.whyNotApplicable(r, available)}
		results = append(results, rr)
		if rr.skipReason == "" {
			applicable = append(applicable, r.Program)
		}
	}
	if !ca.input.IsFor(applicable) {
		ca.input = ca.auditor.set.NewInput(ca.Document, applicable)
	}
	input := ca.input.WithRun(run)
	parallel.Each(len(results), func(i int) { ca.runRule(ctx, results[i], input, available) })
	ca.results = append(ca.results, results...)
	return results
}

// availableSections returns the sections that were read, and those that follow from them and from the run.
func (ca *clusterAudit) availableSections(run policy.Run) []cluster.Section {
	available := slices.Clone(ca.Observed)
	if ca.hasBrokers() {
		available = append(available, sections.Brokers)
	}
	if ca.hasClient(cluster.Producer) {
		available = append(available, sections.Producers)
	}
	if ca.hasClient(cluster.Consumer) {
		available = append(available, sections.Consumers)
	}
	if ca.showsVersions() {
		available = append(available, sections.Versions)
	}
	if len(run.Waivers) > 0 {
		available = append(available, sections.Waivers)
	}
	if run.Previous != nil {
		available = append(available, sections.Previous)
	}
	if len(run.Stop) > 0 {
		available = append(available, sections.Gate, sections.Stop)
	} else if run.Stop != nil {
		available = append(available, sections.Gate, sections.Recovery)
	}
	return available
}

// hasBrokers reports whether the document lists a broker, or is of a cluster whose brokers were not seen.
func (ca *clusterAudit) hasBrokers() bool {
	isCluster := ca.Has(cluster.Topics) || ca.hasGapIn(cluster.Nodes)
	if isCluster && len(ca.Nodes) == 0 && !ca.Has(cluster.Lines) {
		return true
	}
	return slices.ContainsFunc(ca.Nodes, func(n cluster.Node) bool { return n.Is(cluster.Broker) })
}

func (ca *clusterAudit) hasClient(kind cluster.ClientKind) bool {
	return slices.ContainsFunc(ca.Clients, func(c cluster.Client) bool { return c.Kind == kind })
}

func (ca *clusterAudit) hasGapIn(section cluster.Section) bool {
	return slices.ContainsFunc(ca.Gaps, func(g cluster.Gap) bool { return g.Section == section })
}

func (ca *clusterAudit) runRule(ctx context.Context, rr *ruleResult, input policy.Input, available []cluster.Section) {
	r := rr.rule
	if rr.skipReason != "" {
		return
	}
	unknown := ca.sectionGaps(r)
	isMissing := func(section cluster.Section) bool { return !slices.Contains(available, section) }
	if !slices.ContainsFunc(r.Needs, isMissing) {
		var out policy.Output
		if out, rr.err = r.Eval(ctx, input, r.params); rr.err != nil {
			unknown = append(unknown, policy.Unknown{Resource: ca.Resource(), Reason: rr.err.Error()})
		}
		rr.findings = ca.buildFindings(r, out.Findings)
		rr.ratedError = slices.ContainsFunc(out.Findings, isRatedError)
		sortAndFingerprint(rr.findings)
		rr.misses = slices.Concat(out.Misses, ca.directMisses(r.Reads))
		unknown = slices.Concat(unknown, out.Unknown, ca.explainMisses(rr.misses))
		if len(rr.findings)+len(unknown) == 0 {
			rr.skipReason = out.NothingToJudge
		}
	}
	slices.SortFunc(unknown, func(a, b policy.Unknown) int {
		return cmp.Or(compareResources(a.Resource, b.Resource), cmp.Compare(a.Reason, b.Reason))
	})
	for _, u := range slices.Compact(unknown) {
		rr.unknown = append(rr.unknown, Unknown{Rule: r.ID, Cluster: ca.Name, Resource: u.Resource, Reason: u.Reason})
	}
}

func (ca *clusterAudit) whyNotApplicable(r *rule, available []cluster.Section) string {
	notAskedFor := func(section cluster.Section) bool {
		request := cmp.Or(sections.Of(section).ComesWith, section) // a failure is recorded for the request as a whole
		return !slices.Contains(available, section) && !ca.hasGapIn(section) && !ca.hasGapIn(request)
	}
	missing := slices.IndexFunc(r.Needs, notAskedFor)
	switch {
	case r.offReason != "":
		return r.offReason
	case r.Profiles != nil && !slices.Contains(r.Profiles, ca.Profile):
		return fmt.Sprintf("not required in the %s profile", ca.Profile)
	case slices.Contains(r.ExceptPlatforms, ca.Kafka.Platform):
		return "does not apply to " + ca.Kafka.Platform
	case missing >= 0:
		return missingSectionReason(r.Needs[missing])
	case len(r.Needs) == 0 && len(r.Uses) > 0 && len(slices.DeleteFunc(slices.Clone(r.Uses), notAskedFor)) == 0:
		return missingSectionReason(r.Uses[0])
	}
	return ""
}

func missingSectionReason(section cluster.Section) string {
	return "this run has no " + sections.Of(section).String()
}

// suppress sets aside the findings for which the function returns a reason.
func (rr *ruleResult) suppress(reason func(*Finding) string) {
	kept := rr.findings[:0]
	for i := range rr.findings {
		f := &rr.findings[i]
		f.Reason = reason(f)
		if f.Reason != "" {
			rr.suppressed = append(rr.suppressed, *f)
		} else {
			kept = append(kept, *f)
		}
	}
	rr.findings = kept
}

func (rr *ruleResult) status() Status {
	switch {
	case rr.skipReason != "":
		return NotApplicable
	case len(rr.findings) > 0:
		return Failed
	case len(rr.unknown) > 0:
		return Undecided
	}
	return Passed
}
