package kafvet.lib

# METADATA
# description: |
#   A sentence that says what the running cluster would lose if a topic were deleted (key is ""), or if one of its keys
#   changed. It is "" if the review has no running cluster, or the topic does not exist there.
at_stake(topic, key) := sprintf("At stake%s: %s.", [_on_cluster(stake), concat("; ", parts)]) if {
	stake := input.run.stakes[topic.name]
	parts := array.concat([_data_at_stake(stake, key)], [readers | readers := _readers(stake.groups)])
} else := ""

_on_cluster(stake) := sprintf(" on cluster %s", [stake.cluster]) if {
	stake.cluster
} else := ""

_data_at_stake(stake, key) := size(stake.bytes) if {
	key == ""
} else := sprintf("%s of its %s", [size(stake.over_limit), size(stake.bytes)]) if {
	key == "retention.bytes"
} else := sprintf("up to %s", [size(stake.bytes)]) if {
	stake.bytes
} else := "its records, whose size was not read"

_readers(groups) := "no consumer group reads it" if {
	groups == []
} else := sprintf("group %s reads it", groups) if {
	count(groups) == 1
} else := sprintf("groups %s read it", [concat(", ", groups)]) if {
	count(groups) <= 5
} else := sprintf("groups %s and %d more read it", [concat(", ", array.slice(groups, 0, 4)), count(groups) - 4])
