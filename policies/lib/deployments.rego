package kafvet.lib

# METADATA
# description: The resources that ran the cluster before the change, and that it removes or renames.
removed_deployments := [old |
	some old in input.run.previous.deployments
	not old.owner in {deployment.owner | some deployment in input.deployments}
]

# METADATA
# description: Whether the change removes the cluster from the files, but its tool is told to keep it running.
cluster_left_running if {
	removed_deployments != []
	every old in removed_deployments {
		old.kept_by
	}
}

# METADATA
# description: Whether the change removes all the nodes that a platform ran, and so the cluster.
cluster_removed if {
	not input.nodes
	not cluster_left_running
	some node in input.run.previous.nodes
	node.managed
	not may_be_patch(node)
}

# METADATA
# description: The nodes and pools that the change removes or renames, in a cluster that has others.
removed_nodes := [old |
	names_now := names(input.nodes)
	names_now != set()
	not cluster_left_running
	some old in input.run.previous.nodes
	not old.name in names_now
	not may_be_patch(old)
]

# METADATA
# description: Whether an earlier node declares so little that it may have been only a patch of another node.
may_be_patch(node) if {
	resource(node) in partly_declared_before
	not node.volumes
	not node.replicas
}
