# METADATA
# title: The stop leaves a majority of controllers
# description: |
#   Without a caught-up majority of voters, KRaft can elect no leaders, and brokers go on reporting the last state
#   that they knew. So only a fresh answer from the quorum shows that anything else is current, and without one a live
#   verdict is never safe. Where a platform withholds the quorum, disable this rule; the report then says so.
# custom:
#   category: Gate
#   severity: error
#   needs: [gate, quorum]
#   params: {max_lag_seconds: 2}
#   controls: ["ISO27001:A.8.32", "SOC2:CC8.1"]
#   fix: Wait for the other controllers, or stop fewer at once.
#   bad:
#     live.yaml: |
#       quorum: {leader: 1, voters: [{id: 1}, {id: 2, lag_seconds: 0}, {id: 3, lag_seconds: 40}]}
#     gate: |
#       --stop 2
#   good:
#     live.yaml: |
#       quorum: {leader: 1, voters: [{id: 1}, {id: 2, lag_seconds: 0}, {id: 3, lag_seconds: 0}]}
#     gate: |
#       --stop 2
package kafvet.rules.stop_quorum

import data.kafvet.lib

voters contains voter.id if some voter in input.quorum.voters

majority := floor(count(voters) / 2) + 1

remaining := voters - {id | some id in input.run.stop}

caught_up := remaining & lib.caught_up_voters(lib.params.max_lag_seconds)

possibly_caught_up := caught_up | (remaining & lib.unmeasured_voters)

findings contains finding if {
	count(remaining) < majority
	finding := {
		"resource": lib.cluster,
		"lasting": true,
		"message": sprintf("%d of %s would be left, and the quorum needs %d: no leader could be elected.", [
			count(remaining), lib.counted(count(voters), "controller"), majority,
		]),
		"fix": "stop fewer controllers at once, and run at least three",
	}
}

findings contains finding if {
	count(remaining) >= majority
	count(possibly_caught_up) < majority
	finding := {
		"resource": lib.cluster,
		"message": "Too few controllers would be left caught up for a quorum: no leader could be elected.",
		"detail": sprintf("Not caught up: %s.", [lib.node_list([format_int(id, 10) | some id in (remaining - caught_up)])]),
		"fix": "wait until they have caught up",
	}
}

unknown contains {"resource": lib.cluster, "reason": "the input does not show whether the voters are caught up"} if {
	count(caught_up) < majority
	count(possibly_caught_up) >= majority
}
