package audit

import (
	"context"

	"github.com/kafvet/kafvet/audit/internal/policy"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/parallel"
	"github.com/kafvet/kafvet/internal/sections"
)

// Check judges documents. Errors are recorded in the result, along with everything that could still be judged.
func (a *Auditor) Check(ctx context.Context, docs []*cluster.Document) *Result {
	audits, problems := a.judgeAll(ctx, docs)
	addCautions(ctx, audits)
	for _, ca := range audits {
		var err error
		if ca.groupStatuses, err = ca.judgeGroups(ctx); err != nil {
			problems = append(problems, err.Error())
		}
		if err := ca.planUpgrade(ctx); err != nil {
			problems = append(problems, err.Error())
		}
	}
	if a.filter != nil {
		problems = append(problems, a.filter.apply(audits)...)
	}
	for _, ca := range audits {
		if a.onlyChanges && ca.Previous != nil {
			a.dropPreexisting(ctx, ca)
		}
	}
	applyBaseline(a.baseline, audits)
	inheritSuppressions(audits)
	review := a.applyReview(audits)
	result := a.buildResult(audits...)
	result.Review = review
	if a.filter != nil {
		result.Narrowed = &a.filter.Narrowing
	}
	for _, problem := range problems {
		result.AddError(problem)
	}
	return result
}

// judgeAll runs the rules and applies the waivers. It returns a message for each invalid waiver comment.
func (a *Auditor) judgeAll(ctx context.Context, docs []*cluster.Document) (audits []*clusterAudit, problems []string) {
	audits = parallel.Map(docs, func(doc *cluster.Document) *clusterAudit {
		ca := a.newClusterAudit(a.withProfileAndTiers(doc))
		ca.judge(ctx, a.checkRules(), policy.Run{Previous: ca.Previous, Stakes: topicUsage(doc, docs)})
		ca.input = policy.Input{} // it is large, and these rules do not run on it again
		return ca
	})
	waivers := newWaiverSet(a.config)
	for _, ca := range audits {
		problems = append(problems, waivers.addComments(ca, a.ruleIDs())...)
		waivers.apply(ca, ca.results)
	}
	// Only now is it known which waivers matched nothing in any cluster.
	for _, ca := range audits {
		run := policy.Run{Waivers: waivers.usesFor(ca, audits)}
		waivers.apply(ca, ca.judge(ctx, a.rulesNeeding(sections.Waivers), run))
	}
	return audits, problems
}
