# METADATA
# title: Log folders have room
# description: |
#   When a log folder's volume fills, its replicas go offline, and a broker with no other folder stops. It cannot start
#   again until there is room. The rule warns over warn_percent, and is an error over error_percent. Space that Kafka
#   may not use, such as what is kept for root, counts as full. Brokers tell their volumes' sizes from Kafka 3.3.
# custom:
#   category: Leadership and health
#   transient: true
#   severity: error
#   needs: [disks]
#   uses: [log_dirs, sizes]
#   params: {warn_percent: 85, error_percent: 95}
#   controls: ["ISO27001:A.8.6", "SOC2:A1.1"]
#   fix: >-
#     Enlarge the volume, or move replicas to a broker with room. Lowering a topic's retention frees space sooner, and
#     deletes its older records for good. Never delete a segment's files by hand.
#   bad:
#     live.yaml: |
#       observed: [nodes, lines, broker_count, quorum, topics, partitions, log_dirs, disks]
#       nodes:
#         - {id: 1, log_dirs: [{path: /srv/kafka, total_bytes: 1000, usable_bytes: 30}]}
#         - {id: 2, log_dirs: [{path: /srv/kafka, total_bytes: 1000, usable_bytes: 500}]}
#         - {id: 3, log_dirs: [{path: /srv/kafka, total_bytes: 1000, usable_bytes: 500}]}
#   good:
#     live.yaml: |
#       observed: [nodes, lines, broker_count, quorum, topics, partitions, log_dirs, disks]
#       nodes:
#         - {id: 1, log_dirs: [{path: /srv/kafka, total_bytes: 1000, usable_bytes: 500}]}
#         - {id: 2, log_dirs: [{path: /srv/kafka, total_bytes: 1000, usable_bytes: 500}]}
#         - {id: 3, log_dirs: [{path: /srv/kafka, total_bytes: 1000, usable_bytes: 500}]}
package kafvet.rules.disk_space

import data.kafvet.lib

findings contains finding if {
	some node in input.nodes
	some dir in node.log_dirs
	percent := (100 * (dir.total_bytes - dir.usable_bytes)) / dir.total_bytes
	finding := {
		"resource": lib.resource(node),
		"key": dir.path,
		"severity": severity(percent),
		"message": "A log folder's volume is nearly full. Once it is, the replicas there go offline.",
		"detail": sprintf("%s is %d%% full, with %s left.%s", [
			dir.path,
			floor(percent),
			lib.size(dir.usable_bytes),
			largest_topics_detail(object.get(dir, "largest_topics", [])),
		]),
		"measure": floor(percent),
	}
}

unknown contains {"resource": lib.resource(node), "reason": "it does not report the size of its volumes"} if {
	lib.is_complete("log_dirs")
	some node in input.nodes
	node.offline_log_dirs == []
	not node.log_dirs
}

severity(percent) := "error" if {
	percent > lib.params.error_percent
} else := "warning" if {
	percent > lib.params.warn_percent
}

largest_topics_detail(topics) := "" if {
	topics == []
} else := sprintf(" Its largest topics: %s.", [concat(", ", [sprintf("%s (%s)", [t.topic, lib.size(t.bytes)]) |
	some t in topics
])])
