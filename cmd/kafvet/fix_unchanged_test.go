package main

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/fix/patch"
)

func TestVerdictsAreReusedUnlessAWaiverTiesThemToAChange(t *testing.T) {
	shared, own := cluster.Waiver{File: "base.yaml", Line: 1}, cluster.Waiver{File: "values.yaml", Line: 1}
	read := func(at time.Time) []*cluster.Document {
		return []*cluster.Document{
			{Name: "edited", Waivers: []cluster.Waiver{shared}},
			{Name: "bus@prod", Environment: "prod"},
			{Name: "bus", Waivers: []cluster.Waiver{shared, own}},
			{Name: "other", CollectedAt: at},
		}
	}
	earlier := &patch.Loaded{}
	for _, doc := range read(time.Unix(1, 0)) {
		earlier.Clusters = append(earlier.Clusters, patch.Cluster{ID: doc.Name, AsRead: doc})
	}
	docs := read(time.Unix(2, 0))
	docs[0].BrokerCount = 3
	if got := slices.Sorted(maps.Keys(unchangedClusters(docs, "", earlier))); !slices.Equal(got, []string{"other"}) {
		t.Errorf("reused %v", got)
	}
}

// The waiver is used only by the cluster that no edit changes.
func TestFixRespectsAWaiverOfAnotherCluster(t *testing.T) {
	chdirToFiles(t, map[string]string{
		".kafvet.yaml":        "waivers: [{rule: controlled-shutdown, reason: a test rig}]\n",
		"a/server.properties": uncleanNode,
		"b/server.properties": "broker.id=1\nzookeeper.connect=other:2181\ncontrolled.shutdown.enable=false\n",
	})
	wantPhrases(t, kafvet(t, "fix", "--rule", "unclean-election-default").Stdout, "+unclean.leader.election.enable=false")
}
