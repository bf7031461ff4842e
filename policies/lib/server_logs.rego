# METADATA
# title: Helpers for rules on server logs
# description: How to pick events, and word findings about them.
package kafvet.server_logs

import data.kafvet.lib

# METADATA
# description: |
#   The events of a kind, each about one party, such as a topic, a group or a principal. The event that sums up the
#   parties over the limit is left out.
events(kind) := [object.union(_unnamed_parties, event) |
	some event in input.log_events
	event.kind == kind
	not event.others
]

# METADATA
# description: A finding at an event's first line, whose detail starts with how often and when it happened.
finding(event, fields) := object.union(fields, {
	"detail": trim_space(sprintf("%s %s", [how_often(event), object.get(fields, "detail", "")])),
	"location": {"file": event.first.file, "line": event.first.line},
	"measure": event.count,
})

# METADATA
# description: A sentence such as "3 times, from 2027-01-15 12:00:00 to 2027-01-15 12:09:30."
how_often(event) := sprintf("About %d times, %s.", [event.count, _time_range(event)]) if {
	event.approximate == true
} else := sprintf("Once, at %s.", [timestamp(event.first)]) if {
	event.count == 1
} else := sprintf("%d times, %s.", [event.count, _time_range(event)])

_time_range(event) := sprintf("at %s", [timestamp(event.first)]) if {
	timestamp(event.first) == timestamp(event.last)
} else := sprintf("from %s to %s", [timestamp(event.first), timestamp(event.last)])

# METADATA
# description: The time of a line, to the second.
timestamp(line) := split(line.time, ".")[0]

# METADATA
# description: The noun and the first few values of a list, such as "partitions a-0, a-1, a-2, and more".
first_few(noun, values) := sprintf("%s %v", [noun, values[0]]) if {
	count(values) == 1
} else := sprintf("%ss %s", [noun, concat(", ", array.concat(shown, more))]) if {
	shown := [lib.text(value) | some value in array.slice(values, 0, 3)]
	more := ["and more" | count(values) > 3]
}

# METADATA
# description: A sentence about one of an event's lists, from a format with one %s, or "" if the list is empty.
describe_list(event, list, noun, format) := sprintf(format, [first_few(noun, event[list])]) if {
	event[list] != []
} else := ""

# METADATA
# description: Looks up each of an event's causes in words, and joins the results.
join_causes(event, words, separator) := concat(separator, [words[cause] | some cause in event.causes])

# METADATA
# description: |
#   An event's resource. That is the node that it is about, or else the only node that logged it, or else the cluster.
node_resource(event) := {"kind": "node", "name": lib.text(event.broker)} if {
	is_number(event.broker)
} else := {"kind": "node", "name": lib.text(event.nodes[0])} if {
	count(event.nodes) == 1
} else := lib.cluster

# METADATA
# description: A sentence that names the nodes that logged an event, or "" unless there are several.
logged_by(event) := describe_list(event, "nodes", "node", "On %s.") if {
	count(event.nodes) > 1
} else := ""

# METADATA
# description: A sentence that names an event's root exception. It is empty if there is none.
root_exception(event) := sprintf("The root exception is %s.", [event.exception]) if {
	event.exception
} else := ""

# METADATA
# description: An unknown for each of these kinds of event that had too many parties to track one by one.
too_many_parties(kinds) := {{"resource": lib.cluster, "reason": reason} |
	some event in input.log_events
	event.others
	event.kind in kinds
	reason := sprintf(
		"the logs have too many different names to track: %d lines of %s, the first at %s:%d, were only counted; %s",
		[event.count, event.kind, event.first.file, event.first.line, "check a shorter stretch of the logs"],
	)
}

# METADATA
# description: An unknown if the input seems to lack one of Kafka's separate logs, such as "controller.log".
missing_log(name) := {{"resource": lib.cluster, "reason": gap.reason} |
	some gap in input.gaps
	gap.resource.kind == "file"
	gap.resource.name == name
}

# An event whose party has no name still counts, under these placeholders.
_unnamed_parties := {"group": "(unnamed)", "principal": "(unnamed)", "topic": "(unnamed)"}
