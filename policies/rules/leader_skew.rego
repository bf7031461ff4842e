# METADATA
# title: Brokers lead about as many partitions each
# description: |
#   A leader takes all of a partition's writes and most of its reads, so the broker that leads the most is the first
#   to be overloaded. The rule allows max_percent either side of the mean of the brokers that are up, rounded outward
#   to whole leaders.
# custom:
#   category: Leadership and health
#   transient: true
#   severity: warning
#   needs: [partitions]
#   uses: [topics]
#   params: {max_percent: 10}
#   controls: ["ISO27001:A.8.6", "SOC2:A1.1"]
#   fix: >-
#     If preferred-leader fires too, run a preferred election. If not, the preferred replicas are themselves uneven:
#     reorder them with kafvet plan reorder.
#   bad:
#     live.yaml: |
#       topics:
#         - name: orders
#           partitions:
#             - {id: 0, leader: 1, replicas: [1, 2, 3], isr: [1, 2, 3]}
#             - {id: 1, leader: 1, replicas: [1, 2, 3], isr: [1, 2, 3]}
#             - {id: 2, leader: 1, replicas: [1, 2, 3], isr: [1, 2, 3]}
#   good:
#     live.yaml: |
#       topics:
#         - name: orders
#           partitions:
#             - {id: 0, leader: 1, replicas: [1, 2, 3], isr: [1, 2, 3]}
#             - {id: 1, leader: 2, replicas: [2, 3, 1], isr: [1, 2, 3]}
#             - {id: 2, leader: 3, replicas: [3, 1, 2], isr: [1, 2, 3]}
package kafvet.rules.leader_skew

import data.kafvet.lib

up := lib.listed_brokers

band := lib.even_band([node.load.leaders | some node in up], lib.params.max_percent)

findings contains object.union(finding, remedy) if {
	lib.is_complete("topics")
	some node in up
	excess := max([node.load.leaders - band.highest, band.lowest - node.load.leaders])
	excess > 0
	finding := {
		"resource": lib.resource(node),
		"message": "Leadership is uneven, so some brokers carry more than their share of the traffic.",
		"detail": sprintf("It leads %d, and an even share is %d to %d.", [node.load.leaders, band.lowest, band.highest]),
		"measure": excess,
	}
}

default remedy := {
	"fix": "the preferred replicas are uneven: even them out with kafvet plan reorder",
	"plan": "reorder",
}

remedy := {"fix": "bring back the broker that is down, whose leaders the others have taken"} if {
	some node in lib.brokers
	node.state == "down"
} else := {"command": lib.preferred_election, "plan": "election"} if {
	some node in up
	node.load.led_elsewhere > 0
}
