package kafvet.lib

# METADATA
# description: The key that puts a node in migration mode, for the move from ZooKeeper to KRaft.
migration_key := "zookeeper.metadata.migration.enable"

_zookeeper_brokers := [node | some node in brokers; on_zookeeper(node)]

_kraft_brokers := [node | some node in brokers; not on_zookeeper(node)]

_migrating_brokers := [node | some node in _zookeeper_brokers; node.config[migration_key] == true]

_unprepared_brokers := [node | some node in _zookeeper_brokers; node.config[migration_key] == false]

# METADATA
# description: The KRaft controllers that are in migration mode.
migrating_controllers := [node | some node in _kraft_controllers; node.config[migration_key] == true]

_finalized_controllers := [node | some node in _kraft_controllers; node.config[migration_key] == false]

# Files for both modes may be just alternatives, so they count as a migration only if one turns migration mode on.
_migration_started if count(migrating_controllers) + count(_migrating_brokers) > 0

_migration_started if {
	some old in _zookeeper_brokers
	old.state == "up"
	some new in _kraft_brokers
	new.state == "up"
}

# METADATA
# description: A finding for each node whose migration phase is incompatible with that of the other nodes.
# scope: document
migration_conflicts contains finding if {
	_migration_started
	_kraft_brokers != []
	moved := _name_list(_kraft_brokers)
	some node in _unprepared_brokers
	finding := {
		"resource": resource(node),
		"key": migration_key,
		"message": concat(" ", [
			sprintf("A broker has moved to KRaft (%s) while others on ZooKeeper lack %s=true.", [moved, migration_key]),
			"The migration starts only when every broker has it, and until then the controllers refuse a KRaft broker.",
		]),
		"fix": concat("\n", [
			sprintf("unless the metadata was migrated already, put %s back on ZooKeeper, in migration mode", [moved]),
			sprintf("restart each broker on ZooKeeper with %s", [_migration_settings]),
		]),
	}
}

migration_conflicts contains finding if {
	_migration_started
	_zookeeper_brokers != []
	some node in _finalized_controllers
	finding := {
		"resource": resource(node),
		"key": migration_key,
		"message": concat(" ", [
			sprintf("A controller is not in migration mode, and ZooKeeper still has brokers (%s).", [
				_name_list(_zookeeper_brokers),
			]),
			"It refuses them and, if it leads the quorum during a migration, ends that for good.",
		]),
		"fix": sprintf("keep %s=true and zookeeper.connect on every controller until the last broker has moved", [
			migration_key,
		]),
	}
}

# A ZooKeeper ensemble has many addresses, so only the chroots can be compared.
migration_conflicts contains finding if {
	chroots := {_chroot(broker) | some broker in _zookeeper_brokers}
	count(chroots) > 0
	some node in migrating_controllers
	own := _chroot(node)
	not own in chroots
	finding := {
		"resource": resource(node),
		"key": "zookeeper.connect",
		"message": "A controller's zookeeper.connect has another chroot than the brokers', so it cannot migrate them.",
		"detail": sprintf("The brokers use %s.", [concat(", ", chroots)]),
		"fix": "give the controller the brokers' zookeeper.connect",
	}
}

_chroot(node) := concat("", ["/", trim(regex.replace(node.config["zookeeper.connect"], `^[^/]*`, ""), "/")])

_name_list(nodes) := node_list([node.name | some node in nodes])

_migration_settings := sprintf("%s=true, and the controllers' addresses and listener", [migration_key])

# METADATA
# description: The phase of the cluster's move from ZooKeeper to KRaft, with a summary and the next step, or null.
# scope: document
default migration := null

migration := object.union(_migration_phase, {"next_step": _strimzi_migration_step}) if {
	input.kafka.platform == "strimzi"
} else := _migration_phase

_strimzi_migration_step := "Leave the nodes to Strimzi, which follows the Kafka resource's strimzi.io/kraft annotation."

_migration_phase := {
	"phase": "inconsistent",
	"summary": "The nodes are in phases that cannot work together.",
	"next_step": "Mend what config-inconsistent reports.",
} if {
	count(migration_conflicts) > 0
} else := _phase_on_zookeeper if {
	_migration_started
	_zookeeper_brokers != []
} else := _phase_on_kraft if {
	migrating_controllers != []
}

_phase_on_zookeeper := {
	"phase": "preparing",
	"summary": "The migration has not begun: it waits until every broker is in migration mode.",
	"next_step": sprintf("With the controllers running in migration mode, restart %s, one at a time, with %s.", [
		_name_list(_unprepared_brokers), _migration_settings,
	]),
} if {
	_unprepared_brokers != []
} else := {
	"phase": "hybrid",
	"summary": sprintf("The KRaft controllers are in charge, and ZooKeeper still has %s.", [
		counted(count(_zookeeper_brokers), "broker"),
	]),
	"next_step": sprintf("Restart %s in KRaft mode, %s", [_name_list(_zookeeper_brokers), _kraft_mode_settings]),
} if {
	_kraft_brokers != []
	_controllers_can_be_in_charge
} else := {
	"phase": "metadata-load",
	"summary": "Every broker is in migration mode, so the KRaft controllers copy the metadata and take charge.",
	"next_step": concat(" ", [
		`Wait until the active controller has logged "Completed migration of metadata from ZooKeeper to KRaft".`,
		sprintf("Then restart the brokers in KRaft mode, %s", [_kraft_mode_settings]),
	]),
} if {
	count(_migrating_brokers) == count(_zookeeper_brokers)
	migrating_controllers != []
} else := _phase_unknown

_controllers_can_be_in_charge if migrating_controllers != []

# A running KRaft broker shows that the controllers have taken charge, as they refuse it until then.
_controllers_can_be_in_charge if {
	some node in _kraft_brokers
	node.state == "up"
}

_kraft_mode_settings := concat(" ", [
	"one at a time: set process.roles=broker, rename broker.id to node.id, replace AclAuthorizer with",
	"StandardAuthorizer, and remove zookeeper.*, inter.broker.protocol.version and control.plane.listener.name.",
])

_phase_on_kraft := _phase_unknown if {
	not _all_brokers_moved
} else := {
	"phase": "finalizing",
	"summary": "Every broker runs in KRaft mode, and only some controllers have left migration mode.",
	"next_step": sprintf("Restart %s, one at a time, without the zookeeper.* keys.", [_name_list(migrating_controllers)]),
} if {
	_finalized_controllers != []
} else := {
	"phase": "dual-write",
	"summary": "Every broker that was seen runs in KRaft mode, and the controllers still write to ZooKeeper.",
	"next_step": concat(" ", [
		"When no broker is left on ZooKeeper and no rollback is needed, finalize: restart the controllers, one at a time,",
		"without the zookeeper.* keys. That cannot be undone.",
	]),
}

_all_brokers_moved if {
	brokers != []
	every node in brokers {
		node.config["process.roles"][0]
	}
}

_phase_unknown := {
	"phase": "unknown",
	"summary": "A migration is under way, and some broker's or controller's config was not seen.",
	"next_step": "Give kafvet every node's file, or check the running cluster, all of it up, with --bootstrap-controller.",
}
