# METADATA
# title: The log cleaner works
# description: |
#   When compaction fails on a partition, the cleaner gives up on it until the broker restarts, and a cleaner thread
#   that dies is not replaced. Compacted topics, the offsets log among them, then grow without bound.
# custom:
#   category: Logging
#   severity: error
#   needs: [log_events]
#   fix: Read the exception below that line, mend its cause, and restart the broker.
#   bad:
#     server.log: |
#       [2027-01-15 12:00:00,000] ERROR [kafka-log-cleaner-thread-0]: Error due to (kafka.log.LogCleaner)
#   good:
#     server.log: >
#       [2027-01-15 12:00:00,000] INFO [kafka-log-cleaner-thread-0]: Starting (kafka.log.LogCleaner)
#
#       [2027-01-15 12:00:00,000] INFO [Broker id=1] Transitioning 1 partition(s) to local leaders.
#       (state.change.logger)
package kafvet.rules.log_cleaner_failure

import data.kafvet.lib
import data.kafvet.server_logs as logs

findings contains logs.finding(event, {
	"resource": {"kind": "topic", "name": event.topic},
	"message": "The cleaner gave up on partitions, which grow without bound until their broker restarts.",
	"detail": lib.join_sentences([
		logs.describe_list(event, "partitions", "partition", "In %s."),
		logs.describe_list(event, "nodes", "node", "On %s."),
	]),
	"fix": "read the exception below that line; if a segment is corrupt, rebuild that replica from the others",
}) if {
	some event in logs.events("uncleanable")
}

findings contains logs.finding(event, {
	"resource": logs.node_resource(event),
	"message": "A log cleaner thread died: compacted topics, the offsets log among them, grow without bound.",
	"detail": logs.logged_by(event),
	"fix": _fix(event),
}) if {
	some event in logs.events("cleaner-death")
}

_fix(event) := "raise log.cleaner.dedupe.buffer.size, or lower log.cleaner.threads" if {
	"buffer-too-small" in event.causes
} else := "read the exception below that line, mend its cause, and restart the broker"

unknown contains entry if some entry in (logs.too_many_parties({"uncleanable"}) | logs.missing_log("log-cleaner.log"))
