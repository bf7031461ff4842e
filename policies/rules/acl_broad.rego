# METADATA
# title: No named principal may change every topic
# description: |
#   One leaked password or one slip by such a principal can overwrite or delete every topic, those created later too.
#   The rule reports All on the cluster, and All, Write, Alter, AlterConfigs or Delete on topic *, unless a DENY takes
#   all of it back. It leaves out super users and the principals in admins. A running broker hides its super users, so
#   give its files too, or list them in admins.
# custom:
#   category: Security
#   severity: warning
#   profiles: [production]
#   needs: [acls]
#   params: {admins: []}
#   controls: ["SOC2:CC6.3", "ISO27001:A.8.2", "PCI-DSS:7.2.5"]
#   fix: >-
#     Grant the principal the topics or prefixes that it uses, and only then remove the broad ACL. If it is a broker
#     or an administrator, list it in the rule's admins.
#   bad:
#     live.yaml: |
#       observed: [nodes, lines, broker_count, quorum, topics, partitions, acls]
#       acls: [{principal: "User:checkout", host: "*", permission: ALLOW, operation: ALL,
#         resource_type: TOPIC, resource_name: "*", pattern_type: LITERAL}]
#   good:
#     live.yaml: |
#       observed: [nodes, lines, broker_count, quorum, topics, partitions, acls]
#       acls: [{principal: "User:checkout", host: "*", permission: ALLOW, operation: ALL,
#         resource_type: TOPIC, resource_name: checkout., pattern_type: PREFIXED}]
package kafvet.rules.acl_broad

import data.kafvet.lib

operation_names := {
	"ALL": "All",
	"WRITE": "Write",
	"ALTER": "Alter",
	"ALTER_CONFIGS": "AlterConfigs",
	"DELETE": "Delete",
}

# User:* and User:ANONYMOUS are left to acl-wildcard.
exempt := union({
	{"User:*", "User:ANONYMOUS"},
	{name | some name in lib.params.admins},
	{name | some node in input.nodes; some name in lib.super_users(node.config["super.users"])},
})

findings contains object.union(finding, declared_at(acls)) if {
	some principal, acls in broad_acls
	rights := {sprintf("%s on %s", [operation_names[acl.operation], lib.acl_target(acl)]) | some acl in acls}
	finding := {
		"resource": {"kind": "principal", "name": principal},
		"message": "A principal that is not a known super user may do everything, or change every topic.",
		"detail": sprintf("It has %s.", [concat("; ", rights)]),
		"measure": count(rights),
	}
}

broad_acls[acl.principal] contains acl if {
	some acl in input.acls
	acl.permission == "ALLOW"
	is_broad(acl)
	not acl.principal in exempt
	not lib.acl_denied(acl)
}

is_broad(acl) if [acl.resource_type, acl.operation] == ["CLUSTER", "ALL"]

is_broad(acl) if {
	[acl.resource_type, acl.pattern_type, acl.resource_name] == ["TOPIC", "LITERAL", "*"]
	operation_names[acl.operation]
}

declared_at(acls) := {"location": line} if {
	line := min({acl.declared | some acl in acls})
} else := {}
