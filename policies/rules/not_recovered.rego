# METADATA
# title: The cluster has recovered
# description: |
#   This is the gate's question when nothing is to stop: does every broker that holds replicas answer, is every
#   replica in sync, and has every controller caught up? Replicas that a reassignment is still adding do not count,
#   and nor does leader skew. A failed log folder that keeps replicas out of sync is named, as no waiting mends it.
# custom:
#   category: Gate
#   severity: error
#   needs: [gate, recovery, partitions]
#   uses: [topics]
#   params: {max_lag_seconds: 2}
#   fix: Wait, or find out what keeps the node or replica away.
#   bad:
#     live.yaml: |
#       nodes: [{id: 3, state: down}]
#     gate: |
#       # no --stop
#   good:
#     live.yaml: |
#       nodes: [{id: 3, state: up}]
#     gate: |
#       # no --stop
package kafvet.rules.not_recovered

import data.kafvet.lib

state_messages := {
	"down": "A broker is not back.",
	"silent": "A broker is listed, but does not answer.",
}

findings contains {"resource": lib.resource(node), "message": state_messages[node.state]} if some node in lib.brokers

findings contains finding if {
	some disk in input.run.failed_disks
	finding := {
		"resource": {"kind": "node", "name": format_int(disk.id, 10)},
		"lasting": true,
		"message": "A broker's log folder has failed, and the replicas in it cannot catch up.",
		"detail": sprintf("Offline: %s.", [concat(", ", disk.dirs)]),
		"fix": lib.failed_disk_fix([disk.id]),
	}
}

findings contains finding if {
	some field in ["offline", "under_replicated"]
	some topic in lib.topics_except(field, [])
	ids := sort(array.concat(topic.offline, topic.under_replicated))
	finding := {
		"resource": lib.resource(topic),
		"message": "Replicas are not yet in sync.",
		"detail": lib.partitions_detail(topic, ids),
		"measure": count(ids),
		"fix": topic_fix(topic),
	}
}

findings contains {"resource": {"kind": "node", "name": format_int(voter.id, 10)}, "message": voter_behind_message} if {
	some voter in input.quorum.voters
	not voter.id in lib.caught_up_voters(lib.params.max_lag_seconds)
	not voter.id in lib.unmeasured_voters
}

# An empty fix falls back to the one in the rule's METADATA.
topic_fix(topic) := "bring back the broker that was last in sync; see kafvet plan recover" if {
	topic.offline != []
} else := "wait, though the replicas on a failed disk stay away until it is mended" if {
	input.run.failed_disks
} else := ""

voter_behind_message := "A controller has not caught up with the quorum."

unknown contains {"resource": lib.cluster, "reason": "the input does not show whether the voters are caught up"} if {
	count(lib.unmeasured_voters) > 0
}
