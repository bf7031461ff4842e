package kafkatest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Running returns the addresses of the brokers that are running, as -b takes them.
func (c *Cluster) Running() string {
	running := maps.Clone(c.brokers)
	maps.DeleteFunc(running, func(id int, _ string) bool { return c.running[id] == nil })
	return joinByID(running)
}

// Client returns a client that ends with the test. It is new, so it has no stale metadata.
func (c *Cluster) Client(tb testing.TB, opts ...kgo.Opt) *kgo.Client {
	tb.Helper()
	var seeds []string
	for id, address := range c.brokers {
		if c.running[id] != nil {
			seeds = append(seeds, address)
		}
	}
	client, err := kgo.NewClient(append(opts, kgo.SeedBrokers(seeds...), kgo.MetadataMinAge(100*time.Millisecond))...)
	check(tb, err)
	tb.Cleanup(client.Close)
	return client
}

// Admin returns an admin client that ends with the test.
func (c *Cluster) Admin(tb testing.TB) *kadm.Client {
	tb.Helper()
	return kadm.NewClient(c.Client(tb))
}

// CreateTopic creates a topic with a partition for each list of replicas, and waits until every broker knows
// its leaders.
func (c *Cluster) CreateTopic(tb testing.TB, name string, config Settings, replicas ...[]int32) {
	tb.Helper()
	topic := kmsg.CreateTopicsRequestTopic{Topic: name, NumPartitions: -1, ReplicationFactor: -1}
	for id, list := range replicas {
		topic.ReplicaAssignment = append(topic.ReplicaAssignment,
			kmsg.CreateTopicsRequestTopicReplicaAssignment{Partition: int32(id), Replicas: list})
	}
	for key, value := range config {
		topic.Configs = append(topic.Configs, kmsg.CreateTopicsRequestTopicConfig{Name: key, Value: &value})
	}
	req := kmsg.NewPtrCreateTopicsRequest()
	req.Topics = append(req.Topics, topic)
	client := c.Client(tb)
	retried := false
	Eventually(tb, name+" to be created", func() bool {
		resp, err := req.RequestWith(tb.Context(), client)
		check(tb, err)
		switch err := ResponseError(resp.Topics[0].ErrorCode, resp.Topics[0].ErrorMessage); {
		case err == nil, retried && errors.Is(err, kerr.TopicAlreadyExists): // a request that timed out may still take effect
			return true
		case kerr.IsRetriable(err), errors.Is(err, kerr.UnknownServerError): // as while a controller starts
			tb.Logf("creating %s, and trying again: %v", name, err)
		default:
			tb.Fatalf("creating %s: %v", name, err)
		}
		retried = true
		return false
	})
	c.Await(tb, name+" to have leaders", func(m *kmsg.MetadataResponse) bool {
		partitions := PartitionsOf(m, name)
		leaderless := func(p kmsg.MetadataResponseTopicPartition) bool { return p.Leader < 0 }
		return len(partitions) > 0 && !slices.ContainsFunc(partitions, leaderless)
	})
}

// ResponseError returns the error of a response's code and message, or nil. Kafka often sends no message.
func ResponseError(code int16, message *string) error {
	err := kerr.ErrorForCode(code)
	if err != nil && message != nil {
		return fmt.Errorf("%w: %s", err, *message)
	}
	return err
}

// Await waits until the metadata of every running broker satisfies ok.
func (c *Cluster) Await(tb testing.TB, what string, ok func(*kmsg.MetadataResponse) bool) {
	tb.Helper()
	brokers := c.Client(tb).SeedBrokers()
	Eventually(tb, what, func() bool {
		return !slices.ContainsFunc(brokers, func(broker *kgo.Broker) bool {
			ctx, cancel := context.WithTimeout(tb.Context(), 5*time.Second)
			defer cancel()
			metadata, err := kmsg.NewPtrMetadataRequest().RequestWith(ctx, broker)
			return err != nil || !ok(metadata)
		})
	})
}

// Settle waits until the cluster lists just the brokers that are running, and
// all their replicas of partitions that have a leader are in sync.
func (c *Cluster) Settle(tb testing.TB) {
	tb.Helper()
	c.Await(tb, "the cluster to settle", func(m *kmsg.MetadataResponse) bool {
		for id := range c.brokers {
			listed := slices.ContainsFunc(m.Brokers, func(b kmsg.MetadataResponseBroker) bool { return int(b.NodeID) == id })
			if listed != (c.running[id] != nil) {
				return false
			}
		}
		for _, topic := range m.Topics {
			for _, p := range topic.Partitions {
				unsettled := func(id int32) bool { return slices.Contains(p.ISR, id) != (c.running[int(id)] != nil) }
				if p.Leader >= 0 && slices.ContainsFunc(p.Replicas, unsettled) {
					return false
				}
			}
		}
		return true
	})
}

// PartitionsOf returns a topic's partitions, or nil.
func PartitionsOf(m *kmsg.MetadataResponse, name string) []kmsg.MetadataResponseTopicPartition {
	for _, topic := range m.Topics {
		if *topic.Topic == name {
			return topic.Partitions
		}
	}
	return nil
}
