# METADATA
# title: Declared topics name their owner
# description: |
#   No one dares to change or delete a topic that no one owns. The rule is off until it is given a label. Each topic
#   that a file declares must then have a label, an annotation or a tag of that name, with a value. It leaves out the
#   same topics as topic-naming.
# custom:
#   category: Conventions
#   needs_params: true
#   severity: warning
#   needs: [topics]
#   params: {label: ""}
#   controls: ["ISO27001:A.5.9"]
#   fix: Give the topic's resource the label, annotation or tag.
#   bad:
#     .kafvet.yaml: |
#       rules: {topic-owner: {label: team}}
#     orders.yaml: |
#       apiVersion: kafka.strimzi.io/v1
#       kind: KafkaTopic
#       metadata: {name: orders}
#       spec: {partitions: 6, replicas: 3}
#   good:
#     .kafvet.yaml: |
#       rules: {topic-owner: {label: team}}
#     orders.yaml: |
#       apiVersion: kafka.strimzi.io/v1
#       kind: KafkaTopic
#       metadata: {name: orders, labels: {team: shop}}
#       spec: {partitions: 6, replicas: 3}
package kafvet.rules.topic_owner

import data.kafvet.lib

findings contains finding if {
	some topic in lib.user_topics
	topic.declared
	not has_owner(topic)
	finding := {
		"resource": lib.resource(topic),
		"message": sprintf("A topic has no label, annotation or tag named %s.", [lib.params.label]),
	}
}

has_owner(topic) if {
	some kind in ["labels", "annotations", "tags"]
	topic[kind][lib.params.label] != ""
}
