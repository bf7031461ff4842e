package kafvet.lib

# METADATA
# description: The cluster's topics before the change under review, by name.
earlier_topics := by_name(input.run.previous.topics)

# METADATA
# description: |
#   Indexes topics or nodes by name. A rule that holds the result is built only once, whereas a partial object rule
#   would be rebuilt at each look-up.
by_name(topics) := {topic.name: topic | some topic in topics}

# METADATA
# description: A topic's effective value for a key before the change. It is undefined where that is not known.
earlier_setting(topic, key) := _earlier_value(earlier_topics[topic.name], key)

_earlier_value(old, key) := value if {
	value := old.config[key]
} else := value if {
	old.config
	not old.origins[key]
	value := input.run.previous.topic_defaults[key]
}

# METADATA
# description: Whether a topic sets a key after the change, and its value before the change is not known.
replaces_unknown(topic, key) if {
	earlier_topics[topic.name]
	key in object.keys(topic.config)
	[value | value := earlier_setting(topic, key)] == []
}

# METADATA
# description: |
#   Whether a topic inherited a key before the change. If the topic set the key itself, a fix must restore the topic's
#   own value, because changing the default would affect every other topic.
inherited_before(topic, key) := false if {
	some section in ["config", "origins"]
	key in object.keys(earlier_topics[topic.name][section])
} else := true

# METADATA
# description: The topics whose effective settings may differ from before the change.
reconfigured_topics := [topic | some topic in input.topics; not _has_same_settings(topic)]

_has_same_settings(topic) if {
	_defaults_are_same
	old := earlier_topics[topic.name]
	object.filter(old, ["config", "origins"]) == object.filter(topic, ["config", "origins"])
}

_defaults_are_same if object.filter(input, ["topic_defaults"]) == object.filter(input.run.previous, ["topic_defaults"])

# METADATA
# description: Whether a topic inherits a key both before and after the change.
inherits_on_both_sides(topic, key) if {
	not topic.origins[key]
	not earlier_topics[topic.name].origins[key]
	earlier_topics[topic.name]
}

# METADATA
# description: Whether the state before the change is a running cluster, or a snapshot of one.
was_live if "partitions" in input.run.previous.observed

# METADATA
# description: A node as it was before the change. It is undefined for a new one.
earlier_node(node) := old if {
	old := by_name(input.run.previous.nodes)[node.name]
} else := old if {
	# A lone node is named after its file, which may have moved.
	[old] := input.run.previous.nodes
	count(input.nodes) == 1
	not old.id
	not old.managed
}

# METADATA
# description: |
#   The resources that the earlier input declared only in part, as a patch does. Removing such a declaration does not
#   prove that the resource is gone.
partly_declared_before contains gap.resource if {
	some gap in input.run.previous.gaps
	not gap.key
	not gap.section
}

# METADATA
# description: A finding's location for anything that has a file and a line, or {} if it has none.
at_declaration(declared) := {"location": {"file": declared.file, "line": declared.line}} if {
	declared.line > 0
} else := {}

# METADATA
# description: A sentence that names what protects a resource from deletion, such as prevent_destroy, or "".
protection_detail(declared) := sprintf("%s would stop the apply, until it is turned off.", [declared.protected_by]) if {
	declared.protected_by
} else := ""
