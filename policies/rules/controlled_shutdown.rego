# METADATA
# title: Brokers hand over before they stop
# description: |
#   In a controlled shutdown a broker gives up its leaderships before it goes. Without one, every planned stop is a
#   crash: its partitions have no leader until the controller notices.
# custom:
#   category: Leadership and health
#   severity: warning
#   needs: [nodes, brokers]
#   fix: Set controlled.shutdown.enable=true, or remove the line.
#   bad:
#     broker-*.properties: |
#       controlled.shutdown.enable=false
#   good:
#     broker-*.properties: |
#       controlled.shutdown.enable=true
package kafvet.rules.controlled_shutdown

import data.kafvet.lib

key := "controlled.shutdown.enable"

findings contains finding if {
	some node in lib.brokers
	lib.setting(node, key) == false
	finding := {
		"resource": lib.setting_owner(node, key),
		"message": "A planned stop is like a crash: the broker's partitions have no leader until the controller notices.",
		"key": key,
		"want": true,
	}
}
