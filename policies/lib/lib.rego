# METADATA
# title: Helpers for rules
# description: What built-in rules and users' rules share.
package kafvet.lib

# METADATA
# description: The parameters of the rule being evaluated, as the config has set them.
params := input.run.params

# METADATA
# description: The cluster, as a finding's resource.
cluster := {"kind": "cluster", "name": input.name}

# METADATA
# description: A node or a topic, as a finding's resource.
resource(owner) := {"kind": "node", "name": owner.name} if {
	owner.roles
} else := {"kind": "topic", "name": owner.name}

# METADATA
# description: |
#   The effective, typed value of a node's or a topic's setting, inherited or not. If that cannot be known, the result
#   is undefined and the rule is unknown for that resource.
setting(owner, key) := value if {
	value := _known_setting(owner, key)
} else := kafvet.missing(resource(owner), key)

_known_setting(owner, key) := value if {
	value := owner.config[key]
} else := value if {
	owner.config
	not owner.roles
	not owner.origins[key]
	value := input.topic_defaults[key]
}

# METADATA
# description: The brokers, except those that are down and hold no replicas.
brokers := [node |
	some node in input.nodes
	"broker" in node.roles
	not _retired(node)
]

_retired(node) if {
	node.state == "down"
	node.load.replicas == 0
}

# METADATA
# description: |
#   The nodes that can act as the controller. On ZooKeeper and on a hosted platform, these are the brokers. During a
#   migration to KRaft, they are the ZooKeeper brokers and the KRaft controllers.
controllers := array.concat([node | some node in brokers; on_zookeeper(node)], _kraft_controllers) if {
	input.kafka.mode == "zookeeper"
} else := brokers if {
	input.kafka.hosted
} else := _kraft_controllers

_kraft_controllers := [node | some node in input.nodes; "controller" in node.roles]

# METADATA
# description: Whether a node runs on ZooKeeper. During a migration to KRaft, only some of a cluster's nodes do.
on_zookeeper(node) if {
	input.kafka.mode == "zookeeper"
	not _sets_roles(node)
}

_sets_roles(node) if {
	node.origins["process.roles"].source != "default"
	node.config["process.roles"] != []
}

# METADATA
# description: |
#   The value that topics inherit for a key. If that cannot be known, the result is undefined and the rule is unknown.
topic_default(key) := value if {
	value := input.topic_defaults[key]
} else := kafvet.missing(cluster, key)

# METADATA
# description: The names of some nodes or topics, as a set.
names(owners) := {owner.name | some owner in owners}

# METADATA
# description: Whether the input has a running cluster, or a snapshot of one.
live if "partitions" in input.observed

# METADATA
# description: Whether the cluster runs a release, given as "X.Y", or a later one.
since(release) if semver.compare(concat("", [input.kafka.version, ".0"]), concat("", [release, ".0"])) >= 0

# METADATA
# description: A topic's replication factor. If that cannot be known, the result is undefined and the rule is unknown.
replicas(topic) := n if {
	n := topic.replication_factor
} else := kafvet.missing(resource(topic), "replication_factor")

# METADATA
# description: Whether a section has no gaps, so that its totals can be trusted.
is_complete(section) if not section in {gap.section | some gap in input.gaps}
