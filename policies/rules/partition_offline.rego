# METADATA
# title: Every partition has a leader
# description: |
#   A partition with no leader can be neither written nor read. It happens when no in-sync replica is up.
# custom:
#   category: Leadership and health
#   severity: error
#   needs: [partitions]
#   uses: [topics]
#   fix: >-
#     Bring back the broker that was last in sync. kafvet plan recover names it and, in case its data is gone for
#     good, gives the election that loses least.
#   bad:
#     live.yaml: |
#       topics:
#         - name: orders
#           partitions:
#             - {id: 0, leader: -1, replicas: [1, 2, 3], isr: []}
#   good:
#     live.yaml: |
#       topics:
#         - name: orders
#           partitions:
#             - {id: 0, leader: 1, replicas: [1, 2, 3], isr: [1, 2, 3]}
package kafvet.rules.partition_offline

import data.kafvet.lib

findings contains finding if {
	some topic in lib.topics_except("offline", [])
	ids := topic.offline
	finding := {
		"resource": lib.resource(topic),
		"message": "Partitions have no leader, and can be neither written nor read.",
		"detail": lib.partitions_detail(topic, ids),
		"fix": "bring back the broker that was last in sync; kafvet plan recover names it, and what to do if it is gone",
		"measure": count(ids),
	}
}
