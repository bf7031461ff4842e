# METADATA
# title: Topics have three replicas
# description: |
#   Three replicas let one broker be down for maintenance while two still hold every write. With two, you must choose
#   between stopping writes and trusting a single disk; with one, a restart is an outage and a lost disk is lost data.
#   A topic counts as its partition with the fewest replicas.
# custom:
#   category: Durability
#   severity: error
#   profiles: [production]
#   needs: [topics]
#   uses: [reassignments]
#   params: {min_replicas: 3}
#   controls: ["ISO27001:A.8.14", "SOC2:A1.2"]
#   fix: Add replicas with kafvet plan replicas, or put the topic in the best-effort tier.
#   bad:
#     live.yaml: |
#       topics: [{name: orders, partitions: [{id: 0, leader: 1, replicas: [1, 2], isr: [1, 2]}]}]
#   good:
#     live.yaml: |
#       topics: [{name: orders, partitions: [{id: 0, leader: 1, replicas: [1, 2, 3], isr: [1, 2, 3]}]}]
package kafvet.rules.replication_factor

import data.kafvet.lib

findings contains object.union(finding, lib.at_count(topic, "replicas")) if {
	some topic in lib.only_durable(lib.topics_maybe_below("replication_factor", lib.params.min_replicas))
	lib.replicas(topic) < lib.params.min_replicas
	finding := {
		"resource": lib.resource(topic),
		"severity": lib.tier_severity(topic),
		"message": sprintf("Data is kept on %s: %s", [
			lib.counted(topic.replication_factor, "replica"),
			lib.cost_of_replicas(topic.replication_factor),
		]),
		"fix": lib.raise_replicas_fix(topic, lib.params.min_replicas),
		"plan": "replicas",
		"replicas": lib.params.min_replicas,
		"measure": lib.params.min_replicas - topic.replication_factor,
	}
}
