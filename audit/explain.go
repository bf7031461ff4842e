package audit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kafvet/kafvet/cluster"
)

// explainSetting says what value a finding's setting has, where that comes from,
// and why a line that gives another value has no effect.
func (ca *clusterAudit) explainSetting(f Finding, setting cluster.Setting) string {
	if setting.Value.IsZero() {
		return ""
	}
	if setting.Origin.Source == "" { // an edited snapshot may have an origin with no source, which means nothing
		setting.Origin = cluster.Origin{}
	}
	origin := setting.Origin
	text := fmt.Sprintf("%s is %s%s.", f.Key, cmp.Or(setting.Value.String(), "empty"), ca.describeOrigin(f, setting))
	loser, ok := overriddenLine(setting)
	if !ok {
		return text
	}
	place := "in the brokers' files"
	switch {
	case f.Location != nil && *f.Location == (Location{File: loser.File, Line: loser.Line}):
		place = "on this line"
	case loser.File != "":
		place = fmt.Sprintf("at %s:%d", loser.File, loser.Line)
	}
	why := ca.whyOverridden(f.Key, origin.Place, loser.Place)
	return fmt.Sprintf("%s The %s %s has no effect: %s.", text, loser.Value, place, why)
}

// overriddenLine returns the first line of a node's file that gives a setting another value, and is overridden.
// It returns none for a topic's own value, which is meant to override the default.
func overriddenLine(setting cluster.Setting) (cluster.Layer, bool) {
	origin := setting.Origin
	if origin.Source == "" || origin.Source == cluster.FromTopic {
		return cluster.Layer{}, false
	}
	for _, loser := range origin.Overrides {
		isInFile := loser.Source == cluster.FromFile || loser.Source == cluster.FromStatic
		setsSameKey := isInFile && loser.Key == origin.Key && !loser.Value.IsZero()
		if setsSameKey && !loser.Value.Equal(setting.Layers()[0].Value) {
			return loser, true
		}
	}
	return cluster.Layer{}, false
}

// describeOrigin returns the clause that follows "KEY is VALUE", and says where the value comes from.
func (ca *clusterAudit) describeOrigin(f Finding, setting cluster.Setting) string {
	origin := setting.Origin
	var from string
	if node := ca.Node(origin.Node); node != nil && !node.Is(cluster.Broker) && f.Resource.Kind != cluster.KindNode {
		from = " on controller " + node.Name
	}
	if origin.Key != "" && origin.Source != cluster.FromDefault {
		from += fmt.Sprintf(", through %s=%s", origin.Key, setting.Layers()[0].Value)
	}
	inherited := f.Resource.Kind == cluster.KindTopic
	switch origin.Source {
	case cluster.FromTopic:
		return ", set on the topic"
	case cluster.FromDescribed:
		return ", on the topic or inherited"
	case cluster.FromDynamicBroker:
		return ", set dynamically for one node" + from
	case cluster.FromDynamicDefault:
		return ", the dynamic cluster default" + from
	case cluster.FromStated:
		return fmt.Sprintf(", the cluster's default as %s:%d states it", origin.File, origin.Line)
	case cluster.FromDefault:
		return " by default" + from
	case cluster.FromFile, cluster.FromStatic:
	}
	if inherited {
		return ", inherited from the static config" + from
	}
	return from
}

func (ca *clusterAudit) whyOverridden(key string, winner, loser cluster.Place) string {
	isELRMinISR := key == cluster.MinISRKey && ca.Kafka.ELR
	byController := slices.ContainsFunc(ca.Nodes, func(n cluster.Node) bool {
		return n.Name == winner.Node && !n.Is(cluster.Broker)
	})
	switch {
	case winner.Source == cluster.FromDynamicDefault && isELRMinISR:
		return "the cluster default, which the controller sets at its first start, outranks it"
	case winner.Source == cluster.FromDynamicDefault:
		return "the cluster default outranks it"
	case byController && loser.Node != winner.Node && isELRMinISR:
		return "at its first start the controller makes its own value the cluster default, " +
			"which outranks every broker's file"
	case byController && loser.Node != winner.Node:
		return "on KRaft the controller decides this, by its own config"
	case winner.Source == cluster.FromDynamicBroker:
		return "the dynamic value outranks it"
	}
	return "the running node has not loaded it"
}
