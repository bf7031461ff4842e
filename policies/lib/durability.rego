package kafvet.lib

# METADATA
# description: The topics that must be durable, which is all but the best-effort ones.
durable_topics := topics_except("tier", "best-effort")

# METADATA
# description: Drops the best-effort topics from a list.
only_durable(topics) := [topic | some topic in topics; topic.tier != "best-effort"]

# METADATA
# description: The severity of a durability error in a topic's tier.
tier_severity(topic) := "warning" if {
	topic.tier == "standard"
} else := "error"

# METADATA
# description: |
#   The nodes whose value takes effect for a key that the controller reads. If the input has no controller, and no
#   dynamic cluster default sets the key, the rule is unknown.
deciding_nodes(key) := controllers if {
	controllers != []
} else := _controller_stand_ins(brokers, key)

_controller_stand_ins(nodes, key) := with_default if {
	with_default := [node | some node in nodes; node.origins[key].source == "dynamic-default"]
	with_default != []
} else := candidates if {
	not kafvet.missing(cluster, key)

	# A file that does not state its roles may be the controller's.
	candidates := [node | some node in nodes; sets_key(node, key); not node.config["process.roles"]]
}

# METADATA
# description: Whether a node's or a client's key was set explicitly, in a file or dynamically.
sets_key(node, key) if node.origins[key].source != "default"

# METADATA
# description: |
#   The resource to report for a node's setting. For a dynamic cluster default that is the cluster, so that there is one
#   finding however many nodes inherit the value.
setting_owner(node, key) := cluster if {
	node.origins[key].source == "dynamic-default"
} else := resource(node)
