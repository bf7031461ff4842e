# METADATA
# title: Consumers stay clear of retention
# description: |
#   The rule fires when a group's oldest unread record has used up over max_percent of its topic's retention, by age or
#   by size. There is then still time to act; consumer-data-loss tells when there no longer is. The size of what is
#   unread is an estimate from the partition's size and offsets.
# custom:
#   category: Clients and lag
#   transient: true
#   severity: warning
#   needs: [groups, topics]
#   uses: [sizes]
#   params: {max_percent: 80}
#   fix: >-
#     Raise the topic's retention until the group has caught up, if the disks have room, and start or speed up its
#     consumers. If the group is retired, delete it.
#   bad:
#     live.yaml: |
#       topics: [{name: orders, config: {retention.ms: 3600000}}]
#       groups:
#         - name: billing
#           partitions: [{topic: orders, id: 0, committed: 500, start: 0, end: 900, seconds: 3400}]
#   good:
#     live.yaml: |
#       topics: [{name: orders, config: {retention.ms: 86400000}}]
#       groups:
#         - name: billing
#           partitions: [{topic: orders, id: 0, committed: 500, start: 0, end: 900, seconds: 3400}]
package kafvet.rules.consumer_near_retention

import data.kafvet.lib

findings contains finding if {
	some group in input.groups
	not group.lost
	used := group.retention_used
	used.value > lib.params.max_percent
	finding := {
		"resource": lib.group_resource(group),
		"message": "Records that consumer groups have not read are close to being deleted.",
		"detail": sprintf("Its oldest in %s has used %d%% of the topic's retention.", [used.partition, used.value]),
		"measure": used.value,
	}
}

unknown contains {"resource": lib.group_resource(group), "reason": reason} if {
	some group in input.groups
	reason := sprintf("the retention of topic %s is not known", [group.unknown_retention])
}

unknown contains item if some item in lib.group_gaps("seconds")
