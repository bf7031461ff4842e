package maintenance

import (
	"strings"
	"testing"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/plan"
)

func restartPlanFor(t *testing.T, doc *cluster.Document) *plan.Restart {
	t.Helper()
	auditor, err := audit.New(nil)
	if err != nil {
		t.Fatal(err)
	}
	restart, err := PlanRestart(t.Context(), auditor, doc, nil, plan.RestartOptions{MaxBatch: 1})
	if err != nil {
		t.Fatal(err)
	}
	return restart
}

func TestFullDiskBlocksTheRestart(t *testing.T) {
	doc := outage(topicOf("a", 2, cluster.Partition{Leader: 2, Replicas: []int32{1, 2, 3}, ISR: []int32{2, 3}}))
	doc.Observe(cluster.Disks)
	for i := range doc.Nodes[1:] {
		doc.Nodes[i+1].LogDirs = []cluster.LogDir{{Path: "/data", TotalBytes: 100, UsableBytes: 50}}
	}
	restart := restartPlanFor(t, doc)
	if len(restart.Batches) != 4 {
		t.Fatalf("the unseen disk of a broker that is down must not stop the plan: %+v", restart)
	}
	doc.Nodes[2].LogDirs[0].UsableBytes = 1
	restart = restartPlanFor(t, doc)
	if len(restart.Blocked) != 2 || !strings.Contains(restart.Caveats(), "/data is 99% full") {
		t.Errorf("want brokers 1 and 2 blocked by the disk of 3: %+v", restart)
	}
}

func TestControllerWithABadFileBlocksTheRestart(t *testing.T) {
	doc := outage()
	doc.Observe(cluster.QuorumState)
	doc.Observe(cluster.Lines)
	doc.Nodes = append(doc.Nodes, cluster.Node{ID: new(int32(9)), Name: "9", Roles: []cluster.Role{cluster.Controller}})
	doc.Quorum = &cluster.Quorum{Leader: new(int32(2)), Voters: []cluster.Voter{{ID: 2}, {ID: 3}, {ID: 9}}}
	doc.Lines = []cluster.Line{{Node: "9", File: "c.properties", Line: 4, Problem: cluster.Invalid, Detail: "it is wrong"}}
	restart := restartPlanFor(t, doc)
	if len(restart.Blocked) != 1 || restart.Blocked[0].Node != 9 || len(restart.Skipped) > 0 {
		t.Errorf("want node 9 blocked, and not merely left out: %+v", restart)
	}
}
