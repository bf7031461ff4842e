# METADATA
# title: Server logs cannot fill the disk
# description: |
#   A file appender is bounded if it rolls and something deletes the rolled files, or if logrotate empties its file.
#   Kafka's stock configs roll each hour and delete nothing. MaxBackupIndex does nothing on a DailyRollingFileAppender,
#   and log4j2's max counts only the files of one date. A limit on age counts as a bound, though a flood of errors can
#   outrun it: `by_size: true` demands one that holds at any rate.
# custom:
#   category: Logging
#   severity: warning
#   needs: [logging]
#   params: {by_size: false}
#   fix: Roll each file by size, and keep a fixed number. examples/logging has a config for each generation of log4j.
#   bad:
#     log4j.properties: |
#       log4j.rootLogger=INFO, server
#       log4j.appender.server=org.apache.log4j.DailyRollingFileAppender
#       log4j.appender.server.File=/var/log/kafka/server.log
#       log4j.appender.server.MaxBackupIndex=10
#   good:
#     log4j.properties: |
#       log4j.rootLogger=INFO, server
#       log4j.appender.server=org.apache.log4j.RollingFileAppender
#       log4j.appender.server.File=/var/log/kafka/server.log
#       log4j.appender.server.MaxFileSize=100MB
#       log4j.appender.server.MaxBackupIndex=10
package kafvet.rules.log_unbounded

import data.kafvet.lib

fixes := {
	"log4j": "use org.apache.log4j.RollingFileAppender, with MaxFileSize and MaxBackupIndex",
	"log4j2": "roll by size to a filePattern with %i and no date, or add a Delete action that matches",
}

findings contains finding if {
	some config in lib.log4j_files
	offenders := [appender | some appender in config.appenders; unbounded(appender)]
	count(offenders) > 0
	finding := {
		"resource": lib.logging_resource(config),
		"message": "Nothing bounds the size of the server logs: in time they fill the disk.",
		"detail": concat(" ", array.flatten([
			sprintf("Unbounded: %s.", [lib.short_list([appender.name | some appender in offenders])]),
			sort({sprintf("Note that %s.", [appender.idle]) | some appender in offenders}),
		])),
		"location": {"file": config.file, "line": offenders[0].line},
		"measure": count(offenders),
		"fix": fixes[config.kind],
	}
}

unknown contains item if {
	some config in lib.log4j_files
	some item in lib.log_gaps(config, "limit")
}

unknown contains {"resource": lib.logging_resource(config), "reason": reason} if {
	reason := "whether logrotate empties a log file depends on a lookup or a template"
	some config in lib.log4j_files
	some appender in config.appenders
	appender.rolls == "never"
	may_be_emptied(appender)
	not emptied(appender)
}

unknown contains {
	"resource": lib.logging_resource(config),
	"reason": "the input does not say what bounds a log file",
} if {
	some config in lib.log4j_files
	lib.log_gaps(config, "limit") == set()
	some appender in config.appenders
	not bounds_are_known(appender)
}

bounds_are_known(appender) if appender.rolls == "never"

bounds_are_known(appender) if {
	appender.rolls
	appender.limit
}

unbounded(appender) if {
	appender.rolls != "never"
	appender.limit == "none"
}

unbounded(appender) if {
	appender.rolls == "never"
	not may_be_emptied(appender)
}

unbounded(appender) if {
	lib.params.by_size
	appender.rolls != "size"
}

unbounded(appender) if {
	lib.params.by_size
	appender.limit == "age"
}

emptied(appender) if {
	some stanza in emptying_stanzas
	stanza.method
	some pattern in stanza.paths
	lib.path_matches(pattern, appender.path)
}

may_be_emptied(appender) if {
	some stanza in emptying_stanzas
	some pattern in stanza.paths
	may_match(pattern, appender.path)
}

may_match(pattern, path) := lib.name_matches(pattern, path) if {
	regex.match(`^[^/]|\$\{`, path)
} else := lib.name_matches(pattern, path) if {
	contains(pattern, "${")
} else := lib.path_matches(pattern, path)

emptying_stanzas contains stanza if {
	some config in input.logging
	some stanza in config.stanzas
	stanza.limit != "none"
	may_empty(stanza)
}

may_empty(stanza) if object.get(stanza, "method", "copytruncate") == "copytruncate"

may_empty(stanza) if {
	stanza.method == "move"
	stanza.restarts
}
