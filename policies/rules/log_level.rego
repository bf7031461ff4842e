# METADATA
# title: Loggers are at levels fit for production
# description: |
#   At DEBUG or TRACE the root, request, network and authorizer loggers (`busy`) write for every request. A level set
#   with kafka-configs.sh stays until the broker restarts, so on a running broker Kafka's other loggers count too,
#   unless a file that was read gives them that level, or Kafka has shipped them at DEBUG or TRACE (`stock`). A root
#   above INFO drops what is needed after an incident, and so does one that writes nowhere, as to /dev/null.
#   From Kafka 4, log4j 1's keys among a Strimzi resource's inline loggers set no level.
# custom:
#   category: Logging
#   severity: warning
#   uses: [logging, loggers]
#   params:
#     busy: [root, kafka.request.logger, kafka.network, org.apache.kafka.common.network, kafka.authorizer.logger]
#     stock: [kafka.controller, state.change.logger, kafka.producer.async.DefaultEventHandler]
#   fix: Set the logger to INFO, in the file or with kafka-configs.sh --entity-type broker-loggers.
#   bad:
#     log4j.properties: |
#       log4j.rootLogger=INFO, out
#       log4j.appender.out=org.apache.log4j.ConsoleAppender
#       log4j.logger.kafka.request.logger=DEBUG
#   good:
#     log4j.properties: |
#       log4j.rootLogger=INFO, out
#       log4j.appender.out=org.apache.log4j.ConsoleAppender
#       log4j.logger.kafka.request.logger=WARN
#       log4j.logger.kafka.controller=TRACE
package kafvet.rules.log_level

import data.kafvet.lib

verbose := {"ALL", "TRACE", "DEBUG"}

quiet_levels := {"WARN", "ERROR", "FATAL", "OFF"}

steps_from_info := {"ALL": 2, "TRACE": 2, "DEBUG": 1, "WARN": 1, "ERROR": 2, "FATAL": 3, "OFF": 4}

too_quiet := "The root logger is above INFO: loggers with no level of their own leave no record of what led to a fault."

findings contains finding if {
	some config in lib.log4j_files
	some logger in busy_loggers(config)
	logger.level in verbose
	finding := in_file(config, logger, "A busy logger is at DEBUG or TRACE: it slows the broker, and floods its logs.")
}

findings contains in_file(config, config.loggers[0], too_quiet) if {
	some config in lib.log4j_files
	config.loggers[0].level in quiet_levels
}

findings contains {
	"resource": lib.logging_resource(config),
	"key": "appenders",
	"message": "The root logger writes nowhere: loggers with no appender of their own leave no record, even of errors.",
	"location": {"file": config.file, "line": root.line},
	"fix": sprintf("give the root logger an appender that %s defines, for a real file or the console", [config.file]),
} if {
	some config in lib.log4j_files
	root := config.loggers[0]
	root.writes == []
	not _is_quiet(root)
	lib.log_gaps(config, "") == set()
}

findings contains {
	"resource": lib.logging_resource(config),
	"key": "log4j-keys",
	"message": "The inline loggers have log4j 1's keys, which set no level on Kafka 4.",
	"detail": "log4j2 ignores such a key up to 2.24. From 2.25, which Kafka 4.0.2 has, it refuses the whole config.",
	"measure": count(config.log4j_key_lines),
	"location": {"file": config.file, "line": config.log4j_key_lines[0]},
	"fix": "replace kafka.root.logger.level with rootLogger.level, and log4j.* with logger.ID.name and logger.ID.level",
} if {
	some config in lib.log4j_files
	config.log4j_key_lines
}

findings contains finding if {
	some config in input.logging
	config.kind == "live"
	raised := [logger | some logger in config.loggers; left_verbose(config, logger)]
	count(raised) > 0
	finding := on_broker(config, raised, "A running broker logs at DEBUG or TRACE: that slows it, and floods its logs.")
}

findings contains on_broker(config, [config.loggers[0]], too_quiet) if {
	some config in input.logging
	config.kind == "live"
	config.loggers[0].level in quiet_levels
}

unknown contains item if {
	some config in lib.log4j_files
	some item in lib.log_gaps(config, "")
}

unknown contains item if {
	some config in lib.log4j_files
	some logger in busy_loggers(config)
	not logger.level
	some item in lib.log_gaps(config, "level")
}

unknown contains item if {
	some config in lib.log4j_files
	root := config.loggers[0]
	not root.writes
	some item in lib.log_gaps(config, "writes")
}

unknown contains {"resource": lib.resource(node), "reason": "the broker does not answer"} if {
	"loggers" in input.observed
	some node in input.nodes
	node.state == "silent"
	"broker" in node.roles
}

_is_quiet(logger) if logger.level in quiet_levels

# The loggers that decide the levels of params.busy and of their descendants.
busy_loggers(config) := {lib.level_source(config, name) | some name in lib.params.busy} | {logger |
	some logger in config.loggers
	not logger.inherits
	within(logger, lib.params.busy)
}

within(logger, names) if {
	some name in names
	lib.logger_within(logger.name, name)
}

left_verbose(config, logger) if {
	logger.level in verbose
	logger in busy_loggers(config)
}

left_verbose(_, logger) if {
	logger.level in verbose
	within(logger, ["kafka", "org.apache.kafka"])
	not within(logger, lib.params.stock)
	not logger.level in {lib.level_source(file, logger.name).level | some file in lib.log4j_files}
}

in_file(config, logger, message) := {
	"resource": lib.logging_resource(config),
	"message": message,
	"detail": level_detail(logger),
	"measure": steps_from_info[logger.level],
	"location": {"file": config.file, "line": logger.line},
	"fix": sprintf("set %s to %s in %s", [logger.name, usual_level(logger), config.file]),
}

on_broker(config, loggers, message) := {
	"resource": {"kind": "node", "name": config.node},
	"message": message,
	"detail": sprintf("%s.", [lib.short_list([sprintf("%s is at %s", [l.name, l.level]) | some l in loggers])]),
	"measure": sum([steps_from_info[l.level] | some l in loggers]),
	"command": array.flatten([
		["kafka-configs.sh", "--alter", "--entity-type", "broker-loggers", "--entity-name", config.node],
		lib.comma_option("--add-config", [sprintf("%s=%s", [l.name, usual_level(l)]) |
			some l in loggers
			not contains(l.name, "$")
		]),
		# Kafka 3's tool refuses to set a name that contains $. Deleting it makes the logger inherit its parent's level.
		lib.comma_option("--delete-config", [l.name | some l in loggers; contains(l.name, "$")]),
	]),
}

level_detail(logger) := sprintf("%s has no valid level, and so is at %s.", [logger.name, logger.level]) if {
	logger.fallback
} else := sprintf("%s is at %s.", [logger.name, logger.level])

usual_level(logger) := "WARN" if {
	logger.name in {"kafka.request.logger", "kafka.network.RequestChannel$"}
} else := "INFO"
