# METADATA
# title: No out-of-sync replica was elected
# description: |
#   A replica that is elected from outside the ISR lacks the last acknowledged records, and the others drop them to
#   follow it, whether or not the logs show that yet. Kafka also calls it unclean when the last leader returns from a
#   crash, and logs old elections again when a controller restarts. Neither counts.
# custom:
#   category: Logging
#   severity: error
#   needs: [log_events]
#   fix: Find out which records were lost and send them again. Turn off unclean.leader.election.enable.
#   bad:
#     server.log: >
#       [2027-01-15 12:00:00,000] INFO Setting new leader for topicId C6Pld, partition 0 to 3 using an unclean
#       election
#
#       [2027-01-15 12:00:00,000] INFO [QuorumController id=100] UNCLEAN partition change for clicks-0 with topic ID
#       C6Pld: isr: [] -> [3], leader: -1 -> 3, leaderRecoveryState: RECOVERED -> RECOVERING, leaderEpoch: 1 -> 2,
#       lastKnownElr: [2] -> []
#   good:
#     server.log: >
#       [2027-01-15 12:00:00,000] INFO Setting new leader for topicId C6Pld, partition 0 to 2 using an unclean
#       election
#
#       [2027-01-15 12:00:00,000] INFO [QuorumController id=100] UNCLEAN partition change for clicks-0 with topic ID
#       C6Pld: isr: [] -> [2], leader: -1 -> 2, leaderRecoveryState: RECOVERED -> RECOVERING, leaderEpoch: 1 -> 2,
#       lastKnownElr: [2] -> []
package kafvet.rules.log_unclean_election

import data.kafvet.lib
import data.kafvet.server_logs as logs

_events_by_topic(kind) := {event.topic: event | some event in logs.events(kind)}

_recoveries := _events_by_topic("leader-recovery")

_last_leader_elections := _events_by_topic("last-leader-election")

_undated_elections := _events_by_topic("undated-election")

# The controller's record wins, as the last in the union. A broker's record is enough on ZooKeeper. It also proves that
# an undated election is not a replay of an old one.
_unclean_elections := object.union_n([
	{topic: [event] | some topic, event in _recoveries; "zookeeper" in event.causes},
	{topic: [event] | some topic, event in _undated_elections; _unexplained_recoveries[topic]},
	{topic: [event] | some topic, event in _events_by_topic("unclean-election")},
])

_unexplained_recoveries[topic] := event if {
	some topic, event in _recoveries
	event.count > object.get(_last_leader_elections, [topic, "count"], 0)
}

findings contains logs.finding(event, {
	"resource": {"kind": "topic", "name": topic},
	"message": "An out-of-sync replica was made leader: the acknowledged records that it lacked are lost.",
	"detail": lib.join_sentences([
		logs.describe_list(event, "partitions", "partition", "In %s."),
		logs.describe_list(event, "leaders", "broker", "Elected: %s."),
	]),
	"fix": concat("\n", [
		`look for "Truncating to offset" in the old leader's log, and send the records from there on again`,
		"turn off unclean.leader.election.enable, unless the election was by hand or the loss is accepted",
	]),
}) if {
	some topic, [event] in _unclean_elections
}

unknown contains {"resource": {"kind": "topic", "name": topic}, "reason": reason} if {
	some topic, event in object.union(_undated_elections, _unexplained_recoveries)
	not _unclean_elections[topic]
	reason := sprintf(
		"%s:%d shows an election that may have lost records; %s",
		[event.first.file, event.first.line, "the log of the controller that was active at the time would settle it"],
	)
}

unknown contains entry if {
	some entry in logs.too_many_parties({"unclean-election", "undated-election", "leader-recovery"})
}

unknown contains entry if some entry in logs.missing_log("controller.log")
