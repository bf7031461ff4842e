# METADATA
# title: Topics need two in-sync replicas by default
# description: |
#   A topic that sets no min.insync.replicas inherits it, and Kafka's default is 1. With eligible leader replicas,
#   which are on for clusters created on 4.1 or later, the controller publishes its own value as the cluster default
#   at its first start. That outranks every broker's file, and editing the controller's file afterwards changes
#   nothing.
# custom:
#   category: Durability
#   severity: error
#   except_platforms: [redpanda]
#   profiles: [production]
#   needs: [nodes]
#   params: {min_isr: 2}
#   controls: ["ISO27001:A.8.14", "SOC2:A1.2"]
#   fix: >-
#     Set min.insync.replicas=2 in the files of controllers and brokers alike. On a cluster that has already started,
#     also set it as the cluster default with kafka-configs.sh.
#   bad:
#     broker-*.properties: |
#       min.insync.replicas=2
#     controller.properties: |
#       #min.insync.replicas=2
#   good:
#     broker-*.properties: |
#       min.insync.replicas=2
#     controller.properties: |
#       min.insync.replicas=2
package kafvet.rules.min_isr_default

import data.kafvet.lib

key := "min.insync.replicas"

# Running brokers show what the controller has published. Their files do not.
enforcing_nodes := lib.deciding_nodes(key) if {
	input.kafka.elr
	not lib.live
} else := lib.brokers

findings contains object.union(finding(node, message), remedy(node)) if {
	some node in enforcing_nodes
	value := lib.setting(node, key)
	value < lib.params.min_isr
	message := sprintf("By default, acks=all writes need only %s: a lost disk can lose acknowledged data.", [
		lib.counted(value, "replica"),
	])
}

findings contains finding(node, "This value is not the one in force, but an upgrade or a rebuild can make it so.") if {
	some node in input.nodes
	not node.name in lib.names(enforcing_nodes)
	node.origins[key].source in {"file", "static"}
	node.config[key] < lib.params.min_isr
}

unknown contains {"resource": lib.cluster, "reason": "no broker's file was seen, and here the brokers decide"} if {
	not input.kafka.elr
	lib.brokers == []
}

# The real release may be newer and have ELR, and then the controller's value would apply.
unknown contains {"resource": lib.cluster, "reason": depends_on_release} if {
	input.kafka.may_be_newer
	not input.kafka.elr
	some node in lib.deciding_nodes(key)
	node.roles == ["controller"]
	lib.setting(node, key) < lib.params.min_isr
}

depends_on_release := "from Kafka 4.1 the controller's lower min ISR is in force; give the release with --kafka-version"

finding(node, message) := object.union(raise_fields(node), {
	"resource": lib.setting_owner(node, key),
	"message": message,
	"key": key,
	"measure": lib.params.min_isr - node.config[key],
})

raise_fields(node) := lib.raise_to(lib.params.min_isr, lib.origin_on(node, key))

key_value := sprintf("%s=%d", [key, lib.params.min_isr])

needs_command if {
	input.kafka.elr
	not lib.two_broker_msk
}

remedy(node) := {} if {
	not needs_command
} else := {"fix": sprintf("set %s in %s, for a rebuilt cluster; for this one, run", [key_value, controller_file])} if {
	node.origins[key].source == "dynamic-default"
} else := {
	"fix": "a cluster that has started keeps its first default, so there also run",
	"command": ["kafka-configs.sh", "--alter", "--entity-type", "brokers", "--entity-default", "--add-config", key_value],
}

default controller_file := "the controller's file"

controller_file := concat(", ", files) if {
	files := [node.file | some node in lib.controllers]
	files != []
}
