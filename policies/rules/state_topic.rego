# METADATA
# title: Topics that hold state are compacted
# description: |
#   Schema Registry, Kafka Connect and Kafka itself keep their state in topics, as the last record of each key. If such
#   a topic deletes by age or size, schemas, connectors and offsets vanish with its old records. Schema Registry and
#   Connect also refuse to start on it. The rule knows the topics by their [names](document.md#state-topics).
# custom:
#   category: Durability
#   severity: error
#   needs: [topics]
#   controls: ["ISO27001:A.8.9", "SOC2:A1.2"]
#   fix: Set cleanup.policy=compact on the topic, and restore from a backup what is already gone.
#   bad:
#     live.yaml: |
#       topics: [{name: _schemas, config: {cleanup.policy: [delete]}}]
#   good:
#     live.yaml: |
#       topics: [{name: _schemas, config: {cleanup.policy: [compact]}}]
package kafvet.rules.state_topic

import data.kafvet.lib

key := "cleanup.policy"

contents_by_kind := {
	"kafka": "consumers' offsets or transactions",
	"schema-registry": "Schema Registry's schemas",
	"connect": "Kafka Connect's connectors or offsets",
}

findings contains object.union(finding, caution(topic)) if {
	some topic in lib.topics_with("state_of")
	what := contents_by_kind[topic.state_of]
	finding := {
		"resource": lib.resource(topic),
		"message": sprintf("A topic that holds %s %s", [what, fault(topic, lib.setting(topic, key))]),
		"key": key,
		"want": ["compact"],
	}
}

# Files do not show what the topic holds.
caution(topic) := {"first": concat(" ", [
	"make sure that the topic holds only this state:",
	"compaction deletes all but the last record of each key, and refuses records that have no key",
])} if {
	not lib.live
	not "compact" in lib.setting(topic, key)
} else := {}

fault(_, policy) := "is not compacted, so retention deletes them." if not "compact" in policy

fault(topic, policy) := "also deletes old records, though they are the latest of their keys." if {
	"compact" in policy
	"delete" in policy
	deletion_matters(topic)
}

# Schema Registry and Connect refuse any policy but compact, whatever the retention is.
deletion_matters(topic) if topic.state_of != "kafka"

deletion_matters(topic) if {
	some limit in ["retention.ms", "retention.bytes"]
	lib.setting(topic, limit) >= 0
}
