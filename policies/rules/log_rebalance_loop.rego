# METADATA
# title: No consumer group keeps rebalancing
# description: |
#   A member that misses its heartbeats, or is too slow to poll, is put out of its group. The partitions move, records
#   are processed again, and when it returns all starts over. Joins and leaves do not count, and members that time out
#   together, as those of one process do, count as one timeout.
# custom:
#   category: Logging
#   severity: warning
#   needs: [log_events]
#   params:
#     min_timeouts_per_hour: 3
#     min_rebalances_per_hour: 60
#   fix: Find out why the consumers stall or die. If they are only slow, lower max.poll.records.
#   bad:
#     server.log: >
#       [2027-01-15 12:00:00,000] INFO [GroupCoordinator id=1] Member c-0 in group billing has failed, removing it
#       from the group.
#
#       [2027-01-15 12:01:00,000] INFO [GroupCoordinator id=1] Member c-1 in group billing has failed, removing it
#       from the group.
#
#       [2027-01-15 12:02:00,000] INFO [GroupCoordinator id=1] Member c-2 in group billing has failed, removing it
#       from the group.
#   good:
#     server.log: |
#       [2027-01-15 12:00:00,000] INFO [GroupCoordinator id=1] [GroupId billing] Member c-0 left the consumer group.
package kafvet.rules.log_rebalance_loop

import data.kafvet.lib
import data.kafvet.server_logs as logs

_causes := {
	"session": "sent no heartbeat within session.timeout.ms",
	"poll": "did not poll within max.poll.interval.ms",
	"return": "left and came back, as they do on passing max.poll.interval.ms",
	"rebalance": "did not finish a rebalance in time",
}

_fixes := {
	"session": "check the consumers for crashes, long GC pauses and network loss",
	"poll": "lower max.poll.records, or raise max.poll.interval.ms above the slowest batch",
	"return": "unless they subscribe anew on purpose, lower max.poll.records or raise max.poll.interval.ms",
	"rebalance": "check for slow processing or a slow rebalance listener, which max.poll.interval.ms must cover",
}

_timing_out[event.group] contains event if {
	some event in logs.events("group-timeout")
	event.busiest_hour >= lib.params.min_timeouts_per_hour
}

findings contains logs.finding(event, {
	"resource": {"kind": "group", "name": group},
	"message": "A group's members keep timing out: each time its partitions move, and records are processed again.",
	"detail": sprintf("They %s.", [logs.join_causes(event, _causes, ", or ")]),
	"fix": logs.join_causes(event, _fixes, "\n"),
}) if {
	some group, events in _timing_out
	some event in events
}

findings contains logs.finding(event, {
	"resource": {"kind": "group", "name": event.group},
	"message": "A group keeps rebalancing though no member joins or leaves, and consumes little in between.",
	"fix": "read the reason on that line; members whose subscriptions differ, or keep changing, are the usual one",
}) if {
	some event in logs.events("group-rebalance")
	event.busiest_hour >= lib.params.min_rebalances_per_hour
	not _timing_out[event.group]
}

unknown contains entry if some entry in logs.too_many_parties({"group-timeout", "group-rebalance"})

unknown contains entry if some entry in logs.missing_log("server.log")
