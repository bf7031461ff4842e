package live

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/cluster"
)

// A transaction marker takes up an offset but is never delivered, so a consumer that commits after its last record
// seems to lag for ever. ListOffsets treats markers as records. DescribeProducers can tell them apart, but it needs the
// Read right, and it forgets producers that have long been idle.
const (
	// assumedMarkers is how many markers in a row to allow for when the producers are unknown. There is one for each
	// producer whose transaction ends at about the same time.
	assumedMarkers = 5
	// defaultProducerExpiry is Kafka's default of producer.id.expiration.ms.
	defaultProducerExpiry = 24 * time.Hour
)

// producerSummary is what a leader remembers of a partition's producers.
type producerSummary struct {
	hasProducers bool
	// transactional counts the producers that have ended a transaction. lastMarker is the time of the latest end.
	transactional int64
	lastMarker    int64
}

// findMarkers works out, for each partition with lag, how much of the lag may be transaction markers.
func (s *groupScan) findMarkers(ctx context.Context) {
	if !s.mayHaveTransactions() {
		return
	}
	behind := map[partitionID][]*cluster.GroupPartition{}
	for _, p := range s.partitions() {
		if lag, _ := p.Behind(); lag > 0 {
			p.MaxMarkers = assumedMarkers
			behind[idOf(p)] = append(behind[idOf(p)], p)
		}
	}
	ids := s.readablePartitions(ctx, slices.Collect(maps.Keys(behind)))
	var newest offsetResults
	var wg sync.WaitGroup
	wg.Go(func() { newest = s.listOffsetsAt(ctx, ids, maxTimestamp, readUncommitted) })
	known := askLeaders(ctx, s.layout, slices.Values(ids), describeProducers)
	wg.Wait()
	expiredBefore := s.at.Add(-s.producerExpiry()).UnixMilli()
	for id, producers := range known {
		summary, last := producers.value, newest[id].value
		err := cmp.Or(producers.err, newest[id].err)
		s.noteMarkerError(err)
		mayHaveExpired := !summary.hasProducers && last.timestamp < expiredBefore
		if err != nil || mayHaveExpired {
			continue
		}
		for _, p := range behind[id] {
			p.MaxMarkers = summary.transactional
			if summary.transactional > 0 && p.Readable() == 1 {
				p.OnlyMarkers = last.offset != *p.Committed || last.timestamp <= summary.lastMarker
				if !p.OnlyMarkers {
					p.MaxMarkers = 0
				}
			}
		}
	}
}

// noteMarkerError adds a gap for a failure. If the cluster merely declines to answer, the markers stay uncertain, and
// the rules say so where it matters.
func (s *groupScan) noteMarkerError(err error) {
	if err != nil && !isDeclined(asDenial(err, aclDescribeTopics)) {
		s.addPendingGap(pendingGap{what: "which unread offsets are transaction markers", err: err})
	}
}

func (r *reader) producerExpiry() time.Duration {
	expiry := defaultProducerExpiry
	for _, node := range r.Nodes() {
		for _, given := range node.Given {
			if ms, ok := given.Value.Int(); ok && given.Key == "producer.id.expiration.ms" {
				expiry = min(expiry, time.Duration(ms)*time.Millisecond)
			}
		}
	}
	return expiry
}

// readablePartitions returns the partitions that DescribeProducers can be asked about, which needs the Read right.
// Trying the others would fill the authorizer's log with denials.
func (s *groupScan) readablePartitions(ctx context.Context, ids []partitionID) []partitionID {
	if len(ids) == 0 || !s.supports(kmsg.DescribeProducers, 0) || !s.supports(kmsg.ListOffsets, 7) {
		return nil
	}
	findReadable := func(ctx context.Context, broker kmsg.Requestor) (map[string]bool, error) {
		req := kmsg.NewPtrMetadataRequest()
		req.IncludeTopicAuthorizedOperations = true
		readable := map[string]bool{}
		for _, id := range ids {
			if _, asked := readable[id.topic]; !asked {
				readable[id.topic] = false
				req.Topics = append(req.Topics, kmsg.MetadataRequestTopic{Topic: &id.topic})
			}
		}
		resp, err := req.RequestWith(ctx, broker)
		if err != nil {
			return nil, err
		}
		if err = kafkaError(resp.ErrorCode); err == nil && len(resp.Topics) < len(req.Topics) {
			err = errLeftOut
		}
		for _, topic := range resp.Topics {
			readable[deref(topic.Topic)] = allows(topic.AuthorizedOperations, kmsg.ACLOperationRead)
			err = moreRetriable(err, kafkaError(topic.ErrorCode))
		}
		return readable, err
	}
	readable, err := askAny(ctx, s.reader, mainLane, findReadable)
	s.noteMarkerError(err)
	// Clone ids, because a call of findReadable for a slow broker may still be reading it.
	return slices.DeleteFunc(slices.Clone(ids), func(id partitionID) bool { return !readable[id.topic] })
}

func describeProducers(
	ctx context.Context, leader kmsg.Requestor, byTopic map[string][]int32,
) (map[partitionID]result[producerSummary], error) {
	req := kmsg.NewPtrDescribeProducersRequest()
	for topic, ids := range byTopic {
		req.Topics = append(req.Topics, kmsg.DescribeProducersRequestTopic{Topic: topic, Partitions: ids})
	}
	resp, err := req.RequestWith(ctx, leader)
	if err != nil {
		return nil, err
	}
	answers := map[partitionID]result[producerSummary]{}
	for _, topic := range resp.Topics {
		for _, p := range topic.Partitions {
			summary := summariseProducers(p.ActiveProducers)
			answers[partitionID{topic.Topic, p.Partition}] = result[producerSummary]{summary, kafkaError(p.ErrorCode)}
		}
	}
	return answers, nil
}

func summariseProducers(producers []kmsg.DescribeProducersResponseTopicPartitionActiveProducer) producerSummary {
	summary := producerSummary{hasProducers: len(producers) > 0}
	for _, producer := range producers {
		if producer.CoordinatorEpoch >= 0 { // only a transaction marker sets it
			summary.transactional++
			summary.lastMarker = max(summary.lastMarker, producer.LastTimestamp)
		}
	}
	return summary
}
