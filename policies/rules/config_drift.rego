# METADATA
# title: Files and the running cluster agree
# description: |
#   A file that differs from its running node is a change that waits for a restart, or an emergency fix that a restart
#   will undo. A dynamic value that beats a file's line leaves the file telling a story that is no longer true. So
#   does a default that kafvet's config states and the cluster does not have. The rule needs files together with -b or
#   saved output. The other rules then judge the running topic, so a declaration that would make it less durable than
#   they demand is reported here, as gravely as they would.
# custom:
#   category: Configuration
#   severity: warning
#   needs: [lines, partitions]
#   uses: [nodes]
#   params: {min_replicas: 3, min_isr: 2}
#   controls: ["ISO27001:A.8.9", "SOC2:CC7.1"]
#   fix: Correct the file, or restart the node so that it loads it.
#   bad:
#     live.yaml: |
#       lines: [{node: "1", file: broker-1.properties, line: 9, problem: drifted, key: num.io.threads, value: 16,
#         winner: {source: static, value: 8}}]
#   good:
#     live.yaml: |
#       lines: []
package kafvet.rules.config_drift

import data.kafvet.lib

findings contains object.union(lib.at_line(line), difference(line)) if some line in input.lines

difference(line) := {
	"message": sprintf("The file %s, and the node runs with %s: its next restart changes that.", [
		file_text(line),
		running_text(line),
	]),
	"fix": "correct the file, or restart the node to load it",
} if {
	line.problem == "drifted"
	not line.topic
	not lib.is_stated_default(line)
}

difference(line) := {
	"message": sprintf("The config states the default %s, and the cluster has %s: files are judged by the wrong value.", [
		lib.key_value(line),
		running_text(line),
	]),
	"fix": "state the cluster's value or, if the stated one is what you want, change the cluster's default",
} if {
	lib.is_stated_default(line)
}

difference(line) := {
	"message": sprintf("The file %s, and the topic has %s.", [file_text(line), running_text(line)]),
	"fix": "correct the file, or apply it",
} if {
	line.problem == "drifted"
	line.topic
	not weakens(line)
}

difference(line) := {
	"severity": lib.tier_severity(durable_by_name[line.topic]),
	"message": sprintf("The file %s, and the topic has %s: applying the file would put its data at risk.", [
		file_text(line),
		running_text(line),
	]),
	"fix": "correct the file before it is applied",
} if {
	weakens(line)
}

difference(line) := {
	"message": "A file declares a topic that the cluster does not have.",
	"fix": "apply the file, or remove it",
} if {
	line.problem == "absent"
	line.topic
}

difference(line) := {
	"message": sprintf("The file has %s, and the cluster runs with %s.", [lib.key_value(line), lib.winner_text(line)]),
	"fix": lib.outranked_fix(line),
} if {
	line.problem == "outranked"
	line.winner.source != "file"
	not line.harmless
}

difference(line) := {
	"message": "A file declares a node that the cluster does not have.",
	"fix": "start the node, or remove its file",
} if {
	line.problem == "absent"
	not line.topic
}

durable_by_name := lib.by_name(lib.durable_topics) if input.profile == "production"

weakens(line) if {
	line.problem == "drifted"
	durable_by_name[line.topic]
	unsafe(line)
}

minimums := {"replicas": lib.params.min_replicas, "min.insync.replicas": lib.params.min_isr}

unsafe(line) if {
	line.value < minimums[line.key]
	not raises_value(line)
}

unsafe(line) if {
	line.key == "unclean.leader.election.enable"
	line.value == true
}

raises_value(line) if line.winner.value < line.value

file_text(line) := sprintf("has %s", [lib.key_value(line)]) if {
	"value" in object.keys(line)
} else := sprintf("does not set %s", [line.key])

running_text(line) := lib.text(line.winner.value) if {
	"value" in object.keys(line.winner)
} else := "it unset"

not_compared := "a file was not compared with its running node; for a controller, --bootstrap-controller does that"

unknown contains {"resource": lib.line_resource(line), "reason": not_compared} if {
	some line in input.lines
	line.problem == "uncompared"
}
