package kafvet.lib

# METADATA
# description: |
#   Whether a group has no active consumers. Consumers that assign themselves partitions, as Flink's do, are not members
#   of the group, so only their commits reveal them.
group_inactive(group) if {
	group.state == "empty"
	object.get(group, ["window", "rates", "consumed_per_second"], 0) == 0
}

# METADATA
# description: Whether a group has records to read, and no one to read them.
group_stopped(group) if {
	group_inactive(group)
	group.backlog > 0
}

# METADATA
# description: A sentence for each limit of consumer-lag that a group exceeds.
lag_reasons(limits, group) := array.concat(
	[_over_age(group.oldest, most) | most := group_limit(limits, group, "max_seconds"); group.oldest.value > most],
	[_over_count(group.window, most) | most := group_limit(limits, group, "max_records"); group.window.lowest_lag > most],
)

_over_age(oldest, most) := concat(" ", array.concat(
	[sprintf("A record in %s has waited %s (max_seconds is %v).", [oldest.partition, duration(oldest.value), most])],
	[sprintf("An open transaction at offset %d holds up read_committed consumers.", [offset]) | offset := oldest.held_at],
))

_over_count(window, most) := sprintf(
	"Its lag was %d or more all through %s (max_records is %v).",
	[window.lowest_lag, duration(window.seconds), most],
)

# METADATA
# description: Whether a group's commit has not moved for at least the min_window of consumer-stalled.
group_stalled(limits, group) if group.still.value >= group_limit(limits, group, "min_window")

# METADATA
# description: Why the input cannot tell whether a group is stalled. It is undefined if the input can.
stall_unknown_reason(limits, group) := reason if {
	group.backlog > 0
	object.get(group, ["still", "value"], 0) >= group.window.seconds
	min_window := group_limit(limits, group, "min_window")
	reason := sprintf("a commit never moved, but the sample is shorter than min_window; try --sample %vs", [min_window])
} else := txn_marker_reason if {
	group.maybe_still.value >= min([group_limit(limits, group, "min_window"), group.window.seconds])
}

# METADATA
# description: Why a group's lag is not known. It is undefined if every assigned partition has a commit.
uncommitted_reason(group) := sprintf("%s owns %s, with up to %s, and has never committed there", [
	group.uncommitted.member,
	_partition_summary(group.uncommitted),
	counted(group.uncommitted.value, "record"),
])

# METADATA
# description: |
#   A sentence about a commit that is far past the end of its log, or undefined if there is none. A few offsets prove
#   nothing, because a new leader's high watermark can trail the old leader's. "Far" means over 100 offsets or, in a
#   short log, over both 10 and the log's length.
past_end_detail(group) := sprintf("Its commit is past the log's end in %s, by up to %s.", [
	_partition_summary(group.past_end),
	counted(group.past_end.value, "record"),
]) if {
	group.past_end.value > min([100, max([10, group.past_end.end])])
}

# METADATA
# description: The reason to give when the unread offsets may be transaction markers and not records.
txn_marker_reason := concat(" ", [
	"the few offsets that were not read may all be transaction markers;",
	"with Read on the topic, and a recent producer, kafvet can often tell",
])

# METADATA
# description: A sentence that says where a group's commit has stopped moving, and for how long.
stall_detail(still) := sprintf("%s has not moved its commit in %s for %s.", [
	object.get(still, "member", "It"),
	_partition_summary(still),
	duration(still.value),
])

# METADATA
# description: A sentence that says where a group has lost records, and how many.
loss_detail(lost) := sprintf("Its commit is behind the log's start in %s, by up to %s.", [
	_partition_summary(lost),
	counted(lost.value, "record"),
])

_partition_summary(worst) := worst.partition if {
	worst.partitions == 1
} else := sprintf("%s and %s", [worst.partition, counted(worst.partitions - 1, "other partition")])

# METADATA
# description: Seconds as text, in the largest unit that gives at least 2, rounded down.
duration(seconds) := counted(floor(seconds / 86400), "day") if {
	seconds >= 2 * 86400
} else := counted(floor(seconds / 3600), "hour") if {
	seconds >= 2 * 3600
} else := counted(floor(seconds / 60), "minute") if {
	seconds >= 2 * 60
} else := counted(seconds, "second")

# METADATA
# description: Each group's status, for `kafvet lag`, under the limits params.lag and params.stall.
group_statuses := [object.union({"name": group.name}, _status(group)) | some group in input.groups]

_status(group) := {"status": "data-loss", "notes": [loss_detail(group.lost)]} if {
	group.lost
} else := {"status": "data-loss"} if {
	past_end_detail(group)
} else := {"status": "stalled", "notes": [stall_detail(group.still)]} if {
	group_stalled(params.stall, group)
} else := {"status": "stopped"} if {
	group_stopped(group)
} else := {"status": "lagging", "notes": array.concat(reasons, _caveats(group))} if {
	reasons := array.concat(lag_reasons(params.lag, group), [_one_sample_note(group) | not group.oldest])
	reasons != []
} else := {"status": "unknown"} if {
	true in {object.get(group, "incomplete", false), group.name in _with_unreadable_age}
} else := {"status": "unknown", "notes": _caveats(group)} if {
	group.uncommitted
} else := {"status": "ok", "notes": array.concat([note | note := _one_sample_note(group)], _caveats(group))}

_with_unreadable_age contains gap.resource.name if {
	some gap in input.gaps
	gap.key == "seconds"
	gap.cause == "unreadable"
}

# A large lag may be only a moment's traffic, so one sample makes a group lagging only if the age is not known.
_one_sample_note(group) := sprintf("Its lag is over max_records (%v); --sample shows whether it stays so.", [most]) if {
	not group.window
	most := group_limit(params.lag, group, "max_records")
	group.backlog > most
}

_caveats(group) := array.flatten([
	[sprintf("It may be stalled: %s.", [reason]) | reason := stall_unknown_reason(params.stall, group)],
	[sprintf("It may be stuck on its first record: %s.", [reason]) | reason := uncommitted_reason(group)],
	[sprintf("It may have lost records: %s.", [txn_marker_reason]) | group.maybe_lost],
])
