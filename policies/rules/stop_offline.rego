# METADATA
# title: The stop leaves every partition an in-sync replica
# description: |
#   Kafka's controlled shutdown does not check whether anyone can take over. A partition whose last in-sync replica
#   stops can be neither written nor read until it returns. A broker that is listed in the ISR but does not answer is
#   not counted on.
# custom:
#   category: Gate
#   severity: error
#   needs: [gate, stop, partitions]
#   uses: [topics]
#   controls: ["ISO27001:A.8.32", "SOC2:CC8.1"]
#   fix: >-
#     Wait for the other replicas, stop fewer brokers at once, or add replicas. To accept the outage, use
#     --allow-offline.
#   bad:
#     live.yaml: |
#       topics:
#         - name: orders
#           partitions: [{id: 0, leader: 1, replicas: [1], isr: [1]}]
#     gate: |
#       --stop 1
#   good:
#     live.yaml: |
#       topics:
#         - name: orders
#           partitions: [{id: 0, leader: 1, replicas: [1, 2, 3], isr: [1, 2, 3]}]
#     gate: |
#       --stop 1
package kafvet.rules.stop_offline

import data.kafvet.lib

findings contains object.union(lib.stop_impact(topic, cases), advice(cases)) if {
	some impact in input.run.impacts
	cases := [c | some c in impact.cases; lib.goes_offline(c)]
	cases != []
	topic := input.topics[impact.index]
}

advice(cases) := {
	"lasting": true,
	"message": "Partitions have a single replica, and go offline when it stops.",
	"fix": "add replicas with kafvet plan replicas, or accept the outage with --allow-offline",
} if {
	some c in cases
	c.settled_left == 0
	c.settled == 1
} else := {
	"lasting": true,
	"message": "Partitions have all their replicas on these brokers, and would go offline.",
	"fix": "stop fewer brokers at once; kafvet plan restart finds batches that are safe",
} if {
	some c in cases
	c.settled_left == 0
} else := {
	"message": "Partitions would lose their last in-sync replica, and go offline.",
	"fix": lib.wait_or_repair_fix(cases, "wait until their other replicas are in sync"),
}
