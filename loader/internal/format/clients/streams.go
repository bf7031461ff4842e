package clients

import (
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/clientconfig"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

// Kafka Streams passes producer settings on to the Java client. Its consumers have their own
// defaults, and are not read.

const (
	// streamsKey marks the properties of Kafka Streams.
	streamsKey = "application.id"
	// streamsScope appears under spring.kafka, beside producer and consumer.
	streamsScope cluster.ClientKind = "streams"
)

// streamsProducer returns the assignments for a Streams application's producer, in which producer.acks overrides acks.
func streamsProducer(all []assignment) []assignment {
	var plain, prefixed []assignment
	for _, a := range all {
		if key, ok := strings.CutPrefix(a.KafkaKey, "producer."); ok {
			prefixed = append(prefixed, assignment{Entry: a.Entry, KafkaKey: key})
		} else {
			plain = append(plain, a)
		}
	}
	return append(plain, prefixed...)
}

func isProducerSetting(a assignment) bool { return clientconfig.KindOf(a.KafkaKey) == cluster.Producer }

// setsStreamsProducer reports whether anything under spring.kafka.streams is a producer's setting.
func setsStreamsProducer(entries []nodeconfig.Entry) bool {
	return slices.ContainsFunc(entries, func(e nodeconfig.Entry) bool {
		p := parsePath(e.Key)
		key := strings.TrimPrefix(p.name, "producer.")
		return p.scope == streamsScope && p.inMap && clientconfig.KindOf(key) == cluster.Producer
	})
}
