package maintenance

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/config"
	"github.com/kafvet/kafvet/internal/impact"
	"github.com/kafvet/kafvet/internal/plan"
)

// PlanRestart returns batches that each pass the gate once the cluster has recovered, with a note if it has not yet.
func PlanRestart(
	ctx context.Context, auditor *audit.Auditor, doc *cluster.Document, allowOffline []config.Glob,
	opts plan.RestartOptions,
) (*plan.Restart, error) {
	doc = impact.WithoutDeclaredQuorum(doc)
	restart, err := plan.RollingRestart(doc, planGate{ctx, auditor.Gate(plan.Recovered(doc), allowOffline)}, opts)
	if err != nil {
		return nil, err
	}
	if now := auditor.Gate(doc, allowOffline).Judge(ctx, nil); now.Verdict != audit.Safe {
		restart.Notes = append(restart.Notes,
			"the plan holds once the cluster has recovered, which it may not have yet: "+Obstacle(now))
	}
	return restart, nil
}

// planGate adapts an [audit.Gate] to [plan.Gate].
type planGate struct {
	ctx context.Context
	*audit.Gate
}

func (g planGate) Objections(stop []int32) (*plan.Blocked, error) {
	result := g.Judge(g.ctx, stop)
	switch result.Verdict {
	case audit.Safe:
		return nil, nil
	case audit.Unsure:
		return nil, errors.New(Obstacle(result))
	}
	blocked := &plan.Blocked{Topics: []string{}}
	for _, f := range result.Findings {
		if f.Verdict == "" {
			continue
		}
		if f.Rule == "stop-quorum" {
			blocked.LosesQuorum = true
		}
		if f.Resource.Kind == cluster.KindTopic {
			blocked.Topics = append(blocked.Topics, f.Resource.Name)
		}
		if reason := reasonOf(f); !slices.Contains(blocked.Reasons, reason) {
			blocked.Reasons = append(blocked.Reasons, reason)
		}
	}
	slices.Sort(blocked.Topics)
	blocked.Topics = slices.Compact(blocked.Topics)
	return blocked, nil
}

// reasonOf describes a finding in one line. The line names no topic, so that findings on several topics share it.
func reasonOf(f audit.Finding) string {
	text := f.Parts.Summary
	if f.Resource.Kind == cluster.KindNode {
		text = fmt.Sprintf("Node %s: %s", f.Resource.Name, f.Parts)
		if f.Location != nil {
			text += fmt.Sprintf(" See %s:%d.", f.Location.File, f.Location.Line)
		}
	}
	return text + " Fix: " + f.Fix
}
