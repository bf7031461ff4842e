package kafvet.lib

# METADATA
# description: The log4j and log4j2 files.
log4j_files := [config | some config in input.logging; config.kind in {"log4j", "log4j2"}]

# METADATA
# description: A logging config's file, as a finding's resource.
logging_resource(config) := {"kind": "file", "name": config.file}

# METADATA
# description: Whether a logger name equals ancestor, or is one of its descendants.
logger_within(name, ancestor) if startswith(concat("", [name, "."]), concat("", [ancestor, "."]))

# METADATA
# description: The logger that handles a name, which is its closest ancestor in the list, or else the root.
logger_for(loggers, name) := logger if {
	[_, index] := max({[count(l.name), i] | some i, l in loggers; logger_within(name, l.name)})
	logger := loggers[index]
} else := loggers[0]

# METADATA
# description: The logger in a config that decides the level for a name.
level_source(config, name) := logger_for([logger | some logger in config.loggers; not logger.inherits], name)

# METADATA
# description: An unknown for each of a config's gaps that is about the given field, or about the whole file.
log_gaps(config, key) := {{"resource": gap.resource, "reason": gap.reason} |
	some gap in input.gaps
	gap.resource == logging_resource(config)
	object.get(gap, "key", key) == key
}

# METADATA
# description: The last part of a path.
base_name(path) := regex.replace(path, `.*/`, "")

# METADATA
# description: Whether a logrotate pattern matches a path.
path_matches(pattern, path) := glob.match(_plain_glob(pattern), ["/"], path)

# METADATA
# description: Whether the last part of a logrotate pattern matches the last part of a path.
name_matches(pattern, path) := path_matches(base_name(pattern), base_name(path))

# A glob that does not compile is an error. So this keeps only * and ?, and turns a character class into ?.
_plain_glob(pattern) := regex.replace(regex.replace(pattern, `\[[^\]]+\]`, "?"), `[\[\]{}\\]`, `\$0`)

# METADATA
# description: Joins up to three names with commas. A longer list becomes "a, b and 2 more".
short_list(items) := concat(", ", items) if {
	count(items) <= 3
} else := sprintf("%s and %d more", [concat(", ", array.slice(items, 0, 2)), count(items) - 2])
