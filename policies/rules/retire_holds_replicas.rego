# METADATA
# title: A node that is retired holds nothing
# description: |
#   Kafka never replaces the replicas of a broker that has gone, and a voter that has gone still counts towards the
#   quorum's size. Under --retire, the rule refuses a node that is in any partition's list of replicas, or is a voter,
#   whether it is up or down. The verdict is wait if reassignments are already moving all its replicas away.
#   It warns if fewer brokers would be left than new topics get replicas.
# custom:
#   category: Gate
#   severity: error
#   needs: [gate, stop]
#   controls: ["ISO27001:A.8.32", "SOC2:CC8.1"]
#   fix: Move its replicas away with kafvet plan replicas --drain, and take it out of the quorum.
#   bad:
#     live.yaml: |
#       topics:
#         - name: orders
#           partitions: [{id: 0, leader: 1, replicas: [1, 2, 3], isr: [1, 2, 3]}]
#     gate: |
#       --retire 3
#   good:
#     live.yaml: |
#       topics:
#         - name: orders
#           partitions: [{id: 0, leader: 1, replicas: [1, 2, 3], isr: [1, 2, 3]}]
#     gate: |
#       --retire 4
package kafvet.rules.retire_holds_replicas

import data.kafvet.lib

findings contains object.union(finding, advice(node)) if {
	some node in input.run.retire
	node.replicas > 0
	finding := {
		"resource": resource(node),
		"detail": sprintf("It holds %s, of %s.", [lib.counted(node.replicas, "replica"), topic_list(node.topics)]),
		"measure": node.replicas,
	}
}

findings contains finding if {
	some node in input.run.retire
	some voter in input.quorum.voters
	voter.id == node.id
	finding := {
		"resource": resource(node),
		"key": "voter",
		"lasting": true,
		"message": "The node is a voter, and the quorum would go on counting it.",
		"fix": concat(" ", [
			"take it out of the quorum first: with kafka-metadata-quorum.sh remove-controller",
			"if the quorum is dynamic; a static one needs a controller with this id",
		]),
	}
}

findings contains finding if {
	input.run.retire
	remaining := [node | some node in lib.brokers; node.state; not node.id in input.run.stop]
	some key in ["default.replication.factor", "offsets.topic.replication.factor"]
	replicas := max([node.config[key] | some node in remaining; lib.sets_key(node, key)])
	replicas > count(remaining)
	finding := {
		"resource": lib.cluster,
		"severity": "warning",
		"key": key,
		"message": sprintf("With %s left, a topic with %d replicas cannot be created.", [
			lib.counted(count(remaining), "broker"), replicas,
		]),
		"fix": sprintf("add a broker first, or lower %s", [key]),
	}
}

resource(node) := {"kind": "node", "name": format_int(node.id, 10)}

advice(node) := {
	"message": "The broker's replicas are still being moved away.",
	"fix": "wait until the reassignment has ended",
} if {
	node.leaving == node.replicas
} else := {
	"lasting": true,
	"message": "The broker still holds replicas, and Kafka would not replace them.",
	"fix": sprintf("move them away first, with %s", [lib.drain_command(input.run.stop)]),
}

topic_list(names) := concat(", ", names) if {
	count(names) <= 3
} else := sprintf("%s and %d more topics", [concat(", ", array.slice(names, 0, 2)), count(names) - 2])

# A topic that was not seen may have replicas on the node.
unknown contains {"resource": lib.cluster, "reason": gap.reason} if {
	input.run.retire
	some gap in input.gaps
	gap.section in {"topics", "partitions"}
}

# A quorum that could not be read may have the node as a voter.
unknown contains {"resource": lib.cluster, "reason": gap.reason} if {
	input.run.retire
	some gap in input.gaps
	gap.section == "quorum"
	gap.cause == "unreadable"
}

nothing_to_judge := "no node is to be retired" if not input.run.retire
