# METADATA
# title: A change does not lower a limit on clients
# description: |
#   Clients that work today fail as soon as a limit falls below what they use: the size of a batch, the age of its
#   timestamps, the number of connections or of a group's members, a session's or a transaction's timeout. A lower
#   quota slows them. No file shows what clients really use, so every cut is reported.
# custom:
#   category: Change review
#   severity: warning
#   needs: [previous]
#   uses: [quotas]
#   controls: ["ISO27001:A.8.32", "SOC2:CC8.1"]
#   fix: Make sure that no client needs the old limit, and then waive the finding with the reason.
#   bad:
#     before/topic.yaml: |
#       apiVersion: kafka.strimzi.io/v1
#       kind: KafkaTopic
#       metadata: {name: orders}
#       spec: {partitions: 6, replicas: 3, config: {max.message.bytes: 10485760}}
#     topic.yaml: |
#       apiVersion: kafka.strimzi.io/v1
#       kind: KafkaTopic
#       metadata: {name: orders}
#       spec: {partitions: 6, replicas: 3, config: {max.message.bytes: 1048576}}
#   good:
#     before/topic.yaml: |
#       apiVersion: kafka.strimzi.io/v1
#       kind: KafkaTopic
#       metadata: {name: orders}
#       spec: {partitions: 6, replicas: 3, config: {max.message.bytes: 1048576}}
#     topic.yaml: |
#       apiVersion: kafka.strimzi.io/v1
#       kind: KafkaTopic
#       metadata: {name: orders}
#       spec: {partitions: 6, replicas: 3, config: {max.message.bytes: 10485760}}
package kafvet.rules.limit_lowered

import data.kafvet.lib

findings contains finding if {
	some part in [setting_findings, quota_findings]
	some finding in part
}

unknown contains item if {
	some part in [setting_unknown, quota_unknown]
	some item in part
}

# What happens to a client that exceeds each limit.
topic_limits := {
	"max.message.bytes": "producers of larger batches fail",
	"message.timestamp.after.max.ms": "records with later timestamps are refused",
	"message.timestamp.before.max.ms": "records with earlier timestamps are refused",
	"message.timestamp.difference.max.ms": "records with timestamps further off are refused",
}

broker_limits := {
	"group.consumer.max.size": "larger groups lose members",
	"group.max.session.timeout.ms": "consumers with a longer session timeout cannot join",
	"group.max.size": "larger groups lose members",
	"max.connection.creation.rate": "new connections wait",
	"max.connections": "further connections wait",
	"max.connections.per.ip": "further connections are dropped",
	"offset.metadata.max.bytes": "commits with more metadata fail",
	"socket.request.max.bytes": "larger requests are dropped",
	"transaction.max.timeout.ms": "producers with a longer transaction timeout cannot start",
}

setting_findings contains finding if {
	some topic in lib.reconfigured_topics
	some key, cost in topic_limits
	before := lib.earlier_setting(topic, key)
	lib.setting(topic, key) < before
	finding := object.union(lowered(key, before, cost), {
		"resource": lib.resource(topic),
		"fix_default": lib.inherited_before(topic, key),
	})
}

# Report a lower default here only if no topic inherits it. Otherwise those topics' findings cover it.
setting_findings contains object.union(lowered(key, before, cost), {"resource": lib.cluster, "fix_default": true}) if {
	input.topic_defaults
	some key, cost in topic_limits
	before := input.run.previous.topic_defaults[key]
	before != object.get(input.topic_defaults, key, null)
	count([topic | some topic in input.topics; lib.inherits_on_both_sides(topic, key)]) == 0
	lib.topic_default(key) < before
}

setting_findings contains object.union(lowered(key, before, cost), {"resource": lib.setting_owner(node, key)}) if {
	some node in lib.brokers
	some key, cost in broker_limits
	before := lib.earlier_node(node).config[key]
	object.get(node, "state", "up") == "up"
	lib.setting(node, key) < before
}

setting_findings contains object.union(lowered(key, before, cost), {"resource": lib.resource(node)}) if {
	some node in lib.brokers
	some key, _ in node.origins
	startswith(key, "listener.name.")
	some name in ["max.connections", "max.connection.creation.rate"]
	endswith(key, concat("", [".", name]))
	before := listener_limit(lib.earlier_node(node), key, name)
	lib.setting(node, key) < before
	cost := broker_limits[name]
}

setting_findings contains finding if {
	key := "max.connections.per.ip.overrides"
	some node in lib.brokers
	old := lib.earlier_node(node)
	before := old.config[key]
	object.get(node, "state", "up") == "up"
	before != lib.setting(node, key)
	some host in (object.keys(host_limits(old)) | object.keys(host_limits(node)))
	connection_limit(node, host) < connection_limit(old, host)
	finding := {
		"resource": lib.resource(node),
		"message": sprintf("The change lowers a host's limit in %s: its further connections are dropped.", [key]),
		"key": key,
		"want": before,
	}
}

setting_findings contains finding if {
	key := "group.min.session.timeout.ms"
	some node in lib.brokers
	before := lib.earlier_node(node).config[key]
	node.config[key] > before
	finding := {
		"resource": lib.resource(node),
		"message": sprintf("The change raises %s from %d: consumers with a shorter timeout cannot join.", [key, before]),
		"key": key,
		"want": before,
	}
}

setting_unknown contains {"resource": lib.resource(topic), "reason": reason} if {
	some topic in lib.reconfigured_topics
	some key, _ in topic_limits
	lib.replaces_unknown(topic, key)
	reason := sprintf("the change sets %s, and what the topic had before is not known", [key])
}

# A listener with no limit of its own has the broker's.
listener_limit(node, listener_key, broker_key) := node.config[listener_key] if {
	node.origins[listener_key]
} else := node.config[broker_key] if {
	not node.origins[listener_key]
}

host_limits(node) := {match[1]: to_number(match[2]) |
	some match in regex.find_all_string_submatch_n(
		`([^,\s]+)\s*:\s*(\d+)\s*(?:,|$)`,
		node.config["max.connections.per.ip.overrides"], -1,
	)
}

connection_limit(node, host) := limit if {
	limit := host_limits(node)[host]
} else := node.config["max.connections.per.ip"]

lowered(key, before, cost) := {
	"message": sprintf("The change lowers %s from %v: %s.", [key, before, cost]),
	"key": key,
	"want": before,
}

# Quotas.

quota_findings contains object.union(finding, lib.at_declaration(object.get(quota, "declared", {}))) if {
	not earlier_quotas_unknown
	some quota in input.quotas
	some key, limit in quota.values
	finding := {
		"resource": quota_resource(quota),
		"message": "The change lowers a quota: clients that pass it are throttled.",
		"detail": sprintf("%s of %s %s.", [key, entity_text(quota), cut_text(quota, key, limit)]),
	}
}

quota_unknown contains {"resource": lib.cluster, "reason": "the earlier input does not have the cluster's quotas"} if {
	input.quotas[0]
	earlier_quotas_unknown
}

earlier_quotas_unknown if {
	lib.was_live
	not "quotas" in input.run.previous.observed
}

# A comprehension is built once, where a set or object rule may be built again at each look-up.
# regal ignore:prefer-set-or-object-rule
earlier_limits := {entity_text(quota): quota.values | some quota in input.run.previous.quotas}

earlier_limit(quota, key) := limit if {
	limit := earlier_limits[entity_text(quota)][key]
} else := earlier_limits[concat(" and ", [sprintf("%s (default)", [entity.type]) | some entity in quota.entity])][key]

cut_text(quota, key, limit) := sprintf("goes from %v to %v", [floor(earlier_limit(quota, key)), floor(limit)]) if {
	limit < earlier_limit(quota, key)
	had_clients(quota)
} else := sprintf("is %v, and had no limit", [floor(limit)]) if {
	not earlier_limit(quota, key)
	had_clients(quota)
}

# A user that the files add has no clients yet.
had_clients(_) if lib.was_live

had_clients(quota) if quota_resource(quota) == lib.cluster

had_clients(quota) if earlier_limits[entity_text(quota)]

had_clients(quota) if quota_resource(quota).name in earlier_principals

# A comprehension is built once, where a set or object rule may be built again at each look-up.
# regal ignore:prefer-set-or-object-rule
earlier_principals := {acl.principal | some acl in input.run.previous.acls}

quota_resource(quota) := {"kind": "principal", "name": concat("", ["User:", entity.name])} if {
	some entity in quota.entity
	entity.type == "user"
} else := lib.cluster

entity_text(quota) := concat(" and ", [concat(" ", [entity.type, object.get(entity, "name", "(default)")]) |
	some entity in quota.entity
])
