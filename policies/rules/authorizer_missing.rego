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

class_key := "authorizer.class.name"

everyone_key := "allow.everyone.if.no.acl.found"

no_authorizer_message := "There is no authorizer: any client may do anything."

findings contains object.union(finding, authorizer_fix(node)) if {
	some node in without_authorizer
	finding := {"resource": lib.resource(node), "message": no_authorizer_message, "key": class_key}
}

findings contains {"resource": lib.cluster, "message": no_authorizer_message} if {
	input.kafka.no_authorizer
	not lib.run_by_provider
	without_authorizer == []
}

findings contains finding if {
	some node in may_have_authorizer
	not lib.hides_value(node, everyone_key)
	lib.setting(node, everyone_key) == true
	acls_apply(node)
	finding := {
		"resource": lib.resource(node),
		"message": "A resource with no ACL is open to every client.",
		"key": everyone_key,
		"fix": sprintf("write the clients' ACLs, then set %s=false%s", [everyone_key, where_to_set]),
	}
}

findings contains finding if {
	some node in may_have_authorizer
	allows_anonymous(node)
	not lib.hides_value(node, "super.users")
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
	some node in lib.nodes_to_secure
	some reason in lib.listener_gap_reasons(node)
	not node.origins[everyone_key].source == "file"
}

unknown contains hidden_value(node, everyone_key) if {
	some node in may_have_authorizer
	lib.hides_value(node, everyone_key)
}

unknown contains hidden_value(node, "super.users") if {
	some node in may_have_authorizer
	allows_anonymous(node)
	lib.hides_value(node, "super.users")
}

nothing_to_judge := "the inputs have no node whose security is yours to configure" if lib.nodes_to_secure == []

hidden_value(node, key) := {
	"resource": lib.resource(node),
	"reason": sprintf("%s is set, and a running node hides its value; add the node's file", [key]),
}

without_authorizer := [node |
	not lib.run_by_provider
	some node in lib.nodes_to_secure
	lib.setting(node, class_key) == ""
]

names_without_authorizer := lib.names(without_authorizer)

may_have_authorizer := [node |
	not input.kafka.no_authorizer
	some node in lib.nodes_to_secure
	not node.name in names_without_authorizer
]

allows_anonymous(node) if {
	not lib.run_by_provider
	some listener in lib.exposed_listeners(node)
	listener.anonymous
}

acls_apply(_) if not lib.run_by_provider

acls_apply(node) if {
	some listener in node.listeners
	not listener.authentication in {"iam", "internal"}
}

# If the listeners are not all known, assume that the file's allow.everyone.if.no.acl.found takes effect.
acls_apply(node) if {
	node.origins[everyone_key].source == "file"
	count(lib.listener_gap_reasons(node)) > 0
}

default where_to_set := ""

where_to_set := " in the server_properties of the cluster's aws_msk_configuration" if input.kafka.platform == "msk"

authorizer_fix(node) := {"fix": "set spec.kafka.authorization to {type: simple}, and give each KafkaUser its acls"} if {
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
