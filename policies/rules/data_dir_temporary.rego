# METADATA
# title: Data is not kept in a temporary folder
# description: |
#   The operating system empties /tmp at boot, or on a timer while Kafka runs. It is where Kafka's default and its
#   sample files put the data, and where a controller then keeps the cluster's metadata. That, and ephemeral storage,
#   are reported in the production profile. In any profile, the rule reports a container whose data is on a tmpfs, or
#   misses the volume that was mounted for it.
# custom:
#   category: Durability
#   severity: error
#   needs: [nodes]
#   params: {folders: [/tmp, /private/tmp, /dev/shm]}
#   fix: >-
#     Point log.dirs, and metadata.log.dir if it is set, at lasting storage, and move the data there while the node is
#     stopped.
#   bad:
#     broker-1.properties: |
#       log.dirs=/tmp/kafka-logs
#   good:
#     broker-1.properties: |
#       log.dirs=/var/lib/kafka
package kafvet.rules.data_dir_temporary

import data.kafvet.lib

messages := {
	"tmpfs": "Data is on a tmpfs: it is lost whenever the container stops or the pod is replaced.",
	"beside-volume": "Data is not on the volume that is mounted for it: a container that is replaced loses it.",
	"host-name": "The image names the data's folder after the container, so each new container starts empty.",
}

production if input.profile == "production"

findings contains finding if {
	production
	some node in array.concat(lib.brokers, [node | some node in input.nodes; node.roles == ["controller"]])
	not node.managed
	not node.misplaced_data
	some key in ["log.dirs", "metadata.log.dir"]
	some dir in as_list(lib.setting(node, key))
	some temporary in lib.params.folders
	startswith(clean_path(dir), clean_path(temporary))
	finding := {
		"resource": lib.resource(node),
		"message": "Data is in a temporary folder: a reboot can delete it.",
		"key": key,
		"fix": sprintf("stop the node, move its data to persistent storage, and point %s there", [key]),
	}
}

findings contains finding if {
	production
	some node in input.nodes
	finding := {
		"resource": lib.resource(node),
		"message": "The storage is ephemeral: a pod that is replaced loses its data.",
		"location": node.ephemeral,
		"fix": "use persistent storage",
	}
}

findings contains finding if {
	some node in input.nodes
	not reported_as_ephemeral(node)
	misplaced := node.misplaced_data
	finding := {
		"resource": lib.resource(node),
		"message": messages[misplaced.cause],
		"detail": sprintf("The data is in %s, and the mount at %s.", [misplaced.dir, misplaced.mount]),
		"key": "log.dirs",
		"location": object.filter(misplaced, ["file", "line"]),
		"fix": fix(misplaced),
	}
}

nothing_to_judge := sprintf("not required in the %s profile", [input.profile]) if not production

unknown contains {"resource": gap.resource, "reason": gap.reason} if {
	production
	some gap in input.gaps
	gap.key == "storage"
}

reported_as_ephemeral(node) if {
	production
	node.ephemeral
}

fix(misplaced) := sprintf("mount a persistent volume at %s; the node then starts empty", [misplaced.mount]) if {
	misplaced.cause == "tmpfs"
} else := sprintf(
	"stop the node without removing its container, copy its data to the volume, and mount that at %s itself",
	[misplaced.dir],
) if {
	misplaced.cause == "beside-volume"
	startswith(misplaced.dir, clean_path(misplaced.mount))
} else := sprintf(
	"stop the node without removing its container, copy its data to a fixed folder under %s, and point log.dirs there",
	[misplaced.mount],
)

as_list(value) := value if {
	is_array(value)
} else := [value]

clean_path(dir) := regex.replace(concat("", [dir, "/"]), `/(\.?/)+`, "/")
