# METADATA
# title: The stop leaves every partition writable
# description: |
#   A partition with fewer in-sync replicas than its min ISR refuses acks=all writes. The rule also refuses to take
#   any replica from a partition that is already short, as that may be the one about to catch up. Like Kafka, it caps
#   the minimum at the number of replicas.
# custom:
#   category: Gate
#   severity: error
#   needs: [gate, stop, partitions]
#   uses: [topics]
#   controls: ["ISO27001:A.8.32", "SOC2:CC8.1"]
#   fix: >-
#     Wait for the other replicas, stop fewer brokers at once, or keep min.insync.replicas below the replication
#     factor.
#   bad:
#     live.yaml: |
#       topics:
#         - name: orders
#           partitions: [{id: 0, leader: 1, replicas: [1, 2, 3], isr: [1, 2]}]
#     gate: |
#       --stop 1
#   good:
#     live.yaml: |
#       topics:
#         - name: orders
#           partitions: [{id: 0, leader: 1, replicas: [1, 2, 3], isr: [1, 2, 3]}]
#     gate: |
#       --stop 1
package kafvet.rules.stop_under_min_isr

import data.kafvet.lib

findings contains object.union(lib.stop_impact(topic, cases), advice(cases, minimum)) if {
	some impact in input.run.impacts
	topic := input.topics[impact.index]
	minimum := lib.strictest_min_isr(topic)
	cases := [c | some c in impact.cases; c.in_sync_left < minimum; is_reported_here(c, minimum)]
	cases != []
}

# stop-offline reports the partitions that go offline. They are reported here too only if waiting would keep them online
# but still leave them under min ISR.
is_reported_here(c, _) if not lib.goes_offline(c)

is_reported_here(c, minimum) if {
	c.settled_left > 0
	stays_under_min_isr(c, minimum)
}

stays_under_min_isr(c, minimum) if c.settled_left < min([minimum, c.settled])

advice(cases, minimum) := {
	"lasting": true,
	"message": "Partitions need all their replicas in sync, so any stop halts acks=all writes.",
	"fix": "add replicas with kafvet plan replicas, or lower min.insync.replicas",
} if {
	some c in cases
	stays_under_min_isr(c, minimum)
	c.settled <= minimum
} else := {
	"lasting": true,
	"message": "Partitions have too many replicas on these brokers: acks=all writes would halt.",
	"fix": "stop fewer brokers at once; kafvet plan restart finds batches that are safe",
} if {
	some c in cases
	stays_under_min_isr(c, minimum)
} else := {
	"message": "Partitions would be left under their min ISR: acks=all writes would halt.",
	"fix": lib.wait_or_repair_fix(cases, "wait until their other replicas are in sync"),
}

# The next leader enforces its own default min ISR. ELR is the exception, as it allows only the cluster's default.
unknown contains {"resource": lib.resource(topic), "reason": gap.reason} if {
	not input.kafka.elr
	some gap in input.gaps
	gap.cause == "unreadable"
	some node in input.nodes
	gap.resource == lib.resource(node)
	some impact in input.run.impacts
	some c in impact.cases
	node.id in c.relies_on
	topic := input.topics[impact.index]
	not topic.config["min.insync.replicas"]
}
