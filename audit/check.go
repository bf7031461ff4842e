package audit

import (
	"context"

	"github.com/kafvet/kafvet/audit/internal/policy"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/parallel"
	"github.com/kafvet/kafvet/internal/sections"
)

// Check judges documents. Whatever goes wrong is in the result, beside all that could still be judged.
func (a *Auditor) Check(ctx context.Context, docs []*cluster.Document) *Result {
	subjects, problems := a.judgeAll(ctx, docs)
	addCautions(ctx, subjects)
	for _, s := range subjects {
		var err error
		if s.lags, err = s.groups(ctx); err != nil {
			problems = append(problems, err.Error())
		}
		if err := s.planUpgrade(ctx); err != nil {
			problems = append(problems, err.Error())
		}
	}
	if a.filter != nil {
		problems = append(problems, a.filter.apply(subjects)...)
	}
	for _, s := range subjects {
		if a.onlyChanges && s.Previous != nil {
			a.dropOld(ctx, s)
		}
	}
	applyBaseline(a.baseline, subjects)
	acceptAsInDefaults(subjects)
	review := a.review(subjects)
	result := a.result(subjects...)
	result.Review = review
	if a.filter != nil {
		result.Narrowed = &a.filter.Narrowing
	}
	for _, problem := range problems {
		result.AddError(problem)
	}
	return result
}

// judgeAll runs the rules and applies the waivers. It returns a message for each comment that cannot be a waiver.
func (a *Auditor) judgeAll(ctx context.Context, docs []*cluster.Document) (subjects []*subject, problems []string) {
	subjects = parallel.Map(docs, func(doc *cluster.Document) *subject {
		s := a.newSubject(a.classified(doc))
		s.judge(ctx, a.rulesFor(""), policy.Run{Previous: s.Previous, Stakes: stakes(doc, docs)})
		s.input = policy.Input{} // it is large, and these rules do not run on it again
		return s
	})
	waivers := newWaivers(a.config)
	for _, s := range subjects {
		problems = append(problems, waivers.addComments(s, a.ids())...)
		waivers.apply(s, s.rulings)
	}
	// Only now is it known which waivers matched nothing in any cluster.
	for _, s := range subjects {
		waivers.apply(s, s.judge(ctx, a.rulesFor(sections.Waivers), policy.Run{Waivers: waivers.usesFor(s, subjects)}))
	}
	return subjects, problems
}
