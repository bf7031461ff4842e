package audit

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/config"
)

// Group says how far behind a consumer group is.
type Group struct {
	Name string `json:"name"`
	// Lag is in records. It is absent if the group has committed nothing, or if its offsets could not be read.
	Lag *int64 `json:"lag,omitempty"`
	// Seconds is how far behind it is in time, where that is known.
	Seconds *int64 `json:"seconds,omitempty"`
	// Status is ok, lagging, stalled, stopped, data-loss or unknown.
	Status string `json:"status"`
	// Notes say what the status is based on, and what it could not take into account.
	Notes []string `json:"notes,omitempty"`
}

// Groups judges a cluster's groups by the limits of consumer-lag and consumer-stalled.
// It returns them in the document's order.
func (a *Auditor) Groups(ctx context.Context, doc *cluster.Document) ([]Group, error) {
	onlyGroups := &cluster.Document{
		Name: doc.Name, FormerNames: doc.FormerNames, Profile: doc.Profile, CollectedAt: doc.CollectedAt,
		Groups: doc.Groups, Gaps: doc.Gaps,
	}
	return a.newClusterAudit(a.withProfileAndTiers(onlyGroups)).judgeGroups(ctx)
}

// judgeGroups returns the cluster's groups, each with its status.
func (ca *clusterAudit) judgeGroups(ctx context.Context) ([]Group, error) {
	if len(ca.Groups) == 0 {
		return nil, nil
	}
	params := map[string]json.RawMessage{}
	for name, id := range map[string]string{"lag": "consumer-lag", "stall": "consumer-stalled"} {
		var err error
		if params[name], err = json.Marshal(ca.auditor.rule(id).params); err != nil {
			return nil, err
		}
	}
	var groups []Group
	if err := ca.auditor.set.EvalLibrary(ctx, "group_statuses", ca.Document, params, &groups); err != nil {
		return nil, fmt.Errorf("cannot judge the groups of cluster %s: %w", ca.Name, err)
	}
	for i := range groups {
		group := &ca.Groups[i]
		groups[i].Lag = group.Lag
		if group.Oldest != nil && !group.Incomplete {
			groups[i].Seconds = &group.Oldest.Value
		}
	}
	return groups, nil
}

// checkOverrides validates the overrides parameter of a built-in rule, which sets limits for certain groups and times.
func (a *Auditor) checkOverrides(r *rule, tuning config.Rule) error {
	const param = "overrides"
	list, given := tuning.Params[param]
	if !given || !r.IsBuiltin() {
		return nil
	}
	limits := slices.DeleteFunc(slices.Sorted(maps.Keys(r.Params)), func(name string) bool { return name == param })
	return config.CheckOverrides(list, limits)
}
