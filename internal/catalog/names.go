package catalog

import (
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
)

// foreignPrefixes are the prefixes of keys that the broker's ConfigDef does not list, but that vendors, plug-ins or
// Kafka's own pluggable parts read.
var foreignPrefixes = []string{
	"listener.name.", "config.providers.", "metrics.context.", "metrics.jmx.", "rlmm.config.", "rsm.config.",
	"remote.log.metadata.topic.", "remote.log.metadata.common.", "remote.log.metadata.consumer.",
	"remote.log.metadata.producer.", "client.quota.callback.static.", "kafka.csv.metrics.", "kafka.timeline.",
	"aiven.", "automq.", "confluent.", "cruise.control.", "ldap.", "opa.", "prometheus.", "ranger.", "redpanda.",
	"s3.", "strimzi.",
}

// unlistedKeys are keys that Apache Kafka reads outside the broker's ConfigDef. None is a secret.
var unlistedKeys = []string{
	"allow.everyone.if.no.acl.found", "cluster.id", "config.providers", "follower.replication.throttled.rate",
	"leader.replication.throttled.rate", "replica.alter.log.dirs.io.max.bytes.per.second", "super.users",
}

// Unlisted reports whether Kafka reads a broker key that its ConfigDef lacks.
func Unlisted(name string) bool { return slices.Contains(unlistedKeys, name) }

// HasOtherReader reports whether something is known to read a key that is not in the catalogue, so that it is not a
// typo.
func HasOtherReader(name string) bool {
	return Unlisted(name) || hasAnyPrefix(name, foreignPrefixes)
}

func hasAnyPrefix(name string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// ControllerDecides reports whether a KRaft cluster uses the controller's value of a broker key.
func ControllerDecides(name string, elr bool) bool {
	return slices.Contains(controllerKeys, name) || name == cluster.MinISRKey && elr
}

var controllerKeys = []string{
	"alter.config.policy.class.name", "auto.leader.rebalance.enable", "create.topic.policy.class.name",
	"leader.imbalance.check.interval.seconds", "unclean.leader.election.enable",
}

// ZooKeeperOnly reports whether a key that Kafka 3 knows does nothing on KRaft.
func ZooKeeperOnly(name string) bool { return name == "leader.imbalance.per.broker.percentage" }

// ownPrefixes are prefixes that only Kafka's own broker keys use, unlike ssl. and sasl., which plug-ins use too.
var ownPrefixes = []string{
	"advertised.", "auto.create.", "auto.leader.", "controlled.shutdown.", "controller.", "default.replication.",
	"delete.topic.", "group.", "inter.broker.", "log.", "min.insync.", "num.", "offsets.", "replica.", "socket.",
	"transaction.", "unclean.",
}

// HasOwnPrefix reports whether a name has a prefix that only Kafka's own broker keys use.
func HasOwnPrefix(name string) bool { return hasAnyPrefix(name, ownPrefixes) }

// BrokerKeyFor returns the broker key that corresponds to a client key, or "".
func BrokerKeyFor(clientKey string) string { return brokerKeysForClients[clientKey] }

var brokerKeysForClients = map[string]string{
	"allow.auto.create.topics":  "auto.create.topics.enable",
	"client.rack":               "broker.rack",
	"max.partition.fetch.bytes": "replica.fetch.max.bytes",
	"max.request.size":          "message.max.bytes",
	"receive.buffer.bytes":      "socket.receive.buffer.bytes",
	"send.buffer.bytes":         "socket.send.buffer.bytes",
}

// Counterparts returns the topic key and the broker key of a setting. Either is "" if there is no such key.
func Counterparts(key string) (topicKey, brokerKey string) {
	if LatestKey(Broker, key) != nil {
		// A synonym in a coarser unit only supplies the value of the finest one, which is what Kafka uses.
		brokerKey = PreferredSynonym(key)
	}
	for _, name := range Newest().Names(Topic) {
		synonyms := LatestKey(Topic, name).Synonyms
		if len(synonyms) > 0 && (name == key || synonyms[0].Name == brokerKey) {
			return name, synonyms[0].Name
		}
	}
	if LatestKey(Topic, key) != nil {
		topicKey = key
	}
	return topicKey, brokerKey
}

// IsInternalTopic reports whether Kafka flags a topic as its own.
func IsInternalTopic(name string) bool {
	return name == "__consumer_offsets" || name == "__transaction_state" || name == "__share_group_state"
}
