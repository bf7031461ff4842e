# METADATA
# title: The stop leans on no full disk
# description: |
#   While a broker is away, some partitions need every replica that is left to stay at their min ISR. If the volume
#   of one of those fills, their writes halt. The rule refuses a stop that would rest on a broker with a volume over
#   disk-space's error_percent. A full broker that the partitions can do without does not count, and may itself stop.
#   Brokers tell their volumes' sizes from Kafka 3.3; without them the rule does not apply.
# custom:
#   category: Gate
#   severity: error
#   needs: [gate, stop]
#   controls: ["ISO27001:A.8.6", "ISO27001:A.8.32", "SOC2:CC8.1"]
#   fix: Enlarge that broker's volume or free space on it, before you stop another.
#   bad:
#     live.yaml: |
#       observed: [nodes, lines, broker_count, quorum, topics, partitions, log_dirs, disks]
#       nodes:
#         - {id: 1, log_dirs: [{path: /srv/kafka, total_bytes: 1000, usable_bytes: 500}]}
#         - {id: 2, log_dirs: [{path: /srv/kafka, total_bytes: 1000, usable_bytes: 30}]}
#         - {id: 3, log_dirs: [{path: /srv/kafka, total_bytes: 1000, usable_bytes: 30}]}
#     gate: |
#       --stop 1
#   good:
#     live.yaml: |
#       observed: [nodes, lines, broker_count, quorum, topics, partitions, log_dirs, disks]
#       nodes:
#         - {id: 1, log_dirs: [{path: /srv/kafka, total_bytes: 1000, usable_bytes: 30}]}
#         - {id: 2, log_dirs: [{path: /srv/kafka, total_bytes: 1000, usable_bytes: 500}]}
#         - {id: 3, log_dirs: [{path: /srv/kafka, total_bytes: 1000, usable_bytes: 500}]}
#     gate: |
#       --stop 1
package kafvet.rules.stop_disk_space

import data.kafvet.lib

findings contains finding if {
	some broker in input.run.weak_brokers
	some dir in broker.full_dirs
	percent := floor((100 * (dir.total_bytes - dir.usable_bytes)) / dir.total_bytes)
	finding := {
		"resource": {"kind": "node", "name": broker.node},
		"key": dir.path,
		"message": "The stop would depend on a broker whose disk is nearly full. If that fills, writes halt.",
		"detail": sprintf("%s is %d%% full, with %s left, and %s would depend on the broker.", [
			dir.path, percent, lib.size(dir.usable_bytes), lib.counted(broker.partitions, "partition"),
		]),
		"measure": percent,
	}
}

unknown contains {"resource": {"kind": "node", "name": broker.node}, "reason": broker.unread} if {
	some broker in input.run.weak_brokers
}

nothing_to_judge := "this run has no disk sizes" if not "disks" in input.observed
