# METADATA
# title: State-change, controller and authorizer logs have their own files
# description: |
#   One election writes lines for every partition, and one denied client a line for every try. In the server log they
#   push out all else, and a logger that is additive writes them there as well as in its own file. A config that writes
#   no files, as in a container, is left alone. On KRaft the controller logs as org.apache.kafka.controller, and on
#   ZooKeeper as kafka.controller.
# custom:
#   category: Logging
#   severity: info
#   needs: [logging]
#   fix: Give each of these loggers an appender of its own, and set its additivity to false.
#   bad:
#     log4j.properties: |
#       log4j.rootLogger=INFO, server
#       log4j.appender.server=org.apache.log4j.RollingFileAppender
#       log4j.appender.server.File=/var/log/kafka/server.log
#   good:
#     log4j.properties: |
#       log4j.rootLogger=INFO, stdout
#       log4j.appender.stdout=org.apache.log4j.ConsoleAppender
#       log4j.logger.state.change.logger=INFO, state
#       log4j.additivity.state.change.logger=false
#       log4j.appender.state=org.apache.log4j.RollingFileAppender
#       log4j.appender.state.File=/var/log/kafka/state-change.log
#       log4j.logger.org.apache.kafka.controller=INFO, controller
#       log4j.additivity.org.apache.kafka.controller=false
#       log4j.appender.controller=org.apache.log4j.RollingFileAppender
#       log4j.appender.controller.File=/var/log/kafka/controller.log
#       log4j.logger.kafka.authorizer.logger=INFO, authorizer
#       log4j.additivity.kafka.authorizer.logger=false
#       log4j.appender.authorizer=org.apache.log4j.RollingFileAppender
#       log4j.appender.authorizer.File=/var/log/kafka/kafka-authorizer.log
package kafvet.rules.log_separation

import data.kafvet.lib

findings contains finding if {
	some config in judged_configs
	mixed := [name | some name in watched_loggers(config); own_appenders(config, name) == set()]
	count(mixed) > 0
	finding := {
		"resource": lib.logging_resource(config),
		"message": "Some logs have no appender of their own: a burst of them buries the server log, or they are lost.",
		"detail": sprintf("Loggers: %s.", [concat(", ", mixed)]),
		"measure": count(mixed),
		"location": {"file": config.file, "line": lib.logger_for(config.loggers, mixed[0]).line},
		"fix": "give each an appender of its own, and set its additivity to false",
	}
}

findings contains finding if {
	some config in judged_configs
	doubled := [name | some name in watched_loggers(config); written_twice(config, name)]
	count(doubled) > 0
	finding := {
		"resource": lib.logging_resource(config),
		"message": "Some logs are written twice, which doubles what they cost.",
		"detail": sprintf("Loggers: %s.", [concat(", ", doubled)]),
		"measure": count(doubled),
		"location": {"file": config.file, "line": lib.logger_for(config.loggers, doubled[0]).line},
		"fix": "give each only an appender of its own, and set its additivity to false",
	}
}

unknown contains item if {
	some config in lib.log4j_files
	some item in lib.log_gaps(config, "")
}

unknown contains item if {
	some config in judged_configs
	some name in array.concat(watched_loggers(config), ["kafka.server"])
	not appenders_of(config, name)
	some item in lib.log_gaps(config, "writes")
}

judged_configs contains config if {
	some config in lib.log4j_files
	count(config.appenders) > 0
	lib.log_gaps(config, "") == set()
}

watched_loggers(config) := [name |
	some name in ["state.change.logger", controller_logger(config), "kafka.authorizer.logger"]
	object.get(lib.level_source(config, name), "level", "") != "OFF"
]

# Kafka 4 has neither log4j 1 nor ZooKeeper. If the mode is not known, infer it from the loggers that the file sets up.
controller_logger(config) := "kafka.controller" if {
	input.kafka.mode == "zookeeper"
} else := "kafka.controller" if {
	config.kind == "log4j"
	not input.kafka.mode
	own_appenders(config, "kafka.controller") != set()
} else := "org.apache.kafka.controller"

appenders_of(config, name) := lib.logger_for(config.loggers, name).writes

own_appenders(config, name) := {appender | some appender in appenders; not appender in server_appenders} if {
	appenders := appenders_of(config, name)
	server_appenders := appenders_of(config, "kafka.server")
}

file_appenders(config, name) := [reached |
	some reached in appenders_of(config, name)
	some appender in config.appenders
	appender.name == reached
]

written_twice(config, name) if {
	own_appenders(config, name) != set()
	count(file_appenders(config, name)) > 1
	some file in file_appenders(config, name)
	file in appenders_of(config, "kafka.server")
}

written_twice(config, name) if {
	count({file | some file in file_appenders(config, name)}) < count(file_appenders(config, name))
}
