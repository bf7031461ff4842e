# METADATA
# title: TLS is current, checked and not about to end
# description: |
#   TLS before 1.2 is broken, and a setting that lists it is one JVM option from being used. With the host name check
#   off, any certificate from the same authority can pose as a broker. A certificate that ends takes the listener's
#   clients with it. Only listeners and clients that use TLS are judged, and a certificate only where kafvet connects to
#   it.
# custom:
#   category: Security
#   severity: warning
#   profiles: [production]
#   uses: [nodes, clients]
#   params: {min_days: 30, protocols: [SSL, SSLv2, SSLv2Hello, SSLv3, TLSv1, TLSv1.1]}
#   controls: ["SOC2:CC6.7", "ISO27001:A.8.24", "PCI-DSS:4.2.1"]
#   fix: Enable only TLSv1.2 and TLSv1.3, leave ssl.endpoint.identification.algorithm at https, and renew in time.
#   bad:
#     "*.properties": |
#       listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:SSL
#       ssl.enabled.protocols=TLSv1.2,TLSv1.1
#   good:
#     "*.properties": |
#       listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:SSL
#       ssl.enabled.protocols=TLSv1.2,TLSv1.3
package kafvet.rules.tls_weak

import data.kafvet.lib

protocols_key := "ssl.enabled.protocols"

host_check_key := "ssl.endpoint.identification.algorithm"

findings contains old_versions(lib.resource(node), key, lib.setting(node, key)) if {
	some node in lib.nodes_to_secure
	some name in (inbound_tls(node) | outbound_tls(node))
	key := lib.listener_key(node, name, protocols_key)
}

findings contains no_host_check(lib.resource(node), key) if {
	some node in lib.nodes_to_secure
	some name in outbound_tls(node)
	key := lib.listener_key(node, name, host_check_key)
	lib.setting(node, key) == ""
}

findings contains object.union(finding, lib.at_client(client, protocols_key)) if {
	some client in input.clients
	not is_plaintext(client)
	finding := old_versions(lib.client_resource(client), protocols_key, lib.client_setting(client, protocols_key))
}

findings contains object.union(finding, lib.at_client(client, host_check_key)) if {
	some client in input.clients
	not is_plaintext(client)
	lib.client_setting(client, host_check_key) == ""
	finding := no_host_check(lib.client_resource(client), host_check_key)
}

findings contains finding if {
	some node in input.nodes
	left := time.parse_rfc3339_ns(clamp_time(node.certificate_expires)) - time.parse_rfc3339_ns(input.collected_at)
	left < ((lib.params.min_days * 24) * 3600) * 1000000000
	finding := {
		"resource": lib.resource(node),
		"message": "A broker's certificate has expired, or is about to: clients will refuse to connect.",
		"detail": sprintf("It is valid until %s.", [node.certificate_expires]),
		"fix": "renew the certificate, and load the new key store",
	}
}

unknown contains {"resource": lib.resource(node), "reason": reason} if {
	some node in lib.nodes_to_secure
	not node.listeners
	some reason in lib.listener_gap_reasons(node)
}

nothing_to_judge := "no listener or client uses TLS" if {
	every node in lib.nodes_to_secure {
		count(inbound_tls(node) | outbound_tls(node)) == 0
	}
	every client in object.get(input, "clients", []) {
		is_plaintext(client)
	}
	count([node | some node in input.nodes; node.certificate_expires]) == 0
}

# A client that names no protocol may be given one as it starts.
is_plaintext(client) if {
	lib.sets_key(client, "security.protocol")
	endswith(upper(object.get(client, ["config", "security.protocol"], "")), "PLAINTEXT")
}

# Rego cannot represent times after 2262, but a certificate can expire later.
clamp_time(moment) := min([moment, "2262-01-01T00:00:00Z"])

# The TLS listeners that a node binds. A platform always has some, which "" stands for.
inbound_tls(node) := {listener.name |
	some listener in lib.bound_listeners(node)
	endswith(listener.protocol, "SSL")
} if {
	lib.shows_listeners(node)
} else := {""}

# The TLS listeners of other nodes that a node connects to. Only on these does it check host names.
outbound_tls(node) := {name |
	some name in array.concat(inter_broker_listener(node), array.slice(lib.controller_listeners(node), 0, 1))
	endswith(lib.listener_protocols(node)[name], "SSL")
} if {
	lib.shows_listeners(node)
} else := {""}

inter_broker_listener(node) := [upper(lib.setting(node, inter_broker_key(node))) | "broker" in node.roles]

inter_broker_key(node) := "inter.broker.listener.name" if {
	lib.sets_key(node, "inter.broker.listener.name")
} else := "security.inter.broker.protocol"

old_versions(resource, key, enabled) := finding if {
	old := [version | some version in enabled; version in lib.params.protocols]
	old != []
	finding := {
		"resource": resource,
		"message": "TLS below 1.2 is enabled: a connection can be downgraded to a broken protocol.",
		"measure": sum([object.get(weakness, version, 4) | some version in old]),
		"key": key,
		"fix": sprintf("remove %s from %s", [concat(", ", old), key]),
	}
}

no_host_check(resource, key) := {
	"resource": resource,
	"message": "Host names are not checked: any certificate from a trusted authority can pose as a broker's.",
	"key": key,
	"fix": sprintf("put each node's host name in its certificate, then set %s to https", [key]),
}

# Any version that is not listed here is a version of SSL, and weaker still.
weakness := {"TLSv1.1": 1, "TLSv1": 2}
