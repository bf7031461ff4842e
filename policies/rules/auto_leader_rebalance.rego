# METADATA
# title: Leaders return after a restart
# description: |
#   A broker that restarts comes back leading nothing. Unless the controller hands its partitions back, the others
#   carry its load, and each restart makes it worse. Some busy clusters turn this off on purpose and run elections
#   themselves; disable the rule there.
# custom:
#   category: Leadership and health
#   severity: warning
#   needs: [nodes]
#   fix: Set auto.leader.rebalance.enable=true on the controllers.
#   bad:
#     controller.properties: |
#       auto.leader.rebalance.enable=false
#   good:
#     controller.properties: |
#       auto.leader.rebalance.enable=true
package kafvet.rules.auto_leader_rebalance

import data.kafvet.lib

key := "auto.leader.rebalance.enable"

findings contains finding if {
	some node in lib.deciding_nodes(key)
	lib.setting(node, key) == false
	finding := {
		"resource": lib.setting_owner(node, key),
		"message": "Leaders stay away from a broker after its restart, and the others carry its load.",
		"key": key,
		"want": true,
	}
}
