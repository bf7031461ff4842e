package audit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
)

// UpgradePlan says whether a cluster may be upgraded, and how. The findings of upgrade-blocked give the reasons.
type UpgradePlan struct {
	// From is absent if the inputs do not show the release.
	From string `json:"from,omitempty"`
	To   string `json:"to"`
	// Status is blocked, unknown or ready. A waiver does not lift a block, as Kafka would still refuse.
	Status string `json:"status"`
	// Steps are in the order in which to take them.
	Steps []Step `json:"steps"`
}

// Step is one thing for an operator to do.
type Step struct {
	Text string `json:"text"`
	// Command, if set, carries out the step, and can be run as it stands.
	Command string `json:"command,omitempty"`
}

// Migration says how far a cluster has come on its way from ZooKeeper to KRaft.
type Migration struct {
	// Phase is preparing, metadata-load, hybrid, dual-write or finalizing. It is inconsistent if the nodes are in
	// phases that cannot work together, and unknown if some node's config was not seen.
	Phase string `json:"phase"`
	// Summary describes the cluster's state in that phase.
	Summary  string `json:"summary"`
	NextStep string `json:"next_step"`
}

// planUpgrade asks the library for the phase of a migration, and for the plan of an upgrade. The rules must have run.
func (ca *clusterAudit) planUpgrade(ctx context.Context) error {
	if ca.mayBeMigrating() {
		if err := ca.auditor.set.EvalLibrary(ctx, "migration", ca.Document, nil, &ca.migration); err != nil {
			return fmt.Errorf("cannot tell the migration's phase in cluster %s: %w", ca.Name, err)
		}
	}
	if ca.Upgrade == nil || !ca.Upgrade.Asked {
		return nil
	}
	var steps []struct {
		Text    string
		Command []string
	}
	if err := ca.auditor.set.EvalLibrary(ctx, "upgrade_steps", ca.Document, nil, &steps); err != nil {
		return fmt.Errorf("cannot plan the upgrade of cluster %s: %w", ca.Name, err)
	}
	ca.upgrade = &UpgradePlan{From: ca.Upgrade.From, To: ca.Upgrade.To, Status: ca.upgradeStatus()}
	for _, given := range steps {
		ca.upgrade.Steps = append(ca.upgrade.Steps, Step{given.Text, strings.Join(ca.commandLine(given.Command), "")})
	}
	return nil
}

// upgradeStatus goes by what upgrade-blocked itself rates as an error.
// Neither the config's severities nor a waiver change what Kafka would refuse.
func (ca *clusterAudit) upgradeStatus() string {
	at := slices.IndexFunc(ca.results, func(rr *ruleResult) bool {
		return rr.rule.ID == "upgrade-blocked" && rr.skipReason == ""
	})
	if at < 0 {
		return "unknown"
	}
	switch rr := ca.results[at]; {
	case rr.ratedError:
		return "blocked"
	case len(rr.unknown) > 0:
		return "unknown"
	}
	return "ready"
}

// mayBeMigrating spares most clusters the query. A migration needs a node that has it enabled, or nodes of both modes.
func (ca *clusterAudit) mayBeMigrating() bool {
	return slices.ContainsFunc(ca.Nodes, func(n cluster.Node) bool {
		isEnabled, _ := n.Config["zookeeper.metadata.migration.enable"].Bool()
		return isEnabled || ca.Kafka.Mode == cluster.ZooKeeper && len(n.Config["process.roles"].List()) > 0
	})
}

// showsVersions reports whether the document could show an unfinished upgrade, or could have if no read had failed.
// The files of a KRaft cluster on one release cannot, as they do not hold its metadata.version.
func (ca *clusterAudit) showsVersions() bool {
	hasOtherRelease := func(n cluster.Node) bool { return n.Release != ca.Nodes[0].Release }
	return ca.Has(cluster.Features) || ca.hasGapIn(cluster.Features) ||
		ca.Kafka.Mode == cluster.ZooKeeper || slices.ContainsFunc(ca.Nodes, hasOtherRelease)
}
