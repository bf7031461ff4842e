package audit

import (
	"fmt"
	"slices"

	"github.com/kafvet/kafvet/audit/internal/policy"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
)

// sectionGaps returns an unknown for each gap in a section that the rule reads.
func (ca *clusterAudit) sectionGaps(r *rule) []policy.Unknown {
	var unknown []policy.Unknown
	for _, gap := range ca.Gaps {
		if slices.Contains(r.Needs, gap.Section) || slices.Contains(r.Uses, gap.Section) {
			resource := ca.Resource()
			if gap.Resource.Kind == cluster.KindGroup { // so that it can be named, and waived, alone
				resource = gap.Resource
			}
			unknown = append(unknown, policy.Unknown{Resource: resource, Reason: gap.Reason})
		}
	}
	return unknown
}

// directMisses returns the values that are missing among the settings which a rule reads without lib.setting.
// Nothing shows which resources the rule cares about, so all of them count.
func (ca *clusterAudit) directMisses(reads []policy.Read) []policy.Miss {
	var misses []policy.Miss
	for _, read := range reads {
		for _, gap := range ca.Gaps {
			wanted := read.Key == gap.Key || read.Key == "" && gap.Cause != cluster.Withheld
			if gap.Resource.Kind == read.Kind && wanted && (gap.Key != "" || read.Kind != cluster.KindCluster) {
				misses = append(misses, policy.Miss{Resource: gap.Resource, Key: gap.Key})
			}
		}
		if read.Key != "" {
			misses = append(misses, ca.absentValues(read)...)
		}
	}
	return misses
}

// absentValues returns a miss for each node or topic that has no value for the setting.
func (ca *clusterAudit) absentValues(read policy.Read) []policy.Miss {
	var misses []policy.Miss
	switch read.Kind {
	case cluster.KindNode:
		for i := range ca.Nodes {
			if node := &ca.Nodes[i]; node.Config[read.Key].IsZero() {
				misses = append(misses, policy.Miss{Resource: node.Resource(), Key: read.Key})
			}
		}
	case cluster.KindTopic:
		for i := range ca.Topics {
			if topic := &ca.Topics[i]; ca.topicLacks(topic, read) {
				misses = append(misses, policy.Miss{Resource: topic.Resource(), Key: read.Key})
			}
		}
	}
	return misses
}

func (ca *clusterAudit) topicLacks(topic *cluster.Topic, read policy.Read) bool {
	if read.Key == policy.ReplicationFactor {
		return topic.ReplicationFactor == 0
	}
	return topic.Config == nil || !read.Own && ca.TopicSetting(topic, read.Key).Value.IsZero()
}

// explainMisses turns the settings that a rule did not find into unknowns, except those that are simply not set.
func (ca *clusterAudit) explainMisses(misses []policy.Miss) []policy.Unknown {
	var unknown []policy.Unknown
	for _, miss := range misses {
		gap, ok := ca.gaps.Behind(miss.Resource, miss.Key)
		switch {
		case gap.Cause == cluster.ControllerUnseen: // one problem to solve, however many topics it affects
			unknown = append(unknown, policy.Unknown{Resource: ca.Resource(), Reason: gap.Reason})
		case ok:
			unknown = append(unknown, policy.Unknown{Resource: miss.Resource, Reason: gap.Reason})
		case ca.alwaysHasValue(miss):
			reason := fmt.Sprintf("the input has no value for %s", miss.Key)
			unknown = append(unknown, policy.Unknown{Resource: miss.Resource, Reason: reason})
		}
	}
	return unknown
}

// alwaysHasValue reports whether the key has a default in the cluster's release, or a line in the node's file.
// If so, a missing value can only mean that the input is incomplete.
func (ca *clusterAudit) alwaysHasValue(miss policy.Miss) bool {
	if miss.Resource.Kind == cluster.KindCluster || miss.Key == policy.ReplicationFactor {
		return true
	}
	if node := ca.nodeOf(miss.Resource); node != nil && node.Origins[miss.Key].File != "" {
		return true
	}
	scope := catalog.Broker
	if miss.Resource.Kind == cluster.KindTopic {
		scope = catalog.Topic
	}
	key := ca.release().Key(scope, miss.Key)
	return key != nil && !key.Internal && (key.Default != nil || len(catalog.Synonyms(miss.Key)) > 1)
}

func (ca *clusterAudit) release() *catalog.Release {
	version, err := catalog.ParseVersion(ca.Kafka.Version)
	if err != nil {
		return catalog.Newest()
	}
	return catalog.For(version)
}
