# METADATA
# title: No broker's storage fails
# description: |
#   After one I/O error Kafka takes a whole log folder offline until the broker restarts, and stops if it was the
#   last. A corrupt segment is cut short on recovery. One start after a crash is no finding; several within an hour
#   are.
# custom:
#   category: Logging
#   severity: error
#   needs: [log_events]
#   params:
#     min_unclean_starts_per_hour: 3
#   fix: Check the disk's free space and the kernel's log, mend or replace it, and restart the broker.
#   bad:
#     server.log: >
#       [2027-01-15 12:00:00,000] WARN [ReplicaManager broker=2] Stopping serving replicas in dir /data/1 with uuid
#       None because the log directory has failed.
#   good:
#     server.log: |
#       [2027-01-15 12:00:00,000] INFO Loaded 10 logs in 75ms (kafka.log.LogManager)
package kafvet.rules.log_storage_failure

import data.kafvet.lib
import data.kafvet.server_logs as logs

_causes := {
	"dir-offline": "A log folder went offline.",
	"disk-full": "A disk was full.",
	"io-error": "A disk gave I/O errors.",
	"read-only": "A file system was read-only.",
}

findings contains logs.finding(event, {
	"resource": logs.node_resource(event),
	"message": "A broker's storage failed: the replicas on it are offline until the broker restarts.",
	"detail": lib.join_sentences([
		logs.join_causes(event, _causes, " "),
		logs.describe_list(event, "dirs", "folder", "In %s."),
		logs.logged_by(event),
	]),
	"fix": "check the disk's free space and the kernel's log, mend or replace it, and restart the broker",
}) if {
	some event in logs.events("storage-failure")
}

findings contains logs.finding(event, {
	"resource": {"kind": "topic", "name": event.topic},
	"severity": "warning",
	"message": "A broker found a corrupt segment and cut it short: those records now rest on the other replicas.",
	"detail": lib.join_sentences([
		logs.describe_list(event, "partitions", "partition", "In %s."),
		logs.describe_list(event, "nodes", "node", "On %s."),
	]),
	"fix": "check that the replica is back in sync; unless its host had crashed, check the disk",
}) if {
	some event in logs.events("corrupt-segment")
}

findings contains logs.finding(event, {
	"resource": logs.node_resource(event),
	"severity": "warning",
	"message": "A broker keeps starting without having shut down cleanly, and must recover its logs each time.",
	"fix": "look for what ends it: the OOM killer, a liveness probe, or too short a grace period",
}) if {
	some event in logs.events("unclean-start")
	event.busiest_hour >= lib.params.min_unclean_starts_per_hour
}

unknown contains entry if some entry in logs.too_many_parties({"corrupt-segment", "unclean-start"})

unknown contains entry if some entry in logs.missing_log("server.log")
