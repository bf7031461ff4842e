package plan

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/kafvet/kafvet/cluster"
)

// broker holds what the reassignment planners need to know about a broker.
type broker struct {
	id int32
	up bool
	// leaving means that it is to be drained, or demoted.
	leaving bool
	// usable means that it may be given replicas or leaders.
	usable bool
	node   *cluster.Node // nil if only a partition names it
}

func (b broker) isSilent() bool { return b.node != nil && b.node.State == cluster.Silent }

// brokerIndex numbers a cluster's brokers from 0, so that slices can be used in place of maps.
type brokerIndex struct {
	brokers []broker
	index   map[int32]int
}

func listBrokers(doc *cluster.Document, leaving []int32) brokerIndex {
	list := brokerIndex{index: map[int32]int{}}
	add := func(id int32, node *cluster.Node) {
		if _, known := list.index[id]; known {
			return
		}
		b := broker{id: id, node: node, up: node != nil && node.State == cluster.Up, leaving: slices.Contains(leaving, id)}
		b.usable = b.up && !b.leaving && len(node.OfflineLogDirs) == 0
		list.index[id] = len(list.brokers)
		list.brokers = append(list.brokers, b)
	}
	for i := range doc.Nodes {
		if node := &doc.Nodes[i]; node.ID != nil && node.Is(cluster.Broker) {
			add(*node.ID, node)
		}
	}
	for i := range doc.Topics {
		for _, p := range doc.Topics[i].Partitions {
			for _, id := range p.Replicas {
				add(id, nil)
			}
		}
	}
	return list
}

func (l brokerIndex) indexes(ids []int32) []int {
	indexes := make([]int, len(ids))
	for i, id := range ids {
		indexes[i] = l.index[id]
	}
	return indexes
}

func (l brokerIndex) ids(indexes []int) []int32 {
	ids := make([]int32, len(indexes))
	for i, b := range indexes {
		ids[i] = l.brokers[b].id
	}
	return ids
}

// stayingByID maps each broker that is up and not leaving from its id to its entry in values.
func stayingByID[T any](l brokerIndex, values []T) map[int32]T {
	staying := map[int32]T{}
	for i, b := range l.brokers {
		if b.up && !b.leaving {
			staying[b.id] = values[i]
		}
	}
	return staying
}

// whyUnmovable says why a partition cannot be reassigned, or returns "". The brokers in dropped need not be up, as the
// new list of replicas will not name them.
func (l brokerIndex) whyUnmovable(p *cluster.Partition, dropped []int32) string {
	switch {
	case p.Moving():
		return "being moved"
	case p.Leader == cluster.NoLeader:
		return "offline"
	case len(p.Observers) > 0:
		return "Kafka's tool would make full replicas of the observers"
	}
	for _, id := range p.Replicas {
		switch b := l.brokers[l.index[id]]; {
		case b.up || slices.Contains(dropped, id):
		case b.isSilent():
			return fmt.Sprintf("broker %d does not answer", id)
		default:
			return fmt.Sprintf("broker %d is not up, and Kafka's tool refuses to name such a broker", id)
		}
	}
	return ""
}

// LeftOut lists partitions that a plan does not change, by the reason.
type LeftOut map[string][]Partition

func (l LeftOut) add(reason, topic string, partition int32) {
	l[reason] = append(l[reason], Partition{topic, partition})
}

// write lists the partitions under a heading, if there are any.
func (l LeftOut) write(out io.Writer, heading string) {
	if len(l) > 0 {
		fmt.Fprintln(out, heading)
	}
	for _, reason := range slices.Sorted(maps.Keys(l)) {
		fmt.Fprintf(out, "  %s: %d (%s)\n", reason, len(l[reason]), nameSome(l[reason]))
	}
}

// moveToFront returns a copy of a list in which one of its members comes first.
func moveToFront(list []int, first int) []int {
	at := slices.Index(list, first)
	return slices.Concat(list[at:at+1], list[:at], list[at+1:])
}
