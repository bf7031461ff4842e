# METADATA
# title: Partitions are led by their preferred replica
# description: |
#   A partition's first replica is its preferred leader, and Kafka balances load by spreading those. After a restart,
#   leadership is elsewhere until an election returns it. The rule judges each broker that is up, and leaves out
#   partitions that are being moved.
# custom:
#   category: Leadership and health
#   transient: true
#   severity: warning
#   needs: [partitions]
#   uses: [topics, reassignments]
#   params: {max_percent: 10}
#   fix: Run a preferred election with kafka-leader-election.sh, once the broker is back in sync.
#   bad:
#     live.yaml: |
#       topics:
#         - name: orders
#           partitions:
#             - {id: 0, leader: 2, replicas: [1, 2, 3], isr: [1, 2, 3]}
#   good:
#     live.yaml: |
#       topics:
#         - name: orders
#           partitions:
#             - {id: 0, leader: 1, replicas: [1, 2, 3], isr: [1, 2, 3]}
package kafvet.rules.preferred_leader

import data.kafvet.lib

findings contains finding if {
	lib.is_complete("topics")
	some node in input.nodes
	node.state == "up"
	lib.too_many_led_elsewhere(node, lib.params.max_percent)
	finding := {
		"resource": lib.resource(node),
		"message": "Partitions are not led by the broker that they prefer, so others carry its load.",
		"detail": sprintf("%d of the %d that prefer it are led elsewhere.", [node.load.led_elsewhere, node.load.preferred]),
		"command": lib.preferred_election,
		"plan": "election",
		"measure": node.load.led_elsewhere,
	}
}
