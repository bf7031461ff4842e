# METADATA
# title: Consumer groups have no more members than partitions
# description: |
#   A partition goes to one member of a group, so members beyond the number of partitions read nothing. They may be
#   meant as standbys, but adding more will not bring lag down.
# custom:
#   category: Clients and lag
#   transient: true
#   severity: info
#   needs: [groups]
#   fix: Run fewer consumers, or add partitions. Adding partitions changes which one each key goes to.
#   bad:
#     live.yaml: |
#       groups:
#         - {name: billing, state: stable, members: 3, partitions: [{topic: orders, id: 0, member: app@10.0.0.7}]}
#   good:
#     live.yaml: |
#       groups:
#         - {name: billing, state: stable, members: 1, partitions: [{topic: orders, id: 0, member: app@10.0.0.7}]}
package kafvet.rules.consumer_idle_members

import data.kafvet.lib

findings contains finding if {
	some group in input.groups
	group.state == "stable"
	not group.incomplete
	assigned := object.get(group, "assigned", 0)
	group.members > assigned
	finding := {
		"resource": lib.group_resource(group),
		"message": "Consumer groups have more members than partitions, so some members read nothing.",
		"detail": sprintf("It has %s for %s.", [lib.counted(group.members, "member"), lib.counted(assigned, "partition")]),
		"measure": group.members - assigned,
	}
}

unknown contains item if some item in lib.group_gaps("members")
