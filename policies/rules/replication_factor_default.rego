# METADATA
# title: New topics get three replicas by default
# description: |
#   A topic created without a replication factor gets default.replication.factor, which is 1 unless it is set. On
#   KRaft, admin tools get the controller's value. Auto-creation gets the broker's; from Kafka 4.3, only if the broker
#   sets one.
# custom:
#   category: Durability
#   severity: error
#   profiles: [production]
#   needs: [nodes]
#   params: {min_replicas: 3}
#   controls: ["ISO27001:A.8.14", "SOC2:A1.2"]
#   fix: Set default.replication.factor=3 on controllers and brokers alike.
#   bad:
#     broker-*.properties: |
#       default.replication.factor=3
#     controller.properties: |
#       default.replication.factor=1
#   good:
#     broker-*.properties: |
#       default.replication.factor=3
#     controller.properties: |
#       default.replication.factor=3
package kafvet.rules.replication_factor_default

import data.kafvet.lib

key := "default.replication.factor"

deciding_nodes := lib.deciding_nodes(key)

findings contains finding(node, "A new topic gets %s: %s") if {
	some node in deciding_nodes
	lib.setting(node, key) < lib.params.min_replicas
}

findings contains finding(node, "An auto-created topic gets %s: %s") if {
	some node in lib.brokers
	not node.name in lib.names(deciding_nodes)
	has_own_default(node)
	lib.setting(node, key) < lib.params.min_replicas
}

has_own_default(node) if lib.sets_key(node, key)

has_own_default(node) if {
	not lib.since("4.3")
	lib.setting(node, "auto.create.topics.enable") == true
}

finding(node, format) := object.union(remedy(node), {
	"resource": lib.resource(node),
	"message": sprintf(format, [lib.counted(node.config[key], "replica"), lib.cost_of_replicas(node.config[key])]),
	"detail": brokers_value_detail(node),
	"key": key,
	"measure": lib.params.min_replicas - node.config[key],
})

remedy(node) := {"want": 2} if {
	lib.two_broker_msk
	node.config[key] == 1
} else := raise_fields(node)

raise_fields(node) := lib.raise_to(lib.params.min_replicas, lib.origin_on(node, key))

brokers_value_detail(node) := "The brokers' value reaches only auto-created topics." if {
	node.roles == ["controller"]
	some broker in lib.brokers
	broker.config[key] > node.config[key]
} else := ""
