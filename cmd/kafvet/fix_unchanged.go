package main

import (
	"reflect"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/fix/patch"
)

// unchangedClusters returns, by ID, the earlier clusters whose verdicts still hold for the newly read documents.
func unchangedClusters(docs []*cluster.Document, suffix string, earlier *patch.Loaded) map[string]patch.Cluster {
	unchanged := map[string]patch.Cluster{}
	var changed []*cluster.Document
	for _, doc := range docs {
		if c := earlier.Cluster(doc.Name + suffix); c != nil && sameDocument(c.AsRead, doc) {
			unchanged[c.ID] = *c
		} else {
			changed = append(changed, doc)
		}
	}
	for i := 0; i < len(changed); i++ { // the list grows
		for _, doc := range docs {
			if _, ok := unchanged[doc.Name+suffix]; ok && shareWaivers(changed[i], doc) {
				delete(unchanged, doc.Name+suffix)
				changed = append(changed, doc)
			}
		}
	}
	return unchanged
}

func sameDocument(earlier, later *cluster.Document) bool {
	atSameTime := *later
	atSameTime.CollectedAt = earlier.CollectedAt
	return reflect.DeepEqual(earlier, &atSameTime)
}

// shareWaivers reports whether a waiver in a comment makes one cluster's verdict depend on another's. That is so if
// both have the same comment, or if one is an environment of the other and so inherits its waivers.
func shareWaivers(a, b *cluster.Document) bool {
	name := func(doc *cluster.Document) string { return strings.TrimSuffix(doc.Name, "@"+doc.Environment) }
	return name(a) == name(b) && len(a.Waivers)+len(b.Waivers) > 0 ||
		slices.ContainsFunc(a.Waivers, func(w cluster.Waiver) bool { return slices.Contains(b.Waivers, w) })
}
