# METADATA
# title: No ACL lets everyone change things
# description: |
#   An ACL for User:* holds for every client, those with no credentials among them, and one for User:ANONYMOUS for
#   whoever reaches a listener with no authentication. The rule reports those that allow writing, creating, altering,
#   deleting or acting as a broker, unless a DENY takes all of it back. Reading and describing are left alone.
# custom:
#   category: Security
#   severity: warning
#   profiles: [production]
#   needs: [acls]
#   params: {principals: ["User:*", "User:ANONYMOUS"]}
#   controls: ["SOC2:CC6.3", "ISO27001:A.5.18", "ISO27001:A.8.3", "PCI-DSS:7.2.5"]
#   fix: Grant the right to the principals that need it, then remove the ACL with kafka-acls.sh.
#   bad:
#     live.yaml: |
#       observed: [nodes, lines, broker_count, quorum, topics, partitions, acls]
#       acls: [{principal: "User:*", host: "*", permission: ALLOW, operation: WRITE,
#         resource_type: TOPIC, resource_name: orders, pattern_type: LITERAL}]
#   good:
#     live.yaml: |
#       observed: [nodes, lines, broker_count, quorum, topics, partitions, acls]
#       acls: [{principal: "User:checkout", host: "*", permission: ALLOW, operation: WRITE,
#         resource_type: TOPIC, resource_name: orders, pattern_type: LITERAL}]
package kafvet.rules.acl_wildcard

import data.kafvet.lib

findings contains object.union(finding, remedy(grant, names)) if {
	some grant, operations in grants
	names := [name | some operation, name in resource_types[grant.resource_type].words; operation in operations]
	finding := {
		"resource": resource(grant),
		"message": "An ACL lets a wildcard or shared principal write, alter or delete.",
		"detail": sprintf("%s has %s on %s.", [grant.principal, concat(", ", names), lib.acl_target(grant)]),
		"measure": operation_count(grant, names),
	}
}

# The operations that change something, by resource type, as kafka-acls.sh spells them.
resource_types := {
	"TOPIC": {"flag": "--topic", "words": {
		"ALL": "All", "WRITE": "Write", "CREATE": "Create", "DELETE": "Delete",
		"ALTER": "Alter", "ALTER_CONFIGS": "AlterConfigs",
	}},
	"CLUSTER": {"words": {
		"ALL": "All", "CREATE": "Create", "CLUSTER_ACTION": "ClusterAction",
		"ALTER": "Alter", "ALTER_CONFIGS": "AlterConfigs",
	}},
	"GROUP": {"flag": "--group", "words": {
		"ALL": "All", "DELETE": "Delete",
		"ALTER_CONFIGS": "AlterConfigs",
	}},
	"TRANSACTIONAL_ID": {"flag": "--transactional-id", "words": {
		"ALL": "All",
		"WRITE": "Write",
	}},
	"USER": {"flag": "--user-principal", "words": {"ALL": "All", "CREATE_TOKENS": "CreateTokens"}},
}

grants[object.remove(acl, ["operation"])] contains acl.operation if {
	some acl in input.acls
	acl.principal in lib.params.principals
	acl.permission == "ALLOW"
	resource_types[acl.resource_type].words[acl.operation]
	not lib.acl_denied(acl)
}

resource(grant) := {"kind": lower(grant.resource_type), "name": lib.acl_pattern(grant)} if {
	grant.resource_type in {"TOPIC", "GROUP"}
} else := lib.cluster

remedy(grant, names) := {
	"location": grant.declared,
	"fix": "name the principals that need the right, in the place of this one",
} if {
	grant.declared
} else := {
	"fix": "grant the right to the principals that need it, then:",
	"command": array.flatten([
		["kafka-acls.sh", "--remove", "--force", "--allow-principal", grant.principal, "--allow-host", grant.host],
		array.flatten([["--operation", name] | some name in names]),
		resource_flags(grant),
	]),
}

resource_flags(grant) := ["--cluster"] if {
	grant.resource_type == "CLUSTER"
} else := [
	resource_types[grant.resource_type].flag, grant.resource_name,
	"--resource-pattern-type", lower(grant.pattern_type),
]

operation_count(grant, names) := count(resource_types[grant.resource_type].words) if {
	"All" in names
} else := count(names)
