# METADATA
# title: No broker falls out of ISRs
# description: |
#   A leader drops a follower that has not caught up for replica.lag.time.max.ms. An orderly restart does not do that:
#   the follower paused, or its disk or network could not keep up. Where one leader drops all its followers, suspect
#   the leader.
# custom:
#   category: Logging
#   severity: warning
#   needs: [log_events]
#   params:
#     min_per_hour: 1
#   fix: Check that broker's GC pauses, disk latency and network at those times.
#   bad:
#     server.log: >
#       [2027-01-15 12:00:00,000] INFO [Partition orders-0 broker=2] Shrinking ISR from 2,3 to 2.
#       (kafka.cluster.Partition)
#   good:
#     server.log: |
#       [2027-01-15 12:00:00,000] INFO [Partition orders-0 broker=2] ISR updated to 2,3 (kafka.cluster.Partition)
package kafvet.rules.log_isr_shrink

import data.kafvet.lib
import data.kafvet.server_logs as logs

findings contains logs.finding(event, {
	"resource": _dropped_broker(event),
	"message": "A broker fell behind and was dropped from ISRs: writes waited for it, and then had one copy fewer.",
	"detail": lib.join_sentences([
		logs.describe_list(event, "partitions", "partition", "In %s."),
		logs.describe_list(event, "nodes", "node", "Dropped by %s."),
	]),
	"fix": "check its GC pauses, disk latency and network at those times; if one leader drops all, check the leader's",
}) if {
	some event in logs.events("isr-shrink")
	event.busiest_hour >= lib.params.min_per_hour
}

# Some log lines give only the new ISR. The node that logs them is the leader, and not the broker that was dropped.
_dropped_broker(event) := logs.node_resource(event) if {
	is_number(event.broker)
} else := lib.cluster

unknown contains entry if some entry in (logs.too_many_parties({"isr-shrink"}) | logs.missing_log("server.log"))
