# METADATA
# title: The stop lets no out-of-sync replica lead
# description: |
#   Where unclean election is on, taking the last in-sync replica is worse than an outage: a stale replica takes over,
#   and the records that it lacks are lost for good.
# custom:
#   category: Gate
#   severity: error
#   needs: [gate, stop, partitions]
#   uses: [topics]
#   controls: ["ISO27001:A.8.32", "SOC2:CC8.1"]
#   fix: Wait until the other replicas are in sync.
#   bad:
#     live.yaml: |
#       topics:
#         - name: orders
#           config: {unclean.leader.election.enable: true}
#           partitions: [{id: 0, leader: 1, replicas: [1, 2, 3], isr: [1]}]
#     gate: |
#       --stop 1
#   good:
#     live.yaml: |
#       topics:
#         - name: orders
#           config: {unclean.leader.election.enable: true}
#           partitions: [{id: 0, leader: 1, replicas: [1, 2, 3], isr: [1, 2, 3]}]
#     gate: |
#       --stop 1
package kafvet.rules.stop_unclean

import data.kafvet.lib

findings contains object.union(lib.stop_impact(topic, cases), advice(cases)) if {
	some impact in input.run.impacts
	cases := [c | some c in impact.cases; lib.goes_offline(c); c.out_of_sync_left > 0]
	cases != []
	topic := input.topics[impact.index]
	lib.setting(topic, "unclean.leader.election.enable") == true
}

advice(cases) := {
	"message": "An out-of-sync replica would become leader: acknowledged records that it lacks would be lost.",
	"fix": lib.wait_or_repair_fix(cases, "wait until it is in sync"),
}
