# METADATA
# title: Every line does what it says
# description: |
#   Kafka ignores, without an error, a misspelt or unknown key, a topic's or a client's key in a broker's file, a key
#   that the release no longer has, and a line that a later one, a finer unit or a dynamic value outranks. It also
#   ignores a key on a node whose role does not read it, retention on a topic that only compacts, and a consumer's
#   `client.rack` that no broker has. Whoever reads the file then believes something that is not so. Keys of vendors and
#   plug-ins are left alone, and so is a line that agrees with the value in force; a plain repeat is only info.
# custom:
#   category: Configuration
#   severity: warning
#   needs: [lines]
#   uses: [nodes, clients, broker_count]
#   controls: ["ISO27001:A.8.9"]
#   fix: Correct or remove the line.
#   bad:
#     broker-1.properties: |
#       log.retention.hour=72
#   good:
#     broker-1.properties: |
#       log.retention.hours=72
package kafvet.rules.config_ignored

import data.kafvet.lib

findings contains object.union_n([lib.at_line(line), describe(line), rename_field(line)]) if some line in input.lines

findings contains finding if {
	is_set(broker_racks)
	some consumer in lib.consumers
	rack := consumer.config["client.rack"]
	rack != ""
	not rack in broker_racks
	finding := object.union(lib.at_client(consumer, "client.rack"), {
		"message": sprintf("No broker is in rack %s, so client.rack has no effect.", [rack]),
		"detail": rack_list(broker_racks),
		"fix": "make it equal the broker.rack of the brokers nearby, if there are any",
	})
}

# The brokers' racks. It is undefined unless the inputs show every broker, and whether each has a rack.
broker_racks := {broker.rack | some broker in lib.brokers} if {
	count(lib.brokers) >= input.broker_count
	every broker in lib.brokers {
		shows_rack(broker)
	}
}

shows_rack(broker) if broker.rack

shows_rack(broker) if {
	not broker.managed
	not broker.origins["broker.rack"]
	not lib.resource(broker) in partly_seen
}

partly_seen contains gap.resource if {
	some gap in input.gaps
	not gap.key
}

misspelt_fix(key) := sprintf("remove the line; or stop the node, move its data there, and rename it to %s", [key]) if {
	key in {"log.dir", "log.dirs", "metadata.log.dir"}
} else := sprintf("rename it to %s", [key])

rack_list(racks) := "No broker sets broker.rack." if {
	count(racks) == 0
} else := sprintf("The brokers' racks are %s.", [concat(", ", racks)])

describe(line) := {
	"message": sprintf("%s is not a Kafka key, so the line does nothing.", [line.key]),
	"fix": object.get(line, "fix", misspelt_fix(line.detail)),
} if {
	line.problem == "misspelt"
}

# A vendor's broker has more keys, and so may a release that kafvet does not know.
describe(line) := {
	"message": sprintf("Kafka %s has no key %s, so the line does nothing.", [line.detail, line.key]),
	"fix": "remove the line, unless a plug-in reads it",
} if {
	line.problem == "no-such-key"
	line.detail == input.kafka.version
	object.get(input.kafka, "platform", "apache") in {"apache", "strimzi"}
}

describe(line) := {
	"message": sprintf("%s is a client's key, and does nothing in a node's file.", [line.key]),
	"fix": client_key_fix(line),
} if {
	line.problem == "client-key"
}

describe(line) := {
	"message": sprintf("%s has no effect, as the topic only compacts.", [lib.key_value(line)]),
	"fix": "remove the line; or, if even a key's latest record should expire, set cleanup.policy to compact,delete",
} if {
	line.problem == "compact-only"
}

describe(line) := {
	"message": sprintf("%s is a topic's key, and does nothing in a node's file.", [line.key]),
	"fix": topic_key_fix(line),
} if {
	line.problem == "topic-key"
}

describe(line) := {
	"message": sprintf("%s was removed in Kafka %s, so the line does nothing.", [line.key, line.detail]),
	"fix": "remove the line",
} if {
	line.problem == "removed"
}

describe(line) := {
	"message": sprintf("%s is new in Kafka %s, and does nothing in %s.", [line.key, line.detail, input.kafka.version]),
	"fix": "remove the line until you upgrade",
} if {
	line.problem == "too-new"
}

describe(line) := {"message": sprintf("Kafka misreads this line: %s.", [line.detail])} if line.problem == "garbled"

describe(line) := {"message": sprintf("This never reaches Kafka: %s.", [line.detail])} if line.problem == "overruled"

describe(line) := {
	"message": "The topic is declared a second time: one declaration is ignored, or each undoes the other.",
	"detail": sprintf("The one that is judged is at %s:%d.", [line.winner.file, line.winner.line]),
	"fix": "keep one of the two",
} if {
	line.problem == "contested"
}

describe(line) := {
	"severity": repeat_severity(line),
	"message": sprintf("%s is set again further down, so this line does nothing.", [line.key]),
	"detail": sprintf("Line %d wins.", [line.winner.line]),
	"fix": "keep one of the lines",
} if {
	line.problem == "repeated"
}

describe(line) := {
	"message": sprintf("%s has no effect: %s outranks it.", [lib.key_value(line), lib.winner_text(line)]),
	"fix": lib.outranked_fix(line),
} if {
	line.problem == "outranked"
	not line.harmless
}

describe(line) := {
	"message": sprintf("%s has no effect on this node: only %s acts on it.", [lib.key_value(line), line.detail]),
	"detail": winner_detail(line),
	"fix": unread_key_fix(line),
} if {
	line.problem == "unread"
	not line.harmless
}

rename_field(line) := {"rename": line.detail} if {
	line.problem in {"misspelt", "topic-key"}
	not line.fix
	line.detail
} else := {}

topic_key_fix(line) := sprintf("rename it to %s", [line.detail]) if {
	line.detail
} else := "set it on the topics instead"

client_key_fix(line) := sprintf("move it to the clients' configs; the broker's own key is %s", [line.detail]) if {
	line.detail
} else := "move it to the clients' configs"

repeat_severity(line) := "info" if {
	line.harmless
} else := "warning"

winner_detail(line) := sprintf("Node %s has %s.", [line.winner.node, lib.text(line.winner.value)]) if {
	line.winner
} else := ""

unread_key_fix(line) := "remove the line" if {
	line.reader == "zookeeper"
} else := "remove the line" if {
	line.key == "unclean.leader.election.enable"
	line.value == true
} else := sprintf("remove it or, if you mean it, set it for %s", [readers[line.reader]]) if {
	line.reader
} else := "remove it or, if you mean it, set it where it is read"

readers := {"controller": "the controller", "broker": "every broker"}
