package cluster

import (
	"encoding/json"
	"reflect"
	"strconv"
	"testing"
)

type ids = []int32

// wantEqual treats nil and empty as different, because in a document nil means unknown.
func wantEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		gotJSON, _ := json.Marshal(got)
		wantJSON, _ := json.Marshal(want)
		t.Errorf("\n got %s\nwant %s", gotJSON, wantJSON)
	}
}

func minISR(n int64) Config { return Config{MinISRKey: ValueOf(n)} }

// runningCluster returns brokers 1 to 4, in the racks a, b, c and a, with a default min ISR of 2 and one topic.
func runningCluster(partitions ...Partition) *Document {
	doc := &Document{
		Observed:      []Section{Nodes, Partitions, Topics},
		TopicDefaults: minISR(2),
		Topics:        []Topic{{Name: "orders", Config: Config{}, Partitions: partitions}},
	}
	for i, rack := range []string{"a", "b", "c", "a"} {
		doc.Nodes = append(doc.Nodes, Node{
			ID: new(int32(i + 1)), Name: strconv.Itoa(i + 1), Roles: []Role{Broker}, Rack: rack, Config: minISR(2),
		})
	}
	return doc
}

func TestDerivePlacement(t *testing.T) {
	for _, c := range []struct {
		name      string
		partition Partition
		factor    int
		listedIn  []string
	}{
		{"healthy", Partition{Leader: 1, Replicas: ids{1, 2, 3}, ISR: ids{3, 2, 1}}, 3, nil},
		{"one replica lags", Partition{Leader: 1, Replicas: ids{1, 2, 3}, ISR: ids{1, 2}}, 3, []string{"under_replicated"}},
		{
			"two replicas lag", Partition{Leader: 2, Replicas: ids{1, 2, 3}, ISR: ids{2}},
			3, []string{"under_min_isr", "under_replicated", "not_preferred"},
		},
		{"offline, and nothing else", Partition{Leader: NoLeader, Replicas: ids{1, 2, 3}}, 3, []string{"offline"}},
		{"min ISR is capped at the replicas", Partition{Leader: 1, Replicas: ids{1}, ISR: ids{1}}, 1, nil},
		{
			"two of three in a rack", Partition{Leader: 1, Replicas: ids{1, 4, 2}, ISR: ids{1, 4, 2}},
			3, []string{"rack_exposed"},
		},
		{"two of four in a rack", Partition{Leader: 1, Replicas: ids{1, 4, 2, 3}, ISR: ids{1, 4, 2, 3}}, 4, nil},
		{"unknown brokers share no rack", Partition{Leader: 1, Replicas: ids{1, 8, 9}, ISR: ids{1, 8, 9}}, 3, nil},
		{
			"growing", Partition{Leader: 2, Replicas: ids{1, 2, 3}, ISR: ids{1, 2}, Adding: ids{3}},
			2, []string{"reassigning"},
		},
		{
			"leaving a shared rack", Partition{Leader: 1, Replicas: ids{1, 2, 4}, ISR: ids{1, 2, 4}, Removing: ids{4}},
			2, []string{"reassigning"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.partition.ID = 7
			doc := runningCluster(c.partition)
			doc.Derive()
			topic := doc.Topics[0]
			want := map[string]ids{
				"offline": {}, "under_min_isr": {}, "under_replicated": {},
				"not_preferred": {}, "reassigning": {}, "rack_exposed": {},
			}
			for _, list := range c.listedIn {
				want[list] = ids{7}
			}
			wantEqual(t, map[string]ids{
				"offline": topic.Offline, "under_min_isr": topic.UnderMinISR, "under_replicated": topic.UnderReplicated,
				"not_preferred": topic.NotPreferred, "reassigning": topic.Reassigning, "rack_exposed": topic.RackExposed,
			}, want)
			wantEqual(t, topic.ReplicationFactor, c.factor)
		})
	}
}

func TestDeriveCountsTheWeakestPartition(t *testing.T) {
	doc := runningCluster(
		Partition{Replicas: ids{1, 2, 3}}, Partition{Replicas: ids{1, 2}}, Partition{Replicas: ids{1, 2, 3}},
	)
	doc.Derive()
	wantEqual(t, doc.Topics[0].ReplicationFactor, 2)
	wantEqual(t, doc.Topics[0].PartitionCount, 3)
}

func TestDeriveMinISR(t *testing.T) {
	for _, c := range []struct {
		name              string
		change            func(*Document)
		lowest, strictest int
		under             ids
	}{
		{"inherited", func(*Document) {}, 2, 2, ids{0, 1}},
		{"set on the topic", func(d *Document) { d.Topics[0].Config = minISR(1) }, 1, 1, ids{}},
		{"each leader enforces its own", func(d *Document) { d.Nodes[0].Config = minISR(1) }, 1, 2, ids{1}},
		{"a broker with no replica has no say", func(d *Document) { d.Nodes[3].Config = minISR(1) }, 2, 2, ids{0, 1}},
		{
			"the topic outranks brokers that differ",
			func(d *Document) { d.Nodes[0].Config, d.Topics[0].Config = minISR(1), minISR(3) }, 3, 3, ids{0, 1},
		},
		{"the default is unknown", func(d *Document) { d.TopicDefaults = nil }, 0, 0, nil},
		{"the topic's config is unknown", func(d *Document) { d.Topics[0].Config = nil }, 0, 0, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			doc := runningCluster(
				Partition{ID: 0, Leader: 1, Replicas: ids{1, 2, 3}, ISR: ids{1}},
				Partition{ID: 1, Leader: 2, Replicas: ids{2, 3, 1}, ISR: ids{2}},
			)
			c.change(doc)
			doc.Derive()
			wantEqual(t, doc.Topics[0].MinISR, c.lowest)
			wantEqual(t, doc.Topics[0].StrictestMinISR, c.strictest)
			wantEqual(t, doc.Topics[0].UnderMinISR, c.under)
		})
	}
}

func TestDeriveClearsStaleFacts(t *testing.T) {
	doc := runningCluster(Partition{Leader: NoLeader, Replicas: ids{1}})
	doc.TopicDefaults[UncleanElectionKey] = ValueOf(true)
	doc.Derive()
	wantEqual(t, doc.Topics[0].UncleanElection, new(true))

	delete(doc.TopicDefaults, UncleanElectionKey)
	doc.Topics[0].Partitions[0].Leader = 1
	doc.Derive()
	wantEqual(t, doc.Topics[0].UncleanElection, nil)
	wantEqual(t, doc.Topics[0].Offline, ids{})
	wantEqual(t, doc.Nodes[0].Load, &Load{Replicas: 1, Leaders: 1, Preferred: 1})
}

func TestDeriveKeepsTheCountsOfADeclaredTopic(t *testing.T) {
	doc := runningCluster()
	doc.Topics[0].Declared, doc.Topics[0].ReplicationFactor, doc.Topics[0].PartitionCount = &Declaration{}, 3, 12
	doc.Derive()
	got := doc.Topics[0]
	if got.ReplicationFactor != 3 || got.PartitionCount != 12 || got.MinISR != 2 || got.Offline != nil {
		t.Errorf("got %+v", got)
	}
}

func TestDeriveLoad(t *testing.T) {
	doc := runningCluster(
		Partition{Leader: 1, Replicas: ids{1, 2}, Bytes: new(int64(10))},
		Partition{Leader: 1, Replicas: ids{2, 1}, Bytes: new(int64(5))},
		Partition{Leader: 3, Replicas: ids{3, 1}},
	)
	doc.Nodes[3].Roles = []Role{Controller}
	doc.Observe(Sizes)
	doc.Derive()
	for i, want := range []*Load{
		{Replicas: 3, Leaders: 2, Preferred: 1, BytesLed: new(int64(15))},
		{Replicas: 2, Preferred: 1, LedElsewhere: 1, BytesHeld: new(int64(15)), BytesLed: new(int64(0))},
		{Replicas: 1, Leaders: 1, Preferred: 1}, // it leads a partition that was not measured
		nil,
	} {
		wantEqual(t, doc.Nodes[i].Load, want)
	}

	doc.Observed = []Section{Nodes}
	doc.Derive()
	wantEqual(t, doc.Nodes[0].Load, nil)
}
