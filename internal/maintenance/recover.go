package maintenance

import (
	"context"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/config"
	"github.com/kafvet/kafvet/internal/plan"
)

// PlanRecovery plans how to bring offline partitions back. It sets opts.Judge to the gate with --ignore-offline.
func PlanRecovery(
	ctx context.Context, auditor *audit.Auditor, doc *cluster.Document, allowOffline []config.Glob,
	opts plan.RecoveryOptions,
) *plan.Recovery {
	opts.Judge = func(doc *cluster.Document, stop []int32) (*plan.Blocked, error) {
		online, _ := withoutOffline(doc)
		return planGate{ctx, auditor.Gate(online, allowOffline)}.Objections(stop)
	}
	return plan.Recover(doc, opts)
}
