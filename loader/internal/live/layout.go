package live

import (
	"context"
	"errors"
	"iter"
	"maps"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/cluster"
)

const (
	offsetsTopic      = "__consumer_offsets"
	transactionsTopic = "__transaction_state"

	errOffline = unknowableError("a partition is offline")
)

type partitionID struct {
	topic string
	id    int32
}

// layout says which broker to ask about each partition and group. It starts from the reader's Metadata, and is
// refreshed when leaders move.
type layout struct {
	*reader
	brokers map[int32]string // addresses, by broker id
	leaders map[partitionID]int32
}

func (r *reader) initialLayout() layout {
	l := layout{r, map[int32]string{}, map[partitionID]int32{}}
	for _, node := range r.Nodes() {
		if node.Is(cluster.Broker) && node.State != cluster.Down {
			l.brokers[*node.ID] = hostPort(node.Host, node.Port)
		}
	}
	for _, topic := range r.Topics {
		for _, p := range topic.Partitions {
			l.leaders[partitionID{topic.Name, p.ID}] = p.Leader
		}
	}
	return l
}

// refreshed reads the layout again. If that fails it returns the old one, and leaves it to the next request to
// report the failing broker.
func (l layout) refreshed(ctx context.Context) layout {
	ctx, cancel := withHalfTimeLeft(ctx)
	defer cancel()
	metadata, err := askAny(ctx, l.reader, mainLane, readMetadata)
	if err != nil {
		return l
	}
	fresh := layout{l.reader, map[int32]string{}, map[partitionID]int32{}}
	for _, b := range metadata.Brokers {
		fresh.brokers[b.NodeID] = l.pool.noteAdvertised(b.Host, b.Port)
	}
	for _, topic := range metadata.Topics {
		for _, p := range topic.Partitions {
			fresh.leaders[partitionID{deref(topic.Topic), p.Partition}] = max(p.Leader, cluster.NoLeader)
		}
	}
	return fresh
}

func (l layout) hasPartition(id partitionID) bool {
	_, shown := l.leaders[id]
	return shown
}

// isDeleted reports whether an error about a partition means that its topic was deleted. Metadata must agree.
func (l layout) isDeleted(id partitionID, err error) bool {
	return !l.hasPartition(id) && errors.Is(err, kerr.UnknownTopicOrPartition)
}

// mayHaveTransactions is true unless the internal topics show that no transaction has ever run.
func (l layout) mayHaveTransactions() bool {
	return l.hasPartition(partitionID{transactionsTopic, 0}) || !l.hasPartition(partitionID{offsetsTopic, 0})
}

// partitionRequestFunc is a requestFunc for some partitions, whose ids are grouped by topic.
type partitionRequestFunc[T any] = func(
	ctx context.Context, leader kmsg.Requestor, ids map[string][]int32,
) (map[partitionID]result[T], error)

type result[T any] struct {
	value T
	err   error
}

// askLeaders asks the leaders of some partitions concurrently, and returns a value or an error for each partition. If
// Metadata did not list a partition, it asks the seed, whose error shows whether the topic is hidden or deleted.
func askLeaders[T any](
	ctx context.Context, l layout, ids iter.Seq[partitionID], send partitionRequestFunc[T],
) map[partitionID]result[T] {
	results := map[partitionID]result[T]{}
	byAddress := map[string]map[string][]int32{}
	seed := l.candidates(mainLane)[0].address
	for id := range ids {
		address, listed := l.brokers[l.leaders[id]]
		if !l.hasPartition(id) {
			address = seed
		} else if !listed {
			results[id] = result[T]{err: errOffline}
			continue
		}
		if byAddress[address] == nil {
			byAddress[address] = map[string][]int32{}
		}
		byAddress[address][id.topic] = append(byAddress[address][id.topic], id.id)
	}
	var mu sync.Mutex
	var wg sync.WaitGroup
	for address, byTopic := range byAddress {
		wg.Go(func() {
			answers, err := send(ctx, deadlineBroker{l.reader, address}, byTopic)
			if err == nil {
				err = errLeftOut
			}
			mu.Lock()
			defer mu.Unlock()
			for topic, ids := range byTopic {
				for _, id := range ids {
					results[partitionID{topic, id}] = result[T]{err: err}
				}
			}
			maps.Copy(results, answers)
		})
	}
	wg.Wait()
	return results
}
