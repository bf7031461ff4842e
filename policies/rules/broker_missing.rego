# METADATA
# title: Every broker that holds replicas is up, with all its disks
# description: |
#   A broker that is absent or fenced still holds its place in every replica list, and Kafka does not replace it. A
#   log folder that has failed does the same to part of a broker, which otherwise looks healthy.
# custom:
#   category: Leadership and health
#   severity: error
#   needs: [partitions]
#   uses: [topics, log_dirs]
#   controls: ["ISO27001:A.8.14", "SOC2:A1.2"]
#   fix: Bring the broker or disk back. If it is gone for good, move its replicas with kafvet plan replicas --drain.
#   bad:
#     live.yaml: |
#       nodes: [{id: 3, state: down}]
#   good:
#     live.yaml: |
#       nodes: [{id: 3, state: up}]
package kafvet.rules.broker_missing

import data.kafvet.lib

findings contains finding if {
	some node in input.nodes
	node.state == "down"
	node.load.replicas > 0
	finding := {
		"resource": lib.resource(node),
		"message": "A broker is absent or fenced, and its replicas are lost to the cluster until it returns.",
		"detail": sprintf("It holds %s.", [lib.counted(node.load.replicas, "replica")]),
		"fix": sprintf("start it or, if it is gone for good, move its replicas with %s", [lib.drain_command([node.id])]),
		"measure": node.load.replicas,
	}
}

findings contains finding if {
	some node in input.nodes
	node.offline_log_dirs != []
	finding := {
		"resource": lib.resource(node),
		"message": "A broker's log folder has failed, and the replicas in it are offline.",
		"detail": sprintf("Offline: %s.", [concat(", ", node.offline_log_dirs)]),
		"fix": "mend or replace the disk, and restart the broker",
		"measure": count(node.offline_log_dirs),
	}
}
