# METADATA
# title: Server logs are not written among the data
# description: |
#   log.dirs is where Kafka keeps its partitions, whatever the name suggests. Server logs that grow there take the
#   data's disk, and a job that clears out old *.log files takes the segments too. Where a path starts with
#   ${kafka.logs.dir}, which the broker's LOG_DIR sets, the rule is unknown.
# custom:
#   category: Logging
#   severity: warning
#   needs: [logging, nodes]
#   fix: Write the server logs to a folder outside log.dirs and metadata.log.dir, best on another disk.
#   bad:
#     broker-1.properties: |
#       log.dirs=/data/kafka
#     log4j.properties: |
#       log4j.rootLogger=INFO, server
#       log4j.appender.server=org.apache.log4j.RollingFileAppender
#       log4j.appender.server.File=/data/kafka/server.log
#   good:
#     broker-1.properties: |
#       log.dirs=/data/kafka
#     log4j.properties: |
#       log4j.rootLogger=INFO, server
#       log4j.appender.server=org.apache.log4j.RollingFileAppender
#       log4j.appender.server.File=/var/log/kafka/server.log
package kafvet.rules.log_shares_data_dir

import data.kafvet.lib

findings contains finding if {
	some config in input.logging
	inside := [[log_path, dir] |
		some log_path in log_paths(config)
		some dir in data_dirs
		startswith(clean_path(log_path.path), clean_path(dir))
	]
	[log_path, dir] := inside[0]
	finding := {
		"resource": lib.logging_resource(config),
		"message": "Server logs are written in a data folder: they can fill its disk, and stop the broker.",
		"detail": sprintf("%s is inside %s.", [log_path.path, dir]),
		"measure": count(inside),
		"location": {"file": config.file, "line": log_path.line},
		"fix": "write the server logs outside log.dirs and metadata.log.dir",
	}
}

unknown contains {"resource": lib.logging_resource(config), "reason": reason} if {
	reason := "the folder of the server logs is set when the broker starts, as by LOG_DIR"
	some config in lib.log4j_files
	some appender in config.appenders
	not folder_is_known(appender)
}

unknown contains item if {
	some config in lib.log4j_files
	some item in lib.log_gaps(config, "")
}

log_paths(config) := array.concat(
	[{"path": appender.path, "line": appender.line} | some appender in config.appenders],
	[{"path": path, "line": stanza.line} | some stanza in config.stanzas; some path in stanza.paths],
)

data_dirs contains dir if {
	some node in input.nodes
	some key in ["log.dirs", "metadata.log.dir"]
	some dir in array.flatten([lib.setting(node, key)])
	dir != ""
}

folder_is_known(appender) if regex.match(`^([A-Za-z]:)?[/\\]([^$]*/)?[^/]*$`, appender.path)

# If no data folder starts with the path's fixed prefix, no variable after that prefix can lead into one.
folder_is_known(appender) if {
	fixed := regex.find_n(`^/[^$]*`, appender.path, 1)[0]
	every dir in data_dirs {
		not startswith(clean_path(dir), fixed)
	}
}

clean_path(path) := regex.replace(regex.replace(concat("", [path, "/"]), `[/\\](\.?[/\\])*`, "/"), `[^/]+/\.\./`, "")
