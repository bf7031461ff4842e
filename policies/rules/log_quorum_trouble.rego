# METADATA
# title: Brokers and controllers stay in touch
# description: |
#   A broker that misses its heartbeats is fenced, and its partitions are unavailable until they move. While the
#   controllers have no leader, no partition can move at all. What an orderly restart accounts for does not count.
#   A migration from ZooKeeper that has waited over an hour for brokers to register is stuck.
# custom:
#   category: Logging
#   severity: warning
#   needs: [log_events]
#   params:
#     min_elections_per_hour: 3
#   fix: Check those nodes for crashes, GC pauses, a slow metadata disk and network loss.
#   bad:
#     server.log: >
#       [2027-01-15 12:00:00,000] INFO [QuorumController id=100] Fencing broker 2 at epoch 15 because its session has
#       timed out.
#   good:
#     server.log: >
#       [2027-01-15 12:00:00,000] INFO [QuorumController id=100] Unfenced broker 2 has requested and been granted a
#       controlled shutdown.
#
#       [2027-01-15 12:00:11,000] INFO [QuorumController id=100] Fencing broker 2 at epoch 15 because its session has
#       timed out.
package kafvet.rules.log_quorum_trouble

import data.kafvet.lib
import data.kafvet.server_logs as logs

_causes := {
	"heartbeat": "Heartbeats found no controller.",
	"majority": "The quorum's leader lost its majority.",
	"voter": "The quorum's leader lost touch with a voter.",
	"registration": "A broker could not register, and shut down.",
	"fault": "A node met a fault in the metadata.",
	"zookeeper-session": "A broker's ZooKeeper session expired.",
}

findings contains logs.finding(event, {
	"resource": logs.node_resource(event),
	"message": "A broker fell silent and was fenced: the partitions that it led were unavailable until then.",
	"fix": "check its own log for a crash, and its GC pauses and network at those times",
}) if {
	some event in logs.events("broker-fenced")
}

findings contains logs.finding(event, {
	"resource": lib.cluster,
	"message": "Nodes were cut off from the cluster's metadata: meanwhile a failed leader could not be replaced.",
	"detail": lib.join_sentences([
		logs.join_causes(event, _causes, " "),
		logs.describe_list(event, "nodes", "node", "On %s."),
	]),
	"fix": "check the controllers, or ZooKeeper, for crashes, GC pauses, a slow disk and network loss at those times",
}) if {
	some event in logs.events("quorum-failure")
}

findings contains logs.finding(event, {
	"resource": lib.cluster,
	"message": "The active controller keeps changing with no restart, and each change holds up all elections.",
	"detail": logs.describe_list(event, "leaders", "node", "Among %s."),
	"fix": "check the controllers' GC pauses, metadata disks and network; consider dedicated controllers",
}) if {
	some event in logs.events("controller-election")
	event.busiest_hour >= lib.params.min_elections_per_hour
}

findings contains {
	"resource": lib.cluster,
	"key": "zookeeper.metadata.migration.enable",
	"message": "The migration to KRaft is stuck: the controller has waited over an hour for brokers to register.",
	"detail": sprintf("From %s to %s, with no end in the logs.", [
		logs.timestamp(event.first),
		logs.timestamp(event.last),
	]),
	"location": {"file": event.last.file, "line": event.last.line},
	"fix": concat("\n", [
		"restart the missing brokers with zookeeper.metadata.migration.enable=true and the quorum's settings",
		"if one of them is gone for good, reassign the partitions that still name it",
	]),
} if {
	some event in logs.events("migration-wait")
}

unknown contains entry if some entry in logs.too_many_parties({"broker-fenced"})

unknown contains entry if some entry in logs.missing_log("controller.log")
