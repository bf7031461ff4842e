# METADATA
# title: Every partition has its minimum of in-sync replicas
# description: |
#   Below min.insync.replicas a partition refuses acks=all writes. It still takes acks=1 writes, but consumers do not
#   see them. Like Kafka, the rule caps the minimum at the partition's number of replicas.
# custom:
#   category: Leadership and health
#   severity: error
#   except_platforms: [redpanda]
#   needs: [partitions]
#   uses: [topics, nodes]
#   controls: ["ISO27001:A.8.14", "SOC2:A1.2"]
#   fix: Bring back the missing brokers, or find out why their replicas lag.
#   bad:
#     live.yaml: |
#       topics:
#         - name: orders
#           partitions:
#             - {id: 0, leader: 1, replicas: [1, 2, 3], isr: [1]}
#   good:
#     live.yaml: |
#       topics:
#         - name: orders
#           partitions:
#             - {id: 0, leader: 1, replicas: [1, 2, 3], isr: [1, 2]}
package kafvet.rules.under_min_isr

import data.kafvet.lib

findings contains finding if {
	some topic in lib.topics_except("under_min_isr", [])
	ids := partitions_under_min_isr(topic)
	finding := {
		"resource": lib.resource(topic),
		"message": "Partitions have too few in-sync replicas: acks=all writes fail, and consumers see nothing new.",
		"detail": lib.partitions_detail(topic, ids),
		"fix": "bring back the missing brokers, or find out why their replicas lag",
		"measure": count(ids),
	}
}

partitions_under_min_isr(topic) := ids if {
	ids := topic.under_min_isr
} else := kafvet.missing(lib.resource(topic), "min.insync.replicas")
