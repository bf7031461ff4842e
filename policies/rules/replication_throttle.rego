# METADATA
# title: No throttle outlives its reassignment
# description: |
#   kafka-reassign-partitions.sh sets throttles, and removes them only when it is run again with --verify. One that is
#   left behind slows every replica that later has to catch up, just when that matters most.
# custom:
#   category: Leadership and health
#   severity: warning
#   needs: [partitions, reassignments]
#   uses: [topics, nodes]
#   fix: Delete the throttle settings with kafka-configs.sh.
#   bad:
#     live.yaml: |
#       topics: [{name: orders, config: {leader.replication.throttled.replicas: ["0:1"]}}]
#   good:
#     live.yaml: |
#       topics: [{name: orders, config: {}}]
package kafvet.rules.replication_throttle

import data.kafvet.lib

topic_keys := ["leader.replication.throttled.replicas", "follower.replication.throttled.replicas"]

findings contains finding(lib.resource(topic), keys) if {
	not any_reassignment
	some topic in throttled_topics
	topic.reassigning == []
	keys := [key | some key in topic_keys; topic.config[key] != []]
}

findings contains finding(lib.setting_owner(node, keys[0]), keys) if {
	not any_reassignment
	some node in lib.brokers
	keys := [key |
		some key in ["leader.replication.throttled.rate", "follower.replication.throttled.rate"]
		node.origins[key].source in {"dynamic-broker", "dynamic-default"}
	]
}

unknown contains {"resource": gap.resource, "reason": gap.reason} if {
	some gap in input.gaps
	gap.resource.kind == "topic"
	not gap.key
}

unknown contains {"resource": lib.resource(topic), "reason": sprintf("the input has no value for %s", [key])} if {
	some key in topic_keys
	some topic in kafvet.where(input.topics, ["origins", key], {"!=": null})
	not topic.config[key]
}

throttled_topics := [topic |
	some key in topic_keys
	some topic in kafvet.where(input.topics, ["config", key], {"!=": null})
]

any_reassignment if {
	some ids in lib.topic_values("reassigning")
	not ids in {null, []}
}

finding(resource, keys) := {
	"resource": resource,
	"message": "A throttle is left with no reassignment running: it slows replicas that have to catch up.",
	"key": keys[0],
	"set": {key: null | some key in keys},
}
