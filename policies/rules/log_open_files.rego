# METADATA
# title: No broker runs out of file descriptors
# description: |
#   A broker holds a descriptor for each connection and segment, and two memory maps for each segment. Without them it
#   refuses connections, and takes a log folder offline when it next rolls a segment.
# custom:
#   category: Logging
#   severity: error
#   needs: [log_events]
#   fix: Raise the broker's limit on open files, or vm.max_map_count, and look for leaked connections.
#   bad:
#     server.log: |
#       [2027-01-15 12:00:00,000] ERROR Error while accepting connection (kafka.network.Acceptor)
#       java.io.IOException: Too many open files
#   good:
#     server.log: |
#       [2027-01-15 12:00:00,000] INFO Awaiting socket connections on 0.0.0.0:9092. (kafka.network.DataPlaneAcceptor)
package kafvet.rules.log_open_files

import data.kafvet.lib
import data.kafvet.server_logs as logs

_causes := {"descriptors": "Too many open files.", "memory-maps": "Too many memory maps."}

_fixes := {
	"descriptors": "raise its limit on open files (LimitNOFILE) to 100000 or more, and look for leaked connections",
	"memory-maps": "raise vm.max_map_count well above twice the number of segments",
}

findings contains logs.finding(event, {
	"resource": logs.node_resource(event),
	"message": "A broker reached a limit of its system: it refuses connections, and may take its disks offline.",
	"detail": lib.join_sentences([logs.join_causes(event, _causes, " "), logs.logged_by(event)]),
	"fix": logs.join_causes(event, _fixes, "\n"),
}) if {
	some event in logs.events("open-files")
}

unknown contains entry if some entry in logs.missing_log("server.log")
