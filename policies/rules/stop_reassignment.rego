# METADATA
# title: The stop interrupts no reassignment
# description: |
#   A move that loses one of its brokers stalls until that returns, and meanwhile keeps its throttles and extra
#   replicas. This does not change the verdict unless the config raises it to an error.
# custom:
#   category: Gate
#   severity: warning
#   needs: [gate, stop, partitions, reassignments]
#   fix: Wait until the reassignment has ended.
#   bad:
#     live.yaml: |
#       topics:
#         - name: orders
#           partitions: [{id: 0, leader: 1, replicas: [1, 2, 3], isr: [1, 2], adding: [3]}]
#     gate: |
#       --stop 3
#   good:
#     live.yaml: |
#       topics:
#         - name: orders
#           partitions: [{id: 0, leader: 1, replicas: [1, 2, 3], isr: [1, 2, 3]}]
#     gate: |
#       --stop 3
package kafvet.rules.stop_reassignment

import data.kafvet.lib

findings contains object.union(
	lib.stop_impact(topic, cases),
	{"message": "The stop would interrupt a reassignment."},
) if {
	some impact in input.run.impacts
	cases := [c | some c in impact.cases; c.moving]
	cases != []
	topic := input.topics[impact.index]
}
