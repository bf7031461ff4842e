package audit

import (
	"context"
	"errors"

	"github.com/kafvet/kafvet/audit/internal/policy"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/fix"
)

// Judge runs the rules of [Auditor.Check] on one document, for the commands that try a remedy on it.
// Waivers apply. The baseline and [Auditor.Narrow] do not, as they must not hide what a remedy breaks.
func (a *Auditor) Judge(ctx context.Context, doc *cluster.Document) (fix.Judged, error) {
	return a.judgeWithRules(ctx, a.withProfileAndTiers(doc), a.checkRules())
}

// JudgeAll is [Auditor.Judge] for all the clusters of some files, which share their waivers.
// It also returns what went wrong, a line each.
func (a *Auditor) JudgeAll(ctx context.Context, docs []*cluster.Document) (judged []fix.Judged, problems []string) {
	audits, problems := a.judgeAll(ctx, docs)
	inheritSuppressions(audits)
	for _, ca := range audits {
		judged = append(judged, ca.asJudged())
		problems = append(problems, ca.Failures()...)
		for _, rr := range ca.results {
			if rr.err != nil {
				problems = append(problems, rr.err.Error())
			}
		}
	}
	return judged, problems
}

func (a *Auditor) judgeWithRules(ctx context.Context, doc *cluster.Document, rules []*rule) (fix.Judged, error) {
	if len(rules) == 0 {
		return fix.Judged{Document: doc}, nil
	}
	ca := a.newClusterAudit(doc)
	waivers := newWaiverSet(a.config)
	waivers.addComments(ca, a.ruleIDs()) // Check reports the comments that are wrong
	waivers.apply(ca, ca.judge(ctx, rules, policy.Run{Previous: ca.Previous}))
	var errs []error
	for _, rr := range ca.results {
		errs = append(errs, rr.err)
	}
	return ca.asJudged(), errors.Join(errs...)
}

// asJudged returns the findings so far, in the terms of package fix.
func (ca *clusterAudit) asJudged() fix.Judged {
	severities := map[Severity]fix.Severity{Info: fix.Info, Warning: fix.Warning, Error: fix.Error}
	judged := fix.Judged{Document: ca.Document, Findings: make([]fix.Finding, 0, ca.findingCount())}
	for _, rr := range ca.results {
		for i := range rr.findings {
			f := &rr.findings[i]
			converted := fix.Finding{
				Rule: f.Rule, Severity: severities[f.Severity], Resource: f.Resource, Key: f.Key,
				Fingerprint: f.Fingerprint, Measure: f.Measure, Summary: f.Parts.Summary, Fix: f.Fix,
			}
			if f.Location != nil {
				converted.At = cluster.Position(*f.Location)
			}
			if f.Remedy != nil {
				converted.Remedy = *f.Remedy
			}
			judged.Findings = append(judged.Findings, converted)
		}
		for _, u := range rr.unknown {
			judged.Unknown = append(judged.Unknown, fix.Unknown{Rule: u.Rule, Resource: u.Resource, Reason: u.Reason})
		}
	}
	return judged
}
