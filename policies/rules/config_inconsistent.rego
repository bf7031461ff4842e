# METADATA
# title: Nodes agree on what must match
# description: |
#   Most settings are applied by whichever node leads a partition or coordinates a request. Where nodes disagree, the
#   cluster's behaviour changes with each election: retention shrinks, or a record that one leader took, the next
#   refuses. The rule reports the nodes that differ from the majority. On the way from ZooKeeper to KRaft, it
#   also reports nodes whose phases of the migration cannot work together.
# custom:
#   category: Configuration
#   severity: warning
#   needs: [nodes]
#   params:
#     broker_keys: [auto.create.topics.enable, compression.type, default.replication.factor, delete.topic.enable,
#       inter.broker.protocol.version, log.cleanup.policy, log.message.timestamp.type, log.retention.bytes,
#       log.retention.ms, message.max.bytes, min.insync.replicas, num.partitions, offsets.retention.minutes,
#       offsets.topic.num.partitions, offsets.topic.replication.factor, transaction.state.log.min.isr,
#       transaction.state.log.num.partitions, transaction.state.log.replication.factor]
#     controller_keys: [auto.leader.rebalance.enable, default.replication.factor, min.insync.replicas, num.partitions,
#       unclean.leader.election.enable]
#   controls: ["ISO27001:A.8.9"]
#   fix: Give the nodes the same value.
#   bad:
#     broker-1.properties: |
#       log.retention.hours=24
#   good:
#     broker-*.properties: |
#       log.retention.hours=24
package kafvet.rules.config_inconsistent

import data.kafvet.lib

findings contains finding if {
	some [peers, key] in comparisons
	count(peers) > 1
	values := {node.name: comparable(lib.setting(node, key)) | some node in peers}
	count({value | some value in values}) > 1
	majority := most_common(values)
	some node in peers
	values[node.name] != majority.value
	finding := {
		"resource": lib.resource(node),
		"message": "Nodes disagree on a setting that must match, so behaviour depends on which one is asked.",
		"detail": sprintf("On %s it is %s.", [lib.node_list(majority.nodes), lib.text(majority.value)]),
		"key": key,
		"fix": sprintf("give every node the same %s", [key]),
	}
}

findings contains finding if some finding in lib.migration_conflicts

comparisons := array.flatten([
	[[brokers_reading(key), key] | some key in lib.params.broker_keys],
	[[peers, key] |
		some peers in controller_peers
		some key in lib.params.controller_keys
		not compared_as_broker(peers, key)
	],
	[[nodes_with_voters, "controller.quorum.voters"]],
])

# A broker that has moved from ZooKeeper to KRaft takes its protocol from the metadata.
brokers_reading(key) := [node | some node in lib.brokers; lib.on_zookeeper(node)] if {
	key == "inter.broker.protocol.version"
	input.kafka.mode == "zookeeper"
} else := [node | some node in lib.brokers; not runs_kafka_4(node)] if {
	key == "inter.broker.protocol.version"
} else := lib.brokers

runs_kafka_4(node) if {
	release := node.release
	not lib.older_release(release, "4.0")
}

# During a migration to KRaft, the new controllers need not match the ZooKeeper brokers.
controller_peers := [
	[node | some node in lib.controllers; lib.on_zookeeper(node)],
	[node | some node in lib.controllers; not lib.on_zookeeper(node)],
]

compared_as_broker(peers, key) if {
	key in lib.params.broker_keys
	lib.names(peers) - lib.names(lib.brokers) == set()
}

nodes_with_voters := [node | some node in input.nodes; node.config["controller.quorum.voters"][0]]

comparable(value) := sort(value) if {
	is_array(value)
} else := value

# A tie goes to the value of the first node.
most_common(values) := largest[0] if {
	groups := [{"value": value, "nodes": [name | some name, other in values; other == value]} | some value in values]
	most := max([count(group.nodes) | some group in groups])
	largest := [group | some group in groups; count(group.nodes) == most]
}
