# METADATA
# title: Consumer groups finish rebalancing
# description: |
#   While a group rebalances, some or all of its partitions are not read. A rebalance is normal when a member joins or
#   leaves, so the rule fires only if every look during --sample finds one.
# custom:
#   category: Clients and lag
#   transient: true
#   severity: warning
#   needs: [groups, window]
#   fix: >-
#     Find the member that does not rejoin, or keeps leaving, in the coordinator's log. The usual cause is work that
#     takes longer than max.poll.interval.ms.
#   bad:
#     live.yaml: |
#       groups: [{name: billing, state: rebalancing, window: {seconds: 120, rebalancing: true}}]
#   good:
#     live.yaml: |
#       groups: [{name: billing, state: rebalancing, window: {seconds: 120}}]
package kafvet.rules.consumer_rebalancing

import data.kafvet.lib

findings contains finding if {
	some group in input.groups
	group.window.rebalancing
	finding := {
		"resource": lib.group_resource(group),
		"message": "Consumer groups were rebalancing all through the sample, and meanwhile partitions go unread.",
		"detail": sprintf("It was watched for %s.", [lib.duration(group.window.seconds)]),
	}
}

unknown contains {"resource": lib.group_resource(group), "reason": "the input does not show the group's window"} if {
	lib.is_complete("window")
	lib.is_complete("groups")
	some group in input.groups
	group.state == "rebalancing"
	not group.window
}
