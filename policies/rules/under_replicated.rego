# METADATA
# title: Every replica is in sync
# description: |
#   A replica that is out of sync is redundancy that you do not have: the next failure or restart may stop writes.
#   Replicas that a reassignment is still adding do not count, nor do offline partitions, which have their own rule.
# custom:
#   category: Leadership and health
#   severity: warning
#   needs: [partitions]
#   uses: [topics, reassignments]
#   controls: ["ISO27001:A.8.14", "SOC2:A1.2"]
#   fix: Bring back the missing brokers, or find out why their replicas lag.
#   bad:
#     live.yaml: |
#       topics:
#         - name: orders
#           partitions:
#             - {id: 0, leader: 1, replicas: [1, 2, 3], isr: [1, 2]}
#   good:
#     live.yaml: |
#       topics:
#         - name: orders
#           partitions:
#             - {id: 0, leader: 1, replicas: [1, 2, 3], isr: [1, 2, 3]}
package kafvet.rules.under_replicated

import data.kafvet.lib

findings contains finding if {
	some topic in lib.topics_except("under_replicated", [])
	ids := topic.under_replicated
	finding := {
		"resource": lib.resource(topic),
		"message": "Replicas are out of sync: the next failure or restart may stop writes.",
		"detail": lib.partitions_detail(topic, ids),
		"fix": "bring back the missing brokers, or find out why their replicas lag",
		"measure": count(ids),
	}
}
