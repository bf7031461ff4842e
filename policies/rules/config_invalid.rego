# METADATA
# title: Kafka accepts the config
# description: |
#   Kafka reads its file only at start-up, so a bad line can lie unnoticed until a restart, which then fails. The rule
#   repeats the checks of the release in use: types, ranges, required keys, and the agreement of listeners, roles and
#   ids. It also finds what fails later: a voter at 0.0.0.0, one of Kafka's own classes that the release or the mode
#   lacks, an authorizer that locks the nodes themselves out, and tiered topics where tiered storage is off. A value
#   that comes from a template or a config provider is unknown.
# custom:
#   category: Configuration
#   severity: error
#   needs: [lines]
#   controls: ["ISO27001:A.8.9"]
#   fix: Correct the file before the node's next start.
#   bad:
#     broker-1.properties: |
#       log.retention.hours=72 # three days
#   good:
#     broker-1.properties: |
#       # three days
#       log.retention.hours=72
package kafvet.rules.config_invalid

import data.kafvet.lib

findings contains finding if {
	some line in input.lines
	line.problem == "invalid"
	finding := object.union(lib.at_line(line), {
		"message": refusal(line),
		"detail": value_detail(line),
		"fix": fix(line),
	})
}

findings contains finding if {
	some line in input.lines
	line.problem == "unworkable"
	finding := object.union(lib.at_line(line), {"message": sprintf("%s.", [line.detail]), "fix": fix(line)})
}

refusal(line) := sprintf("Kafka would refuse the topic: %s.", [line.detail]) if {
	line.topic
} else := sprintf("Kafka %s would refuse to start: %s.", [release(line), line.detail])

release(line) := node.release if {
	some node in input.nodes
	node.name == line.node
} else := input.kafka.version

fix(line) := object.get(line, "fix", usual_fix(line))

usual_fix(line) := "correct the line before it is applied" if {
	line.topic
} else := ""

value_detail(line) := sprintf("The value is %q.", [line.value]) if {
	line.value
} else := ""

unknown contains {"resource": lib.line_resource(line), "reason": line.detail} if {
	some line in input.lines
	line.problem == "unresolved"
}

unknown contains {"resource": lib.line_resource(line), "reason": reason} if {
	some line in input.lines
	line.problem == "invalid-later"
	reason := sprintf("Kafka %s accepts %s:%d, but %s; say which you run with --kafka-version", [
		release(line), line.file, line.line, line.detail,
	])
}

# A file that holds only part of the node's config cannot show that the whole is valid.
unknown contains {"resource": gap.resource, "reason": gap.reason} if {
	some node in input.nodes
	node.file
	some gap in input.gaps
	gap.resource == lib.resource(node)
	gap.cause == "unknowable"
	not gap.key
}
