package live

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/cluster"
)

var errBrokerStarting = errors.New("the broker lists no brokers; it may still be starting")

// readMetadata lists every topic, and cannot create one. If only topics have errors, it returns both
// the response and an error.
func readMetadata(ctx context.Context, broker kmsg.Requestor) (*kmsg.MetadataResponse, error) {
	resp, err := kmsg.NewPtrMetadataRequest().RequestWith(ctx, broker)
	switch {
	case err != nil:
		return nil, err
	case resp.ErrorCode != 0:
		return nil, kafkaError(resp.ErrorCode)
	case len(resp.Brokers) == 0:
		return nil, errBrokerStarting
	}
	for i := range resp.Topics {
		if topicErr := topicError(&resp.Topics[i]); !errors.Is(topicErr, kerr.UnknownTopicOrPartition) {
			err = moreRetriable(err, topicErr)
		}
	}
	return resp, err
}

// topicError says why some of a topic's partitions are missing, if any are. An offline partition has an error code too,
// but it still lists its replicas, so it does not count.
func topicError(topic *kmsg.MetadataResponseTopic) error {
	if len(topic.Partitions) == 0 {
		return cmp.Or(kafkaError(topic.ErrorCode), errLeftOut)
	}
	for _, p := range topic.Partitions {
		if p.Partition < 0 || int(p.Partition) >= len(topic.Partitions) {
			return errLeftOut
		}
		if p.ErrorCode != 0 && len(p.Replicas) == 0 {
			return kafkaError(p.ErrorCode)
		}
	}
	return nil
}

func (r *reader) applyMetadata(metadata *kmsg.MetadataResponse) {
	r.Kafka.ClusterID = deref(metadata.ClusterID)
	r.Observed = []cluster.Section{cluster.Nodes, cluster.Topics, cluster.Partitions}
	for _, b := range metadata.Brokers {
		node := r.Add(b.NodeID, cluster.Broker)
		node.State = cluster.Up
		node.Host, node.Port, node.Rack = b.Host, b.Port, deref(b.Rack)
	}
	if r.Kafka.Mode == cluster.ZooKeeper && metadata.ControllerID >= 0 { // on KRaft it names a broker at random
		r.ActiveController = &metadata.ControllerID
	}
	r.Topics = make([]cluster.Topic, 0, len(metadata.Topics))
	for _, t := range metadata.Topics {
		err := topicError(&t)
		if errors.Is(err, kerr.UnknownTopicOrPartition) {
			continue // it is being deleted
		}
		if err != nil {
			r.fail(cluster.Topics, "the partitions of topic "+deref(t.Topic), err)
			continue
		}
		topic := cluster.Topic{Name: deref(t.Topic), Internal: t.IsInternal}
		topic.Partitions = make([]cluster.Partition, len(t.Partitions))
		if t.TopicID != [16]byte{} {
			topic.ID = base64.RawURLEncoding.EncodeToString(t.TopicID[:]) // as Kafka's tools print it
		}
		for i, p := range t.Partitions {
			topic.Partitions[i] = r.convertPartition(p)
		}
		slices.SortFunc(topic.Partitions, func(a, b cluster.Partition) int { return cmp.Compare(a.ID, b.ID) })
		r.Topics = append(r.Topics, topic)
	}
	slices.SortFunc(r.Topics, func(a, b cluster.Topic) int { return cmp.Compare(a.Name, b.Name) })
}

// convertPartition converts a partition from Metadata, and adds the brokers that hold its replicas.
func (r *reader) convertPartition(p kmsg.MetadataResponseTopicPartition) cluster.Partition {
	for _, id := range p.Replicas {
		r.Add(id, cluster.Broker)
	}
	isr := append([]int32{}, p.ISR...)
	slices.Sort(isr) // Kafka lists it in order of joining, which means nothing here
	return cluster.Partition{ID: p.Partition, Leader: max(p.Leader, cluster.NoLeader), Replicas: p.Replicas, ISR: isr}
}

// partitionAt returns a partition, or nil if Metadata did not have it.
func (r *reader) partitionAt(topic string, id int32) *cluster.Partition {
	at, found := slices.BinarySearchFunc(r.Topics, topic, func(t cluster.Topic, name string) int {
		return cmp.Compare(t.Name, name)
	})
	if !found || id < 0 || int(id) >= len(r.Topics[at].Partitions) {
		return nil
	}
	return &r.Topics[at].Partitions[id]
}

func deref(s *string) string {
	if s == nil {
		return ""
	}
	return *s
}
