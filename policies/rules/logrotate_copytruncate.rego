# METADATA
# title: logrotate does not move a file that Kafka has open
# description: |
#   log4j does not notice that its file has been moved, and no signal makes it open a new one. The broker writes on in
#   the moved file, and once that is compressed or deleted the lines are lost while the disk stays taken. A stanza that
#   takes in only files that log4j has already rolled, or that restarts Kafka, does no such harm.
# custom:
#   category: Logging
#   severity: warning
#   needs: [logrotate]
#   fix: Add copytruncate to the stanza, or remove it and let log4j roll and delete the files.
#   bad:
#     kafka.logrotate: |
#       /var/log/kafka/*.log {
#           daily
#           rotate 7
#       }
#   good:
#     kafka.logrotate: |
#       /var/log/kafka/*.log {
#           daily
#           rotate 7
#           copytruncate
#       }
package kafvet.rules.logrotate_copytruncate

import data.kafvet.lib

findings contains finding if {
	some config in input.logging
	some stanza in config.stanzas
	stanza.method == "move"
	count(open_patterns(stanza)) > 0
	finding := {
		"resource": lib.logging_resource(config),
		"message": "logrotate moves a file that Kafka holds open: what the broker writes from then on is lost.",
		"detail": sprintf("It rotates %s.", [lib.short_list(open_patterns(stanza))]),
		"measure": count(open_patterns(stanza)),
		"location": {"file": config.file, "line": stanza.line},
		"fix": "add copytruncate to the stanza, or remove it and let log4j roll and delete the files",
	}
}

unknown contains item if {
	some config in input.logging
	some stanza in config.stanzas
	not stanza.method
	count(open_patterns(stanza)) > 0
	some item in lib.log_gaps(config, "method")
}

open_patterns(stanza) := [pattern | not stanza.restarts; some pattern in stanza.paths; is_open(pattern)]

# A rolled file has a date or a number in its name.
is_open(pattern) if regex.match(`^[^\d\[?]*(\.log|\.out|\})$`, lib.base_name(pattern))

is_open(pattern) if {
	some name in open_files
	lib.name_matches(pattern, name)
}

open_files contains name if {
	some name in [
		"server.log", "controller.log", "state-change.log", "kafka-request.log", "kafka-authorizer.log",
		"log-cleaner.log", "kafkaServer.out", "kafkaServer-gc.log",
	]
}

open_files contains appender.path if {
	some config in lib.log4j_files
	some appender in config.appenders
}
