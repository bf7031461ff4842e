# METADATA
# title: The default min ISR survives an upgrade
# description: |
#   Without eligible leader replicas, brokers enforce the min.insync.replicas of their own files. Turning that feature
#   on, as kafka-features.sh upgrade does from Kafka 4.1, replaces it with the controller's value, and nothing tells
#   you.
# custom:
#   category: Durability
#   severity: warning
#   except_platforms: [redpanda]
#   profiles: [production]
#   needs: [nodes]
#   fix: >-
#     Give the controller's file the brokers' min.insync.replicas, or set it as the cluster default, before you
#     upgrade.
#   bad:
#     .kafvet.yaml: |
#       kafka_version: "3.9"
#     broker-*.properties: |
#       min.insync.replicas=2
#     controller.properties: |
#       #min.insync.replicas=2
#   good:
#     .kafvet.yaml: |
#       kafka_version: "3.9"
#     broker-*.properties: |
#       min.insync.replicas=2
#     controller.properties: |
#       min.insync.replicas=2
package kafvet.rules.min_isr_upgrade

import data.kafvet.lib

key := "min.insync.replicas"

findings contains finding if {
	input.kafka.mode == "kraft"
	not input.kafka.hosted
	not input.kafka.elr
	today := lib.topic_default(key)
	today > 1
	object.get(input, ["topic_default_origins", key, "source"], "") != "dynamic-default"
	some node in lib.deciding_nodes(key)
	lib.setting(node, key) < today
	finding := {
		"resource": lib.resource(node),
		"message": sprintf(
			"The brokers' min ISR of %d holds today, but the controller's lower one will replace it when %s.",
			[today, "eligible leader replicas are turned on"],
		),
		"key": key,
		"want": today,
	}
}
