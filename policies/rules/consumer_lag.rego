# METADATA
# title: Consumer groups keep up
# description: |
#   A group is behind if its oldest unread record is over max_seconds old or, with --sample, if its lag is over
#   max_records all through the window. One look at a count would mislead: a busy topic takes thousands of records
#   between two commits. overrides sets other limits for some groups and [times of day](lag.md#limits).
# custom:
#   category: Clients and lag
#   transient: true
#   severity: warning
#   needs: [groups]
#   uses: [window, topics]
#   params: {max_records: 10000, max_seconds: 300, overrides: []}
#   fix: >-
#     See which partitions are behind with kafvet lag --partitions. If all are, add consumers or speed up their work;
#     if one is, look for a hot key or a slow member.
#   bad:
#     live.yaml: |
#       groups:
#         - name: billing
#           partitions: [{topic: orders, id: 0, member: app@10.0.0.7, committed: 500, end: 9000, seconds: 1200}]
#   good:
#     live.yaml: |
#       groups:
#         - name: billing
#           partitions: [{topic: orders, id: 0, member: app@10.0.0.7, committed: 8900, end: 9000, seconds: 3}]
package kafvet.rules.consumer_lag

import data.kafvet.lib

findings contains object.union(finding, advice(group)) if {
	some group in input.groups
	reasons := lib.lag_reasons(lib.params, group)
	reasons != []
	finding := {"resource": lib.group_resource(group), "detail": concat(" ", reasons), "measure": group.backlog}
}

unknown contains object.union(item, {"reason": concat("", [reason_prefix(item.resource.name), item.reason])}) if {
	some item in lib.group_gaps("seconds")
}

unknown contains {"resource": lib.group_resource(group), "reason": lib.uncommitted_reason(group)} if {
	some group in input.groups
}

reason_prefix(name) := object.get(_reason_prefixes, name, "")

_sample_text(group) := sprintf("in the latest listing, and %s", [group.trend]) if {
	group.trend
} else := "in this one sample"

# A comprehension is built once, where a set or object rule may be built again at each look-up.
# regal ignore:prefer-set-or-object-rule
_reason_prefixes := {group.name: sprintf("the lag is over max_records (%v) %s, but ", [limit, _sample_text(group)]) |
	some group in input.groups
	not group.window
	limit := lib.group_limit(lib.params, group, "max_records")
	group.backlog > limit
}

advice(group) := {
	"message": "Consumer groups have records waiting and no members, so nothing is processing them.",
	"fix": "start the consumers or, if the group is retired, delete it with kafka-consumer-groups.sh --delete",
} if {
	lib.group_stopped(group)
} else := {"message": "Consumer groups are behind, so what they do is late, and retention may overtake them."}
