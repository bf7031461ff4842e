package kafvet.lib

# METADATA
# description: A consumer group, as a finding's resource.
group_resource(group) := {"kind": "group", "name": group.name}

# METADATA
# description: An unknown for each group whose input lacks a figure. The key is "seconds", "start" or "members".
group_gaps(key) := {{"resource": gap.resource, "reason": gap.reason} |
	some gap in input.gaps
	gap.resource.kind == "group"
	gap.key == key
}

# METADATA
# description: |
#   The value of a rule's limit for a group, at the time when the cluster was read. The first override that applies and
#   sets the limit wins. Without one, the rule's own parameter does.
group_limit(limits, group, name) := array.concat(overridden, [limits[name]])[0] if {
	overridden := [override[name] |
		some override in limits.overrides
		_matches_group(override, group)
		_in_force(override)
	]
}

_matches_group(override, _) if not is_array(object.get(override, "groups", null))

_matches_group(override, group) if {
	some pattern in override.groups
	glob.match(sprintf("%v", [pattern]), null, group.name)
}

_in_force(override) if not is_string(object.get(override, "timezone", null))

_in_force(override) if {
	is_string(override.timezone)
	now := [time.parse_rfc3339_ns(input.collected_at), override.timezone]
	[from, to] := _hour_range(override)
	some day in _start_days(now, from, to)
	_on_day(override, day)
}

_hour_range(override) := split(override.hours, "-") if {
	is_string(override.hours)
} else := ["00:00", "24:00"]

# An hour range that crosses midnight belongs to the day on which it starts.
_start_days(now, from, to) := [_day(now)] if {
	_clock(now) >= from
	true in {_clock(now) < to, to < from}
} else := [_day_before[_day(now)]] if {
	_clock(now) < to
	to < from
}

_clock(now) := sprintf("%02d:%02d", array.slice(time.clock(now), 0, 2))

_day(now) := lower(substring(time.weekday(now), 0, 3))

_day_before := {"mon": "sun", "tue": "mon", "wed": "tue", "thu": "wed", "fri": "thu", "sat": "fri", "sun": "sat"}

_on_day(override, _) if not is_array(object.get(override, "days", null))

_on_day(override, day) if day in override.days
