package clientconfig

import (
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
)

const (
	acksKey        = "acks"
	idempotenceKey = "enable.idempotence"
	retriesKey     = "retries"
	inFlightKey    = "max.in.flight.requests.per.connection"
)

// reportedKeys are the settings that go into the document, as the Java client has defined them since 3.0. A key has no
// default here if its default varies between releases, or under Spring.
var reportedKeys = map[cluster.ClientKind][]catalog.Key{
	cluster.Connection: {
		{Name: "bootstrap.servers", Type: catalog.List},
		{Name: "client.id", Type: catalog.String},
		{
			Name: "security.protocol", Type: catalog.String, Default: new("PLAINTEXT"),
			AnyCase: true, Allowed: []string{"PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"},
		},
		{Name: "ssl.enabled.protocols", Type: catalog.List, Default: new("TLSv1.2,TLSv1.3")},
		{Name: "ssl.endpoint.identification.algorithm", Type: catalog.String, Default: new("https")},
	},
	cluster.Producer: {
		{Name: acksKey, Type: catalog.String, Default: new("all"), Allowed: []string{"all", "-1", "0", "1"}},
		{Name: "compression.type", Type: catalog.String, Default: new("none")},
		{Name: "delivery.timeout.ms", Type: catalog.Int, Default: new("120000"), Min: "0"},
		{Name: idempotenceKey, Type: catalog.Boolean, Default: new("true")},
		{Name: "linger.ms", Type: catalog.Long, Min: "0"},
		{Name: inFlightKey, Type: catalog.Int, Default: new("5"), Min: "1"},
		{Name: retriesKey, Type: catalog.Int, Default: new("2147483647"), Min: "0"},
		{Name: "transactional.id", Type: catalog.String},
	},
	cluster.Consumer: {
		{Name: "auto.offset.reset", Type: catalog.String, Default: new("latest")},
		{Name: "client.rack", Type: catalog.String},
		{Name: "enable.auto.commit", Type: catalog.Boolean},
		{Name: "group.id", Type: catalog.String},
		{
			Name: "group.protocol", Type: catalog.String, Default: new("classic"),
			AnyCase: true, Allowed: []string{"CLASSIC", "CONSUMER"},
		},
		{Name: "heartbeat.interval.ms", Type: catalog.Int, Default: new("3000")},
		{Name: "isolation.level", Type: catalog.String, Default: new("read_uncommitted")},
		{Name: "max.poll.interval.ms", Type: catalog.Int, Default: new("300000"), Min: "1"},
		{Name: "max.poll.records", Type: catalog.Int, Default: new("500"), Min: "1"},
		{Name: "partition.assignment.strategy", Type: catalog.List},
		{Name: "session.timeout.ms", Type: catalog.Int, Default: new("45000")},
	},
	cluster.Connect: {
		{Name: "group.id", Type: catalog.String},
		{Name: "config.storage.topic", Type: catalog.String},
		{Name: "offset.storage.topic", Type: catalog.String},
		{Name: "status.storage.topic", Type: catalog.String},
		{Name: "config.storage.replication.factor", Type: catalog.Int, Default: new("3"), Min: "-1"},
		{Name: "offset.storage.replication.factor", Type: catalog.Int, Default: new("3"), Min: "-1"},
		{Name: "status.storage.replication.factor", Type: catalog.Int, Default: new("3"), Min: "-1"},
	},
}

// identifyingKeys are further keys that only one kind of client has.
var identifyingKeys = map[cluster.ClientKind][]string{
	cluster.Producer: strings.Fields(`batch.size buffer.memory key.serializer max.block.ms max.request.size
		partitioner.class transaction.timeout.ms value.serializer`),
	cluster.Consumer: strings.Fields(`auto.commit.interval.ms fetch.max.bytes fetch.max.wait.ms fetch.min.bytes
		group.instance.id key.deserializer max.partition.fetch.bytes value.deserializer`),
}

// KindOf returns the kind of client, producer or consumer, that alone has a key. For any other key it returns "".
func KindOf(key string) cluster.ClientKind {
	isKey := func(k catalog.Key) bool { return k.Name == key }
	for kind, names := range identifyingKeys {
		if slices.Contains(names, key) || slices.ContainsFunc(reportedKeys[kind], isKey) {
			return kind
		}
	}
	return ""
}
