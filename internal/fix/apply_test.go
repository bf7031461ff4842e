package fix

import (
	"encoding/json"
	"slices"
	"strconv"
	"testing"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/plan"
)

// runningCluster returns three brokers whose files give a min ISR of 1, and a topic that inherits it.
func runningCluster(replicas ...int32) *cluster.Document {
	one := cluster.ValueOf(int64(1))
	static := cluster.Place{Source: cluster.FromStatic}
	onNode1 := cluster.Place{Source: cluster.FromStatic, Node: "1"}
	doc := &cluster.Document{
		Name: "bus", BrokerCount: 3, Observed: []cluster.Section{cluster.Nodes, cluster.Partitions, cluster.Topics},
		TopicDefaults:       cluster.Config{cluster.MinISRKey: one},
		TopicDefaultOrigins: cluster.Origins{cluster.MinISRKey: {Place: onNode1}},
		Topics: []cluster.Topic{{Name: "orders", Config: cluster.Config{}, Partitions: []cluster.Partition{
			{Leader: replicas[0], Replicas: replicas, ISR: replicas},
		}}},
	}
	for id := int32(1); id <= 3; id++ {
		doc.Nodes = append(doc.Nodes, cluster.Node{
			ID: &id, Name: strconv.Itoa(int(id)), Roles: []cluster.Role{cluster.Broker}, State: cluster.Up,
			Config: cluster.Config{cluster.MinISRKey: one}, Origins: cluster.Origins{cluster.MinISRKey: {Place: static}},
		})
	}
	doc.Derive()
	return doc
}

func minISROfTwo(resource cluster.Resource, by Means) Change {
	return Change{Resource: resource, Key: cluster.MinISRKey, Value: cluster.ValueOf(int64(2)), By: by}
}

func asJSON(t *testing.T, doc *cluster.Document) string {
	t.Helper()
	text, err := json.Marshal(doc)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestAChangeReachesTheTopicAndLeavesTheOriginal(t *testing.T) {
	doc := runningCluster(1, 2, 3)
	original := asJSON(t, doc)
	var onEachNode []Change
	for i := range doc.Nodes {
		onEachNode = append(onEachNode, minISROfTwo(doc.Nodes[i].Resource(), ByEdit))
	}
	for source, changes := range map[cluster.Source][]Change{
		cluster.FromTopic:          {minISROfTwo(doc.Topics[0].Resource(), ByCommand)},
		cluster.FromDynamicDefault: {minISROfTwo(doc.Resource(), ByCommand)},
		cluster.FromStatic:         onEachNode,
	} {
		after := Apply(doc, changes)
		topic := &after.Topics[0]
		if got := after.TopicSetting(topic, cluster.MinISRKey).Origin.Source; topic.MinISR != 2 || got != source {
			t.Errorf("want 2 from %s, got %d from %s", source, topic.MinISR, got)
		}
	}
	move := plan.Assignment{Partition: plan.Partition{Topic: "orders"}, Replicas: []int32{3}}
	Reassign(doc, plan.Reassignment{Partitions: []plan.Assignment{move}})
	if asJSON(t, doc) != original {
		t.Error("the original has changed")
	}
}

func TestADefaultDoesNotBeatABrokersOwnValue(t *testing.T) {
	doc := runningCluster(1, 2, 3)
	doc.Nodes[1].Origins[cluster.MinISRKey] = cluster.Origin{Place: cluster.Place{Source: cluster.FromDynamicBroker}}
	topic := Apply(doc, []Change{minISROfTwo(doc.Resource(), ByCommand)}).Topics[0]
	if topic.MinISR != 1 || topic.StrictestMinISR != 2 {
		t.Errorf("the min ISR is %d to %d", topic.MinISR, topic.StrictestMinISR)
	}
}

func TestAMoveBringsNoLaggingReplicaInSync(t *testing.T) {
	doc := runningCluster(1, 2)
	doc.Topics[0].Partitions[0].ISR = []int32{1}
	move := plan.Assignment{Partition: plan.Partition{Topic: "orders"}, Replicas: []int32{2, 3}}
	p := Reassign(doc, plan.Reassignment{Partitions: []plan.Assignment{move}}).Topics[0].Partitions[0]
	if p.Leader != 3 || !slices.Equal(p.ISR, []int32{3}) {
		t.Errorf("got %+v", p)
	}
}

func TestAHigherDefaultStopsWrites(t *testing.T) {
	lagging, unread := runningCluster(1, 2, 3), runningCluster(1, 2)
	lagging.Topics[0].Partitions[0].ISR, unread.Topics[0].Config = []int32{1}, nil
	for name, test := range map[string]struct {
		doc   *cluster.Document
		stops bool
	}{
		"three replicas":          {runningCluster(1, 2, 3), false},
		"two replicas":            {runningCluster(1, 2), true},
		"one replica":             {runningCluster(1), true},
		"one of three in sync":    {lagging, true},
		"a config that is unread": {unread, true},
	} {
		test.doc.Derive()
		after := Apply(test.doc, []Change{minISROfTwo(test.doc.Resource(), ByCommand)})
		if harms := Harms(Judged{Document: test.doc}, Judged{Document: after}); (len(harms) > 0) != test.stops {
			t.Errorf("%s: got %v", name, harms)
		}
	}
}

func TestHarmsAreTheFindingsThatAreNewOrWorse(t *testing.T) {
	doc := runningCluster(1, 2, 3)
	finding := func(id string, severity Severity, measure float64) Finding {
		return Finding{Rule: id, Fingerprint: id, Summary: id, Severity: severity, Measure: &measure}
	}
	before := []Finding{
		finding("same", Error, 1), finding("better", Error, 2),
		finding("graver", Warning, 1), finding("larger", Error, 1),
	}
	after := []Finding{
		finding("same", Error, 1), finding("better", Error, 1),
		finding("graver", Error, 1), finding("larger", Error, 2),
		finding("new", Info, 1),
	}
	var got []string
	for _, harm := range Harms(Judged{Document: doc, Findings: before}, Judged{Document: doc, Findings: after}) {
		got = append(got, harm.Rule)
	}
	if !slices.Equal(got, []string{"graver", "larger", "new"}) {
		t.Errorf("got %v", got)
	}
}
