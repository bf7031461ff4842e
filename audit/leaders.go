package audit

import (
	"context"
	"encoding/json"

	"github.com/kafvet/kafvet/cluster"
)

// Imbalance says why leadership is uneven.
type Imbalance struct {
	// Cause is balanced, election, assignment or workload.
	Cause string `json:"cause"`
	// Brokers are those that show the imbalance: their partitions are led elsewhere, or they have too much.
	Brokers []int32 `json:"brokers"`
}

// Imbalance judges a cluster's leadership by the limits of leader-skew and preferred-leader.
func (a *Auditor) Imbalance(ctx context.Context, doc *cluster.Document) (Imbalance, error) {
	params := map[string]json.RawMessage{
		"skew_percent": a.rule("leader-skew").params["max_percent"],
		"away_percent": a.rule("preferred-leader").params["max_percent"],
	}
	var imbalance Imbalance
	err := a.set.EvalLibrary(ctx, "imbalance", doc, params, &imbalance)
	return imbalance, err
}
