package lag

import (
	"errors"
	"slices"

	"github.com/kafvet/kafvet/cluster"
)

// KeepGroups removes from a document the groups that are not chosen, and the gaps that do not affect the chosen ones.
func KeepGroups(doc *cluster.Document, chosen func(group string) bool) {
	doc.Groups = slices.DeleteFunc(doc.Groups, func(g cluster.Group) bool { return !chosen(g.Name) })
	doc.Gaps = slices.DeleteFunc(doc.Gaps, func(gap cluster.Gap) bool {
		if gap.Resource.Kind == cluster.KindGroup {
			return !chosen(gap.Resource.Name)
		}
		return !mayHideCommits(gap)
	})
}

// mayHideCommits reports whether a gap is in the groups or the topics. Kafka hides the commits of a hidden topic.
func mayHideCommits(gap cluster.Gap) bool {
	return gap.Section == cluster.Groups || gap.Section == cluster.Topics
}

// NoGroupsError returns the error for a document whose groups were not read.
func NoGroupsError(doc *cluster.Document) error {
	for _, gap := range doc.Gaps {
		if gap.Section == cluster.Groups {
			return errors.New(gap.Reason)
		}
	}
	return errors.New("the input shows no consumer groups; " +
		"use -b, a snapshot, or what kafka-consumer-groups.sh --describe prints")
}
