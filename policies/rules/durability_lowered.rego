# METADATA
# title: A change does not lower durability
# description: |
#   Fewer replicas, a lower min ISR or unclean elections weaken what producers were promised, even where the result is
#   still within every other rule. Effective values count, so one line that lowers a default is reported for each
#   topic that inherits it.
# custom:
#   category: Change review
#   severity: error
#   profiles: [production]
#   needs: [previous]
#   controls: ["ISO27001:A.8.32", "SOC2:CC8.1"]
#   fix: Undo the change, or waive it with the reason for it.
#   bad:
#     before/topic.yaml: |
#       apiVersion: kafka.strimzi.io/v1
#       kind: KafkaTopic
#       metadata: {name: orders}
#       spec: {partitions: 6, replicas: 4, config: {}}
#     topic.yaml: |
#       apiVersion: kafka.strimzi.io/v1
#       kind: KafkaTopic
#       metadata: {name: orders}
#       spec: {partitions: 6, replicas: 3, config: {}}
#   good:
#     before/topic.yaml: |
#       apiVersion: kafka.strimzi.io/v1
#       kind: KafkaTopic
#       metadata: {name: orders}
#       spec: {partitions: 6, replicas: 3, config: {}}
#     topic.yaml: |
#       apiVersion: kafka.strimzi.io/v1
#       kind: KafkaTopic
#       metadata: {name: orders}
#       spec: {partitions: 6, replicas: 4, config: {}}
package kafvet.rules.durability_lowered

import data.kafvet.lib

min_isr_key := "min.insync.replicas"

unclean_key := "unclean.leader.election.enable"

findings contains object.union(finding, lib.at_count(topic, "replicas")) if {
	some topic in lib.durable_topics
	before := lib.earlier_topics[topic.name].replication_factor
	lib.replicas(topic) < before
	finding := {
		"resource": lib.resource(topic),
		"severity": lib.tier_severity(topic),
		"message": sprintf("The change lowers the replicas from %d to %d.", [before, topic.replication_factor]),
	}
}

findings contains finding if {
	some topic in lib.reconfigured_topics
	topic.tier != "best-effort"
	some key in [min_isr_key, unclean_key]
	before := lib.earlier_setting(topic, key)
	finding := {
		"resource": lib.resource(topic),
		"severity": lib.tier_severity(topic),
		"message": weakening_message(key, before, lib.setting(topic, key)),
		"key": key,
		"want": before,
		"fix_default": lib.inherited_before(topic, key),
	}
}

# Report a weaker default here only if no durable topic inherits it. Otherwise those topics' findings cover it.
findings contains finding if {
	input.topic_defaults
	some key in [min_isr_key, unclean_key]
	before := input.run.previous.topic_defaults[key]
	before != object.get(input.topic_defaults, key, null)
	count([topic | some topic in lib.durable_topics; lib.inherits_on_both_sides(topic, key)]) == 0
	message := weakening_message(key, before, lib.topic_default(key))
	finding := {"resource": lib.cluster, "message": message, "key": key, "want": before, "fix_default": true}
}

findings contains finding if {
	key := "default.replication.factor"
	some node in lib.controllers
	some old in input.run.previous.nodes
	old.name == node.name
	before := old.config[key]
	lib.setting(node, key) < before
	finding := {
		"resource": lib.resource(node),
		"message": sprintf("The change lowers the replicas of new topics from %d to %d.", [before, node.config[key]]),
		"key": key,
		"want": before,
	}
}

weakening_message(key, before, now) := sprintf("The change lowers min ISR from %d to %d.", [before, now]) if {
	key == min_isr_key
	now < before
} else := "The change turns unclean election on." if {
	before == false
	now == true
}
