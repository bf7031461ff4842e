# METADATA
# title: The log cleaner runs
# description: |
#   Only the cleaner shrinks compacted topics, and the offsets log is one. With it off they grow until the disk is
#   full, and a broker takes ever longer to load its consumer groups.
# custom:
#   category: Durability
#   severity: error
#   needs: [nodes, brokers]
#   fix: Set log.cleaner.enable=true, or remove the line.
#   bad:
#     broker-*.properties: |
#       log.cleaner.enable=false
#   good:
#     broker-*.properties: |
#       log.cleaner.enable=true
package kafvet.rules.cleaner_disabled

import data.kafvet.lib

key := "log.cleaner.enable"

findings contains finding if {
	some node in lib.brokers
	lib.setting(node, key) == false
	finding := {
		"resource": lib.setting_owner(node, key),
		"message": "Compacted topics, the offsets log among them, are never cleaned, and grow until the disk is full.",
		"key": key,
		"want": true,
	}
}
