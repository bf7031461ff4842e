package kafvet.lib

# METADATA
# description: The nodes whose own config holds their addresses. For the other nodes, a platform generates them.
nodes_with_addresses := [node |
	not run_by_provider
	not input.kafka.platform == "strimzi"
	some node in input.nodes
	not node.managed
	_has_config(node)
]

_has_config(node) if node.file

_has_config(node) if not node.state == "down"

# METADATA
# description: The items of a list such as advertised.listeners, each with its name, its host and its port.
endpoints(value) := [{"name": upper(parts[1]), "host": lower(parts[2]), "port": to_number(parts[3])} |
	some item in split(text(value), ",")
	some parts in regex.find_all_string_submatch_n(`^(.*)://\[?([\w%.:-]*)\]?:([1-9]\d*)$`, trim_space(item), 1)
]

# METADATA
# description: |
#   The endpoints that a node binds. If they cannot be known, the result is undefined and the rule is unknown.
bound_endpoints(node) := endpoints(setting(node, "listeners"))

# METADATA
# description: |
#   The endpoints that a node advertises. If they cannot be known, the result is undefined and the rule is unknown.
advertised_endpoints(node) := endpoints(value) if {
	value := setting(node, "advertised.listeners")
} else := [{"name": "PLAINTEXT", "host": lower(host)}] if {
	not _may_set(node, "advertised.listeners")
	not since("3.0")
	host := setting(node, "advertised.host.name")
} else := bound_endpoints(node) if {
	not _may_set(node, "advertised.listeners")
}

_may_set(node, key) if {
	some gap in input.gaps
	gap.resource == resource(node)
	object.get(gap, "key", key) == key
}

# METADATA
# description: |
#   A node's network mode, or "machine" if the node is not known to be in a container. It is "unknown" for a container
#   in an older snapshot, which does not record networks.
network_mode(node) := mode if {
	mode := node.network.mode
} else := "unknown" if {
	node.env_prefix
} else := "machine"

# METADATA
# description: Whether a node is a container in an older snapshot, which does not record networks.
lacks_network(node) if {
	node.env_prefix
	not node.network
}

# METADATA
# description: Whether a node has a localhost of its own, which no other node shares.
isolated(node) if network_mode(node) in {"container", "pod"}

# METADATA
# description: Whether a host is a node's own loopback, which extra_hosts has not pointed elsewhere.
own_loopback(node, host) if {
	loopback(host)
	not host in object.get(node, ["network", "other_names"], [])
}

# METADATA
# description: Whether two nodes are certain to have different localhosts.
# scope: document
localhost_differs(a, b) if {
	a.name != b.name
	some node in [a, b]
	isolated(node)
}

# Two nodes cannot bind the same port on one machine if either binds it on every interface.
localhost_differs(a, b) if {
	a.id != b.id
	network_mode(a) == "machine"
	network_mode(b) == "machine"
	some mine in bound_endpoints(a)
	some theirs in bound_endpoints(b)
	[mine.name, mine.port] == [theirs.name, theirs.port]
	some host in [mine.host, theirs.host]
	host in {"", "0.0.0.0"}
}

# METADATA
# description: Whether a host name resolves directly to a node's container, with no port mapping in between.
# scope: document
has_name(node, host) if {
	host in node.network.names
	not host in object.get(node.network, "other_names", [])
}

has_name(node, host) if {
	node.network.mode == "pod"
	some name in node.network.names
	startswith(host, concat("", [name, "."]))
}

# METADATA
# description: Whether a host name is certain not to resolve in a node's container. A name with a dot may be in DNS.
unresolvable(node, host) if {
	node.network.closed
	regex.match(`^[a-z][\w-]*$`, host)
	not loopback(host)
	names := array.concat(node.network.names, object.get(node.network, "other_names", []))
	every name in names {
		not _is_service(host, name)
	}
}

_is_service(host, name) if host == name

# Compose names a container PROJECT-SERVICE-1, and Swarm a service STACK_SERVICE.
_is_service(host, name) if {
	regex.match(`[-_]\d+$`, host)
	some separator in ["-", "_"]
	endswith(regex.replace(host, `[-_]\d+$`, ""), concat("", [separator, name]))
}

_is_service(host, name) if endswith(host, concat("", ["_", name]))

# METADATA
# description: Whether the host of a node's container may forward a port to it.
forwards_port(node, port) if {
	some published in node.network.published
	object.get(published, "host_port", port) == port
}

# METADATA
# description: |
#   A node's controller.listener.names. If they cannot be known, the result is undefined and the rule is unknown.
controller_listener_names(node) := split(upper(text(setting(node, "controller.listener.names"))), ",")

# METADATA
# description: An address as HOST:PORT, with an IPv6 host in brackets.
host_port(address) := sprintf("[%s]:%d", [address.host, address.port]) if {
	contains(address.host, ":")
} else := sprintf("%s:%d", [address.host, address.port])
