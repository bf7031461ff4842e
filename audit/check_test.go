package audit

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/baseline"
	"github.com/kafvet/kafvet/internal/config"
)

func auditorWith(t *testing.T, text string) *Auditor {
	t.Helper()
	cfg, err := config.ParseText("c.yaml", text)
	if err != nil {
		t.Fatal(err)
	}
	a, err := New(cfg)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// declaredCluster returns a cluster whose topics each have one replica, and are declared in a file named after them.
func declaredCluster(name string, topics ...string) *cluster.Document {
	doc := &cluster.Document{Name: name, Observed: []cluster.Section{cluster.Topics}}
	for _, topic := range topics {
		at := cluster.Position{File: topic + ".yaml", Line: 1}
		doc.Topics = append(doc.Topics, cluster.Topic{
			Name: topic, ReplicationFactor: 1, Config: cluster.Config{},
			Declared: &cluster.Declaration{Position: at, Replicas: at},
		})
	}
	return doc
}

// findingNames returns a rule's findings as "cluster/resource".
func findingNames(findings []Finding, rule string) (names []string) {
	for _, f := range findings {
		if f.Rule == rule {
			names = append(names, f.Cluster+"/"+f.Resource.Name)
		}
	}
	return names
}

func wantEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestCheckAppliesTheConfig(t *testing.T) {
	t.Chdir(t.TempDir())
	text := "tiers: [{topics: [logs], tier: best-effort}]\nclusters: [{name: dev, profile: development}]"
	if err := os.WriteFile(".kafvet.yaml", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	cfg, err := ReadConfig("")
	if err != nil {
		t.Fatal(err)
	}
	docs := []*cluster.Document{
		declaredCluster("prod", "orders", "logs", "own"), declaredCluster("dev", "orders"), declaredCluster("lab", "orders"),
	}
	docs[0].Topics[2].Tier, docs[2].Profile = cluster.BestEffort, cluster.Development
	for _, c := range []struct {
		config *Config
		want   []string
	}{
		{cfg, []string{"prod/orders", "prod/own"}},
		{nil, []string{"prod/logs", "prod/orders", "dev/orders"}}, // nothing of the first config may linger
	} {
		a, err := New(c.config)
		if err != nil {
			t.Fatal(err)
		}
		wantEqual(t, "findings", findingNames(a.Check(t.Context(), docs).Findings, "replication-factor"), c.want)
	}
}

func TestGateAppliesTheConfig(t *testing.T) {
	doc := declaredCluster("prod", "orders", "logs")
	gate := auditorWith(t, "tiers: [{topics: [logs], tier: best-effort}]").Gate(doc, nil)
	wantEqual(t, "exempt", []bool{gate.Exempts(&doc.Topics[0]), gate.Exempts(&doc.Topics[1])}, []bool{false, true})
}

func TestUnreadFilesAreListedOnce(t *testing.T) {
	a, first, second := auditorWith(t, ""), declaredCluster("a"), declaredCluster("b")
	empty, _ := json.Marshal(a.Check(t.Context(), nil).Unread)
	wantEqual(t, "with none", string(empty), "[]")

	first.Unread = []cluster.UnreadFile{
		{File: "z.sh", Line: 9, Reason: "later"}, {File: "z.sh", Line: 2, Reason: "earlier"},
	}
	second.Unread = append([]cluster.UnreadFile{{File: "m.pp"}}, first.Unread...)
	result := a.Check(t.Context(), []*cluster.Document{first, second})
	result.AddUnread(cluster.UnreadFile{File: "a.hcl"}, cluster.UnreadFile{File: "m.pp"})
	wantEqual(t, "unread", result.Unread, []cluster.UnreadFile{
		{File: "a.hcl"}, {File: "m.pp"}, {File: "z.sh", Line: 2, Reason: "earlier"},
	})
	wantEqual(t, "by cluster", []int{result.Clusters[0].UnreadFiles, result.Clusters[1].UnreadFiles}, []int{1, 2})
}

func TestPoolsCountByTheirSize(t *testing.T) {
	doc := &cluster.Document{Nodes: []cluster.Node{
		{Name: "a", Managed: true, Count: 3}, {Name: "b", Managed: true}, {Name: "c"},
	}}
	judged := auditorWith(t, "").Check(t.Context(), []*cluster.Document{doc}).Clusters[0]
	wantEqual(t, "nodes and unsized pools", []int{judged.NodeCount, judged.UnsizedPools}, []int{4, 1})
}

func TestFormerNames(t *testing.T) {
	doc := declaredCluster("bus", "orders", "logs")
	doc.Topics = append(doc.Topics, cluster.Topic{Name: "live"})
	doc.Nodes = []cluster.Node{{Name: "zk-1", FormerName: "1", File: "orders.yaml"}}
	doc.FormerNames = []cluster.FormerName{{Name: "whole"}, {Name: "part", Files: []string{"orders.yaml"}}}
	ca := auditorWith(t, "waivers: [{rule: min-isr, reason: r}]").newClusterAudit(doc)
	for resource, want := range map[cluster.Resource]string{
		doc.Resource():                           "[whole/whole part/part]",
		doc.Topics[0].Resource():                 "[whole/orders part/orders]",
		doc.Topics[1].Resource():                 "[whole/logs]",
		doc.Topics[2].Resource():                 "[whole/live part/live]",
		doc.Nodes[0].Resource():                  "[whole/zk-1 whole/1 part/zk-1 part/1]",
		{Kind: cluster.KindFile, Name: "log4j"}:  "[whole/log4j]",
		{Kind: cluster.KindFile, Name: "c.yaml"}: "[whole/c.yaml part/c.yaml]",
	} {
		var got []string
		for _, name := range ca.formerNames(resource) {
			got = append(got, name.cluster+"/"+name.resource.Name)
		}
		wantEqual(t, resource.String(), fmt.Sprint(got), want)
	}
}

func TestWaiverMatchesAFormerName(t *testing.T) {
	doc := declaredCluster("bus", "orders", "logs")
	doc.FormerNames = []cluster.FormerName{{Name: "teams/shop", Files: []string{"orders.yaml"}}}
	a := auditorWith(t, "waivers: [{rule: replication-factor, cluster: 'teams/*', reason: r}]")
	result := a.Check(t.Context(), []*cluster.Document{doc})
	wantEqual(t, "waived", findingNames(result.Suppressed, "replication-factor"), []string{"bus/orders"})
	wantEqual(t, "unused", findingNames(result.Findings, "waiver-unused"), nil)
}

func TestBaselineMatchesAFormerName(t *testing.T) {
	a := auditorWith(t, "")
	a.UseBaseline(a.Check(t.Context(), []*cluster.Document{declaredCluster("old", "orders")}).Baseline())

	renamed := declaredCluster("new", "orders", "added")
	renamed.FormerNames = []cluster.FormerName{{Name: "old"}}
	result := a.Check(t.Context(), []*cluster.Document{renamed})
	wantEqual(t, "findings", findingNames(result.Findings, "replication-factor"), []string{"new/added"})
	written := result.Baseline()
	if len(written) != 2 || slices.ContainsFunc(written, func(e baseline.Entry) bool { return e.Cluster != "new" }) {
		t.Errorf("a new baseline must have both findings under today's name: %+v", written)
	}

	// The entry belongs to the cluster that has the name today.
	result = a.Check(t.Context(), []*cluster.Document{renamed, declaredCluster("old", "orders")})
	wantEqual(t, "beside its namesake", findingNames(result.Suppressed, "replication-factor"), []string{"old/orders"})
}

func TestNarrowingKeepsAnUnseenControllerOnlyForTopicsThatInherit(t *testing.T) {
	doc := declaredCluster("bus", "inherits", "own")
	doc.Topics[1].Config[cluster.MinISRKey] = cluster.ValueOf[int64](2)
	doc.Gaps = []cluster.Gap{
		{Resource: doc.Resource(), Key: cluster.MinISRKey, Cause: cluster.ControllerUnseen, Reason: "not seen"},
	}
	a := auditorWith(t, "")
	for topic, want := range map[string]Status{"inherits": Undecided, "own": Passed} {
		if err := a.Narrow(Narrowing{Topics: []string{topic}}); err != nil {
			t.Fatal(err)
		}
		outcomes := a.Check(t.Context(), []*cluster.Document{doc}).Outcomes
		at := slices.IndexFunc(outcomes, func(o Outcome) bool { return o.ID == "min-isr" })
		wantEqual(t, topic, outcomes[at].Status, want)
	}
}
