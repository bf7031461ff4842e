# METADATA
# title: An authorizer refuses what no ACL allows
# description: |
#   With no authorizer, every client may read any topic, delete it, or reconfigure the cluster. Controllers need one
#   too, as they decide the requests that brokers forward. allow.everyone.if.no.acl.found opens each resource that has
#   no ACL, and ANONYMOUS among the super users opens all of them to a listener with no authentication. A running broker
#   hides the values of those two settings, so give its file too. On MSK the first is true by default, and does not
#   apply to clients that use IAM.
# custom:
#   category: Security
#   severity: warning
#   profiles: [production]
#   except_platforms: [confluent-cloud, msk-serverless]
#   needs: [nodes]
#   controls: ["SOC2:CC6.1", "SOC2:CC6.3", "ISO27001:A.5.15", "ISO27001:A.8.3", "PCI-DSS:7.3.1", "PCI-DSS:7.3.3"]
#   fix: >-
#     List the nodes' own principals in super.users and write the clients' ACLs, then set authorizer.class.name on every
#     node and leave allow.everyone.if.no.acl.found off.
#   bad:
#     "*.properties": |
#       authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
#       allow.everyone.if.no.acl.found=true
#   good:
#     "*.properties": |
#       authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
package kafvet.rules.authorizer_missing

import data.kafvet.lib

class := "authorizer.class.name"

everyone := "allow.everyone.if.no.acl.found"

unguarded_message := "There is no authorizer: any client may do anything."

findings contains object.union(finding, turn_on(node)) if {
	some node in unguarded
	finding := {"resource": lib.resource(node), "message": unguarded_message, "key": class}
}

findings contains {"resource": lib.cluster, "message": unguarded_message} if {
	input.kafka.no_authorizer
	not lib.run_by_provider
	unguarded == []
}

findings contains finding if {
	some node in guarded
	not lib.hides(node, everyone)
	lib.setting(node, everyone) == true
	acls_apply(node)
	finding := {
		"resource": lib.resource(node),
		"message": "A resource with no ACL is open to every client.",
		"key": everyone,
		"fix": sprintf("write the clients' ACLs, then set %s=false%s", [everyone, place]),
	}
}

findings contains finding if {
	some node in guarded
	lets_in_strangers(node)
	not lib.hides(node, "super.users")
	some user in split(lib.text(lib.setting(node, "super.users")), ";")
	trim_space(user) == "User:ANONYMOUS"
	finding := object.union(lib.at_setting(node, "super.users"), {
		"resource": lib.resource(node),
		"message": "ANONYMOUS is a super user, so whoever reaches a listener with no authentication may do anything.",
		"fix": "authenticate the listeners that the nodes use, and name their own principals as the super users",
	})
}

unknown contains {"resource": lib.resource(node), "reason": reason} if {
	lib.run_by_provider
	some node in lib.guarded_nodes
	some reason in lib.listener_doubts(node)
	not node.origins[everyone].source == "file"
}

unknown contains hidden(node, everyone) if {
	some node in guarded
	lib.hides(node, everyone)
}

unknown contains hidden(node, "super.users") if {
	some node in guarded
	lets_in_strangers(node)
	lib.hides(node, "super.users")
}

nothing_to_judge := "the inputs have no node that is the user's to secure" if lib.guarded_nodes == []

hidden(node, key) := {
	"resource": lib.resource(node),
	"reason": sprintf("%s is set, and a running node hides its value; add the node's file", [key]),
}

unguarded := [node | not lib.run_by_provider; some node in lib.guarded_nodes; lib.setting(node, class) == ""]

unguarded_names := lib.names(unguarded)

guarded := [node | not input.kafka.no_authorizer; some node in lib.guarded_nodes; not node.name in unguarded_names]

lets_in_strangers(node) if {
	not lib.run_by_provider
	some listener in lib.exposed_listeners(node)
	listener.anonymous
}

acls_apply(_) if not lib.run_by_provider

acls_apply(node) if {
	some listener in node.listeners
	not listener.authentication in {"iam", "internal"}
}

# Where the ways in are not known, a line that opens the cluster is taken at its word.
acls_apply(node) if {
	node.origins[everyone].source == "file"
	count(lib.listener_doubts(node)) > 0
}

default place := ""

place := " in the server_properties of the cluster's aws_msk_configuration" if input.kafka.platform == "msk"

turn_on(node) := {"fix": "set spec.kafka.authorization to {type: simple}, and give each KafkaUser its acls"} if {
	input.kafka.platform == "strimzi"
} else := {"fix": "plan the ACLs and the superUsers, then set spec.authorization to {type: simple}"} if {
	input.kafka.platform == "confluent"
	node.listeners
} else := {
	"want": standard_class(node),
	"first": "list the nodes' principals in super.users and plan the ACLs, or an authorizer locks everyone out",
	"fix": "before that, list the nodes' principals in super.users and plan the ACLs",
}

standard_class(node) := "kafka.security.authorizer.AclAuthorizer" if {
	lib.on_zookeeper(node)
} else := "org.apache.kafka.metadata.authorizer.StandardAuthorizer"
