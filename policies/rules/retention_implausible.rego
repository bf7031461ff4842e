# METADATA
# title: Retention is what was meant
# description: |
#   Kafka accepts retention.ms=7 as readily as seven days, and then deletes every record at its next check. The rule
#   reports values that look like days, hours, minutes or seconds written as milliseconds, or the other way round. It
#   also reports a retention.bytes under one segment, which cannot be kept to, and committed offsets that expire long
#   before the records do, after which a group that was stopped starts over or skips to the end.
# custom:
#   category: Durability
#   severity: warning
#   uses: [nodes, topics]
#   controls: ["ISO27001:A.8.9"]
#   fix: Write the retention in the key's own unit, or waive the finding if the value is meant.
#   bad:
#     broker-*.properties: |
#       log.retention.ms=7
#   good:
#     broker-*.properties: |
#       log.retention.ms=604800000
package kafvet.rules.retention_implausible

import data.kafvet.lib

smallest_segment := 1048576

largest_segment := 2147483647

week_in_minutes := 10080

ten_years_in_seconds := 316224000

topic_keys := {"age": "retention.ms", "size": "retention.bytes", "segment": "segment.bytes"}

broker_keys := {"age": "log.retention.ms", "size": "log.retention.bytes", "segment": "log.segment.bytes"}

# A topic is judged by what it sets itself. What it inherits is reported once, on the brokers.
topics := [topic | some topic in array.concat(with_odd_age, with_small_size); not only_compacts(topic)]

with_odd_age := array.concat(setting_below(topic_keys.age, 60000), [topic |
	some topic in setting_below(topic_keys.age, ten_years_in_seconds)
	topic.config[topic_keys.age] % 86400 == 0
])

with_small_size := setting_below(topic_keys.size, largest_segment)

setting_below(key, limit) := [topic | some topic in kafvet.where(input.topics, ["config", key], {">": 0, "<": limit})]

findings contains object.union(finding, {"resource": lib.resource(topic)}) if {
	some topic in topics
	some finding in implausible_limits(topic, topic_keys)
}

findings contains object.union(finding, {"resource": lib.setting_owner(node, finding.key)}) if {
	some node in lib.brokers
	object.get(node.config, "log.cleanup.policy", []) != ["compact"]
	some finding in (implausible_limits(node, broker_keys) | too_long(node))
}

findings contains object.union(finding, {"resource": lib.setting_owner(node, finding.key)}) if {
	some node in lib.brokers
	some finding in offsets_expire_early(node)
}

# Every broker has a retention, so one that is not seen is unknown.
unknown contains never if {
	some node in lib.brokers
	not node.config[broker_keys.age]
	never := kafvet.missing(lib.resource(node), broker_keys.age)
}

# Any other retention value is unknown only if it is set and the inputs do not show it.
unknown contains {"resource": gap.resource, "reason": gap.reason} if {
	some gap in input.gaps
	gap.key in {topic_keys.age, topic_keys.size, broker_keys.size, "offsets.retention.minutes"}
	gap.resource.kind in {"topic", "node"}
}

implausible_limits(owner, keys) := union({
	mistaken_unit(owner, keys.age),
	too_few_bytes(owner, keys.size),
	under_a_segment(owner, keys),
})

only_compacts(topic) if object.get(topic, ["config", "cleanup.policy"], inherited_policy) == ["compact"]

inherited_policy := object.get(input, ["topic_defaults", "cleanup.policy"], [])

mistaken_unit(owner, key) := {finding |
	ms := owner.config[key]
	ms > 0
	ms < ten_years_in_seconds # a larger value is plausible only as milliseconds
	likely := likely_units(ms)
	finding := {
		"message": sprintf("Records are deleted after %s: the value looks like %s, but Kafka reads it as milliseconds.", [
			duration_text(ms),
			concat(" or ", likely),
		]),
		"key": key,
		"fix": sprintf("write it in milliseconds: %s", [unit_fixes(key, ms, likely)]),
	}
}

# The largest unit comes first, because that choice deletes nothing by mistake.
likely_units(ms) := [unit | some unit in ["days", "hours", "minutes", "seconds"]; could_be(unit, ms)] if {
	ms < 60000
	ms % 1000 != 0
} else := ["seconds"] if {
	ms % 86400 == 0 # whole days if read as seconds, and not whole minutes if read as milliseconds
	ms % 60000 != 0
}

could_be("days", n) if n <= 3660

could_be("hours", n) if n % 24 == 0

could_be("minutes", n) if n % 1440 == 0

could_be("seconds", n) if n % 60 == 0

could_be("seconds", n) if n > 3660

unit_ms := {"days": 86400000, "hours": 3600000, "minutes": 60000, "seconds": 1000}

unit_fixes(key, n, likely) := concat(", or ", [sprintf("%s=%d for %s", [key, n * unit_ms[unit], unit]) |
	some unit in likely
])

duration_text(ms) := sprintf("%d ms", [ms]) if {
	ms < 10000
} else := lib.duration(floor(ms / 1000))

# Seconds are recognized only in log.retention.hours. A week in seconds, read as minutes, is a plausible 420 days.
too_long(node) := {finding |
	origin := node.origins["log.retention.ms"]
	origin.written > 0
	unit := likely_smaller_unit(origin.key, origin.written)
	finding := {
		"message": sprintf("Records are kept for years: the value looks like %s, and its key has a larger unit.", [unit]),
		"key": "log.retention.ms",
		"fix": sprintf("if %s are meant, which deletes older records, set log.retention.ms=%d", [
			unit,
			origin.written * object.get(unit_ms, unit, 1),
		]),
	}
}

likely_smaller_unit(key, n) := "milliseconds" if {
	key in {"log.retention.hours", "log.retention.minutes"}
	n % 3600000 == 0
} else := "seconds" if {
	key == "log.retention.hours"
	n % 86400 == 0
}

under_a_segment(owner, keys) := {finding |
	bytes := owner.config[keys.size]
	bytes >= smallest_segment
	bytes < largest_segment
	segment := lib.setting(owner, keys.segment)
	bytes < segment
	finding := {
		"message": sprintf("Only whole segments are deleted, so a partition can grow to %s, past its limit.", [
			lib.size(segment),
		]),
		"key": keys.size,
		"fix": sprintf("raise %s or, if the older records may go, lower %s to well under it", [keys.size, keys.segment]),
	}
}

# Smaller segments are no fix here, because only the large segment keeps the records from being deleted.
too_few_bytes(owner, key) := {finding |
	bytes := owner.config[key]
	bytes > 0
	bytes < smallest_segment
	finding := {
		"message": "Nearly every segment is deleted once it is full: the value looks like a larger unit than bytes.",
		"key": key,
		"fix": sprintf("raise %s to the intended size, in bytes", [key]),
	}
}

# Kafka's default of a week is left alone, however long the records are kept.
offsets_expire_early(node) := {finding |
	minutes := node.config["offsets.retention.minutes"]
	minutes < week_in_minutes
	outlasts(lib.setting(node, "log.retention.ms"), minutes * 60000)
	finding := {
		"message": sprintf("A group that is stopped for %s loses its position, long before its records are deleted.", [
			lib.duration(minutes * 60),
		]),
		"key": "offsets.retention.minutes",
		"want": week_in_minutes,
	}
}

outlasts(records_ms, _) if records_ms < 0

outlasts(records_ms, offsets_ms) if records_ms >= 4 * offsets_ms
