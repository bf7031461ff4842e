package audit

import (
	"cmp"
	"strings"

	"github.com/kafvet/kafvet/audit/internal/policy"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/platforms"
	"github.com/kafvet/kafvet/internal/quote"
)

// platformOwnsBrokers reports whether the cluster is running, and its broker settings are changed through its
// platform rather than in a file that was read.
func (ca *clusterAudit) platformOwnsBrokers() bool {
	return ca.Has(cluster.Partitions) && (ca.Kafka.Hosted || platforms.Of(ca.Kafka.Platform).WritesFiles)
}

// platformSteps returns the steps that make a change to the brokers, in the platform's own terms.
func (c *targetChange) platformSteps(platform string) []string {
	p := platforms.Of(platform)
	if p.Set == nil || len(c.remove) > 0 {
		c.file = cmp.Or(p.SettingsIn, "the service's settings")
		return []string{c.editStep(false)}
	}
	var steps []string
	for _, assignment := range c.add {
		key, value, _ := strings.Cut(assignment, "=")
		steps = append(steps, p.Set(key, value))
	}
	return steps
}

// platformRefusesCommands reports whether the platform keeps Kafka's tools from changing broker settings.
func (ca *clusterAudit) platformRefusesCommands() bool {
	p := platforms.Of(ca.Kafka.Platform)
	return ca.Kafka.Hosted && !p.AllowsDynamic || p.UndoesCommands
}

// operatorUndoesCommands reports whether the cluster runs under an operator that reverts what Kafka's tools change.
func (ca *clusterAudit) operatorUndoesCommands() bool {
	return ca.Has(cluster.Partitions) && platforms.Of(ca.Kafka.Platform).UndoesCommands
}

// operatorStep returns the edit of the resource that owns a setting. The operator restarts the nodes if it must.
func (ca *clusterAudit) operatorStep(f policy.Finding, c *targetChange) string {
	switch declared := ca.declaration(f.Resource); {
	case c.entityType == "topics":
		return quote.Printable("if a KafkaTopic manages the topic, " + c.summary() +
			" in its spec.config, as the operator would undo this command")
	case !c.onTopic:
		return quote.Printable(c.summary() + " in " + platforms.Of(ca.Kafka.Platform).SettingsIn + ", in " + c.file)
	case declared != nil && declared.Owner != "":
		return quote.Printable(c.summary() + " in the config of " + declared.Owner + ", in " + c.file)
	}
	return c.editStep(false)
}
