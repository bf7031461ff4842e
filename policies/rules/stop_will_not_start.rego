# METADATA
# title: The stopped node can start again
# description: |
#   Kafka reads its file only at start-up, so a node can run for months on a file that it would now refuse. Give the
#   gate the node's file, and it makes the checks of config-invalid on it. Without the file, the rule does not apply.
#   Nor does it apply to a broker that is down already, under --retire, or if it finds no fault but a value is only
#   known at start-up.
# custom:
#   category: Gate
#   severity: error
#   needs: [gate, stop, lines]
#   controls: ["ISO27001:A.8.32", "SOC2:CC8.1"]
#   fix: Correct the file before you stop the node.
#   bad:
#     live.yaml: |
#       lines:
#         - {node: "1", file: broker-1.properties, line: 7, problem: invalid, detail: num.io.threads is not a number}
#     gate: |
#       --stop 1
#   good:
#     live.yaml: |
#       lines:
#         - {node: "1", file: broker-1.properties, line: 7, problem: invalid, detail: num.io.threads is not a number}
#     gate: |
#       --stop 2
package kafvet.rules.stop_will_not_start

import data.kafvet.lib

restarting := [node |
	not input.run.retire
	some node in input.nodes
	node.id in input.run.stop
	not node.state == "down"
]

lines := [line | some line in input.lines; line.node in lib.names(restarting)]

findings contains finding if {
	some line in lines
	finding := object.union(lib.at_line(line), {
		"lasting": true,
		"message": messages[line.problem],
		"detail": sprintf("%s.", [cause(line)]),
		"fix": object.get(line, "fix", ""),
	})
}

messages := {
	"invalid": "The node would not start again: Kafka would refuse its file.",
	"unworkable": "The node would not work again: Kafka would fail on a setting in its file.",
}

cause(line) := sprintf("The cause: %s", [line.detail]) if {
	line.problem == "invalid"
} else := line.detail

unknown contains {"resource": lib.line_resource(line), "reason": reason} if {
	some line in lines
	line.problem == "invalid-later"
	reason := sprintf("%s:%d depends on the release, as %s; say which you run with --kafka-version", [
		line.file, line.line, line.detail,
	])
}

unknown contains {"resource": lib.cluster, "reason": reason} if {
	restarting != []
	reason := "Kafka would refuse a file, and the input does not show which node uses it"
	some line in input.lines
	messages[line.problem]
	line.node == ""
	not line.topic
}

# A file with a wrong id looks like that of another node.
unknown contains {"resource": lib.resource(node), "reason": reason} if {
	some node in restarting
	not node.file
	some line in input.lines
	line.problem == "absent"
	not line.topic
	reason := sprintf("no file has its id, and no running node has the id in %s; Kafka refuses a changed id", [
		line.file,
	])
}

nothing_to_judge := "no running node is to start again" if {
	restarting == []
} else := sprintf("the file of node %s is not among the inputs", [names[0]]) if {
	names := [node.name | some node in restarting; not node.file]
	names != []
} else := "a value in the node's file is only known when it starts" if {
	some line in lines
	line.problem == "unresolved"
}
