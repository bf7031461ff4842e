# METADATA
# title: A consumer's timeouts fit each other and the brokers'
# description: |
#   A consumer that misses its session timeout, or takes longer than max.poll.interval.ms over one batch, is put out of
#   its group, which rebalances and hands the same records out again. A session should outlast three heartbeats, and
#   must be within the brokers' range, which is checked where the run has the cluster. A lower poll interval needs
#   smaller batches: under `high_records`, with `min_record_ms` for each record. With group.protocol=consumer the
#   brokers set the heartbeat, the session and the assignor, and a 4.x client that sets them refuses to start.
# custom:
#   category: Clients and lag
#   severity: warning
#   needs: [clients, consumers]
#   uses: [nodes]
#   params: {high_records: 500, min_record_ms: 100}
#   fix: >-
#     Keep heartbeat.interval.ms within a third of session.timeout.ms and that within the brokers' range, and lower
#     max.poll.records along with max.poll.interval.ms.
#   bad:
#     consumer.properties: |
#       session.timeout.ms=10000
#       heartbeat.interval.ms=5000
#   good:
#     consumer.properties: |
#       session.timeout.ms=30000
#       heartbeat.interval.ms=5000
package kafvet.rules.consumer_timeouts

import data.kafvet.lib

heartbeat_key := "heartbeat.interval.ms"

session_key := "session.timeout.ms"

poll_key := "max.poll.interval.ms"

default_poll_ms := 300000

# The measure for a consumer that cannot run at all. It equals that of a heartbeat at 100% of the session timeout.
fatal_measure := 100

findings contains object.union(lib.at_client(client, blamed_key(client)), finding) if {
	some client in lib.consumers
	beat := lib.client_setting(client, heartbeat_key)
	timeout := lib.client_setting(client, session_key)
	beat * 3 > timeout
	protocol(client) == "classic"
	finding := {
		"message": heartbeat_message(beat >= timeout),
		"measure": percent(beat, timeout),
		"detail": sprintf("%s is %d, and %s is %d.", [heartbeat_key, beat, session_key, timeout]),
		"fix": sprintf("lower %s to %d, or raise %s to %d", [
			lib.spelling(client, heartbeat_key), floor(timeout / 3),
			lib.spelling(client, session_key), beat * 3,
		]),
	}
}

findings contains object.union(lib.at_client(client, session_key), finding) if {
	some client in lib.consumers
	timeout := lib.client_setting(client, session_key)
	some key, side in {"group.min.session.timeout.ms": "least", "group.max.session.timeout.ms": "most"}
	limit := strictest(side, {n | some node in lib.brokers; n := broker_limit(client, node, key)})
	strictest(side, {limit, timeout}) != timeout
	protocol(client) == "classic"
	finding := {
		"message": "The session timeout is outside the brokers' range: the consumer cannot join its group.",
		"measure": fatal_measure + abs(timeout - limit),
		"detail": sprintf("%s is %d, and %s is %d.", [session_key, timeout, key, limit]),
		"fix": sprintf("set %s to at %s %d", [lib.spelling(client, session_key), side, limit]),
	}
}

findings contains object.union(lib.at_client(client, poll_key), finding) if {
	some client in lib.consumers
	interval := lib.client_setting(client, poll_key)
	interval < default_poll_ms
	records := lib.client_setting(client, "max.poll.records")
	batch_too_large(records, interval)
	finding := {
		"message": "The poll interval is lowered and the batch is large: a slow batch puts the consumer out of its group.",
		"measure": percent(records, interval),
		"detail": sprintf("%s is %d, for up to %s.", [poll_key, interval, lib.counted(records, "record")]),
		"fix": sprintf("lower %s, or raise %s", [lib.spelling(client, "max.poll.records"), lib.spelling(client, poll_key)]),
	}
}

findings contains object.union(lib.at_client(client, key), finding) if {
	some client in lib.consumers
	some key in [heartbeat_key, session_key, "partition.assignment.strategy"]
	lib.sets_key(client, key)
	protocol(client) == "consumer"
	finding := {
		"message": sprintf("With group.protocol=consumer, %s must not be set: a 4.x consumer refuses to start.", [key]),
		"measure": fatal_measure,
		"fix": sprintf("remove %s; the brokers' group.consumer settings take its place", [lib.spelling(client, key)]),
	}
}

protocol(client) := lower(lib.client_setting(client, "group.protocol"))

blamed_key(client) := "heartbeat.interval.ms" if {
	lib.sets_key(client, "heartbeat.interval.ms")
} else := session_key

heartbeat_message(true) := "The heartbeat is no shorter than the session: the consumer refuses to start."

heartbeat_message(false) := "A session is shorter than three heartbeats: one late heartbeat can rebalance the group."

strictest("least", limits) := max(limits)

strictest("most", limits) := min(limits)

# For a client with the default timeout, an unknown limit matters only if someone has changed the brokers' range.
broker_limit(client, node, key) := lib.setting(node, key) if {
	lib.sets_key(client, session_key)
} else := lib.setting(node, key) if node.origins[key]

batch_too_large(records, _) if records >= lib.params.high_records

batch_too_large(records, interval) if records * lib.params.min_record_ms > interval

percent(part, whole) := round((part * 100000) / max([whole, 1])) / 1000
