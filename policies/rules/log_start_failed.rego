# METADATA
# title: Every node starts
# description: |
#   A node that fails to start leaves its partitions with one copy fewer, or the quorum with one voter fewer, and a
#   rolling restart that goes on takes down the next. The finding gives the root exception, and the errors that follow
#   from it count nowhere else. It is a warning if the node has started since.
# custom:
#   category: Logging
#   severity: error
#   needs: [log_events, log_failures]
#   fix: Read the exception below that line, mend its cause, and start the node.
#   bad:
#     server.log: |
#       [2027-01-15 12:00:00,000] ERROR Exiting Kafka due to fatal exception during startup. (kafka.Kafka$)
#       java.net.BindException: Address already in use
#   good:
#     server.log: |
#       [2027-01-15 12:00:00,000] INFO [BrokerServer id=1] Starting broker (kafka.server.BrokerServer)
#       [2027-01-15 12:00:05,000] INFO [KafkaRaftServer nodeId=1] Kafka Server started (kafka.server.KafkaRaftServer)
package kafvet.rules.log_start_failed

import data.kafvet.lib
import data.kafvet.server_logs as logs

_causes := {
	"port-taken": "A listener's port was in use.",
	"foreign-address": "A listener's address is not one of the host's.",
	"dir-locked": "Another process holds a log folder.",
	"not-formatted": "A log folder is not formatted.",
	"other-cluster": "A log folder belongs to another cluster.",
}

# Formatting or emptying a folder whose volume is merely not mounted would lose its data.
_fixes := {
	"port-taken": "stop the process that holds the port, or give the listener another",
	"foreign-address": "bind the listener to an address of the host, and put the outside one in advertised.listeners",
	"dir-locked": "stop the other Kafka process, or give each node its own log.dirs",
	"not-formatted": "check that the right volume is mounted; only if the node is new, run kafka-storage.sh format",
	"other-cluster": "check that the right volume is mounted, and that the node points to its own cluster",
}

findings contains logs.finding(event, {
	"resource": logs.node_resource(event),
	"message": "A node did not start, and the logs show no later start of it.",
	"detail": _cause_detail(event),
	"fix": _fix(event),
}) if {
	some event in logs.events("failed-start")
	not event.resolved
}

findings contains logs.finding(event, {
	"resource": logs.node_resource(event),
	"severity": "warning",
	"message": "A node failed to start, and has started since.",
	"detail": lib.join_sentences([_cause_detail(event), sprintf("It started at %s.", [logs.timestamp(event.resolved)])]),
	"fix": "check that the cause was mended for good; --logs-since leaves out what is past",
}) if {
	some event in logs.events("failed-start")
	event.resolved
}

_cause_detail(event) := lib.join_sentences([
	logs.root_exception(event),
	_names_detail(event),
	logs.join_causes(event, _causes, " "),
])

_names_detail(event) := sprintf("It names %s.", [concat(", ", event.names)]) if {
	event.names
} else := ""

_fix(event) := logs.join_causes(event, _fixes, "\n") if {
	event.causes
} else := "read the exception below that line, mend its cause, and start the node"

unknown contains entry if some entry in (logs.too_many_parties({"failed-start"}) | logs.missing_log("server.log"))
