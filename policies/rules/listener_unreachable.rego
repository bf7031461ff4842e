# METADATA
# title: Brokers can be reached where they say they are
# description: |
#   Brokers copy records from each other at the address that each advertises for the inter-broker listener. If it leads
#   elsewhere, the brokers start and look healthy, and replicas never get in sync. The rule finds a loopback address
#   between containers or machines, one address for two brokers, a port that the broker does not listen on, and a host
#   that a Compose project does not have. It also finds a published port that is bound to the container's loopback,
#   where no client reaches it. It resolves no name and contacts no address, so a host that may be in DNS passes.
# custom:
#   category: Configuration
#   severity: error
#   needs: [nodes]
#   fix: Advertise an address of the broker's own that the other brokers can reach.
#   bad:
#     broker-*.properties: |
#       advertised.listeners=PLAINTEXT://kafka.example.com:9092
#   good:
#     broker-1.properties: |
#       advertised.listeners=PLAINTEXT://broker-1.example.com:9092
package kafvet.rules.listener_unreachable

import data.kafvet.lib

# Other rules count a node with unknown roles as a broker. This one leaves it out, because it may be a controller.
brokers := [node | some node in lib.nodes_with_addresses; "broker" in node.roles; not roles_unknown(node)]

several_brokers if sum([object.get(node, "count", 1) | some node in brokers]) > 1

# Each broker's advertised inter-broker address, by node name.
addresses := object.union_n([{node.name: address_of(node)} | some node in brokers; needs_address(node)])

# The brokers at each of those addresses. A complete rule is built once, where a partial one is built at each look-up.
# regal ignore:pointless-reassignment
brokers_at := advertisers

advertisers[address] contains node if {
	some node in brokers
	address := addresses[node.name]
}

in_closed_network := [node | some node in brokers; node.network.closed]

findings contains finding if {
	some node in brokers
	address := addresses[node.name]
	finding := object.union(fault(node, address), {"resource": lib.resource(node)})
}

findings contains finding if {
	some node in brokers
	lib.isolated(node)
	some published in node.network.published
	bound := lib.bound_endpoints(node)
	some listener in bound
	listener.port == published.port
	only_on_loopback(bound, listener.port)
	not is_for_controllers(node, listener)
	not reported_between_brokers(node, listener)
	finding := {
		"resource": lib.resource(node),
		"message": "A published port is bound to the container's loopback, so no client outside it can connect.",
		"detail": sprintf("Listener %s binds %s.", [listener.name, address_text(listener)]),
		"key": "listeners",
		"fix": bind_all_fix(listener),
	}
}

unknown contains {"resource": lib.resource(node), "reason": reason} if {
	some node in brokers
	several_brokers
	address := addresses[node.name]
	not fault(node, address)
	not lib.lacks_network(node)
	reason := unknown_reason(node, address)
}

unknown contains {"resource": gap.resource, "reason": gap.reason} if {
	some node in lib.nodes_with_addresses
	some gap in input.gaps
	gap.resource == lib.resource(node)
	gap.key == "process.roles"
}

nothing_to_judge := "no broker's own config holds its addresses" if {
	brokers == []
} else := "the snapshot does not have the containers' networks" if {
	some node in brokers
	lib.lacks_network(node)
}

# Only the first fault is reported, as the others may follow from it.
fault(node, address) := first if {
	first := loopback_address(node, address)
} else := first if {
	first := shared_address(node, address)
} else := first if {
	first := unbound_port(node, address)
} else := first if {
	first := missing_host(node, address)
} else := first if {
	first := loopback_binding(node, address)
}

loopback_address(node, address) := {
	"message": "A broker advertises a loopback address to brokers that run elsewhere, so they cannot copy its records.",
	"detail": sprintf("Listener %s is advertised as %s.", [address.name, address_text(address)]),
	"key": advertised_key(node),
	"fix": concat("", [
		"give the brokers a listener of their own, advertised under each one's host name, ",
		"and name it in inter.broker.listener.name",
	]),
} if {
	lib.own_loopback(node, address.host)
	has_remote_peer(node)
}

shared_address(node, address) := {
	"message": "Several brokers advertise one address to each other, and it can lead to only one of them.",
	"detail": sprintf("Listener %s is advertised as %s.", [address.name, address_text(address)]),
	"key": advertised_key(node),
	"fix": sprintf("advertise listener %s under an address of this broker's own", [address.name]),
} if {
	not address.host in {"", "0.0.0.0"}
	address.port
	shares_address(node, address)
}

unbound_port(node, address) := {
	"message": "A broker advertises a port that it does not listen on, so it cannot be reached there.",
	"detail": sprintf("Listener %s is advertised as %s, and binds port %d.", [address.name, address_text(address), port]),
	"key": "advertised.listeners",
	"fix": sprintf("in advertised.listeners, replace %s with %s", [address_text(address), address_text(corrected)]),
} if {
	is_direct(node, address)
	port := mismatched_port(node, address)
	corrected := object.union(address, {"port": port})
}

missing_host(node, address) := {
	"message": "A broker advertises a host that no service of the project has, so the others cannot copy its records.",
	"detail": sprintf("Listener %s is advertised as %s.", [address.name, address_text(address)]),
	"key": advertised_key(node),
	"fix": sprintf("advertise listener %s under the service's name, %s", [address.name, node.network.names[0]]),
} if {
	address.port
	not lib.forwards_port(node, address.port)
	some peer in in_closed_network
	peer.name != node.name
	lib.unresolvable(peer, address.host)
}

loopback_binding(node, address) := {
	"message": "The listener between brokers is bound to the container's loopback, so the others cannot connect.",
	"detail": sprintf("Listener %s binds %s.", [address.name, address_text(listener)]),
	"key": "listeners",
	"fix": bind_all_fix(listener),
} if {
	lib.network_mode(node) == "container"
	has_remote_peer(node)
	listener := bound_listener(node, address.name)
	lib.loopback(listener.host)
}

unknown_reason(node, address) := "the files do not show whether its localhost is that of the other brokers" if {
	lib.loopback(address.host)
	lib.network_mode(node) == "unknown"
} else := "it advertises a loopback port that it does not bind, which only a proxy could make work" if {
	lib.loopback(address.host)
	node.state == "up"
	mismatched_port(node, address)
} else := "another file advertises the same address, and no id shows whether it is another broker's" if {
	not address.host in {"", "0.0.0.0"}
	count(brokers_at[address]) > 1
}

address_of(node) := [endpoint | some endpoint in lib.advertised_endpoints(node); endpoint.name == name][0] if {
	name := inter_broker_name(node)
}

needs_address(_) if several_brokers

needs_address(node) if lib.network_mode(node) == "container"

has_remote_peer(node) if {
	lib.isolated(node)
	several_brokers
}

has_remote_peer(node) if {
	some peer in brokers
	lib.localhost_differs(node, peer)
}

shares_address(node, address) if {
	some peer in brokers_at[address]
	are_distinct(node, peer)
}

# The copies of a service or a pod have the same config, unless a script changes it.
shares_address(node, _) if {
	node.count > 1
	lib.isolated(node)
	every gap in input.gaps {
		[gap.resource, object.get(gap, "key", "")] != [lib.resource(node), ""]
	}
}

# Two files without ids may be two versions of one broker's.
are_distinct(a, b) if a.id != b.id

are_distinct(a, b) if {
	a.name != b.name
	lib.isolated(a)
	lib.isolated(b)
}

# Whether an address reaches its broker with no port mapping. A lone broker needs more proof, because the machine that
# hosts it may have the same name as the service.
is_direct(node, address) if {
	lib.isolated(node)
	lib.has_name(node, address.host)
	several_brokers
}

is_direct(node, address) if {
	lib.isolated(node)
	lib.has_name(node, address.host)
	node.network.closed
	not lib.forwards_port(node, address.port)
}

is_direct(node, address) if {
	several_brokers
	lib.own_loopback(node, address.host)
	lib.network_mode(node) in {"machine", "host"}
	not node.state == "up"
}

# The port that a listener really binds, if no listener of the node binds the advertised port.
mismatched_port(node, address) := bound_listener(node, address.name).port if {
	ports := {listener.port | some listener in lib.bound_endpoints(node)}
	address.port
	not address.port in ports
}

bound_listener(node, name) := [listener | some listener in lib.bound_endpoints(node); listener.name == name][0]

only_on_loopback(bound, port) if {
	hosts := [listener.host | some listener in bound; listener.port == port]
	every host in hosts {
		lib.loopback(host)
	}
}

reported_between_brokers(node, listener) if {
	addresses[node.name].name == listener.name
	fault(node, addresses[node.name]).key == "listeners"
}

inter_broker_name(node) := upper(name) if {
	name := lib.setting(node, "inter.broker.listener.name")
} else := upper(lib.setting(node, "security.inter.broker.protocol")) if {
	not node.origins["inter.broker.listener.name"].file
}

is_for_controllers(node, listener) if listener.name in lib.controller_listener_names(node)

roles_unknown(node) if {
	some gap in input.gaps
	gap.resource == lib.resource(node)
	gap.key == "process.roles"
}

advertised_key(node) := "advertised.listeners" if {
	lib.sets_key(node, "advertised.listeners")
} else := "advertised.host.name" if {
	lib.sets_key(node, "advertised.host.name")
} else := "listeners"

bind_all_fix(listener) := sprintf(
	"in listeners, write %s://0.0.0.0:%d, and keep the address to connect to in advertised.listeners",
	[listener.name, listener.port],
)

address_text(address) := lib.host_port(address) if {
	address.port
} else := address.host
