# METADATA
# title: The next release accepts the cluster
# description: |
#   The rule runs under --upgrade-to, and for an image whose tag floats (latest, or none), as its next pull is an
#   upgrade that no one planned. It is an error if a node on that release would not start: the cluster is on
#   ZooKeeper, its metadata.version is too old, or a node's or a topic's setting is no longer valid. So is a migration
#   from ZooKeeper that is not finalized. A setting that the release drops is a warning, as is the loss of JmxReporter.
#   Under --upgrade-to, so is a default that changes under a broker, unless its key starts with one of ignored_defaults.
# custom:
#   category: Configuration
#   severity: error
#   except_platforms: [redpanda, confluent-cloud, msk-serverless]
#   needs: [upgrade]
#   uses: [nodes]
#   params:
#     ignored_defaults: [group.consumer., group.coordinator., group.share., metric.reporters, share.]
#   fix: Mend it before the first node restarts on the new release.
#   bad:
#     compose.yaml: |
#       services:
#         kafka:
#           image: confluentinc/cp-kafka:latest
#           environment:
#             KAFKA_ZOOKEEPER_CONNECT: zookeeper:2181
#             KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
#   good:
#     compose.yaml: |
#       services:
#         kafka:
#           image: apache/kafka:latest
package kafvet.rules.upgrade_blocked

import data.kafvet.lib

target := sprintf("Kafka %s", [input.upgrade.to])

floating_image := input.upgrade.floating_image

findings contains finding if {
	lib.upgrade_needs_kraft
	lib.upgrade_reaches_4
	floating_image
	finding := {
		"resource": lib.cluster,
		"key": "image",
		"location": {"file": floating_image.file, "line": floating_image.line},
		"message": "The image's tag floats, so a pull brings Kafka 4, which cannot run on ZooKeeper.",
		"detail": sprintf("The image is %s.", [floating_image.value]),
		"fix": "pin the tag to the release that runs now, at most Kafka 3.9 (Confluent's 7.9), or migrate to KRaft",
	}
}

findings contains finding if {
	lib.upgrade_needs_kraft
	not floating_image
	finding := object.union(at_zookeeper, {
		"resource": lib.cluster,
		"key": "zookeeper.connect",
		"message": sprintf("%s cannot run on ZooKeeper, and a broker that uses it would not start.", [target]),
		"fix": move_to_kraft,
	})
}

findings contains finding if {
	lib.upgrade_needs_finalized_migration
	some node in lib.migrating_controllers
	finding := {
		"resource": lib.resource(node),
		"key": lib.migration_key,
		"message": sprintf("The migration from ZooKeeper is not finalized, and %s has no support for one.", [target]),
		"detail": floating_tag_detail,
		"fix": "finalize it on Kafka 3.9: once every broker has moved, restart the controllers without the zookeeper.* keys",
	}
}

findings contains object.union(finding, raise_metadata_version) if {
	lib.upgrade_needs_metadata_version
	finding := {
		"resource": lib.cluster,
		"key": "metadata.version",
		"message": sprintf("The cluster's metadata.version is older than %s, and a node on %s would not start.", [
			input.upgrade.min_metadata_version.name, target,
		]),
	}
}

findings contains finding if {
	some setting in lib.upgrade_refusals
	finding := object.union_n([setting_fields(setting), invalid_fix(setting), {"message": refusal(setting)}])
}

findings contains finding if {
	some setting in lib.upgrade_settings
	setting.problem == "invalid"
	lib.is_dynamic(setting)
	finding := object.union_n([setting_fields(setting), invalid_fix(setting), {
		"severity": "warning",
		"message": sprintf("%s would ignore this dynamic value: %s.", [target, setting.detail]),
	}])
}

findings contains finding if {
	not floats_on_zookeeper
	some setting in lib.upgrade_settings
	setting.problem == "removed"
	finding := object.union_n([setting_fields(setting), removed_fix(setting), {
		"severity": "warning",
		"message": sprintf("%s was removed in Kafka %s, so the upgrade drops it.", [setting.key, setting.detail]),
	}])
}

findings contains finding if {
	not lib.older_release(input.upgrade.to, "4.0")
	not floats_on_zookeeper
	not lib.run_by_provider
	some node in input.nodes
	loses_jmx_reporter(node)
	finding := {
		"resource": lib.resource(node),
		"key": "metric.reporters",
		"severity": "warning",
		"message": sprintf("%s no longer adds JmxReporter to metric.reporters, so many metrics would leave JMX.", [target]),
		"fix": sprintf("add %s to metric.reporters before the node restarts on the new release", [jmx_reporter]),
	}
}

findings contains finding if {
	some change in input.upgrade.defaults
	not strings.any_prefix_match(change.key, lib.params.ignored_defaults)
	not tunes_unused_tiering(change.key)
	finding := {
		"resource": lib.cluster,
		"key": change.key,
		"severity": "warning",
		"message": sprintf("The default of %s changes from %s to %s in %s.", [
			change.key, lib.text(change.old), lib.text(change.new), target,
		]),
		"detail": sprintf("It is unset on %s.", [lib.node_list(change.nodes)]),
		"fix": keep_default(change),
	}
}

unknown contains {"resource": setting.resource, "reason": setting.detail} if {
	some setting in lib.upgrade_settings
	setting.problem == "unresolved"
}

unknown contains {"resource": lib.cluster, "reason": reason} if {
	not floating_image
	some reason in blind_spots
}

# If some of a node's or a topic's settings were not seen, the release may refuse those.
unknown contains {"resource": owner_of(gap), "reason": gap.reason} if {
	not floating_image
	some gap in input.gaps
	hides_settings(gap)
}

blind_spots contains "the current release is a guess, so what changes is uncertain; give it with --kafka-version" if {
	not input.upgrade.from
}

blind_spots contains "the input does not show metadata.version, which must be 3.3-IV3 or later; -b reads it" if {
	lib.upgrade_reaches_4
	input.kafka.mode == "kraft"
	not lib.run_by_provider
	not lib.upgrade_needs_metadata_version
	not input.features["metadata.version"]
}

blind_spots contains "a topic's setting can keep a broker from starting, and files may omit topics; -b reads all" if {
	not lib.live
}

blind_spots contains "the input shows no node's config; add the nodes' files, or use -b" if {
	not "nodes" in input.observed
}

hides_settings(gap) if gap.section == "topics"

hides_settings(gap) if {
	not gap.section
	not gap.key
}

owner_of(gap) := lib.cluster if {
	gap.cause == "controller-unseen"
} else := gap.resource

# Here the only useful fix is to pin the tag, so the warnings about removed keys and JmxReporter are left out.
floats_on_zookeeper if {
	floating_image
	lib.upgrade_needs_kraft
}

default move_to_kraft := "migrate the cluster to KRaft on Kafka 3.9 first"

move_to_kraft := "first move to a cluster on KRaft, in the way that the provider offers" if lib.run_by_provider

jmx_reporter := "org.apache.kafka.common.metrics.JmxReporter"

# Kafka 3 adds JmxReporter to whatever metric.reporters lists. In Kafka 4 it is only that key's default.
loses_jmx_reporter(node) if {
	lib.older_release(object.get(node, "release", input.kafka.version), "4.0")
	node.origins["metric.reporters"].source != "default"
	not node.config["auto.include.jmx.reporter"] == false
	reporters := lib.setting(node, "metric.reporters")
	not jmx_reporter in reporters
}

default floating_tag_detail := ""

floating_tag_detail := sprintf("The tag of %s floats, so the next pull is that upgrade.", [floating_image.value])

default at_zookeeper := {}

at_zookeeper := {"location": places[0]} if {
	places := [{"file": origin.file, "line": origin.line} |
		some node in lib.brokers
		origin := node.origins["zookeeper.connect"]
	]
}

# A node reads its log from the last snapshot on, so the old version counts until a snapshot has replaced it.
raise_metadata_version := {"fix": concat("", ["upgrade to Kafka 3.9 first, and raise it there; ", await_snapshot])} if {
	older_than_3_3
} else := {"fix": concat("", ["raise spec.kafka.metadataVersion on the release that runs now; ", await_snapshot])} if {
	input.kafka.platform == "strimzi"
} else := {
	"fix": concat("", ["raise it with the release that runs now; ", await_snapshot]),
	"command": lib.finalize_command(input.kafka.version),
}

older_than_3_3 if lib.older_release(input.kafka.version, "3.3")

await_snapshot := "then wait until every node has written a metadata snapshot, which by default takes up to an hour"

setting_fields(setting) := object.union(location(setting), {
	"resource": setting.resource,
	"key": object.get(setting, "key", ""),
	"detail": trim_space(concat(" ", [value_detail(setting), floating_tag_detail])),
})

location(setting) := {"location": {"file": setting.file, "line": setting.line}} if {
	setting.file
} else := {}

# If the finding has no line, the engine adds the value itself.
value_detail(setting) := sprintf("The value is %s.", [lib.text(setting.value)]) if {
	setting.file
	setting.problem == "invalid"
	"value" in object.keys(setting)
} else := "By default, the new release refuses a record whose timestamp is more than an hour ahead." if {
	setting.problem == "removed"
	endswith(setting.key, "message.timestamp.difference.max.ms")
} else := ""

refusal(setting) := sprintf("On %s, a broker that holds the topic would not start: %s.", [target, setting.detail]) if {
	setting.resource.kind == "topic"
} else := sprintf("%s would refuse to start: %s.", [target, setting.detail])

invalid_fix(setting) := alter_fix(setting, {setting.key: setting.minimum}) if {
	is_in_metadata(setting)
	setting.minimum
} else := alter_fix(setting, {setting.key: null}) if {
	is_in_metadata(setting)
} else := {"fix": sprintf("set %s=%d or more in %s", [setting.key, setting.minimum, file_of(setting)])} if {
	setting.minimum
} else := {"fix": setting.fix} if {
	setting.fix
} else := {"fix": sprintf("correct %s before the node restarts on the new release", [file_of(setting)])}

removed_fix(setting) := {"fix": setting.fix} if {
	is_in_metadata(setting)
	setting.fix
} else := alter_fix(setting, object.union(replacements(setting), {setting.key: null})) if {
	is_in_metadata(setting)
} else := {"fix": fix} if {
	fix := sprintf("%s before the node restarts on the new release; remove %s afterwards", [setting.fix, setting.key])
} else := {"fix": sprintf("remove it from %s once the node runs the new release", [file_of(setting)])}

replacements(setting) := {key: setting.value | some key in setting.replaced_by}

# Whether a setting is stored in the cluster's metadata, and not in a node's file.
is_in_metadata(setting) if setting.resource.kind == "topic"

is_in_metadata(setting) if lib.is_dynamic(setting)

# For a topic, the engine decides between a file edit and a command. For a broker, the command is built here: another
# dynamic value may override this one, and the engine would change that one instead.
alter_fix(setting, values) := {"set": values} if {
	setting.resource.kind == "topic"
} else := {"command": array.flatten([
	["kafka-configs.sh", "--alter", "--entity-type", "brokers"],
	entity_flags(setting),
	lib.comma_option("--add-config", [sprintf("%s=%v", [key, value]) | some key, value in values; value != null]),
	lib.comma_option("--delete-config", [key | some key, value in values; value == null]),
])}

entity_flags(setting) := ["--entity-default"] if {
	setting.source == "dynamic-default"
} else := ["--entity-name", setting.resource.name]

file_of(setting) := object.get(setting, "file", "the node's properties file")

tunes_unused_tiering(key) if {
	startswith(key, "remote.log.")
	not uses_tiering
}

uses_tiering if {
	some node in lib.brokers
	node.config["remote.log.storage.system.enable"] == true
}

keep_default(change) := "nothing, unless you want another value; the new release does not take the old one" if {
	change.old_refused
} else := sprintf("if you rely on it, set %s=%s on the brokers before the upgrade", [change.key, lib.text(change.old)])
