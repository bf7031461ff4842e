# METADATA
# title: Replication factors fit the cluster
# description: |
#   Kafka cannot create a topic with more replicas than there are brokers. It starts all the same, and fails later: at
#   the first auto-created topic, consumer group or transaction, or when a Connect worker starts. The transaction log's
#   default is a warning, as not everyone uses transactions. The rule judges only where the number of brokers is known,
#   which for a lone file it is not.
# custom:
#   category: Durability
#   severity: error
#   needs: [nodes, broker_count]
#   fix: Add brokers, or lower the replication factor.
#   bad:
#     broker-*.properties: |
#       offsets.topic.replication.factor=5
#   good:
#     broker-*.properties: |
#       offsets.topic.replication.factor=3
package kafvet.rules.replication_exceeds_brokers

import data.kafvet.lib

txn_key := "transaction.state.log.replication.factor"

topics_by_key := {
	"default.replication.factor": "topics with defaults",
	"offsets.topic.replication.factor": "the offsets log, which consumer groups need,",
	"transaction.state.log.replication.factor": "the transaction log",
	"share.coordinator.state.topic.replication.factor": "the state log of share groups",
}

findings contains finding if {
	some node in input.nodes
	some key, what in topics_by_key
	key_matters(node, key)
	lib.setting(node, key) > input.broker_count
	finding := excess_finding(node, key, what)
}

findings contains object.union(excess_finding(node, txn_key, topics_by_key[txn_key]), {"severity": "warning"}) if {
	not lib.run_by_provider
	input.broker_count < 3 # the default
	some node in lib.brokers
	not node.state == "down"
	not lib.sets_key(node, txn_key)
	lib.setting(node, txn_key) > input.broker_count
}

findings contains object.union(finding, lib.at_client(worker, factors[0])) if {
	some worker in lib.connect_workers
	factors := [factor |
		some topic in ["config", "offset", "status"]
		not topic_exists(worker, sprintf("%s.storage.topic", [topic]))
		factor := sprintf("%s.storage.replication.factor", [topic])
		lib.client_setting(worker, factor) > input.broker_count
	]
	finding := {
		"message": sprintf("With %s, Kafka Connect cannot create its storage topics, and so does not start.", [
			lib.counted(input.broker_count, "broker"),
		]),
		"fix": sprintf("add brokers, or set %s", [concat(", ", [
		sprintf("%s=%d", [worker_spelling(worker, factor), input.broker_count]) |
			some factor in factors
		])]),
	}
}

findings contains finding if {
	some topic in lib.topics_where("replication_factor", {">": input.broker_count})
	finding := {
		"resource": lib.resource(topic),
		"message": sprintf("With %s, a topic with %d replicas cannot be created.", [
			lib.counted(input.broker_count, "broker"),
			topic.replication_factor,
		]),
		"location": topic.declared.replicas,
		"fix": sprintf("add brokers, or lower its replicas to %d", [input.broker_count]),
	}
}

excess_finding(node, key, what) := {
	"resource": lib.resource(node),
	"message": sprintf("With %s, %s cannot be created.", [lib.counted(input.broker_count, "broker"), what]),
	"key": key,
	"fix": sprintf("add brokers, or lower %s to %d", [keys_to_lower(node, key), input.broker_count]),
}

# The minimum ISR must not be left above the number of replicas.
keys_to_lower(node, key) := sprintf("%s and transaction.state.log.min.isr", [key]) if {
	key == txn_key
	lib.setting(node, "transaction.state.log.min.isr") > input.broker_count
} else := key

topic_exists(worker, key) if worker.config[key] in worker.existing_topics

# A container that names its topics in variables takes this key from one too.
worker_spelling(worker, key) := concat("", ["CONNECT_", upper(replace(key, ".", "_"))]) if {
	some origin in worker.origins
	endswith(origin.key, "_STORAGE_TOPIC")
} else := key

key_matters(node, key) if {
	lib.sets_key(node, key)
	reads_key(node, key)
}

# Nearly every cluster has consumer groups, so here even the default must fit.
key_matters(node, "offsets.topic.replication.factor") if {
	"broker" in node.roles
	not node.state == "down"
}

reads_key(_, "default.replication.factor")

reads_key(node, _) if "broker" in node.roles
