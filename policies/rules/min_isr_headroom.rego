# METADATA
# title: One broker can stop without stopping writes
# description: |
#   When min.insync.replicas is as high as the number of replicas, every replica is needed for every acks=all write,
#   and a routine restart is an outage. A topic with one replica is left to replication-factor. Where no topics are in
#   view, the rule judges the topics that the defaults would create. It judges the transaction log's settings until that
#   log exists.
# custom:
#   category: Durability
#   severity: error
#   except_platforms: [redpanda]
#   profiles: [production]
#   needs: []
#   uses: [nodes, topics, reassignments]
#   controls: ["ISO27001:A.8.14", "SOC2:A1.2"]
#   fix: Keep min.insync.replicas below the replication factor, as with 2 and 3.
#   bad:
#     live.yaml: |
#       topics: [{name: orders, config: {min.insync.replicas: 3}}]
#   good:
#     live.yaml: |
#       topics: [{name: orders, config: {min.insync.replicas: 2}}]
package kafvet.rules.min_isr_headroom

import data.kafvet.lib

key := "min.insync.replicas"

findings contains object.union(finding, remedy(topic)) if {
	some replicas in lib.topic_values("replication_factor")
	some minimum in lib.topic_values("strictest_min_isr")
	not has_headroom(replicas, minimum)
	topics := lib.topics_where("replication_factor", {"==": replicas})
	some topic in lib.only_durable(kafvet.where(topics, ["strictest_min_isr"], {"==": minimum}))
	lib.replicas(topic) > 1
	lib.strictest_min_isr(topic) >= topic.replication_factor
	finding := {
		"resource": lib.resource(topic),
		"severity": lib.tier_severity(topic),
		"message": sprintf("All %d replicas must be in sync: one restart stops acks=all writes.", [topic.replication_factor]),
		"key": key,
	}
}

findings contains finding if {
	not input.topics
	some node in lib.deciding_nodes("default.replication.factor")
	replicas := lib.setting(node, "default.replication.factor")
	replicas > 1
	lib.topic_default(key) >= replicas
	finding := {
		"resource": lib.cluster,
		"message": sprintf("A topic created with defaults needs all its %d replicas: one restart stops acks=all writes.", [
			replicas,
		]),
		"key": key,
		"fix": concat("", ["keep min.insync.replicas below default.replication.factor, as with ", example_values]),
	}
}

findings contains finding if {
	some node in lib.brokers
	replicas := node.config["transaction.state.log.replication.factor"]
	replicas > 1
	node.config["transaction.state.log.min.isr"] >= replicas
	not has_transaction_log
	finding := {
		"resource": lib.resource(node),
		"message": sprintf("The transaction log will need all its %d replicas: one restart stops transactions.", [replicas]),
		"key": "transaction.state.log.min.isr",
		"fix": concat("", ["keep it below transaction.state.log.replication.factor, as with ", example_values]),
	}
}

has_headroom(replicas, minimum) if {
	is_number(minimum)
	minimum < replicas
}

default has_transaction_log := false

has_transaction_log if count(lib.topics_named("__transaction_state")) > 0

default example_values := "2 and 3"

example_values := "1 and 2" if lib.two_broker_msk

# With two replicas, a lower minimum would only trade this fault for a worse one.
remedy(topic) := {"fix": lib.raise_replicas_fix(topic, 3), "plan": "replicas", "replicas": 3} if {
	topic.replication_factor == 2
} else := {"want": topic.replication_factor - 1} if {
	topic.config[key]
} else := {"want": 2, "fix_default": true}
