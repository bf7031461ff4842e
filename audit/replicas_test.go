package audit_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/fix"
	"github.com/kafvet/kafvet/internal/plan"
)

// badlyPlacedCluster returns a running cluster in three racks, whose replicas were placed at random.
// Its last broker may be new, and so empty.
func badlyPlacedCluster(r *rand.Rand) *cluster.Document {
	doc := &cluster.Document{Name: "test", BrokerCount: 4 + r.IntN(5), Observed: []cluster.Section{
		cluster.Nodes, cluster.BrokerCount, cluster.Topics, cluster.Partitions, cluster.Reassignments,
	}}
	for id := range int32(doc.BrokerCount) {
		doc.Nodes = append(doc.Nodes, cluster.Node{
			ID: &id, Name: fmt.Sprint(id), Roles: []cluster.Role{cluster.Broker},
			State: cluster.Up, Rack: fmt.Sprint("rack-", id%3),
		})
	}
	inUse := doc.BrokerCount - r.IntN(2)
	for _, name := range []string{"__consumer_offsets", "__transaction_state", "orders", "payments", "clicks"} {
		topic := cluster.Topic{Name: name, Config: cluster.Config{cluster.MinISRKey: cluster.ValueOf(1 + r.Int64N(2))}}
		count := 1 + r.IntN(3)
		for id := range 1 + r.Int32N(12) {
			var replicas []int32
			for _, broker := range r.Perm(inUse)[:count] {
				replicas = append(replicas, int32(broker))
			}
			partition := cluster.Partition{ID: id, Leader: replicas[0], Replicas: replicas, ISR: replicas}
			topic.Partitions = append(topic.Partitions, partition)
		}
		doc.Topics = append(doc.Topics, topic)
	}
	doc.Derive()
	return doc
}

// withMinISR2 raises min ISR on the users' topics. That is the step after the moves, and must not expose any of them.
func withMinISR2(doc *cluster.Document) *cluster.Document {
	var raise []fix.Change
	for _, topic := range doc.Topics {
		if !strings.HasPrefix(topic.Name, "__") {
			raise = append(raise, fix.Change{
				Resource: topic.Resource(), Key: cluster.MinISRKey, Value: cluster.ValueOf(int64(2)),
			})
		}
	}
	return fix.Apply(doc, raise)
}

func TestReplicaPlanIsAcceptedByTheRulesThatAskedForIt(t *testing.T) {
	auditor, err := audit.New(&audit.Config{})
	if err != nil {
		t.Fatal(err)
	}
	judge := func(doc *cluster.Document) fix.Judged {
		judged, err := auditor.Judge(t.Context(), doc)
		if err != nil {
			t.Fatal(err)
		}
		return judged
	}
	asked := map[string]int{}
	for seed := range uint64(40) {
		before := judge(badlyPlacedCluster(rand.New(rand.NewPCG(seed, 0))))
		for _, f := range before.Findings {
			if f.Remedy.Plan == fix.PlanReplicas {
				asked[f.Rule]++
			}
		}
		moves := plan.Replicas(before.Document, fix.ReplicaGoal(before))
		if moves.Unmet != nil {
			t.Fatalf("seed %d: %v", seed, moves.Unmet)
		}
		trial := fix.ReassignmentTrial{Judge: auditor.Judge, Document: before.Document}
		harms, err := trial.Harms(t.Context(), moves.Forward)
		if err != nil {
			t.Fatal(err)
		}
		for _, harm := range harms {
			if harm.Severity == fix.Error {
				t.Errorf("seed %d: it adds %s on %s", seed, harm.Rule, harm.Resource)
			}
		}

		for _, f := range judge(withMinISR2(fix.Reassign(before.Document, moves.Forward))).Findings {
			if f.Remedy.Plan == fix.PlanReplicas {
				t.Errorf("seed %d: %s still asks for it, on %s", seed, f.Rule, f.Resource)
			}
		}
	}
	for _, rule := range []string{
		"replication-factor", "internal-topic-replication", "min-isr-headroom", "rack-spread", "replica-skew",
	} {
		if asked[rule] == 0 {
			t.Errorf("%s never asked for the plan", rule)
		}
	}
}
