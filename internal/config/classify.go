package config

import (
	"cmp"
	"slices"

	"github.com/kafvet/kafvet/cluster"
)

// Classify sets the profile of each document and of its Previous, and the tiers of their topics. It is idempotent.
func (f *File) Classify(docs []*cluster.Document) {
	for _, doc := range docs {
		for ; doc != nil; doc = doc.Previous {
			doc.Profile = cmp.Or(f.ProfileOverride, f.profileOf(doc), doc.Profile, cluster.Production)
			for i := range doc.Topics {
				doc.Topics[i].Tier = f.TierOf(doc.Kafka, &doc.Topics[i])
			}
		}
	}
}

// TierOf returns the tier of the first entry that matches a topic, or critical if none does. Whatever the entries say,
// Kafka's internal topics are critical, and a platform's own topics are best-effort.
func (f *File) TierOf(kafka cluster.Kafka, topic *cluster.Topic) cluster.Tier {
	if kafka.KeepsTopic(topic.Name) {
		return cluster.BestEffort
	}
	for _, tier := range f.Tiers {
		if !topic.Internal && slices.ContainsFunc(tier.Topics, func(g Glob) bool { return g.Match(topic.Name) }) {
			return cluster.Tier(tier.Tier)
		}
	}
	return cluster.Critical
}

// profileOf returns the profile that the file sets for a cluster, or "".
func (f *File) profileOf(doc *cluster.Document) cluster.Profile {
	entry := f.clusterNamed(doc.Name)
	for _, former := range doc.FormerNames {
		if entry == nil && len(former.Files) == 0 {
			entry = f.clusterNamed(former.Name)
		}
	}
	if entry != nil && entry.Profile != "" {
		return cluster.Profile(entry.Profile)
	}
	return cluster.Profile(f.Profile)
}

// clusterNamed returns the cluster's entry, or nil if there is none.
func (f *File) clusterNamed(name string) *Cluster {
	if at := slices.IndexFunc(f.Clusters, func(c Cluster) bool { return c.Name == name }); at >= 0 {
		return &f.Clusters[at]
	}
	return nil
}
