# METADATA
# title: Consumers with records waiting make progress
# description: |
#   A consumer that is stuck on a record goes on sending heartbeats, so its group looks healthy. The rule fires when a
#   partition has had a member, a record to read and the same commit for min_window seconds, so it needs a --sample at
#   least that long. Kafka Connect commits once a minute. An idle topic, an open transaction and a
#   [trailing marker](lag.md#transactions) are no stall. A member that has never committed in a partition with
#   records may be stuck on the first, or may have started at the end, so it is unknown. overrides is as for
#   consumer-lag.
# custom:
#   category: Clients and lag
#   transient: true
#   severity: error
#   needs: [groups, window]
#   uses: [topics]
#   params: {min_window: 120, overrides: []}
#   fix: >-
#     Read that member's log and take a thread dump: look for a record that it retries for ever, or a call that never
#     returns.
#   bad:
#     live.yaml: |
#       groups:
#         - name: billing
#           window: {seconds: 120}
#           partitions: [{topic: orders, id: 0, member: app@10.0.0.7, committed: 500, end: 520, still_seconds: 120}]
#   good:
#     live.yaml: |
#       groups:
#         - name: billing
#           window: {seconds: 120}
#           partitions: [{topic: orders, id: 0, member: app@10.0.0.7, committed: 500, end: 520, still_seconds: 12}]
package kafvet.rules.consumer_stalled

import data.kafvet.lib

findings contains finding if {
	some group in input.groups
	lib.group_stalled(lib.params, group)
	finding := {
		"resource": lib.group_resource(group),
		"message": "Consumers hold partitions with records waiting and commit nothing, so that work has stopped.",
		"detail": lib.stall_detail(group.still),
		"measure": group.still.partitions,
	}
}

unknown contains {"resource": lib.group_resource(group), "reason": lib.stall_unknown_reason(lib.params, group)} if {
	some group in input.groups
	not lib.group_stalled(lib.params, group)
}

unknown contains {"resource": lib.group_resource(group), "reason": lib.uncommitted_reason(group)} if {
	some group in input.groups
	not lib.group_stalled(lib.params, group)
}
