# METADATA
# title: Partitions survive the loss of a rack
# description: |
#   Replicas in one rack fail together. The rule fires when some rack holds several replicas of a partition, and the
#   rest are fewer than its min ISR. It also fires when only some brokers have a rack, as Kafka then cannot place
#   replicas by rack. A cluster that names no racks at all passes.
# custom:
#   category: Durability
#   severity: warning
#   profiles: [production]
#   needs: [nodes, brokers]
#   uses: [topics]
#   controls: ["ISO27001:A.8.14", "SOC2:A1.2"]
#   fix: >-
#     Give every broker a broker.rack, use at least three racks, and move replicas with kafvet plan replicas.
#   bad:
#     live.yaml: |
#       nodes: [{id: 1, rack: a}, {id: 2, rack: a}, {id: 3, rack: b}]
#   good:
#     live.yaml: |
#       nodes: [{id: 1, rack: a}, {id: 2, rack: b}, {id: 3, rack: c}]
package kafvet.rules.rack_spread

import data.kafvet.lib

racks contains node.rack if some node in lib.brokers

findings contains finding if {
	count(racks) > 0
	some topic in lib.only_durable(lib.topics_except("rack_exposed", []))
	ids := exposed_partitions(topic)
	finding := {
		"resource": lib.resource(topic),
		"message": "Losing one rack leaves too few replicas for acks=all writes, or none at all.",
		"detail": lib.partitions_detail(topic, ids),
		"fix": "spread the replicas over more racks with kafvet plan replicas",
		"plan": "replicas",
		"measure": count(ids),
	}
}

findings contains finding if {
	count(lib.brokers) > 1
	some node in lib.brokers
	lacks_rack_unlike_others(node)
	finding := {
		"resource": lib.resource(node),
		"message": "Only some brokers have a rack, so Kafka cannot spread replicas over racks.",
		"key": "broker.rack",
		"fix": "set broker.rack on every broker, and restart it",
	}
}

# With no topics in view, judge the best placement that the racks allow.
findings contains finding if {
	not input.topics
	input.broker_count == count([node | some node in lib.brokers; node.rack])
	some node in lib.deciding_nodes("default.replication.factor")
	replicas := lib.setting(node, "default.replication.factor")
	in_one_rack := ceil(replicas / count(racks))
	in_one_rack > 1
	replicas - in_one_rack < lib.topic_default("min.insync.replicas")
	finding := {
		"resource": lib.cluster,
		"message": sprintf("With %s, one holds %d of a topic's %d replicas: losing it stops acks=all writes.", [
			lib.counted(count(racks), "rack"), in_one_rack, replicas,
		]),
		"location": {"file": lib.brokers[0].file, "line": lib.brokers[0].origins["broker.rack"].line},
		"fix": "spread the brokers over at least three racks",
	}
}

exposed_partitions(topic) := ids if {
	ids := topic.rack_exposed
} else := kafvet.missing(lib.resource(topic), "min.insync.replicas")

# The order matters: asking for a rack that cannot be known makes the rule unknown.
lacks_rack_unlike_others(node) if {
	has_no_rack(node)
	count(racks) > 0
}

has_no_rack(node) if {
	not node.rack
	node.state == "up"
} else if {
	not node.rack
	rack_matters(node)
	not lib.setting(node, "broker.rack")
	not rack_is_unknown(node)
}

# If no broker has a rack, an unknown rack matters only if the broker's file tries to set one.
rack_matters(_) if count(racks) > 0

rack_matters(node) if node.origins["broker.rack"]

rack_is_unknown(node) if {
	some gap in input.gaps
	gap.resource == lib.resource(node)
	object.get(gap, "key", "broker.rack") == "broker.rack"
}
