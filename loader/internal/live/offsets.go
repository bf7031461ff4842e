package live

import (
	"context"
	"maps"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// These are the special timestamps of ListOffsets, and its isolation levels.
const (
	latestOffset   = -1
	earliestOffset = -2
	maxTimestamp   = -3

	readUncommitted = 0
	readCommitted   = 1
)

// maxTimestampVersion is the version of ListOffsets that added maxTimestamp, in Kafka 3.0.
const maxTimestampVersion = 7

// These are the replica ids of ListOffsets. Only a leader answers a consumer, and only up to the high watermark. Any
// replica answers the debugging id, up to the end of its log.
const (
	consumerReplica  = -1
	debuggingReplica = -2
)

// listedOffset is ListOffsets' answer for one partition. The offset is negative if no record is new enough.
type listedOffset struct {
	offset, timestamp int64
	// epoch is the leader epoch, or -1 from a broker that is too old to know maxTimestamp.
	epoch      int32
	receivedAt time.Time
}

type offsetResults = map[partitionID]result[listedOffset]

// listOffsets finds, in each partition, the first record at or after the given time.
func (l layout) listOffsets(ctx context.Context, times map[partitionID]int64, isolation int8) offsetResults {
	timeFor := func(id partitionID) int64 { return times[id] }
	return askLeaders(ctx, l, maps.Keys(times), listOffsetsAsConsumer(timeFor, isolation))
}

func listOffsetsAsConsumer(timeFor func(partitionID) int64, isolation int8) partitionRequestFunc[listedOffset] {
	return listOffsetsAs(consumerReplica, timeFor, isolation)
}

func listOffsetsAs(replica int32, timeFor func(partitionID) int64, isolation int8) partitionRequestFunc[listedOffset] {
	return func(ctx context.Context, leader kmsg.Requestor, byTopic map[string][]int32) (offsetResults, error) {
		req := kmsg.NewPtrListOffsetsRequest()
		req.ReplicaID, req.IsolationLevel = replica, isolation
		for topic, ids := range byTopic {
			asked := kmsg.ListOffsetsRequestTopic{Topic: topic}
			for _, id := range ids {
				p := kmsg.NewListOffsetsRequestTopicPartition()
				p.Partition, p.Timestamp = id, timeFor(partitionID{topic, id})
				asked.Partitions = append(asked.Partitions, p)
			}
			req.Topics = append(req.Topics, asked)
		}
		resp, err := req.RequestWith(ctx, leader)
		if err != nil {
			return nil, err
		}
		answers := offsetResults{}
		now := time.Now()
		for _, topic := range resp.Topics {
			for _, p := range topic.Partitions {
				answer := listedOffset{offset: p.Offset, timestamp: p.Timestamp, epoch: -1, receivedAt: now}
				if resp.Version >= maxTimestampVersion {
					answer.epoch = p.LeaderEpoch
				}
				answers[partitionID{topic.Topic, p.Partition}] = result[listedOffset]{answer, kafkaError(p.ErrorCode)}
			}
		}
		return answers, nil
	}
}

// listOffsetsAt is listOffsets with the same timestamp for every partition.
func (l layout) listOffsetsAt(ctx context.Context, ids []partitionID, timestamp int64, isolation int8) offsetResults {
	times := make(map[partitionID]int64, len(ids))
	for _, id := range ids {
		times[id] = timestamp
	}
	return l.listOffsets(ctx, times, isolation)
}
