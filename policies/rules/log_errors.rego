# METADATA
# title: The logs have no unexplained errors
# description: |
#   Records at ERROR or FATAL that no other rule explains, grouped by logger, the shape of the message and the root
#   exception. Those that Kafka logs when a node restarts or a leader moves count only if they last. A message may
#   quote a secret, so the finding gives its line and not its text.
# custom:
#   category: Logging
#   severity: warning
#   needs: [log_events, log_failures]
#   params:
#     min_count: 1
#   fix: Read the record at that line. If it is harmless, add it to the baseline.
#   bad:
#     server.log: |
#       [2027-01-15 12:00:00,000] ERROR Uncaught exception in scheduled task 'flush' (kafka.utils.KafkaScheduler)
#       java.lang.OutOfMemoryError: Java heap space
#   good:
#     server.log: |
#       [2027-01-15 12:00:00,000] INFO [ReplicaFetcher replicaId=1, leaderId=2, fetcherId=0] Starting
#       [2027-01-15 12:00:01,000] ERROR [ReplicaFetcher replicaId=1, leaderId=2, fetcherId=0] Error for partition pay-0
#       org.apache.kafka.common.errors.NotLeaderOrFollowerException: This server is not the leader
package kafvet.rules.log_errors

import data.kafvet.lib
import data.kafvet.server_logs as logs

findings contains logs.finding(event, {
	"resource": lib.cluster,
	"key": concat(" ", [event[field] | some field in ["logger", "shape", "exception"]]),
	"message": "A node logged errors that no other rule explains.",
	"detail": lib.join_sentences([
		_logger_detail(event),
		logs.root_exception(event),
		_lasting_detail(event),
		logs.describe_list(event, "partitions", "partition", "In %s."),
		logs.describe_list(event, "nodes", "node", "On %s."),
	]),
	"fix": "read the record at that line; if it is harmless, add it to the baseline",
}) if {
	some event in logs.events("error")
	event.count >= lib.params.min_count
	not _is_storage_failure(event)
}

_logger_detail(event) := sprintf("From %s.", [event.logger]) if {
	event.logger
} else := ""

_lasting_detail(event) := "It has lasted longer than a restart or a change of leader explains." if {
	"lasting" in event.causes
} else := ""

# Each of these errors takes a log folder offline, which log-storage-failure reports.
_is_storage_failure(event) if {
	endswith(event.logger, "LogDirFailureChannel")
	count(logs.events("storage-failure")) > 0
}

unknown contains entry if some entry in (logs.too_many_parties({"error"}) | logs.missing_log("server.log"))
