package live

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/cluster"
)

// offlinePartitions points to the partitions in the reader's topics that have no leader.
type offlinePartitions = map[partitionID]*cluster.Partition

// readRecovery reads what an operator needs to bring offline partitions back. It sends nothing if there are none. A
// failure is stored on its partition or replica and not as a gap, because nothing else depends on these facts.
func (r *reader) readRecovery(ctx context.Context) {
	offline := offlinePartitions{}
	for _, topic := range r.Topics {
		for i, p := range topic.Partitions {
			if p.Leader == cluster.NoLeader {
				topic.Partitions[i].Recovery = &cluster.Recovery{Logs: []cluster.ReplicaLog{}}
				offline[partitionID{topic.Name, p.ID}] = &topic.Partitions[i]
			}
		}
	}
	if len(offline) == 0 {
		return
	}
	r.markObserved(cluster.OfflineLogs)
	ctx, cancel := withHalfTimeLeft(ctx)
	defer cancel()
	var wg sync.WaitGroup
	wg.Go(func() { r.readELR(ctx, offline) })
	r.readReplicaLogs(ctx, offline)
	wg.Wait()
}

// readELR reads the eligible leader replicas of the partitions whose ISR is empty.
func (r *reader) readELR(ctx context.Context, offline offlinePartitions) {
	topics := map[string]bool{}
	for id, p := range offline {
		if len(p.ISR) == 0 {
			topics[id.topic] = true
		}
	}
	if len(topics) == 0 || !r.supports(kmsg.DescribeTopicPartitions, 0) {
		return
	}
	described, err := askAny(ctx, r, mainLane, describePartitions(slices.Sorted(maps.Keys(topics))))
	if err == nil {
		err = errLeftOut
	}
	for id, p := range offline {
		if answer, ok := described[id]; ok {
			p.Recovery.ELR, p.Recovery.LastKnownELR = answer.EligibleLeaderReplicas, answer.LastKnownELR
		} else if len(p.ISR) == 0 {
			p.Recovery.ELRError = r.pool.explain(err)
		}
	}
}

type describedPartitions = map[partitionID]kmsg.DescribeTopicPartitionsResponseTopicPartition

// describePartitions reads every page of DescribeTopicPartitions.
func describePartitions(topics []string) requestFunc[describedPartitions] {
	return func(ctx context.Context, broker kmsg.Requestor) (describedPartitions, error) {
		req := kmsg.NewPtrDescribeTopicPartitionsRequest()
		for _, name := range topics {
			req.Topics = append(req.Topics, kmsg.DescribeTopicPartitionsRequestTopic{Topic: name})
		}
		described := describedPartitions{}
		for {
			resp, err := req.RequestWith(ctx, broker)
			if err != nil {
				return nil, err
			}
			for _, topic := range resp.Topics {
				for _, p := range topic.Partitions {
					described[partitionID{deref(topic.Topic), p.Partition}] = p
				}
			}
			next := resp.NextCursor
			if next == nil {
				return described, nil
			}
			req.Cursor = &kmsg.DescribeTopicPartitionsRequestCursor{Topic: next.Topic, Partition: next.Partition}
		}
	}
}

// readReplicaLogs asks each broker that is not down about its replicas of the offline partitions.
func (r *reader) readReplicaLogs(ctx context.Context, offline offlinePartitions) {
	held := map[int32][]partitionID{}
	for id, p := range offline {
		for _, broker := range p.Replicas {
			held[broker] = append(held[broker], id)
		}
	}
	logs := map[int32]map[partitionID]cluster.ReplicaLog{}
	var wg sync.WaitGroup
	for id, partitions := range held {
		if broker := r.Lookup(id); broker.State != cluster.Down {
			own := map[partitionID]cluster.ReplicaLog{}
			logs[id] = own
			wg.Go(func() { maps.Copy(own, r.readLogsOf(ctx, &broker.Node, partitions)) })
		}
	}
	wg.Wait()
	for id, p := range offline {
		for _, broker := range p.Replicas {
			if log, listed := logs[broker][id]; listed {
				p.Recovery.Logs = append(p.Recovery.Logs, log)
			}
		}
	}
}

// readLogsOf asks one broker for the end offsets of its logs. The leader epoch in that answer is the partition's
// current one, which is the same on every replica. So it also asks for the newest record, which comes with the
// epoch in which it was written.
func (r *reader) readLogsOf(
	ctx context.Context, broker *cluster.Node, ids []partitionID,
) map[partitionID]cluster.ReplicaLog {
	// This layout sends every partition to the one broker.
	l := layout{r, map[int32]string{*broker.ID: hostPort(broker.Host, broker.Port)}, map[partitionID]int32{}}
	for _, id := range ids {
		l.leaders[id] = *broker.ID
	}
	list := func(timestamp int64) offsetResults {
		q := listOffsetsAs(debuggingReplica, func(partitionID) int64 { return timestamp }, readUncommitted)
		return askLeaders(ctx, l, slices.Values(ids), q)
	}
	ends := list(latestOffset)
	var newest offsetResults
	if r.supports(kmsg.ListOffsets, maxTimestampVersion) {
		newest = list(maxTimestamp)
	}
	logs := make(map[partitionID]cluster.ReplicaLog, len(ids))
	for _, id := range ids {
		log := cluster.ReplicaLog{Broker: *broker.ID}
		switch end := ends[id]; {
		case end.err != nil:
			log.Error = r.pool.explain(end.err)
			log.DiskFailed = errors.Is(end.err, kerr.KafkaStorageError)
		case end.value.offset < 0:
			log.Error = errLeftOut.Error()
		default:
			log.EndOffset = &end.value.offset
		}
		record, ok := newest[id]
		hasStamp := record.value.timestamp >= 0 && record.value.epoch >= 0
		if ok && record.err == nil && hasStamp {
			log.Newest = &cluster.RecordStamp{Timestamp: record.value.timestamp, LeaderEpoch: record.value.epoch}
		}
		logs[id] = log
	}
	return logs
}
