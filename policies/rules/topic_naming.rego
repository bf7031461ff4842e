# METADATA
# title: Topics are named by the convention
# description: |
#   Prefixed ACLs, quotas and tiers all rest on names. The rule is off until it is given a pattern, a regular expression
#   in Go's syntax; use ^ and $ to match the whole name. It leaves out the topics that Kafka and its tools name: those
#   that start with an underscore, and those that hold their state.
# custom:
#   category: Conventions
#   needs_params: true
#   severity: warning
#   needs: [topics]
#   params: {pattern: ""}
#   fix: >-
#     Rename the topic if it does not exist yet. Kafka cannot rename one that does, and a new name in its file deletes
#     it: waive the finding, or create a new topic and move its clients over.
#   bad:
#     .kafvet.yaml: |
#       rules: {topic-naming: {pattern: '^[a-z]+\.[a-z]+$'}}
#     live.yaml: |
#       topics: [{name: orders}]
#   good:
#     .kafvet.yaml: |
#       rules: {topic-naming: {pattern: '^[a-z]+\.[a-z]+$'}}
#     live.yaml: |
#       topics: [{name: shop.orders}]
package kafvet.rules.topic_naming

import data.kafvet.lib

findings contains finding if {
	some topic in lib.user_topics
	not regex.match(lib.params.pattern, topic.name)
	finding := {
		"resource": lib.resource(topic),
		"message": sprintf("A topic's name does not match %s.", [lib.params.pattern]),
	}
}
