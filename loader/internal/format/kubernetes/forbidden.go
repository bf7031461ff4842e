package kubernetes

import (
	"math"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
)

// operatorRange is a range of Strimzi's releases, each written as 100*major+minor.
type operatorRange struct{ first, last int }

const newestOperator = math.MaxInt

func since(first int) operatorRange { return operatorRange{first, newestOperator} }

func (o operatorRange) isEmpty() bool { return o.first > o.last }
func (o operatorRange) intersect(other operatorRange) operatorRange {
	return operatorRange{max(o.first, other.first), min(o.last, other.last)}
}

// operatorsByKafka maps a Kafka release to the Strimzi releases that support it, according to kafka-versions.yaml.
var operatorsByKafka = map[string]operatorRange{
	"2.5": {0, 22}, "2.6": {0, 23}, "2.7": {0, 25}, "2.8": {23, 27},
	"3.0": {26, 29}, "3.1": {28, 31}, "3.2": {29, 33}, "3.3": {32, 35}, "3.4": {33, 37},
	"3.5": {36, 39}, "3.6": {38, 42}, "3.7": {40, 44}, "3.8": {43, 45}, "3.9": {45, 47},
	"4.0": {46, 50}, "4.1": {48, 100}, "4.2": since(51), "4.3": since(101),
}

// operatorsByAPI are the releases that serve each version of the Kafka resource.
var operatorsByAPI = map[string]operatorRange{
	strimziGroup + "/v1beta1": {0, 22},
	strimziGroup + "/v1beta2": {22, 99},
	strimziGroup + "/v1":      since(49),
}

// keyRule lists keys, or prefixes of keys, and the Strimzi releases that forbid or allow them.
type keyRule struct {
	operatorRange
	keys []string
}

// These follow FORBIDDEN_PREFIXES and FORBIDDEN_PREFIX_EXCEPTIONS in KafkaClusterSpec.java. It also lists
// zookeeper.clientCnxnSocket, which never matches, as the operator compares a key in lower case.
var (
	forbiddenPrefixes = []keyRule{
		{since(0), strings.Fields(`advertised. authorizer. broker. host.name inter.broker.listener.name listener. listeners
			log.dir password. port sasl. security. ssl. super.user zookeeper.connect zookeeper.set.acl zookeeper.ssl
			cruise.control.metrics.reporter.bootstrap.servers cruise.control.metrics.topic`)},
		{operatorRange{0, 27}, strings.Fields("principal.builder.class")},
		{since(29), strings.Fields("controller. node.id process.roles")},
		{since(37), strings.Fields("metadata.log.dir")},
		{since(40), strings.Fields("zookeeper.metadata.migration.enable")},
		{since(42), strings.Fields(`client.quota.callback.static.excluded.principal.name.list
			client.quota.callback.static.fetch client.quota.callback.static.kafka.admin. client.quota.callback.static.produce
			client.quota.callback.static.storage.per.volume.limit.min.available.`)},
		{since(47), strings.Fields("prometheus.metrics.reporter.")},
		{since(102), strings.Fields("cordoned.log.dirs")},
	}
	allowedKeys = []keyRule{
		{since(0), strings.Fields(`ssl.cipher.suites ssl.enabled.protocols ssl.protocol zookeeper.connection.timeout.ms
			cruise.control.metrics.topic.auto.create.retries cruise.control.metrics.topic.auto.create.timeout.ms
			cruise.control.metrics.topic.min.insync.replicas cruise.control.metrics.topic.num.partitions
			cruise.control.metrics.topic.replication.factor cruise.control.metrics.topic.retention.ms`)},
		{since(0), strings.Fields(`controller.quorum.election.backoff.max.ms controller.quorum.election.timeout.ms
			controller.quorum.fetch.timeout.ms`)},
		{since(31), strings.Fields("sasl.server.max.receive.size")},
		{since(33), strings.Fields("ssl.secure.random.implementation")},
		{since(48), strings.Fields("broker.heartbeat.interval.ms broker.session.timeout.ms controller.socket.timeout.ms")},
	}
	// allowedPerListener are allowed after the prefix listener.name.NAME-PORT. of one of the resource's listeners.
	allowedPerListener = keyRule{
		since(51), strings.Fields("connections.max.reauth.ms max.connections max.connection.creation.rate"),
	}
)

// keyFilter says which keys of one Kafka resource's config its operator drops.
type keyFilter struct {
	// possible are the releases that could run the resource.
	possible operatorRange
	allowed  []keyRule
}

func newKeyFilter(r *resource, version string, mode cluster.Mode) keyFilter {
	f := keyFilter{possible: since(0), allowed: slices.Clone(allowedKeys)}
	narrow := func(to operatorRange, known bool) {
		if known && !f.possible.intersect(to).isEmpty() {
			f.possible = f.possible.intersect(to)
		}
	}
	byKafka, known := operatorsByKafka[version]
	narrow(byKafka, known)
	parsed, _ := catalog.ParseVersion(version) // zero if it is not given
	narrow(since(102), parsed.AtLeast(4, 4))
	byAPI, known := operatorsByAPI[r.Get("apiVersion").Literal()]
	narrow(byAPI, known)
	narrow(operatorRange{0, 45}, mode == cluster.ZooKeeper)
	narrow(since(29), mode == cluster.KRaft)

	for _, listener := range r.Get("spec", "kafka", "listeners").Items() {
		prefix := "listener.name." + listener.Get("name").Text() + "-" + listener.Get("port").Text() + "."
		rule := keyRule{operatorRange: allowedPerListener.operatorRange}
		for _, key := range allowedPerListener.keys {
			rule.keys = append(rule.keys, prefix+key)
		}
		f.allowed = append(f.allowed, rule)
	}
	return f
}

// drops returns the forbidden prefix that makes some possible release drop a key, or "" if none does. It also reports
// whether every possible release drops the key.
func (f keyFilter) drops(key string) (prefix string, always bool) {
	for _, rule := range forbiddenPrefixes {
		at := slices.IndexFunc(rule.keys, func(prefix string) bool { return strings.HasPrefix(strings.ToLower(key), prefix) })
		if at < 0 {
			continue
		}
		dropping := f.possible.intersect(rule.operatorRange)
		for _, exception := range f.allowed {
			if slices.Contains(exception.keys, key) {
				dropping.last = min(dropping.last, exception.first-1)
			}
		}
		if !dropping.isEmpty() {
			return rule.keys[at], dropping == f.possible
		}
	}
	return "", false
}
