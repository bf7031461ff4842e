package kafvet.lib

# METADATA
# description: |
#   The resource, detail and measure of a gate finding about some of a topic's cases. A case is a group of partitions
#   that the stop affects in the same way.
stop_impact(topic, cases) := {
	"resource": resource(topic),
	"detail": concat(" ", array.flatten([
		[partitions_detail(topic, ids)],
		_out_of_sync_detail(cases),
		_failed_disk_detail(cases),
	])),
	"measure": count(ids),
} if {
	ids := sort([id | some c in cases; some id in c.partitions])
}

_out_of_sync_detail(cases) := [sprintf("Not in sync: %s.", [node_list(names)]) |
	ids := {id | some c in cases; some id in c.waits_for}
	count(ids) > 0
	names := [format_int(id, 10) | some id in ids]
]

_failed_disk_detail(cases) := [sprintf("On node %d, %s has failed.", [disk.id, concat(" and ", disk.dirs)]) |
	some disk in _awaited_disks(cases)
]

_awaited_disks(cases) := [disk | some disk in input.run.failed_disks; disk.id in ids] if {
	ids := {id | some c in cases; some id in c.waits_for}
}

# METADATA
# description: |
#   The fix for cases that wait for replicas to catch up. It is the given fix, unless a replica may be on a failed disk,
#   which must be repaired first.
wait_or_repair_fix(cases, fix) := fix if {
	_awaited_disks(cases) == []
} else := concat("; ", [failed_disk_fix([disk.id | some disk in _awaited_disks(cases)]), "only then will waiting help"])

# METADATA
# description: The fix for failed disks on the brokers with these ids.
failed_disk_fix(ids) := concat(", ", [
	"mend or replace the disk and restart the broker",
	sprintf("or move its replicas with %s", [drain_command(ids)]),
])

# METADATA
# description: The command that plans how to move every replica off the brokers with these ids.
drain_command(ids) := sprintf("kafvet plan replicas --drain %s", [concat(",", [format_int(id, 10) | some id in ids])])

# METADATA
# description: Whether the stop takes the last in-sync replica of a case's partitions.
goes_offline(c) if {
	c.in_sync_taken > 0
	c.in_sync_left == 0
}

# METADATA
# description: The min ISR that the strictest of a topic's brokers enforces. If it is not known, the rule is unknown.
strictest_min_isr(topic) := value if {
	value := topic.strictest_min_isr
} else := setting(topic, "min.insync.replicas")

# METADATA
# description: The ids of the voters that are seen to keep up with the quorum's leader.
caught_up_voters(max_lag_seconds) := {voter.id |
	some voter in input.quorum.voters
	not voter.silent
	_keeps_up(voter, max_lag_seconds)
	not voter.id in {node.id | some node in input.nodes; node.state == "silent"}
}

_keeps_up(voter, _) if voter.id == input.quorum.leader

_keeps_up(voter, max_lag_seconds) if voter.lag_seconds < max_lag_seconds

# METADATA
# description: The ids of the voters whose lag the input does not show.
unmeasured_voters contains voter.id if {
	some voter in input.quorum.voters
	not voter.silent
	not voter.lag_seconds
	not voter.id == input.quorum.leader
}
