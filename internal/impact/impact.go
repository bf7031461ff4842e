// Package impact counts what stopping some brokers would leave of each partition. The gate's rules judge the counts.
package impact

import (
	"cmp"
	"slices"

	"github.com/kafvet/kafvet/cluster"
)

// Topic is the impact on a topic that has replicas on the stopped brokers.
type Topic struct {
	// Index is its place in the document's topics.
	Index int    `json:"index"`
	Cases []Case `json:"cases"`
}

// Case groups the partitions of a topic that have the same counts.
type Case struct {
	Counts
	Partitions []int32 `json:"partitions"`
	// ReliesOn are the brokers that would be left in sync, and WaitsFor the others that would be left.
	ReliesOn []int32 `json:"relies_on"`
	WaitsFor []int32 `json:"waits_for"`
}

// Counts are numbers of replicas.
type Counts struct {
	Replicas    int `json:"replicas"`
	InSyncTaken int `json:"in_sync_taken"`
	// InSyncLeft leaves out a broker that does not answer, whatever the ISR says.
	InSyncLeft    int `json:"in_sync_left"`
	OutOfSyncLeft int `json:"out_of_sync_left"`
	// Settled and SettledLeft count the replicas before and after the stop, as they will be once every move has ended and
	// every replica has caught up.
	Settled     int  `json:"settled"`
	SettledLeft int  `json:"settled_left"`
	Moving      bool `json:"moving"`
}

// Index lists each broker's partitions, so that a plan can ask about every broker without scanning all the partitions
// each time.
type Index struct {
	doc    *cluster.Document
	states map[int32]cluster.State
	held   map[int32][]partitionAt
}

// partitionAt is a partition's place in the document.
type partitionAt struct{ topic, partition int32 }

// NewIndex returns the index of a cluster.
func NewIndex(doc *cluster.Document) *Index {
	x := &Index{doc, map[int32]cluster.State{}, map[int32][]partitionAt{}}
	for _, node := range doc.Nodes {
		if node.ID != nil {
			x.states[*node.ID] = node.State
		}
	}
	for i := range doc.Topics {
		for j := range doc.Topics[i].Partitions {
			for _, id := range doc.Topics[i].Partitions[j].Replicas {
				x.held[id] = append(x.held[id], partitionAt{int32(i), int32(j)})
			}
		}
	}
	return x
}

// Of returns the impact of stopping some brokers. Stopping a broker that the cluster lists as down has no impact.
func (x *Index) Of(stop []int32) []Topic {
	var reached []partitionAt
	for _, id := range stop {
		if x.states[id] != cluster.Down {
			reached = append(reached, x.held[id]...)
		}
	}
	slices.SortFunc(reached, func(a, b partitionAt) int { return int(cmp.Or(a.topic-b.topic, a.partition-b.partition)) })
	topics := []Topic{}
	for _, at := range slices.Compact(reached) {
		if len(topics) == 0 || topics[len(topics)-1].Index != int(at.topic) {
			topics = append(topics, Topic{Index: int(at.topic)})
		}
		topics[len(topics)-1].add(&x.doc.Topics[at.topic].Partitions[at.partition], stop, x.states)
	}
	return topics
}

func (t *Topic) add(p *cluster.Partition, stop []int32, states map[int32]cluster.State) {
	counts := Counts{Replicas: len(p.Replicas), Moving: p.Moving()}
	reliesOn, waitsFor := make([]int32, 0, 8), make([]int32, 0, 8)
	for _, id := range p.Replicas {
		if p.Observes(id) { // waiting will not bring an observer into the ISR
			continue
		}
		stops := slices.Contains(stop, id)
		inSync := p.Leader != cluster.NoLeader && slices.Contains(p.ISR, id)
		if !slices.Contains(p.Removing, id) {
			counts.Settled++
			if !stops {
				counts.SettledLeft++
			}
		}
		switch {
		case stops && inSync:
			counts.InSyncTaken++
		case stops:
		case inSync && states[id] == cluster.Up:
			reliesOn = append(reliesOn, id)
		default:
			waitsFor = append(waitsFor, id)
		}
	}
	counts.InSyncLeft, counts.OutOfSyncLeft = len(reliesOn), len(waitsFor)

	at := slices.IndexFunc(t.Cases, func(c Case) bool { return c.Counts == counts })
	if at < 0 {
		at = len(t.Cases)
		t.Cases = append(t.Cases, Case{Counts: counts})
	}
	c := &t.Cases[at]
	c.Partitions = append(c.Partitions, p.ID)
	c.ReliesOn = union(c.ReliesOn, reliesOn)
	c.WaitsFor = union(c.WaitsFor, waitsFor)
}

func union(sorted, more []int32) []int32 {
	for _, id := range more {
		if at, found := slices.BinarySearch(sorted, id); !found {
			sorted = slices.Insert(sorted, at, id)
		}
	}
	return sorted
}
