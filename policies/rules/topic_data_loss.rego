# METADATA
# title: A change does not delete data
# description: |
#   Removing a topic's resource, renaming the topic, or replacing the resource that owns it deletes the topic with all
#   its records: an error for a critical topic, and a warning for any other. Terraform also replaces a topic that is
#   given another hosted cluster, and an aws_msk_topic whose replicas change. A topic that its tool is told to keep is
#   not reported. Shorter retention, or a cleanup.policy that gains delete or compact, deletes the records that no
#   longer fit within minutes. That is a warning, as is turning off compaction or tiered storage. On a critical topic
#   it is an error if retention is cut from unlimited or to under a tenth, if compaction is turned off, if a topic
#   that was only compacted starts to delete, or if one that kept everything starts to compact. Removing a platform's
#   cluster or one of its pools is also reported here, with the same cause as in cluster-data-loss.
# custom:
#   category: Change review
#   severity: error
#   needs: [previous]
#   controls: ["ISO27001:A.8.32", "SOC2:CC8.1"]
#   fix: Undo the change. If the data may go, waive the finding with the reason.
#   bad:
#     before/topic.yaml: |
#       apiVersion: kafka.strimzi.io/v1
#       kind: KafkaTopic
#       metadata: {name: orders}
#       spec: {partitions: 6, replicas: 3, config: {retention.ms: -1}}
#     topic.yaml: |
#       apiVersion: kafka.strimzi.io/v1
#       kind: KafkaTopic
#       metadata: {name: orders}
#       spec: {partitions: 6, replicas: 3, config: {retention.ms: 3600000}}
#   good:
#     before/topic.yaml: |
#       apiVersion: kafka.strimzi.io/v1
#       kind: KafkaTopic
#       metadata: {name: orders}
#       spec: {partitions: 6, replicas: 3, config: {retention.ms: 3600000}}
#     topic.yaml: |
#       apiVersion: kafka.strimzi.io/v1
#       kind: KafkaTopic
#       metadata: {name: orders}
#       spec: {partitions: 6, replicas: 3, config: {retention.ms: -1}}
package kafvet.rules.topic_data_loss

import data.kafvet.lib

topics := lib.by_name(input.topics)

retention_keys := ["retention.ms", "retention.bytes"]

cleanup_keys := array.concat(retention_keys, ["cleanup.policy", "remote.storage.enable"])

findings contains object.union(deletion(old, "The change removes or renames the topic"), place(old)) if {
	some old in removed_topics
	not lib.resource(old) in lib.partly_declared_before
}

findings contains finding if {
	lib.cluster_removed
	finding := {
		"resource": lib.cluster,
		"message": "The change removes the cluster, and with it every topic.",
		"cause": "removed",
	}
}

findings contains finding if {
	lib.removed_deployments == []
	some node in lib.removed_nodes
	node.managed
	not node.state
	finding := {
		"resource": lib.resource(node),
		"severity": "warning",
		"message": "The change removes or renames these nodes: replicas that were not moved off them first are lost.",
		"cause": "removed",
	}
}

findings contains deletion(topic, "The topic was deleted and created again") if {
	earlier_id := input.run.previous.kafka.cluster_id
	input.kafka.cluster_id == earlier_id
	some topic in input.topics
	lib.earlier_topics[topic.name].id != topic.id
}

# Topics that no file declares inherit the defaults. A declared topic's finding for the change replaces this one.
findings contains finding if {
	input.topic_defaults
	not lists_every_topic
	some key in cleanup_keys
	before := input.run.previous.topic_defaults[key]
	before != object.get(input.topic_defaults, key, null)
	not has_topic_finding(key, before)
	finding := {
		"resource": lib.cluster,
		"severity": "warning",
		"message": loss_message({"config": {}}, key, before, lib.topic_default(key)),
		"key": key,
		"want": before,
		"fix_default": true,
	}
}

findings contains object.union(deletion(topic, what), place(topic)) if {
	what := "The change replaces the topic's resource or cluster"
	some topic in input.topics
	old := lib.earlier_topics[topic.name]
	replaced(old, topic)
	not old.declared.kept_by
}

findings contains object.union(finding, lib.at_count(topic, "replicas")) if {
	some topic in input.topics
	topic.declared.fixed_replicas
	old := lib.earlier_topics[topic.name]
	not replaced(old, topic)
	old.replication_factor != topic.replication_factor
	finding := object.union(deletion(topic, "Terraform replaces the topic to change its replicas"), {"fix": concat(" ", [
		"Reassign the topic first.",
		"Once the plan no longer replaces it, waive the finding with the reason.",
	])})
}

findings contains finding if {
	some topic in lib.reconfigured_topics
	some key in cleanup_keys
	before := lib.earlier_setting(topic, key)
	finding := {
		"resource": lib.resource(topic),
		"severity": cut_severity(topic, key, before, lib.setting(topic, key)),
		"message": loss_message(topic, key, before, lib.setting(topic, key)),
		"detail": lib.at_stake(topic, key),
		"key": key,
		"want": before,
		"fix_default": lib.inherited_before(topic, key),
	}
}

unknown contains {"resource": lib.resource(topic), "reason": reason} if {
	some topic in lib.reconfigured_topics
	some key in cleanup_keys
	lib.replaces_unknown(topic, key)
	key != "remote.storage.enable"
	topic.config[key] != -1
	reason := sprintf("the change sets %s, and what the topic had before is not known", [key])
}

unknown contains {"resource": lib.resource(old), "reason": "the change removes what may be a patch, or the topic"} if {
	some old in removed_topics
	lib.resource(old) in lib.partly_declared_before
}

unknown contains {"resource": lib.resource(topic), "reason": "the files do not show which topics this declares"} if {
	some topic in input.topics
	topic.name == topic.declared.owner
}

# If the later inputs lack a running cluster altogether, cluster-data-loss reports that once, and no topic is listed.
removed_topics := [old |
	not cluster_absent
	some old in input.run.previous.topics
	not topics[old.name]
	not old.declared.kept_by
]

has_topic_finding(key, before) if {
	some topic in input.topics
	lib.inherits_on_both_sides(topic, key)
	loss_message(topic, key, before, input.topic_defaults[key])
}

lists_every_topic if {
	lib.live
	input.topics[0]
}

cluster_absent if {
	input.absent
	lib.was_live
}

deletion(topic, what) := object.union(restore_fix, {
	"resource": lib.resource(topic),
	"severity": loss_severity(topic),
	"message": sprintf("%s: all its records are deleted.", [what]),
	"detail": lib.join_sentences([lib.protection_detail(object.get(topic, "declared", {})), lib.at_stake(topic, "")]),
})

default restore_fix := {}

restore_fix := {"fix": "If it was not meant, restore the topic from a mirror or a backup."} if {
	lib.was_live
	lib.live
}

loss_severity(topic) := object.get({"critical": "error"}, topic.tier, "warning")

cut_severity(topic, key, before, now) := loss_severity(topic) if {
	is_deep_cut(topic, key, before, now)
} else := "warning"

is_deep_cut(_, key, before, now) if {
	key in retention_keys
	now * 10 < before
}

is_deep_cut(_, "retention.ms", before, _) if before < 0

# A topic with no size limit was kept for ever only if it had no age limit either.
is_deep_cut(topic, "retention.bytes", before, _) if {
	before < 0
	lib.earlier_setting(topic, "retention.ms") < 0
}

is_deep_cut(_, "cleanup.policy", before, now) if turns_compaction_off(before, now)

# A topic that was only compacted kept the last record of each key for ever.
is_deep_cut(topic, "cleanup.policy", before, now) if {
	not "delete" in before
	"delete" in now
	not still_unlimited(topic, now)
}

# Compaction deletes the older values of each key, which a topic with no limits kept for ever.
is_deep_cut(topic, "cleanup.policy", before, now) if {
	not "compact" in before
	"compact" in now
	lib.earlier_setting(topic, "retention.ms") < 0
	earlier_size_limit(topic) < 0
}

# If the brokers' default is not known, it is taken to be Kafka's.
earlier_size_limit(topic) := limit if {
	limit := lib.earlier_setting(topic, "retention.bytes")
} else := -1 if {
	lib.inherited_before(topic, "retention.bytes")
}

turns_compaction_off(before, now) if {
	"compact" in before
	not "compact" in now
}

still_unlimited(topic, policy) if {
	"compact" in policy
	every key in retention_keys {
		object.get(topic.config, key, object.get(input, ["topic_defaults", key], 0)) < 0
	}
}

duplicate_owners contains [line.topic, line.detail] if {
	some line in input.lines
	line.problem == "contested"
}

earlier_duplicates[line.topic] contains line if {
	some line in input.run.previous.lines
	line.problem == "contested"
}

place(topic) := {"location": {"file": topic.declared.file, "line": topic.declared.line}} if {
	topic.declared
} else := {}

replaced(_, topic) if topic.declared.replaced

# Another resource may declare the topic too, and be the one that is judged.
replaced(old, topic) if {
	old.declared.owner != topic.declared.owner
	not duplicate_owners[[topic.name, old.declared.owner]]
}

# If two Terraform resources declare a topic, removing either one deletes it.
replaced(_, topic) if {
	some line in earlier_duplicates[topic.name]
	regex.match(`\.(tf|tofu)(\.json)?$`, line.file)
	line.detail != topic.declared.owner
	not duplicate_owners[[topic.name, line.detail]]
}

replaced(old, topic) if old.declared.cluster_id != topic.declared.cluster_id

replaced(old, topic) if old.declared.cluster_resource != topic.declared.cluster_resource

replaced(old, topic) if {
	old.declared.file == topic.declared.file

	# A Terraform module's cluster gains a suffix when a second one joins it.
	[before, now] := [concat("", [t.declared.cluster, "/"]) | some t in [old, topic]]
	not startswith(before, now)
	not startswith(now, before)
}

loss_message(topic, key, before, now) := sprintf("The change shortens %s: older records are deleted.", [key]) if {
	key in retention_keys
	shorter(now, before)
	not compacted_only(topic)
} else := sprintf("The change adds %s to cleanup.policy: records that were kept are deleted.", [added[0]]) if {
	key == "cleanup.policy"
	added := [policy | some policy in now; not policy in before]
	added != []
} else := "The change turns compaction off: readers get every old value of a key, until retention deletes it." if {
	key == "cleanup.policy"
	turns_compaction_off(before, now)
} else := "The change turns tiered storage off: Kafka refuses that, or deletes the records that are remote." if {
	key == "remote.storage.enable"
	[before, now] == [true, false]
}

compacted_only(topic) if topic.config["cleanup.policy"] == ["compact"]

shorter(now, before) if {
	now >= 0
	before < 0
}

shorter(now, before) if {
	now >= 0
	now < before
}
