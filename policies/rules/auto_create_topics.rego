# METADATA
# title: A typo does not create a topic
# description: |
#   With auto-creation on, as it is by default, any client that names a missing topic creates it with default
#   settings. A misspelt name then swallows records that no one reads, and a deleted topic comes back.
# custom:
#   category: Durability
#   severity: warning
#   profiles: [production]
#   needs: [nodes, brokers]
#   fix: Set auto.create.topics.enable=false on every broker, and create topics on purpose.
#   bad:
#     broker-*.properties: |
#       auto.create.topics.enable=true
#   good:
#     broker-*.properties: |
#       auto.create.topics.enable=false
package kafvet.rules.auto_create_topics

import data.kafvet.lib

key := "auto.create.topics.enable"

findings contains finding if {
	some node in lib.brokers
	lib.setting(node, key) == true
	finding := {
		"resource": lib.setting_owner(node, key),
		"message": "Topics are created automatically, so a typo in a client creates one.",
		"key": key,
		"want": false,
	}
}
