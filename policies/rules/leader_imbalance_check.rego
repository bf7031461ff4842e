# METADATA
# title: Leader imbalance is noticed soon
# description: |
#   The controller hands leadership back only when its periodic check runs and, on ZooKeeper, only when enough of a
#   broker's partitions are led elsewhere. Raising either leaves the load uneven for longer.
# custom:
#   category: Leadership and health
#   severity: warning
#   needs: [nodes]
#   params: {max_seconds: 300, max_percent: 10}
#   fix: >-
#     Return leader.imbalance.check.interval.seconds to 300, and on ZooKeeper leader.imbalance.per.broker.percentage
#     to 10.
#   bad:
#     controller.properties: |
#       leader.imbalance.check.interval.seconds=3600
#   good:
#     controller.properties: |
#       leader.imbalance.check.interval.seconds=300
package kafvet.rules.leader_imbalance_check

import data.kafvet.lib

limits["leader.imbalance.check.interval.seconds"] := lib.params.max_seconds

limits["leader.imbalance.per.broker.percentage"] := lib.params.max_percent if input.kafka.mode == "zookeeper"

findings contains finding if {
	some key, limit in limits
	some node in lib.deciding_nodes(key)
	value := lib.setting(node, key)
	value > limit
	finding := {
		"resource": lib.setting_owner(node, key),
		"message": "Leaders are slow to return after a restart, so the load stays uneven.",
		"key": key,
		"want": limit,
		"measure": value,
	}
}
