# METADATA
# title: The voters are the cluster's controllers
# description: |
#   In a static quorum, a node finds the controllers only through controller.quorum.voters. Kafka does not check those
#   addresses at start-up: a node that cannot reach the leader there waits, and then gives up. The rule compares each
#   voter's id, host and port with the controllers whose configs it has. It calls a host name unresolvable only within a
#   Compose project, as elsewhere it may be in DNS. It does not judge a dynamic quorum's
#   controller.quorum.bootstrap.servers.
# custom:
#   category: Configuration
#   severity: error
#   needs: [nodes]
#   fix: Give each voter the node.id of a controller, and the host and port of its controller listener.
#   bad:
#     controller.properties: |
#       listeners=CONTROLLER://controller-0:9094
#   good:
#     controller.properties: |
#       listeners=CONTROLLER://controller-0:9093
package kafvet.rules.quorum_voters

import data.kafvet.lib

key := "controller.quorum.voters"

messages := {
	"id": "A voter's address is that of a controller with another id, so the node cannot use that voter.",
	"port": "A voter names a port on which its controller does not listen for nodes, so the node cannot reach it.",
	"host": "A voter names a host that does not lead to its controller, so the node cannot reach it.",
	"bound": "A voter's controller listens only on its container's loopback, so the node cannot reach it.",
}

# Brokers do not show a dedicated controller's config, so it counts only if its file or its own answer was read.
controllers := [node | some node in lib.nodes_with_addresses; "controller" in node.roles; config_is_known(node)]

# A [node, voter] pair for each voter that a node connects to.
connections := [[node, voter] |
	some node in lib.nodes_with_addresses
	config_is_known(node)
	not lib.on_zookeeper(node)
	not has_invalid_voters(node)
	some voter in voters(node)
	connects_to(node, voter)
]

# The voters whose address leads to their own controller and no other, from any machine. Most voters are correct, and a
# cluster may have hundreds of nodes, so this checks them once and not for each node.
# regal ignore:prefer-set-or-object-rule
correct_voters := {voter |
	count([node | some node in lib.nodes_with_addresses; lib.network_mode(node) != "machine"]) == 0
	some controller in controllers
	some voter in voters(controller)
	voter.id == controller.id
	not lib.loopback(voter.host)
	[found.name | some found in at_address(controller, voter)] == [controller.name]
}

to_check := [[node, voter] | some [node, voter] in connections; not voter in correct_voters]

faults := [object.union(fault(node, voter), {"node": node.name}) | some [node, voter] in to_check]

findings contains finding if {
	faults != []
	some node in lib.nodes_with_addresses
	some kind, message in messages
	found := [item | some item in faults; item.node == node.name; item.kind == kind]
	found != []
	finding := {
		"resource": lib.resource(node),
		"message": message,
		"detail": concat(" ", [item.detail | some item in found]),
		"key": key,
		"fix": concat("; ", [item.fix | some item in found]),
	}
}

unknown contains {"resource": lib.resource(node), "reason": reason} if {
	some [node, voter] in to_check
	not fault(node, voter)
	not lib.lacks_network(node)
	reason := unknown_reason(node, voter)
}

nothing_to_judge := "the snapshot does not have the containers' networks" if {
	some [node, _] in connections
	lib.lacks_network(node)
} else := "the inputs have no static voter together with its controller's config" if {
	every pair in connections {
		not has_controller(pair[0], pair[1])
	}
}

# Only the first fault is reported, as the others may follow from it.
fault(node, voter) := first if {
	first := wrong_host(node, voter)
} else := first if {
	first := wrong_id(node, voter)
} else := first if {
	first := wrong_port(node, voter)
} else := first if {
	first := loopback_binding(node, voter)
} else := first if {
	first := missing_controller(node, voter)
}

wrong_host(node, voter) := {
	"kind": "host",
	"detail": sprintf("%s leads to %s.", [voter.text, destination]),
	"fix": address_fix(voter, intended),
} if {
	intended := controller_with_id(voter)
	destination := wrong_destination(node, voter, intended)
}

wrong_id(node, voter) := {
	"kind": "id",
	"detail": sprintf("%s leads to node %d.", [voter.text, found.id]),
	"fix": id_fix(node, voter, found),
} if {
	not controller_with_id(voter)
	found := at_address(node, voter)[0]
	found.id != voter.id
}

wrong_port(node, voter) := {
	"kind": "port",
	"detail": sprintf("%s should have port %d.", [voter.text, port]),
	"fix": replace_voter(voter, object.union(voter, {"port": port})),
} if {
	at_address(node, voter) == []
	found := at_host(node, voter)[0]
	port := quorum_listeners(found)[0].port
}

loopback_binding(node, voter) := {
	"kind": "bound",
	"detail": sprintf("%s is bound as %s.", [voter.text, lib.host_port(listener)]),
	"fix": sprintf("on node %s, bind %s://:%d in listeners", [found.name, listener.name, listener.port]),
} if {
	found := at_address(node, voter)[0]
	lib.network_mode(found) == "container"
	lib.has_name(found, voter.host)
	not lib.loopback(voter.host)
	[listener] := quorum_listeners(found)
	lib.loopback(listener.host)
}

missing_controller(node, voter) := {
	"kind": "host",
	"detail": sprintf("%s is not a service of the project, and no controller has its id.", [voter.text]),
	"fix": sprintf("add the controller %s", [voter.text]),
} if {
	not controller_with_id(voter)
	lib.unresolvable(node, voter.host)
	project_has_quorum(node)
}

wrong_destination(node, voter, intended) := "the node's own loopback" if {
	lib.own_loopback(node, voter.host)
	lib.localhost_differs(node, intended)
} else := sprintf("node %s", [others[0].name]) if {
	not lib.has_name(intended, voter.host)
	others := [other | some other in lib.nodes_with_addresses; lib.has_name(other, voter.host); other.id != voter.id]
	others != []
} else := sprintf("node %s", [other.name]) if {
	[other] := at_address(node, voter)
	other.id != voter.id
} else := "no service of the project" if {
	lib.unresolvable(node, voter.host)
	lib.isolated(intended)
	not lib.forwards_port(intended, voter.port)
}

unknown_reason(node, voter) := sprintf("the files do not show where %s leads", [voter.text]) if {
	lib.network_mode(node) in {"container", "unknown"}
	at_address(node, voter) == []
	not contains(voter.host, ".")
} else := sprintf("%s has another port than its controller binds, and the files show no mapping", [voter.text]) if {
	intended := controller_with_id(voter)
	quorum_listeners(intended) != []
	not serves(intended, voter.port)
	not lib.forwards_port(intended, voter.port)
} else := sprintf("no controller is known to have the id or the port of %s", [voter.text]) if {
	at_address(node, voter) == []
	some controller in controllers
	not controller.id
	leads_to(node, voter.host, controller)
}

# The controllers that a voter's host and port lead to.
at_address(node, voter) := [controller |
	some controller in controllers
	leads_to(node, voter.host, controller)
	serves(controller, voter.port)
]

# The controllers that a voter must refer to, whatever its port. The host alone does not prove it: one machine may run
# several controllers, and the input may not have all their files.
at_host(node, voter) := [controller |
	some controller in controllers
	object.get(controller, "id", voter.id) == voter.id
	is_intended(node, voter, controller)
]

is_intended(node, voter, controller) if {
	leads_to(node, voter.host, controller)
	not is_forwarded(controller, voter)
	lib.network_mode(controller) != "shared" # the other container may be a proxy
	controller.id
}

is_intended(_, voter, controller) if {
	lib.isolated(controller)
	lib.has_name(controller, voter.host)
}

# The voter names the port of one of the controller's other listeners, which is wrong wherever the host leads.
is_intended(_, voter, controller) if {
	controller.id
	not lib.forwards_port(controller, voter.port)
	not serves(controller, voter.port)
	some listener in lib.bound_endpoints(controller)
	listener.port == voter.port
}

is_forwarded(controller, voter) if {
	not lib.loopback(voter.host)
	lib.forwards_port(controller, voter.port)
}

leads_to(_, host, controller) if lib.has_name(controller, host)

leads_to(node, host, controller) if {
	lib.own_loopback(node, host)
	lib.network_mode(node) != "unknown"
	not lib.localhost_differs(node, controller)
	not is_on_other_loopback(controller, host)
}

leads_to(_, host, controller) if {
	not lib.loopback(host)
	lib.network_mode(controller) in {"machine", "host"}
	bound := lib.bound_endpoints(controller)
	some listener in array.concat(bound, advertised(controller))
	listener.host == host
	listener.port in {other.port | some other in bound} # else that host maps ports
}

# Nodes on one machine can share a port by binding 127.0.0.1, 127.0.0.2 and so on.
is_on_other_loopback(controller, host) if {
	some listener in quorum_listeners(controller)
	startswith(listener.host, "127.")
	listener.host != replace(host, "localhost", "127.0.0.1")
}

serves(controller, port) if {
	some listener in quorum_listeners(controller)
	listener.port == port
}

serves(controller, port) if {
	not lib.isolated(controller)
	some listener in advertised(controller)
	listener.name in lib.controller_listener_names(controller)
	listener.port == port
}

advertised(controller) := lib.endpoints(value) if {
	lib.sets_key(controller, "advertised.listeners")
	value := lib.setting(controller, "advertised.listeners")
} else := []

quorum_listeners(controller) := [listener | some listener in bound; listener.name in names] if {
	bound := lib.bound_endpoints(controller)
	names := lib.controller_listener_names(controller)
}

controller_with_id(voter) := [controller | some controller in controllers; controller.id == voter.id][0]

has_controller(_, voter) if controller_with_id(voter)

has_controller(node, voter) if at_address(node, voter) != []

# If each machine has its own Compose file, the other voters are outside this project.
project_has_quorum(node) if {
	2 * count([voter | some voter in voters(node); controller_with_id(voter)]) > count(voters(node))
	every controller in controllers {
		not lib.forwards_port(controller, quorum_listeners(controller)[0].port)
	}
}

voters(node) := [voter | some voter in parse(lib.text(lib.setting(node, key)))]

parse(text) := [{"text": parts[0], "id": to_number(parts[1]), "host": lower(parts[2]), "port": to_number(parts[3])} |
	some item in split(text, ",")
	some parts in regex.find_all_string_submatch_n(`^(0|[1-9]\d*)@\[?([\w%.:-]+)\]?:([1-9]\d*)$`, trim_space(item), 1)
]

# A node that is only a controller does not connect to itself.
connects_to(node, _) if "broker" in node.roles

connects_to(node, voter) if object.get(node, "id", -1) != voter.id

config_is_known(node) if node.file

config_is_known(node) if node.origins.listeners

config_is_known(node) if "broker" in node.roles

# config-invalid reports a list that Kafka refuses.
has_invalid_voters(node) if {
	some line in input.lines
	line.node == node.name
	line.key == key
	line.problem == "invalid"
}

address_fix(voter, controller) := replace_voter(voter, object.union(voter, address)) if {
	lib.network_mode(controller) == "container"
	address := {"host": controller.network.names[0], "port": quorum_listeners(controller)[0].port}
} else := sprintf("give voter %d the host and port of that controller", [voter.id])

id_fix(node, voter, found) := sprintf("give voter %d the address of its own controller", [voter.id]) if {
	some other in voters(node)
	other.id == found.id
} else := replace_voter(voter, object.union(voter, {"id": found.id}))

replace_voter(old, new) := sprintf("replace %s with %d@%s", [old.text, new.id, lib.host_port(new)])
