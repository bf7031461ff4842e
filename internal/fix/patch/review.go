package patch

import (
	"context"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/fix"
)

// dropRequestedMinISR drops the review rules' objections to a new min ISR, if an earlier finding asked for that value
// on that resource. No other setting is excused in this way, as changing it may delete records.
func (p *planner) dropRequestedMinISR(ctx context.Context, before, after fix.Judged) (fix.Judged, error) {
	settings := holdersOf(after.Document)
	requested, known := map[cluster.Resource]bool{}, map[string]bool{}
	for _, f := range before.Findings {
		known[f.Fingerprint] = true
		for _, c := range f.Remedy.Changes {
			if c.Key == cluster.MinISRKey && settings[c.Resource].config[c.Key].Equal(c.Value) {
				requested[f.Resource] = true
			}
		}
	}
	isNewObjection := func(f fix.Finding) bool {
		return f.Key == cluster.MinISRKey && requested[f.Resource] && !known[f.Fingerprint]
	}
	if !slices.ContainsFunc(after.Findings, isNewObjection) {
		return after, nil
	}
	// Tell the review rules' findings from the others: they vanish when the cluster is compared with itself.
	unreviewed, err := p.Judge(ctx, withPrevious(after.Document, after.Document))
	for _, f := range unreviewed.Findings {
		known[f.Fingerprint] = true
	}
	after.Findings = slices.DeleteFunc(slices.Clone(after.Findings), isNewObjection)
	return after, err
}
