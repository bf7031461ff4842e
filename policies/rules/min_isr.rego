# METADATA
# title: Topics need two in-sync replicas for a write
# description: |
#   With min.insync.replicas at 1, a leader whose followers have fallen behind still acknowledges acks=all writes, and
#   is the only one to hold them. The rule judges the value that brokers enforce. From Kafka 4.1 that is often not the
#   one in their files, which the cluster default outranks.
# custom:
#   category: Durability
#   severity: error
#   except_platforms: [redpanda]
#   profiles: [production]
#   needs: [topics]
#   uses: [nodes]
#   params: {min_isr: 2}
#   controls: ["ISO27001:A.8.14", "SOC2:A1.2"]
#   fix: Set min.insync.replicas=2 where the topic gets its value, or put the topic in the best-effort tier.
#   bad:
#     live.yaml: |
#       topics: [{name: orders, config: {min.insync.replicas: 1}}]
#   good:
#     live.yaml: |
#       topics: [{name: orders, config: {min.insync.replicas: 2}}]
package kafvet.rules.min_isr

import data.kafvet.lib

key := "min.insync.replicas"

findings contains object.union(finding, remedy(topic)) if {
	some topic in lib.only_durable(lib.topics_maybe_below("min_isr", lib.params.min_isr))
	value := lowest_min_isr(topic)
	value < lib.params.min_isr
	finding := {
		"resource": lib.resource(topic),
		"severity": lib.tier_severity(topic),
		"message": message(value),
		"key": key,
		"fix_default": true,
		"measure": lib.params.min_isr - value,
	}
}

remedy(topic) := lib.raise_to(lib.params.min_isr, origin(topic))

origin(topic) := object.get(topic, ["origins", key], inherited_origin)

inherited_origin := object.get(input, ["topic_default_origins", key], {})

lowest_min_isr(topic) := value if {
	value := topic.min_isr
} else := lib.setting(topic, key)

message(value) := "acks=all writes are accepted on a single replica: one lost disk loses acknowledged data." if {
	value == 1
} else := sprintf("acks=all writes are accepted on %d replicas, and %d are required.", [value, lib.params.min_isr])
