package kafvet.lib

# METADATA
# description: The topics of which durability is demanded.
durable_topics := topics_except("tier", "best-effort")

# METADATA
# description: Some topics, without those that are best-effort.
only_durable(topics) := [topic | some topic in topics; topic.tier != "best-effort"]

# METADATA
# description: The severity of a durability error in a topic's tier.
tier_severity(topic) := "warning" if {
	topic.tier == "standard"
} else := "error"

# METADATA
# description: |
#   The nodes whose value counts for a key that the controller reads.
#   If no controller was seen and no cluster default settles the key, the rule is unknown.
deciders(key) := controllers if {
	controllers != []
} else := _stand_ins(brokers, key)

_stand_ins(nodes, key) := settled if {
	settled := [node | some node in nodes; node.origins[key].source == "dynamic-default"]
	settled != []
} else := possible if {
	not kafvet.missing(cluster, key)

	# A file that does not state its roles may be the controller's.
	possible := [node | some node in nodes; written(node, key); not node.config["process.roles"]]
}

# METADATA
# description: Whether someone has set the key for the node, in a file or dynamically.
written(node, key) if node.origins[key].source != "default"

# METADATA
# description: What to blame for a node's setting. A cluster default is one fault, however many nodes have it.
holder(node, key) := cluster if {
	node.origins[key].source == "dynamic-default"
} else := resource(node)
