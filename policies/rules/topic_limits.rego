# METADATA
# title: Topics keep within the caps
# description: |
#   Caps on retention, partitions and record size keep one team from using up a shared cluster. The rule is off until
#   it is given one of them, and 0 is no cap. Retention for ever is over any cap, and that includes a topic that is only
#   compacted, which keeps the last record of each key. It leaves out the same topics as topic-naming.
# custom:
#   category: Conventions
#   needs_params: true
#   severity: warning
#   needs: [topics]
#   params: {max_retention_days: 0, max_partitions: 0, max_message_bytes: 0}
#   controls: ["ISO27001:A.8.6", "ISO27001:A.8.10"]
#   fix: Bring the topic within the cap, or waive the finding with the reason for the exception.
#   bad:
#     .kafvet.yaml: |
#       rules: {topic-limits: {max_retention_days: 90}}
#     live.yaml: |
#       topics: [{name: orders, config: {retention.ms: -1}}]
#   good:
#     .kafvet.yaml: |
#       rules: {topic-limits: {max_retention_days: 90}}
#     live.yaml: |
#       topics: [{name: orders, config: {retention.ms: 2592000000}}]
package kafvet.rules.topic_limits

import data.kafvet.lib

max_ms := lib.params.max_retention_days * 86400000

findings contains object.union(finding, retention_excess(topic)) if {
	max_ms > 0
	some topic in lib.user_topics
	finding := {
		"resource": lib.resource(topic),
		"message": sprintf("A topic keeps records for longer than the cap of %s.", [
			lib.counted(lib.params.max_retention_days, "day"),
		]),
	}
}

findings contains object.union(finding, lib.at_count(topic, "partitions")) if {
	lib.params.max_partitions > 0
	some topic in lib.user_topics
	topic.partition_count > lib.params.max_partitions
	finding := {
		"resource": lib.resource(topic),
		"message": sprintf("A topic has more partitions than the cap of %d.", [lib.params.max_partitions]),
		"detail": sprintf("It has %d.", [topic.partition_count]),
		"fix": "lower the count if the topic does not exist yet; otherwise waive the finding, as Kafka cannot lower it",
		"measure": topic.partition_count,
	}
}

findings contains finding if {
	lib.params.max_message_bytes > 0
	some topic in lib.user_topics
	bytes := lib.setting(topic, "max.message.bytes")
	bytes > lib.params.max_message_bytes
	finding := {
		"resource": lib.resource(topic),
		"message": sprintf("A topic takes larger records than the cap of %s.", [lib.size(lib.params.max_message_bytes)]),
		"key": "max.message.bytes",
		"fix": sprintf("once no producer sends larger batches, set max.message.bytes=%d", [lib.params.max_message_bytes]),
		"measure": bytes,
	}
}

unknown contains {"resource": lib.resource(topic), "reason": "the input does not give its number of partitions"} if {
	lib.params.max_partitions > 0
	some topic in lib.user_topics
	not topic.partition_count
}

retention_excess(topic) := {
	"key": "cleanup.policy",
	"fix": "waive the finding or, if keys may expire, set cleanup.policy=compact,delete and a retention.ms within the cap",
} if {
	policy := lib.setting(topic, "cleanup.policy")
	not "delete" in policy
} else := {
	"key": "retention.ms",
	"fix": sprintf("if its older records may be deleted for good, set retention.ms=%d", [round(max_ms)]),
} if {
	over_the_cap(lib.setting(topic, "retention.ms"))
}

over_the_cap(ms) if ms < 0

over_the_cap(ms) if ms > max_ms
