package kafvet.lib

# METADATA
# description: Whether one release is older than another. Each starts with X.Y, as 3.9, 3.9.1 and 3.9-IV0 do.
older_release(a, b) if _release_numbers(a) < _release_numbers(b)

_release_numbers(release) := [to_number(part) | some part in regex.find_n(`\d+`, release, 2)]

# METADATA
# description: The command that finalizes a KRaft cluster's features at a release, in that release's syntax.
finalize_command(release) := ["kafka-features.sh", "upgrade", "--metadata", release] if {
	older_release(release, "4.0")
} else := ["kafka-features.sh", "upgrade", "--release-version", release]

# METADATA
# description: Whether input.upgrade takes the cluster from Kafka 3 or older to a release that has no ZooKeeper.
upgrade_reaches_4 if {
	older_release(input.kafka.version, "4.0")
	not older_release(input.upgrade.to, "4.0")
}

# METADATA
# description: Whether the cluster is on ZooKeeper, which the target release does not support.
upgrade_needs_kraft if {
	input.kafka.mode == "zookeeper"
	not older_release(input.upgrade.to, "4.0")
}

# METADATA
# description: Whether the controllers are still in migration mode, which the target release does not support.
upgrade_needs_finalized_migration if {
	upgrade_reaches_4
	input.kafka.mode == "kraft"
	migrating_controllers != []
}

# METADATA
# description: Whether the cluster's metadata.version is too old for the target release.
# scope: document
upgrade_needs_metadata_version if {
	input.kafka.mode == "kraft"
	input.features["metadata.version"].level < input.upgrade.min_metadata_version.level
}

# Before Kafka 3.3 there was no way to raise metadata.version.
upgrade_needs_metadata_version if {
	upgrade_reaches_4
	input.kafka.mode == "kraft"
	older_release(input.upgrade.from, "3.3")
}

# METADATA
# description: The settings of input.upgrade, except those that the migration to KRaft will change anyway.
upgrade_settings := [setting | some setting in input.upgrade.settings; not _settled_by_migration(setting.key)]

_settled_by_migration(key) if {
	upgrade_needs_kraft
	key in {"authorizer.class.name", "control.plane.listener.name", "inter.broker.protocol.version", "node.id"}
}

_settled_by_migration("process.roles") if upgrade_needs_kraft

_settled_by_migration(key) if {
	startswith(key, "zookeeper.")
	_migration_comes_first
}

_migration_comes_first if upgrade_needs_kraft

_migration_comes_first if upgrade_needs_finalized_migration

# METADATA
# description: The upgrade_settings that stop a node from starting. An invalid dynamic value is only ignored.
upgrade_refusals := [setting |
	some setting in upgrade_settings
	setting.problem == "invalid"
	not is_dynamic(setting)
]

# METADATA
# description: Whether one of upgrade_settings is a dynamic value, of one broker or of the whole cluster.
is_dynamic(setting) if setting.source in {"dynamic-broker", "dynamic-default"}

# METADATA
# description: The steps of input.upgrade, in order. A step has a text, and may have a command.
upgrade_steps := array.flatten([_steps_before_kraft, _steps_to_prepare, _steps_to_restart, _steps_to_finalize])

default _steps_before_kraft := []

_steps_before_kraft := [{"text": "Move to a cluster on KRaft, in the way that the provider offers."}] if {
	upgrade_needs_kraft
	run_by_provider
} else := [{"text": "Finish the migration to KRaft, whose phase and next step are in this report."}] if {
	_migration_comes_first
	migration != null
} else := array.concat(_steps_to_bridge_release, [{"text": _start_migration}]) if {
	upgrade_needs_kraft
}

_steps_to_bridge_release := [{"text": text} |
	older_release(input.kafka.version, "3.9")
	text := "Upgrade to Kafka 3.9, still on ZooKeeper; --upgrade-to 3.9 gives the steps."
]

_start_migration := "Migrate to KRaft on 3.9: set the Kafka resource's strimzi.io/kraft annotation to migration." if {
	input.kafka.platform == "strimzi"
} else := concat(" ", [
	"Migrate to KRaft on 3.9, with inter.broker.protocol.version at 3.9. Begin with new controllers that have the",
	sprintf("cluster's id, zookeeper.connect and %s=true; check then names each phase.", [migration_key]),
])

_steps_to_prepare := array.flatten([
	[{"text": "Raise metadata.version, as upgrade-blocked says."} | upgrade_needs_metadata_version],
	[{"text": _change_settings} | upgrade_settings != []],
	[{"text": _check_for_kafka_4} | upgrade_reaches_4],
])

_change_settings := concat(" ", [
	"Change the settings that upgrade-blocked reports.",
	"A removed key may stay in a node's file until the node runs the new release.",
])

default _check_for_kafka_4 := "Check that the nodes have Java 17 or later, and that no client is older than Kafka 2.1."

_check_for_kafka_4 := "Check that no client is older than Kafka 2.1." if run_by_provider

_steps_to_restart := [{"text": sprintf("The cluster runs Kafka %s already.", [input.upgrade.to])}] if {
	_all_run_target
} else := [{"text": sprintf("Have the provider upgrade the cluster to %s.", [input.upgrade.to])}] if {
	run_by_provider
} else := _restarts_on_strimzi if {
	input.kafka.platform == "strimzi"
} else := _restarts_on_zookeeper if {
	_stays_on_zookeeper
} else := _restarts_on_kraft

_restarts_on_strimzi := [
	{"text": sprintf("Upgrade the operator to one that supports Kafka %s, and the release that runs now.", [
		input.upgrade.to,
	])},
	{"text": "Raise spec.kafka.version. The operator restarts the nodes."},
]

_restarts_on_zookeeper := [
	{"text": "Where inter.broker.protocol.version is unset, set it to the release that runs now."},
	{"text": sprintf("Restart the brokers on %s, one at a time; %s", [input.upgrade.to, _gate_hint])},
]

_restarts_on_kraft := [{"text": sprintf("Restart the nodes on %s, one at a time, the controllers first; %s", [
	input.upgrade.to, _gate_hint,
])}]

_gate_hint := "kafvet gate says when each may stop."

_stays_on_zookeeper if {
	input.kafka.mode == "zookeeper"
	not upgrade_needs_kraft
}

# A node that does not show its own release is taken to run the cluster's.
_all_run_target if {
	input.upgrade.from == input.upgrade.to
	every node in input.nodes {
		object.get(node, "release", input.upgrade.from) == input.upgrade.to
	}
}

_steps_to_finalize := [] if {
	_nothing_to_finalize
} else := [{"text": "If spec.kafka.metadataVersion or inter.broker.protocol.version is set, raise it last."}] if {
	input.kafka.platform == "strimzi"
} else := [{"text": _raise_protocol}] if {
	_stays_on_zookeeper
} else := array.concat(
	[{"text": min_isr_before_finalizing} | finalizing_turns_on_elr(input.upgrade.to)],
	[{
		"text": "Once no rollback is needed, finalize the upgrade with the new release's tool.",
		"command": finalize_command(input.upgrade.to),
	}],
)

_raise_protocol := sprintf("Once no rollback is needed, set %s=%s, and restart each broker again.", [
	"inter.broker.protocol.version", input.upgrade.to,
])

_nothing_to_finalize if run_by_provider

_nothing_to_finalize if {
	_all_run_target
	finalized := input.features["metadata.version"].name
	not older_release(finalized, input.upgrade.to)
}

# There is no metadata.version before 3.3.
_nothing_to_finalize if {
	input.kafka.mode == "kraft"
	older_release(input.upgrade.to, "3.3")
}

# METADATA
# description: Whether finalizing the features at a release would turn on eligible leader replicas (ELR).
finalizing_turns_on_elr(release) if {
	not older_release(release, "4.1")
	not input.kafka.elr
}

# METADATA
# description: The step that keeps the brokers' min ISR in force when finalizing turns on ELR.
min_isr_before_finalizing := concat(" ", [
	"Check that min-isr-upgrade passes:",
	"once the upgrade is final, the controller's min.insync.replicas replaces the brokers'.",
])
