# METADATA
# title: A change does not widen access
# description: |
#   Someone should look at each change that lets a client do what it could not: an ACL that allows more than the earlier
#   ones did, a DENY that goes, a new super user, a listener that loses TLS or authentication or is opened to the
#   outside, and an authorizer that goes or starts to allow what no ACL covers. A running broker hides super.users and
#   allow.everyone.if.no.acl.found, so only its file shows a change to their values.
# custom:
#   category: Change review
#   severity: warning
#   needs: [previous]
#   uses: [acls]
#   controls: ["ISO27001:A.5.18", "ISO27001:A.8.32", "SOC2:CC6.3", "SOC2:CC8.1"]
#   fix: Undo the change. If the access is meant, waive the finding with the reason.
#   bad:
#     before/server.properties: |
#       process.roles=broker
#       node.id=1
#       authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
#       super.users=User:kafka
#     server.properties: |
#       process.roles=broker
#       node.id=1
#       authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
#       super.users=User:kafka;User:contractor
#   good:
#     before/server.properties: |
#       process.roles=broker
#       node.id=1
#       authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
#       super.users=User:kafka;User:contractor
#     server.properties: |
#       process.roles=broker
#       node.id=1
#       authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
#       super.users=User:kafka
package kafvet.rules.access_widened

import data.kafvet.lib

earlier := input.run.previous

principal(name) := {"kind": "principal", "name": name}

findings contains finding if {
	some part in [acl_findings, authorizer_findings, listener_findings]
	some finding in part
}

unknown contains item if {
	some part in [acl_unknown, authorizer_unknown]
	some item in part
}

# ACLs.

acl_findings contains finding if {
	not earlier_acls_unknown
	not had_no_authorizer
	some grant, operations in granted
	finding := acl_finding(grant, operations, "The change gives a principal new rights.", "It now has")
}

acl_findings contains finding if {
	some grant, operations in lifted_denials
	finding := acl_finding(grant, operations, "The change removes a DENY.", "It is no longer denied")
}

acl_findings contains finding if {
	open_without_acls
	some acl in patterns_of(removed_acls)
	not deleted_topic(acl)
	not has_acl(acl)
	finding := {
		"resource": lib.cluster,
		"message": sprintf("The change removes a resource's last ACL, and %s then opens it to all.", [everyone_key]),
		"detail": sprintf("It is %s.", [lib.acl_target(object.union(acl, {"host": "*"}))]),
	}
}

acl_unknown contains {"resource": lib.cluster, "reason": "the earlier input does not have the cluster's ACLs"} if {
	input.acls[0]
	earlier_acls_unknown
}

acl_unknown contains {"resource": lib.cluster, "reason": "the later input does not have the cluster's ACLs"} if {
	earlier.acls[0]
	lib.live
	lib.is_complete("acls")
	not "acls" in input.observed
	not input.kafka.no_authorizer
}

had_no_authorizer if earlier.kafka.no_authorizer

had_no_authorizer if {
	not lib.run_by_provider
	earlier.nodes[0]
	every node in earlier.nodes {
		node.config[class_key] == ""
	}
}

earlier_acls_unknown if {
	lib.was_live
	not "acls" in earlier.observed
	not earlier.kafka.no_authorizer
}

acls := without_locations(object.get(input, "acls", []))

earlier_acls := without_locations(object.get(earlier, "acls", []))

without_locations(list) := {object.remove(acl, ["declared"]) | some acl in list}

# This complete rule caches allowed_by_principal, which would be rebuilt at each look-up.
# regal ignore:pointless-reassignment
earlier_allowed := allowed_by_principal

allowed_by_principal[acl.principal] contains acl if {
	some acl in earlier_acls
	acl.permission == "ALLOW"
}

granted[object.remove(acl, ["operation"])] contains acl.operation if {
	some acl in (acls - earlier_acls)
	acl.permission == "ALLOW"
	not was_allowed(acl)
	not lib.acl_denied(acl)
}

was_allowed(acl) if {
	some name in [acl.principal, "User:*"]
	some old in earlier_allowed[name]
	lib.acl_covers(old, acl)
}

removed_acls := earlier_acls - acls if shows_removals

lifted_denials[object.remove(acl, ["operation"])] contains acl.operation if {
	some acl in removed_acls
	acl.permission == "DENY"
	not lib.acl_denied(acl)
}

# Files need not declare every ACL of a running cluster, so an ACL that is missing from them may not have been removed.
shows_removals if {
	lib.is_complete("acls")
	not lib.cluster_removed
	not lib.was_live
	not lib.live
}

shows_removals if {
	lib.is_complete("acls")
	"acls" in input.observed
	lib.live
}

topics := lib.by_name(object.get(input, "topics", []))

deleted_topic(acl) if {
	acl.resource_type == "TOPIC"
	lib.earlier_topics[acl.resource_name]
	not topics[acl.resource_name]
}

patterns := patterns_of(acls)

patterns_of(list) := {object.filter(acl, ["resource_type", "resource_name", "pattern_type"]) | some acl in list}

wide_patterns := [pattern | some pattern in patterns; endswith(lib.acl_pattern(pattern), "*")]

has_acl(pattern) if pattern in patterns

has_acl(pattern) if {
	some wide in wide_patterns
	lib.acl_covers_resource(wide, pattern)
}

open_without_acls if {
	some node in input.nodes
	node.config[everyone_key] == true
}

declarations := declarations_of(array.concat(object.get(input, "acls", []), object.get(earlier, "acls", [])))

declarations_of(list) := {object.remove(acl, ["declared"]): acl.declared |
	some acl in list
	not object.remove(acl, ["declared"]) in unchanged
}

unchanged := acls & earlier_acls

# One finding covers all the operations on one resource.
acl_finding(grant, operations, message, lead) := object.union(lib.at_declaration(declared), {
	"resource": principal(grant.principal),
	"message": message,
	"detail": sprintf("%s %s on %s.", [lead, concat(", ", operations), lib.acl_target(grant)]),
}) if {
	declared := object.get(declarations, object.union(grant, {"operation": min(operations)}), {})
}

# The authorizer.

class_key := "authorizer.class.name"

everyone_key := "allow.everyone.if.no.acl.found"

no_authorizer_message := "The change removes the authorizer: any client may do anything."

authorizer_findings contains {"resource": lib.resource(node), "message": no_authorizer_message, "key": class_key} if {
	some node in lost_authorizer
}

authorizer_findings contains {"resource": lib.cluster, "message": no_authorizer_message} if {
	input.kafka.no_authorizer
	lib.was_live
	"acls" in earlier.observed
	not earlier.kafka.no_authorizer
	lost_authorizer == []
}

authorizer_findings contains finding if {
	some [old, node] in authorizer_pairs
	node.config[everyone_key] == true
	value_or_unset(old, everyone_key, false) == false
	finding := {
		"resource": lib.resource(node),
		"message": "The change opens each resource that has no ACL to every client.",
		"key": everyone_key,
	}
}

authorizer_findings contains object.union(finding, lib.at_setting(node, "super.users")) if {
	some name, nodes in new_super_users
	node := min({[other.name, other] | some other in nodes})[1]
	finding := {"resource": principal(name), "message": "The change adds a super user, whom no ACL restricts."}
}

authorizer_unknown contains {"resource": lib.resource(node), "reason": reason} if {
	reason := "the change replaces the authorizer, and kafvet does not know what the new one allows"
	some [old, node] in authorizer_pairs
	node.config[class_key] != old.config[class_key]
	not node.config[class_key] in {"", "org.apache.kafka.metadata.authorizer.StandardAuthorizer"}
}

authorizer_unknown contains {"resource": lib.resource(node), "reason": reason} if {
	some [old, node] in authorizer_pairs
	some key in [everyone_key, "super.users"]
	lib.sets_key(node, key)
	not key in object.keys(node.config)
	value_or_unset(old, key, "") != null
	reason := sprintf("the change sets %s to a value that the input does not show", [key])
}

node_pairs contains [lib.earlier_node(node), node] if {
	some node in lib.nodes_to_secure
	object.get(node, "state", "up") == "up"
}

authorizer_pairs contains [old, node] if {
	some [old, node] in node_pairs
	not old.config[class_key] == ""
}

authorizer_pairs contains pair if {
	lib.run_by_provider
	some pair in node_pairs
}

lost_authorizer := [node |
	not lib.run_by_provider
	some [old, node] in node_pairs
	old.config[class_key] != ""
	lib.setting(node, class_key) == ""
]

# A node's value for a key that has no default in Kafka, or fallback if the key is not set. It is undefined if the value
# is unknown.
value_or_unset(node, key, fallback) := value if {
	value := node.config[key]
} else := fallback if {
	not lib.sets_key(node, key)
	not lib.resource(node) in lib.partly_declared_before
}

new_super_users[name] contains node if {
	some [old, node] in authorizer_pairs
	some name in (lib.super_users(node.config["super.users"]) - lib.super_users(value_or_unset(old, "super.users", "")))
}

# Listeners.

listener_findings contains object.union(finding, object.filter(listener, ["location"])) if {
	some [old, node] in node_pairs
	shows_listeners(old)
	[before, gap_reasons] := earlier_listeners(old)
	some listener in lib.exposed_listeners(node)
	some safeguard in missing_safeguards(listener)
	newly_missing(safeguard, listener, before, gap_reasons)
	finding := {
		"resource": lib.resource(node),
		"message": sprintf("The change opens a listener with no %s.", [safeguard]),
		"detail": sprintf("It is %s.", [listener.name]),
	}
}

listener_findings contains object.union(finding, lib.at_declaration(listener)) if {
	some [old, node] in node_pairs
	some listener in node.listeners
	old.listeners
	[other | some other in old.listeners; other.name == listener.name; other.exposure] == []
	finding := {
		"resource": lib.resource(node),
		"message": "The change opens a listener to clients outside Kubernetes.",
		"detail": sprintf("It is %s, of type %s.", [listener.name, listener.exposure]),
	}
}

# The library's helpers read input, so they must see the earlier document to judge an earlier node.
earlier_listeners(old) := both if {
	# regal ignore:with-outside-test-context
	both := [lib.exposed_listeners(old), lib.listener_gap_reasons(old)] with input as earlier
}

shows_listeners(node) if node.listeners

shows_listeners(node) if node.config.listeners

missing_safeguards(listener) := {"TLS" | listener.tls == false} | {"authentication" | listener.anonymous}

# A listener with a new name does not widen access if an earlier listener lacked the same safeguard.
newly_missing(safeguard, listener, before, gap_reasons) if {
	some old in before
	old.name == listener.name
	has_safeguard(old, safeguard)
} else if {
	count(gap_reasons) == 0
	not listener.name in lib.names(before)
	every old in before {
		has_safeguard(old, safeguard)
	}
}

has_safeguard(listener, "TLS") if listener.tls

has_safeguard(listener, "authentication") if listener.anonymous == false
