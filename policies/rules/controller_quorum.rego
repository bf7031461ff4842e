# METADATA
# title: The controller quorum survives a failure
# description: |
#   KRaft needs a majority of its voters. With one or two, a single failure freezes leader elections and all other
#   changes. An even number survives no more failures than the odd number below it. The voters of a dynamic quorum are
#   not in any file, so from files alone the rule is unknown for one.
# custom:
#   category: Durability
#   severity: warning
#   profiles: [production]
#   needs: [quorum]
#   params: {min_voters: 3}
#   controls: ["ISO27001:A.8.14", "SOC2:A1.2"]
#   fix: Run three controllers, or five.
#   bad:
#     live.yaml: |
#       quorum: {voters: [{id: 1}, {id: 2}]}
#   good:
#     live.yaml: |
#       quorum: {voters: [{id: 1}, {id: 2}, {id: 3}]}
package kafvet.rules.controller_quorum

import data.kafvet.lib

voters := count(input.quorum.voters)

findings contains object.union(finding, place) if {
	finding := {"resource": lib.cluster, "message": message, "fix": "run three controllers, or five"}
}

message := sprintf("The quorum has %s: one failure freezes leader elections.", [lib.counted(voters, "voter")]) if {
	voters < lib.params.min_voters
	voters < 3
} else := sprintf("The quorum has %d voters, and %d are required.", [voters, lib.params.min_voters]) if {
	voters < lib.params.min_voters
} else := sprintf("The quorum has %d voters, and survives no more failures than %d would.", [voters, voters - 1]) if {
	voters % 2 == 0
}

default place := {}

place := {"location": input.quorum.declared} if {
	input.quorum.declared
} else := places[0] if {
	places := [{"location": {"file": origin.file, "line": origin.line}} |
		some node in array.concat(lib.controllers, lib.brokers)
		origin := node.origins["controller.quorum.voters"]
	]
	places != []
}
