# METADATA
# title: No records are deleted before their consumers read them
# description: |
#   A commit below the start of the log means that retention, or DeleteRecords, has removed records that the group never
#   read. A consumer that finds this follows auto.offset.reset and carries on, and its next commit hides the loss. For a
#   group with no members, which may be retired, this is a warning. A commit far past the log's end means that the log
#   was cut or made anew. The consumer follows auto.offset.reset then too, which by default skips all that is there.
# custom:
#   category: Clients and lag
#   transient: true
#   severity: error
#   needs: [groups]
#   uses: [topics]
#   fix: >-
#     Replay the missing records from their source, and raise the topic's retention above the longest that the group may
#     be behind.
#   bad:
#     live.yaml: |
#       groups:
#         - name: billing
#           partitions: [{topic: orders, id: 0, committed: 500, start: 800, end: 900}]
#   good:
#     live.yaml: |
#       groups:
#         - name: billing
#           partitions: [{topic: orders, id: 0, committed: 800, start: 800, end: 900}]
package kafvet.rules.consumer_data_loss

import data.kafvet.lib

findings contains object.union(finding, advice(group)) if {
	some group in input.groups
	finding := {"resource": lib.group_resource(group), "detail": lib.loss_detail(group.lost), "measure": group.lost.value}
}

findings contains finding if {
	some group in input.groups
	finding := {
		"resource": lib.group_resource(group),
		"key": "past-end",
		"severity": severity(group),
		"message": "Consumer groups have committed past the end of a log, so they will skip records.",
		"detail": lib.past_end_detail(group),
		"measure": group.past_end.value,
		"fix": concat(" ", [
			"find out why the log was truncated or recreated; then stop the group, and move it to the first record that it",
			"has not processed with kafka-consumer-groups.sh --reset-offsets",
		]),
	}
}

unknown contains {"resource": lib.group_resource(group), "reason": lib.txn_marker_reason} if {
	some group in input.groups
	group.maybe_lost
	not group.lost
}

unknown contains item if some item in lib.group_gaps("start")

severity(group) := "warning" if {
	lib.group_inactive(group)
} else := "error"

advice(group) := {
	"severity": "warning",
	"message": "Records were deleted before groups with no members read them. If those come back, they will skip them.",
	"fix": "replay the records from their source or, if the group is retired, delete it with kafka-consumer-groups.sh",
} if {
	lib.group_inactive(group)
} else := {"message": "Records were deleted before running consumer groups read them, so they will never be processed."}
