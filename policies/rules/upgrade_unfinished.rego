# METADATA
# title: The last upgrade was finished
# description: |
#   An upgrade is done when every node runs the new release, and metadata.version or, on ZooKeeper,
#   inter.broker.protocol.version has been raised to it. Until then the new release's features and some of its fixes
#   are off, and a later release may refuse the cluster. A running controller shows its release only under
#   --bootstrap-controller. Files show one by an image's tag, a platform's field or --kafka-version. Only
#   Strimzi's show metadata.version, so the rule does not apply to other KRaft files that agree on the release.
# custom:
#   category: Configuration
#   severity: warning
#   except_platforms: [aiven, confluent-cloud, msk, msk-serverless, redpanda]
#   needs: [releases, versions]
#   uses: [features, nodes]
#   fix: Bring every node to the new release, and then finalize the upgrade.
#   bad:
#     compose.yaml: |
#       services:
#         kafka:
#           image: confluentinc/cp-kafka:7.9.0
#           environment:
#             KAFKA_ZOOKEEPER_CONNECT: zookeeper:2181
#             KAFKA_INTER_BROKER_PROTOCOL_VERSION: "3.4"
#   good:
#     compose.yaml: |
#       services:
#         kafka:
#           image: confluentinc/cp-kafka:7.9.0
#           environment:
#             KAFKA_ZOOKEEPER_CONNECT: zookeeper:2181
#             KAFKA_INTER_BROKER_PROTOCOL_VERSION: "3.9"
package kafvet.rules.upgrade_unfinished

import data.kafvet.lib

protocol_key := "inter.broker.protocol.version"

releases contains node.release if some node in input.nodes

newest := release if {
	some release in releases
	every other in releases {
		not lib.older_release(release, other)
	}
}

findings contains finding if {
	some node in input.nodes
	lib.older_release(node.release, newest)
	finding := {
		"resource": lib.resource(node),
		"key": "release",
		"message": sprintf("Nodes run different releases: Kafka %s is on %s.", [newest, lib.node_list(upgraded_nodes)]),
		"detail": sprintf("This one runs %s.", [node.release]),
		"fix": sprintf("restart the rest on %s, one at a time, or roll the upgrade back", [newest]),
		"cause": "release",
	}
}

findings contains object.union(finding, finalize_fix) if {
	count(releases) == 1
	finalized := input.features["metadata.version"].name
	lib.older_release(finalized, newest)
	finding := {
		"resource": lib.cluster,
		"key": "metadata.version",
		"message": sprintf("The nodes run Kafka %s, and metadata.version is still %s.", [newest, finalized]),
	}
}

findings contains finding if {
	count(releases) == 1
	some node in lib.brokers
	lib.on_zookeeper(node)
	lib.older_release(lib.setting(node, protocol_key), node.release)
	finding := {
		"resource": lib.resource(node),
		"key": protocol_key,
		"message": sprintf("The brokers run Kafka %s, and still speak an older protocol to each other.", [newest]),
		"fix": protocol_fix,
	}
}

unknown contains {"resource": lib.resource(node), "reason": reason} if {
	not lib.live
	reason := "its files do not show which release it runs, as those of other nodes do"
	some node in input.nodes
	not node.release
}

# A running node hides its release only if it did not answer, or was not asked. Its gap says which.
unknown contains never if {
	lib.live
	some node in array.concat(lib.brokers, lib.controllers)
	not node.release
	never := kafvet.missing(lib.resource(node), "release")
}

upgraded_nodes := [node.name | some node in input.nodes; node.release == newest]

finalize_fix := {"fix": migration_first_fix} if {
	lib.migration != null
} else := {"fix": "once no rollback is needed, raise spec.kafka.metadataVersion in the Kafka resource"} if {
	input.kafka.platform == "strimzi"
} else := {
	"fix": concat("\n", array.concat(
		["first check that min-isr-upgrade passes" | lib.finalizing_turns_on_elr(newest)],
		["when every controller runs it too and no rollback is needed, finalize the upgrade"],
	)),
	"command": lib.finalize_command(newest),
}

protocol_fix := migration_first_fix if {
	lib.migration != null
} else := sprintf("once no rollback is needed, set %s=%s, and restart the brokers one at a time", [
	protocol_key, newest,
])

migration_first_fix := "finish the migration to KRaft first, as a change of version during one may break the cluster"
