package audit

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kafvet/kafvet/audit/internal/policy"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/internal/fix"
)

// remedy works out how to get what a finding wants: by an edit where a file owns the setting, else by a command.
// It returns nil if the rule gave its advice only in words.
func (ca *clusterAudit) remedy(f policy.Finding) *fix.Remedy {
	if len(f.Set) == 0 && f.Rename == "" && f.Plan == "" {
		return nil
	}
	remedy := &fix.Remedy{Rename: f.Rename, Plan: f.Plan, Replicas: f.Replicas, First: f.First}
	for _, key := range slices.Sorted(maps.Keys(f.Set)) {
		for _, change := range ca.changesFor(f, key) {
			change.Value = f.Set[key]
			remedy.Changes = append(remedy.Changes, change)
		}
	}
	return remedy
}

// changesFor returns where to change one of the settings that a finding wants.
func (ca *clusterAudit) changesFor(f policy.Finding, key string) []fix.Change {
	if node := ca.nodeOf(f.Resource); node != nil {
		return []fix.Change{ca.changeOnNode(node, key)}
	}
	origin := ca.setting(f.Resource, key).Origin
	brokerKey := key
	if topicKey := ca.release().Key(catalog.Topic, key); topicKey != nil && len(topicKey.Synonyms) > 0 {
		brokerKey = topicKey.Synonyms[0].Name
	}
	declared := ca.declaration(f.Resource)
	inherited := origin.Source == cluster.FromDynamicDefault ||
		origin.Node != "" && origin.Source != cluster.FromTopic && origin.Source != cluster.FromDescribed
	fixOnTopic := f.Resource.Kind == cluster.KindTopic && (!f.FixDefault || !inherited)
	switch {
	case origin.Source == cluster.FromStated && (f.FixDefault || f.Resource.Kind == cluster.KindCluster):
		return []fix.Change{{Resource: ca.Resource(), Key: key, By: fix.Stated, File: origin.File, Origin: origin}}
	case declared != nil && (!f.FixDefault || origin.Source != cluster.FromFile):
		file := cmp.Or(ca.topics[f.Resource.Name].Origins[key].File, declared.File)
		return []fix.Change{{Resource: f.Resource, Key: key, By: fix.ByEdit, File: file, Origin: origin}}
	case f.FixDefault && origin.Source == cluster.FromFile && ca.Node(origin.Node) == nil:
		return []fix.Change{{Resource: ca.Resource(), Key: brokerKey, By: fix.ByEdit, File: origin.File, Origin: origin}}
	case fixOnTopic && ca.operatorUndoesCommands():
		return []fix.Change{{Resource: f.Resource, Key: key, By: fix.ByOperator, Origin: origin}}
	case fixOnTopic:
		return []fix.Change{{Resource: f.Resource, Key: key, By: fix.ByCommand, Origin: origin}}
	case origin.Source == cluster.FromDynamicDefault:
		return []fix.Change{ca.changeOfDefault(brokerKey, origin)}
	}
	return ca.changesOnPeers(ca.Node(origin.Node), brokerKey)
}

// changesOnPeers changes a value on the node that it comes from, and on every node with the same roles and value.
func (ca *clusterAudit) changesOnPeers(source *cluster.Node, key string) (changes []fix.Change) {
	if source == nil {
		return nil
	}
	for i := range ca.Nodes {
		peer := &ca.Nodes[i]
		if !slices.Equal(peer.Roles, source.Roles) || !peer.Config[key].Equal(source.Config[key]) {
			continue
		}
		change := ca.changeOnNode(peer, key)
		if len(changes) == 0 || change.Resource != changes[len(changes)-1].Resource { // one default serves them all
			changes = append(changes, change)
		}
	}
	return changes
}

func (ca *clusterAudit) changeOnNode(node *cluster.Node, name string) fix.Change {
	change := fix.Change{Resource: node.Resource(), Key: name, Origin: node.Origins[name]}
	key := ca.release().Key(catalog.Broker, name)
	canSetDynamically := ca.Has(cluster.Partitions) && key != nil && key.Dynamic
	switch source := change.Origin.Source; {
	case slices.Contains(node.ReadOnly, name):
		change.By = fix.ReadOnly
	case source == cluster.FromDynamicBroker && !ca.platformRefusesCommands():
		change.By = fix.ByCommand
	case source == cluster.FromDynamicDefault:
		return ca.changeOfDefault(name, change.Origin)
	case ca.platformOwnsBrokers() && change.Origin.File == "" && node.File == "":
		change.By = fix.ByPlatform
	case !ca.platformOwnsBrokers() && source != cluster.FromFile && canSetDynamically:
		change.Resource, change.By = ca.Resource(), fix.ByCommand
	default:
		change.By, change.File = fix.ByEdit, cmp.Or(change.Origin.File, node.File)
	}
	return change
}

// changeOfDefault changes a dynamic cluster default.
func (ca *clusterAudit) changeOfDefault(key string, origin cluster.Origin) fix.Change {
	change := fix.Change{Resource: ca.Resource(), Key: key, By: fix.ByCommand, Origin: origin}
	if ca.platformRefusesCommands() {
		change.By = fix.ByPlatform
	}
	return change
}
