package kafvet.lib

# METADATA
# description: |
#   The topic or node that one of input.lines belongs to, as a finding's resource. A default that kafvet's config states
#   belongs to the cluster.
line_resource(line) := {"kind": "topic", "name": line.topic} if {
	line.topic
} else := cluster if {
	is_stated_default(line)
} else := {"kind": "node", "name": line.node}

# METADATA
# description: Whether one of input.lines is a default that kafvet's config states, and so has no node or topic.
is_stated_default(line) if {
	line.problem == "drifted"
	not line.topic
	object.get(line, "node", "") == ""
}

# METADATA
# description: A finding's resource, location and key for one of input.lines.
at_line(line) := {
	"resource": line_resource(line),
	"location": {"file": line.file, "line": line.line},
	"key": object.get(line, "key", ""),
}

# METADATA
# description: A finding's resource, location and key for a waiver.
at_waiver(waiver) := {
	"resource": {"kind": "file", "name": waiver.file},
	"location": {"file": waiver.file, "line": waiver.line},
	"key": sprintf("%s %s", [waiver.rule, waiver.resource]),
}

# METADATA
# description: A line as KEY=VALUE, or only its key if the document does not hold the value.
key_value(line) := sprintf("%s=%s", [line.key, text(line.value)]) if {
	"value" in object.keys(line)
} else := line.key

# METADATA
# description: The setting that outranks a line, as text.
winner_text(line) := sprintf("the cluster default %s", [key_value(line.winner)]) if {
	line.winner.source == "dynamic-default"
} else := sprintf("the dynamic value %s", [key_value(line.winner)]) if {
	line.winner.source == "dynamic-broker"
} else := key_value(line.winner)

# METADATA
# description: The fix for a line that is outranked.
outranked_fix(line) := "keep one of the two lines" if {
	line.winner.source == "file"
} else := "correct the file, or change the dynamic value with kafka-configs.sh"

# METADATA
# description: A finding's location for the line that declares a topic's "replicas" or "partitions", or {}.
at_count(topic, which) := {"location": topic.declared[which]} if {
	topic.declared[which]
} else := {}
