package kafvet.lib

# METADATA
# description: The topics that users create, as opposed to those that Kafka and its tools create for themselves.
user_topics := [topic |
	some topic in input.topics
	not topic.internal
	not topic.state_of
	not startswith(topic.name, "_")
]
