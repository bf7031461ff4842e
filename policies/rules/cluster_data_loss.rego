# METADATA
# title: A change does not destroy a cluster or its disks
# description: |
#   A cluster's records are on its brokers' disks, and a platform deletes those as readily as it makes them. The rule
#   reports a cluster that is removed, renamed or replaced, a pool that shrinks or goes, a volume that shrinks, goes or
#   turns ephemeral, a log folder that is dropped, a metadata log that moves, a claim that is now deleted with its
#   node, and a release that goes back. Between two snapshots it reports another cluster id, and warns of a broker that
#   has left with no replicas.
# custom:
#   category: Change review
#   severity: error
#   needs: [previous]
#   controls: ["ISO27001:A.8.32", "SOC2:CC8.1"]
#   fix: Undo the change. If the data may go, waive the finding with the reason.
#   bad:
#     before/kafka.yaml: |
#       apiVersion: kafka.strimzi.io/v1beta2
#       kind: Kafka
#       metadata: {name: bus}
#       spec:
#         kafka: {replicas: 3, storage: {type: persistent-claim, size: 100Gi}}
#     kafka.yaml: |
#       apiVersion: kafka.strimzi.io/v1beta2
#       kind: Kafka
#       metadata: {name: bus}
#       spec:
#         kafka: {replicas: 3, storage: {type: ephemeral}}
#   good:
#     before/kafka.yaml: |
#       apiVersion: kafka.strimzi.io/v1beta2
#       kind: Kafka
#       metadata: {name: bus}
#       spec:
#         kafka: {replicas: 3, storage: {type: persistent-claim, size: 100Gi}}
#     kafka.yaml: |
#       apiVersion: kafka.strimzi.io/v1beta2
#       kind: Kafka
#       metadata: {name: bus}
#       spec:
#         kafka: {replicas: 3, storage: {type: persistent-claim, size: 200Gi}}
package kafvet.rules.cluster_data_loss

import data.kafvet.lib

earlier := input.run.previous

findings contains finding if {
	some part in [cluster_findings, release_findings, pool_findings, volume_findings]
	some finding in part
}

unknown contains item if {
	some part in [cluster_unknown, pool_unknown, volume_unknown]
	some item in part
}

# The cluster as a whole.

cluster_findings contains object.union(finding, lib.at_declaration(old)) if {
	some old in destroyed_deployments
	not input.deployments
	finding := {
		"resource": lib.cluster,
		"message": removal_message(old),
		"detail": lib.protection_detail(old),
		"cause": "removed",
	}
}

cluster_findings contains object.union(finding, lib.at_declaration(place)) if {
	some old in destroyed_deployments
	input.deployments
	place := array.concat(added_deployments, [old])[0]
	finding := {
		"resource": lib.cluster,
		"message": sprintf("The change removes or renames %s: what takes its place starts empty.", [old.owner]),
		"detail": lib.protection_detail(old),
	}
}

cluster_findings contains {"resource": lib.cluster, "message": message, "cause": "removed"} if {
	message := "The change removes the cluster, and with it every topic."
	not earlier.deployments
	not lib.was_live
	lib.cluster_removed
}

cluster_findings contains finding if {
	input.absent
	lib.was_live
	finding := {
		"resource": lib.cluster,
		"message": "The cluster was running, and the later input does not have it.",
		"fix": "If it still runs, add it to that input, or leave it out of the review with --cluster.",
	}
}

cluster_findings contains finding if {
	earlier.kafka.cluster_id != input.kafka.cluster_id
	finding := {
		"resource": lib.cluster,
		"message": sprintf("This is another cluster: its id was %s, and is %s.", [
			earlier.kafka.cluster_id,
			input.kafka.cluster_id,
		]),
		"fix": "Check that both inputs are of one cluster. If so, its disks were formatted again.",
	}
}

cluster_findings contains object.union(finding, lib.at_declaration(now)) if {
	some now in input.deployments
	now.replaced
	finding := {
		"resource": lib.cluster,
		"message": "The plan destroys the cluster and creates an empty one.",
		"detail": lib.protection_detail(now),
	}
}

cluster_findings contains object.union(finding, lib.at_declaration(object.union(change.deployment, change.now))) if {
	some change in immutable_changes
	not change.old.unknown
	not change.now.unknown
	finding := {
		"resource": lib.cluster,
		"message": sprintf("The change to %s destroys the cluster and creates an empty one.", [change.name]),
		"detail": lib.protection_detail(change.deployment),
	}
}

cluster_unknown contains {"resource": lib.cluster, "reason": reason} if {
	some change in immutable_changes
	some field in [change.old, change.now]
	field.unknown
	reason := sprintf("the change touches %s, and another value there replaces the cluster; check the plan", [change.name])
}

cluster_unknown contains {"resource": lib.cluster, "reason": reason} if {
	some [_, now] in deployment_pairs
	some name, field in now.immutable
	field.hidden
	reason := sprintf("%s is sensitive or not followed, and another value replaces the cluster; check the plan", [name])
}

cluster_unknown contains {"resource": lib.cluster, "reason": reason} if {
	reason := "the change removes what may be a patch, or the cluster"
	lib.removed_deployments != []
	was_patch
}

removal_message(old) := sprintf("The change removes %s, which kept the cluster's data.", [old.owner]) if {
	input.nodes[0]
} else := "The change removes the cluster, and with it every topic."

destroyed_deployments := [old | not was_patch; some old in lib.removed_deployments; not old.kept_by]

added_deployments := [now |
	some now in input.deployments
	not now.owner in {old.owner | some old in earlier.deployments}
]

was_patch if {
	earlier.nodes[0]
	every node in earlier.nodes {
		lib.may_be_patch(node)
	}
}

deployment_pairs contains [old, now] if {
	some old in earlier.deployments
	some now in input.deployments
	old.owner == now.owner
	not now.replaced
}

immutable_changes contains change if {
	some [old, now] in deployment_pairs
	some name in (object.keys(object.get(old, "immutable", {})) | object.keys(object.get(now, "immutable", {})))
	change := {
		"name": name,
		"deployment": now,
		"old": object.get(old, ["immutable", name], {"value": ""}),
		"now": object.get(now, ["immutable", name], {"value": ""}),
	}
	change.old.value != change.now.value
}

# The release.

release_findings contains object.union(
	downgrade(old.release.value, now.release.value),
	lib.at_declaration(now.release),
) if {
	some [old, now] in deployment_pairs
	not old.release.unknown
	not now.release.unknown
	older(now.release.value, old.release.value)
}

release_findings contains downgrade(earlier.kafka.version, input.kafka.version) if {
	lib.was_live
	lib.live
	earlier.kafka.cluster_id == input.kafka.cluster_id
	not input.kafka.may_be_newer
	older(input.kafka.version, earlier.kafka.version)
}

downgrade(before, now) := {
	"resource": lib.cluster,
	"message": sprintf("The change takes Kafka back from %s to %s: %s.", [before, now, downgrade_cost]),
	"fix": downgrade_fix,
}

default downgrade_cost := "an older release cannot read the metadata of a newer one"

downgrade_cost := "Terraform destroys the cluster and creates an empty one" if input.kafka.platform == "msk"

default downgrade_fix := "Go back only while metadata.version is still the older release's; then waive the finding."

downgrade_fix := "Undo the change." if input.kafka.platform == "msk"

# Patch releases share their formats, so only X.Y counts. On MSK, Terraform replaces the cluster for any lower version.
older(version, other) if first_numbers(version, 2) < first_numbers(other, 2)

older(version, other) if {
	input.kafka.platform == "msk"
	first_numbers(version, 3) < first_numbers(other, 3)
}

first_numbers(version, n) := [to_number(part) | some part in parts] if {
	parts := regex.find_n(`\d+`, version, n)
	count(parts) == n
}

# Nodes and pools.

pool_findings contains object.union(finding, lib.at_declaration(object.get(old, "replicas", old))) if {
	lib.removed_deployments == []
	some old in lib.removed_nodes
	not old.state
	holds_data(old)
	not volumes_reused(old)
	finding := {
		"resource": lib.resource(old),
		"message": sprintf("The change removes, renames or scales to zero these nodes: %s.", [removal_cost(old)]),
		"fix": removal_fix(old),
		"cause": "removed",
	}
}

pool_findings contains finding if {
	earlier.kafka.cluster_id == input.kafka.cluster_id
	some old in lib.removed_nodes
	old.state
	finding := {
		"resource": lib.resource(old),
		"severity": "warning",
		"message": "The broker has left the cluster. No partition has a replica on it.",
		"fix": "If it was not retired on purpose, start it again.",
	}
}

pool_findings contains object.union(finding, lib.at_declaration(object.get(node, "replicas", node))) if {
	some [old, node] in node_pairs
	holds_data(old)
	node_count(node) < node_count(old)
	finding := {
		"resource": lib.resource(node),
		"message": sprintf("The change cuts the nodes from %d to %d: %s.", [
			node_count(old),
			node_count(node),
			removal_cost(old),
		]),
		"fix": removal_fix(old),
	}
}

pool_findings contains object.union(finding, lib.at_declaration(node)) if {
	some [old, node] in node_pairs
	old.managed
	"broker" in old.roles
	not "broker" in node.roles
	finding := {
		"resource": lib.resource(node),
		"message": "The change takes the broker role from these nodes: replicas that were not moved off first are lost.",
		"fix": drain_first,
	}
}

pool_unknown contains {"resource": lib.resource(node), "reason": reason} if {
	reason := "the change touches the number of nodes, which the files do not show"
	some [old, node] in node_pairs
	change_is_unknown(old.replicas, node.replicas)
}

drain_first := "Move every replica off them with kafvet plan replicas --drain first; then waive the finding."

removal_cost(node) := "the quorum may lose its majority, or the cluster's metadata" if {
	"controller" in node.roles
	not "broker" in node.roles
} else := "replicas that were not moved off them first are lost"

removal_fix(node) := drain_first if {
	not "controller" in node.roles
} else := concat(" ", [
	"Undo the change. A controller may go only once it has left the quorum, which a static quorum does not allow,",
	"and a broker only once its replicas are moved.",
])

node_pairs contains [lib.earlier_node(node), node] if {
	lib.removed_deployments == []
	some node in input.nodes
}

holds_data(node) if node.managed

holds_data(node) if node.volumes[0]

# A Compose service may take another name and keep its volume.
volumes_reused(old) if {
	not old.managed
	not old.replicas
	every volume in old.volumes {
		volume.name in {other.name | some node in input.nodes; not lib.earlier_node(node); some other in node.volumes}
	}
}

node_count(node) := to_number(node.replicas.value) if {
	not node.replicas.unknown
	regex.match(`^\d+$`, node.replicas.value)
} else := node.count

change_is_unknown(before, now) if {
	before.value != now.value
	some field in [before, now]
	field.unknown
}

# Volumes.

volume_findings contains object.union(finding, lib.at_declaration(node.ephemeral)) if {
	some [old, node] in node_pairs
	not old.ephemeral
	holds_data(old)
	node.ephemeral
	finding := {
		"resource": lib.resource(node),
		"message": "The change makes the storage ephemeral: the nodes start without their data.",
	}
}

volume_findings contains object.union(finding, lib.at_declaration(array.concat(new_volumes, [node])[0])) if {
	some [old, node] in node_pairs
	not node.ephemeral
	node.volumes
	some volume in old.volumes
	not volume.name in lib.names(node.volumes)
	new_volumes := [other | some other in node.volumes; not other.name in lib.names(old.volumes)]
	finding := {
		"resource": lib.resource(node),
		"message": sprintf("The change removes or renames volume %s: the replicas on it are lost.", [volume.name]),
	}
}

volume_findings contains object.union(finding, lib.at_declaration(now.size)) if {
	some [node, old, now] in volume_pairs
	now.bytes < old.bytes
	finding := {
		"resource": lib.resource(node),
		"message": sprintf("The change shrinks a volume from %s to %s: that fails, or takes a new and empty disk.", [
			old.size.value,
			now.size.value,
		]),
	}
}

volume_findings contains object.union(finding, lib.at_declaration(now.delete_claim)) if {
	some [node, old, now] in volume_pairs
	not old.delete_claim
	not now.delete_claim.unknown
	finding := {
		"resource": lib.resource(node),
		"message": sprintf("The change sets %s: the disks are now deleted with their nodes.", [now.delete_claim.value]),
	}
}

# A container's folders are judged by the volumes that hold them.
volume_findings contains finding if {
	some [old, node] in node_pairs
	not node.managed
	not in_container(node)
	some folder in (log_folders(old) - log_folders(node))
	finding := {
		"resource": lib.resource(node),
		"message": sprintf("The change drops the log folder %s: the node starts without the replicas in it.", [folder]),
		"key": "log.dirs",
		"fix": "Move the data to the new folder, or the replicas off the old one, first; then waive the finding.",
	}
}

volume_findings contains finding if {
	some [old, node, folder] in metadata_moves
	not in_container(node)
	not drops_log_folder(old, node, folder) # that has a finding of its own
	finding := {
		"resource": lib.resource(node),
		"message": sprintf("The change moves the metadata log away from %s: the node does not find it.", [folder]),
		"key": metadata_key(node),
		"fix": "Set metadata.log.dir to the old folder. Or stop the node, move the metadata log, and waive the finding.",
	}
}

# The document does not say where a container mounts its volumes.
volume_unknown contains {"resource": lib.resource(node), "reason": reason} if {
	some [_, node, folder] in metadata_moves
	in_container(node)
	reason := sprintf("the metadata log moves away from %s; check that the same files are mounted at the new folder", [
		folder,
	])
}

volume_unknown contains {"resource": lib.resource(node), "reason": reason} if {
	some [node, old, now] in volume_pairs
	some field in ["size", "delete_claim"]
	change_is_unknown(object.get(old, field, {"value": "none"}), object.get(now, field, {"value": "none"}))
	reason := sprintf("the change touches volume %s, with a value that the files do not show", [now.name])
}

volume_unknown contains {"resource": lib.resource(node), "reason": reason} if {
	reason := "after the change, the files do not show which volumes hold the data"
	some [old, node] in node_pairs
	old.volumes[0]
	not node.volumes
	not node.ephemeral
	not node.state
}

volume_pairs contains [node, old, now] if {
	some [old_node, node] in node_pairs
	some old in old_node.volumes
	some now in node.volumes
	old.name == now.name
}

in_container(node) if node.env_prefix

in_container(node) if node.volumes

# Only files are judged, as a node that runs has found its metadata log.
metadata_moves contains [old, node, folder] if {
	some [old, node] in node_pairs
	not node.managed
	not node.state
	not was_on_zookeeper(old)
	folder := first_folder(old.config[metadata_key(old)])
	folder != first_folder(lib.setting(node, metadata_key(node)))
}

was_on_zookeeper(old) if {
	input.run.previous.kafka.mode == "zookeeper"
	not old.config["process.roles"][0]
}

drops_log_folder(old, node, folder) if folder in (log_folders(old) - log_folders(node))

# Without metadata.log.dir, Kafka keeps the metadata log in the first log folder.
metadata_key(node) := "metadata.log.dir" if {
	node.config["metadata.log.dir"]
} else := "metadata.log.dir" if {
	node.origins["metadata.log.dir"].file
} else := "log.dirs"

first_folder(value) := trim_right(value, "/") if is_string(value)

first_folder(value) := trim_right(value[0], "/") if is_array(value)

log_folders(node) := {trim_right(folder, "/") | some folder in folders} if folders := node.config["log.dirs"]
