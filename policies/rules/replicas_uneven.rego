# METADATA
# title: A topic's partitions have as many replicas each
# description: |
#   Partitions that differ are left by a reassignment that was cancelled, or that was written by hand. The topic is only
#   as safe as its weakest partition, while tools show the first one's count for all. A topic that is being moved is
#   left alone.
# custom:
#   category: Leadership and health
#   severity: warning
#   needs: [partitions, reassignments]
#   uses: [topics]
#   fix: Give all the partitions the same number of replicas with kafka-reassign-partitions.sh.
#   bad:
#     live.yaml: |
#       topics:
#         - name: orders
#           partitions:
#             - {id: 0, leader: 1, replicas: [1, 2, 3], isr: [1, 2, 3]}
#             - {id: 1, leader: 2, replicas: [2, 3], isr: [2, 3]}
#   good:
#     live.yaml: |
#       topics:
#         - name: orders
#           partitions:
#             - {id: 0, leader: 1, replicas: [1, 2, 3], isr: [1, 2, 3]}
#             - {id: 1, leader: 2, replicas: [2, 3, 1], isr: [1, 2, 3]}
package kafvet.rules.replicas_uneven

import data.kafvet.lib

findings contains finding if {
	some topic in lib.topics_except("over_replicated", [])
	topic.reassigning == []
	finding := {
		"resource": lib.resource(topic),
		"message": sprintf("Some of a topic's partitions have %s, and these have more.", [
			lib.counted(topic.replication_factor, "replica"),
		]),
		"detail": lib.partitions_detail(topic, topic.over_replicated),
		"fix": "give all the partitions the intended number of replicas, with kafka-reassign-partitions.sh",
	}
}
