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

// ruling is what one rule made of one cluster.
type ruling struct {
	rule       *rule
	skipped    string // why the rule does not apply
	findings   []Finding
	suppressed []Finding
	unknown    []Unknown
	misses     []policy.Miss // the settings that it looked for in vain
	err        error
	// ratedError means that the rule rated a finding as an error, before the config's severities apply.
	ratedError bool
}

// subject is a cluster under audit.
type subject struct {
	*cluster.Document
	auditor   *Auditor
	input     policy.Input // that of the rules that ran last
	topics    map[string]*cluster.Topic
	gaps      cluster.GapIndex
	rulings   []*ruling
	lags      []Group
	upgrade   *UpgradePlan
	migration *Migration
}

func (a *Auditor) newSubject(doc *cluster.Document) *subject {
	s := &subject{Document: doc, auditor: a, topics: make(map[string]*cluster.Topic, len(doc.Topics)), gaps: doc.GapIndex()}
	for i := range doc.Topics {
		s.topics[doc.Topics[i].Name] = &doc.Topics[i]
	}
	return s
}

// judge runs rules side by side, and returns their rulings.
func (s *subject) judge(ctx context.Context, rules []*rule, run policy.Run) []*ruling {
	given := s.sections(run)
	var rulings []*ruling
	var applicable []*policy.Program
	for _, r := range rules {
		v := &ruling{rule: r, skipped: s.whyNotApplicable(r, given)}
		if rulings = append(rulings, v); v.skipped == "" {
			applicable = append(applicable, r.Program)
		}
	}
	if !s.input.IsFor(applicable) {
		s.input = s.auditor.set.NewInput(s.Document, applicable)
	}
	input := s.input.With(run)
	parallel.Each(len(rulings), func(i int) { s.run(ctx, rulings[i], input, given) })
	s.rulings = append(s.rulings, rulings...)
	return rulings
}

// sections returns those that were read, and those that follow from them and from the run.
func (s *subject) sections(run policy.Run) []cluster.Section {
	given := slices.Clone(s.Observed)
	isCluster := s.Has(cluster.Topics) || slices.ContainsFunc(s.Gaps, func(g cluster.Gap) bool { return g.Section == cluster.Nodes })
	if isCluster && len(s.Nodes) == 0 && !s.Has(cluster.Lines) || slices.ContainsFunc(s.Nodes, func(n cluster.Node) bool { return n.Is(cluster.Broker) }) {
		given = append(given, sections.Brokers)
	}
	for kind, section := range map[cluster.ClientKind]cluster.Section{cluster.Producer: sections.Producers, cluster.Consumer: sections.Consumers} {
		if slices.ContainsFunc(s.Clients, func(c cluster.Client) bool { return c.Kind == kind }) {
			given = append(given, section)
		}
	}
	if s.showsVersions() {
		given = append(given, sections.Versions)
	}
	if len(run.Waivers) > 0 {
		given = append(given, sections.Waivers)
	}
	if run.Previous != nil {
		given = append(given, sections.Previous)
	}
	if len(run.Stop) > 0 {
		given = append(given, sections.Gate, sections.Stop)
	} else if run.Stop != nil {
		given = append(given, sections.Gate, sections.Recovery)
	}
	return given
}

func (s *subject) run(ctx context.Context, v *ruling, input policy.Input, given []cluster.Section) {
	r := v.rule
	if v.skipped != "" {
		return
	}
	unknown := s.sectionGaps(r)
	if !slices.ContainsFunc(r.Needs, func(section cluster.Section) bool { return !slices.Contains(given, section) }) {
		var out policy.Output
		if out, v.err = r.Eval(ctx, input, r.params); v.err != nil {
			unknown = append(unknown, policy.Unknown{Resource: s.Resource(), Reason: v.err.Error()})
		}
		v.findings = s.findings(r, out.Findings)
		v.ratedError = slices.ContainsFunc(out.Findings, func(f policy.Finding) bool { return cmp.Or(f.Severity, Error) == Error })
		fingerprint(v.findings)
		v.misses = slices.Concat(out.Misses, s.directMisses(r.Reads))
		unknown = slices.Concat(unknown, out.Unknown, s.explainMisses(v.misses))
		if len(v.findings)+len(unknown) == 0 {
			v.skipped = out.NothingToJudge
		}
	}
	slices.SortFunc(unknown, func(a, b policy.Unknown) int {
		return cmp.Or(compareResources(a.Resource, b.Resource), cmp.Compare(a.Reason, b.Reason))
	})
	for _, u := range slices.Compact(unknown) {
		v.unknown = append(v.unknown, Unknown{Rule: r.ID, Cluster: s.Name, Resource: u.Resource, Reason: u.Reason})
	}
}

func (s *subject) whyNotApplicable(r *rule, given []cluster.Section) string {
	notAskedFor := func(section cluster.Section) bool {
		request := cmp.Or(sections.Of(section).ComesWith, section) // a failure is recorded for the request as a whole
		failed := func(g cluster.Gap) bool { return g.Section == section || g.Section == request }
		return !slices.Contains(given, section) && !slices.ContainsFunc(s.Gaps, failed)
	}
	missing := slices.IndexFunc(r.Needs, notAskedFor)
	switch {
	case r.off != "":
		return r.off
	case r.Profiles != nil && !slices.Contains(r.Profiles, s.Profile):
		return fmt.Sprintf("not demanded in the %s profile", s.Profile)
	case slices.Contains(r.ExceptPlatforms, s.Kafka.Platform):
		return "does not apply to " + s.Kafka.Platform
	case missing >= 0:
		return lacks(r.Needs[missing])
	case len(r.Needs) == 0 && len(r.Uses) > 0 && len(slices.DeleteFunc(slices.Clone(r.Uses), notAskedFor)) == 0:
		return lacks(r.Uses[0])
	}
	return ""
}

func lacks(section cluster.Section) string {
	return "this run has no " + sections.Of(section).String()
}

// suppress sets aside the findings for which it is given a reason.
func (v *ruling) suppress(reason func(*Finding) string) {
	kept := v.findings[:0]
	for i := range v.findings {
		f := &v.findings[i]
		if f.Reason = reason(f); f.Reason != "" {
			v.suppressed = append(v.suppressed, *f)
		} else {
			kept = append(kept, *f)
		}
	}
	v.findings = kept
}

func (v *ruling) status() Status {
	switch {
	case v.skipped != "":
		return NotApplicable
	case len(v.findings) > 0:
		return Failed
	case len(v.unknown) > 0:
		return Undecided
	}
	return Passed
}
