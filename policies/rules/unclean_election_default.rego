# METADATA
# title: Unclean election is off by default
# description: |
#   Every topic that does not set unclean.leader.election.enable inherits it, so one line can put them all at risk. On
#   KRaft only the controller's value counts. In a broker's own file true changes no election, but makes every topic
#   describe itself wrongly, so it is reported too.
# custom:
#   category: Durability
#   severity: error
#   except_platforms: [redpanda]
#   profiles: [production]
#   needs: [nodes]
#   fix: Set unclean.leader.election.enable=false, and allow it only on the topics that can afford the loss.
#   bad:
#     controller.properties: |
#       unclean.leader.election.enable=true
#   good:
#     controller.properties: |
#       unclean.leader.election.enable=false
package kafvet.rules.unclean_election_default

import data.kafvet.lib

key := "unclean.leader.election.enable"

deciding_nodes := lib.deciding_nodes(key)

findings contains finding if {
	some node in deciding_nodes
	lib.setting(node, key) == true
	finding := {
		"resource": lib.setting_owner(node, key),
		"message": "By default an out-of-sync replica may become leader: acknowledged records that it lacks are then lost.",
		"detail": source_detail(node),
		"key": key,
		"want": false,
	}
}

findings contains finding if {
	some node in lib.brokers
	not node.name in lib.names(deciding_nodes)
	node.config[key] == true
	node.origins[key].source != "dynamic-default"
	finding := {
		"resource": lib.resource(node),
		"message": "A broker's config allows unclean election, and topics are described as if it held.",
		"detail": sprintf("Kafka really reads it from %s.", [lib.controller_names]),
		"key": key,
		"want": false,
	}
}

source_detail(node) := sprintf(
	"Kafka reads it from the controller, node %s, whatever the brokers say.",
	[node.name],
) if {
	node.roles == ["controller"]
	node.origins[key].source != "dynamic-default"
} else := ""
