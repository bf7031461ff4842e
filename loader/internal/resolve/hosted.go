package resolve

import (
	"cmp"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/platforms"
)

// applyHosting removes the nodes that are only controllers from a hosted cluster, as they are the provider's business.
// If the provider hides broker settings, it adds a gap for each broker.
func (b *builder) applyHosting() {
	if !b.Kafka.Hosted {
		return
	}
	for _, node := range b.Nodes {
		switch {
		case !node.Is(cluster.Broker):
			b.Gaps = slices.DeleteFunc(b.Gaps, func(g cluster.Gap) bool { return g.Resource == node.Resource() })
		case !platforms.Of(b.Kafka.Platform).HidesSettings:
		case !slices.ContainsFunc(b.Gaps, func(g cluster.Gap) bool { return g.Resource == node.Resource() && g.Key == "" }):
			reason := b.Kafka.Platform + " does not show this setting of its brokers"
			b.addGap(node.Resource(), cluster.Gap{Cause: cluster.Unknowable, Reason: reason})
		}
	}
	b.Nodes = slices.DeleteFunc(b.Nodes, func(n cluster.Node) bool { return !n.Is(cluster.Broker) })
	if b.Kafka.Mode == cluster.KRaft && !platforms.Of(b.Kafka.Platform).NoControllers {
		b.Assumed = append(b.Assumed, "the provider's controllers configured as its brokers")
	}
}

// shownOnTopics returns the default that a hosted cluster's topics report for a key. Some platforms show it nowhere
// else.
func (b *builder) shownOnTopics(key string) (cluster.Setting, bool) {
	if !b.Kafka.Hosted || b.reached.Inherited[key].IsZero() {
		return cluster.Setting{}, false
	}
	return defaultSetting(b.reached.Inherited[key]), true
}

// noteUnconfirmed adds gaps so that rules cannot pass on settings that may not be in force.
func (b *builder) noteUnconfirmed() {
	reason := b.unconfirmed
	if b.reached == nil { // otherwise the cluster itself has shown what the platform runs
		reason = cmp.Or(b.spec.Unconfirmed, reason)
	}
	if reason == "" {
		return
	}
	b.addGap(b.Resource(), cluster.Gap{Section: cluster.Nodes, Cause: cluster.Unknowable, Reason: reason})
	if topicsInherit := b.reached == nil || b.fromSavedOutput; topicsInherit && len(b.Topics) > 0 {
		b.addGap(b.Resource(), cluster.Gap{Section: cluster.Topics, Cause: cluster.Unknowable, Reason: reason})
	}
}
