package audit

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kafvet/kafvet/audit/internal/policy"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/impact"
	"github.com/kafvet/kafvet/internal/sections"
)

// randomCluster picks from so few choices that many topics are alike, and most rules have findings.
func randomCluster(seed uint64) *cluster.Document {
	random := rand.New(rand.NewPCG(seed, 0))
	doc := &cluster.Document{
		Name: "c", Profile: cluster.Production, Kafka: cluster.Kafka{Version: "4.4", Mode: cluster.KRaft}, BrokerCount: 4,
		Observed: []cluster.Section{
			cluster.Nodes, cluster.BrokerCount, cluster.Topics, cluster.Partitions, cluster.Reassignments,
		},
		TopicDefaults:       cluster.Config{cluster.MinISRKey: cluster.ValueOf(1 + random.Int64N(3))},
		TopicDefaultOrigins: cluster.Origins{},
	}
	if seed%5 != 0 {
		doc.TopicDefaults[cluster.UncleanElectionKey] = cluster.ValueOf(seed%2 == 0)
		dynamic := cluster.Origin{Place: cluster.Place{Source: cluster.FromDynamicDefault}}
		doc.TopicDefaultOrigins[cluster.UncleanElectionKey] = dynamic
	}
	for id := range int32(4) {
		doc.Nodes = append(doc.Nodes, cluster.Node{
			ID: &id, Name: fmt.Sprint(id), Roles: []cluster.Role{cluster.Broker}, State: cluster.Up, Rack: fmt.Sprint(id % 3),
		})
	}
	for i := range 150 {
		topic := cluster.Topic{
			Name: fmt.Sprint("t", random.Uint32()), Tier: cluster.Critical,
			Config: cluster.Config{"retention.ms": cluster.ValueOf(random.Int64())},
		}
		switch variant := random.IntN(8); {
		case i == 100:
			topic.Name = "__transaction_state"
		case variant == 0:
			topic.Tier = []cluster.Tier{cluster.Standard, cluster.BestEffort}[random.IntN(2)]
		case variant == 1:
			topic.Config[cluster.MinISRKey] = cluster.ValueOf(1 + random.Int64N(3))
		case variant == 2:
			topic.Config["leader.replication.throttled.replicas"] = cluster.ValueOf([]string{"*"})
		case variant == 4 && i%4 == 0:
			topic.Config["retention.ms"] = cluster.ValueOf([]int64{-1, 7, 168, 3600, 10_080, 432_000, 604_800}[random.IntN(7)])
		case variant == 3 && seed%3 == 0:
			topic.Config = nil
			doc.Gaps = append(doc.Gaps, cluster.Gap{Resource: topic.Resource(), Cause: cluster.Unknowable, Reason: topic.Name})
		}
		for id := range 1 + random.Int32N(2) {
			p := cluster.Partition{ID: id}
			for _, broker := range random.Perm(4)[:min(3, 1+random.IntN(9))] {
				p.Replicas = append(p.Replicas, int32(broker))
			}
			p.Leader, p.ISR = p.Replicas[0], p.Replicas
			if random.IntN(6) == 0 {
				p.ISR = p.ISR[:1]
			}
			topic.Partitions = append(topic.Partitions, p)
		}
		doc.Topics = append(doc.Topics, topic)
	}
	doc.Derive()
	return doc
}

func TestRelevantImpactsLoseNoFinding(t *testing.T) {
	auditor, err := New(nil)
	if err != nil {
		t.Fatal(err)
	}
	dropped := 0
	for seed := range uint64(12) {
		gate, stop := auditor.Gate(randomCluster(seed), nil), []int32{0, 1}[:1+seed%2]
		judge := func(impacts []impact.Topic) (findings []Finding, unknown []Unknown) {
			run := policy.Run{Stop: stop, Impacts: impacts}
			for _, rr := range gate.audit.judge(t.Context(), auditor.rulesNeeding(sections.Gate), run) {
				findings = append(findings, rr.findings...)
				unknown = append(unknown, rr.unknown...)
			}
			return findings, unknown
		}
		all := gate.impacts.Of(stop)
		kept := gate.relevantImpacts(t.Context(), stop, slices.Clone(all))
		dropped += len(all) - len(kept)
		wantFindings, wantUnknown := judge(all)
		findings, unknown := judge(kept)
		if diff := cmp.Diff(wantFindings, findings) + cmp.Diff(wantUnknown, unknown); diff != "" {
			t.Fatalf("seed %d (-all +relevant):\n%s", seed, diff)
		}
	}
	if dropped == 0 {
		t.Error("no impact was dropped, so the test shows nothing")
	}
}
