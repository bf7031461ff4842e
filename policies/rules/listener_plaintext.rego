# METADATA
# title: Listeners encrypt and authenticate
# description: |
#   Without TLS, whoever is on the network reads the records, and with SASL/PLAIN the passwords too. Without
#   authentication, whoever reaches the port is User:ANONYMOUS. An SSL listener authenticates only if ssl.client.auth is
#   required, and OAUTHBEARER only with a handler that checks signatures. The controller's listener counts, as it takes
#   admin requests; one that is bound to loopback does not. On
#   Strimzi, Confluent for Kubernetes and MSK the rule judges what the platform is told to open.
# custom:
#   category: Security
#   severity: warning
#   profiles: [production]
#   except_platforms: [confluent-cloud, msk-serverless]
#   needs: [nodes]
#   controls: ["SOC2:CC6.1", "SOC2:CC6.7", "ISO27001:A.8.5", "ISO27001:A.8.24", "PCI-DSS:4.2.1"]
#   fix: Give every listener SASL_SSL, or SSL with ssl.client.auth=required.
#   bad:
#     broker-*.properties: |
#       listeners=PLAINTEXT://:9092
#   good:
#     broker-*.properties: |
#       listeners=INTERNAL://:9092
#       inter.broker.listener.name=INTERNAL
#     "*.properties": |
#       listener.security.protocol.map=INTERNAL:SSL,CONTROLLER:SSL
#       ssl.client.auth=required
package kafvet.rules.listener_plaintext

import data.kafvet.lib

findings contains object.union(finding, place) if {
	some node in lib.nodes_to_secure
	listeners := listeners_of(node)
	some [weakness, place] in {[weakness_of(listener), place_of(listener)] | some listener in listeners}
	names := [listener.name | some listener in listeners; weakness_of(listener) == weakness; place_of(listener) == place]
	finding := {
		"resource": lib.resource(node),
		"message": messages[weakness],
		"detail": names_detail(names),
		"measure": count(names) - measure_discount[weakness],
		"fix": fix(node, weakness, names[0]),
	}
}

unknown contains {"resource": lib.resource(node), "reason": reason} if {
	some node in lib.nodes_to_secure
	some reason in lib.listener_gap_reasons(node)
}

nothing_to_judge := "no listener can be reached from another machine" if {
	every node in lib.nodes_to_secure {
		listeners_of(node) == []
	}
}

listeners_of(node) := array.concat(lib.exposed_listeners(node), links_to_unseen_controllers(node))

messages := {
	"both": "A listener is open to all, with no TLS and no authentication.",
	"tls": "A listener has no TLS: what crosses the network can be read and changed.",
	"authentication": "A listener has no authentication: anyone who reaches it is let in.",
}

weakness_of(listener) := "both" if {
	listener.tls == false
	listener.anonymous
} else := "tls" if {
	listener.tls == false
} else := "authentication" if listener.anonymous

# MSK's listeners have no names. The fix tells them apart.
names_detail(names) := "" if {
	input.kafka.platform == "msk"
} else := sprintf("Listener %s.", names) if {
	count(names) == 1
} else := sprintf("Listeners %s.", [concat(", ", names)])

place_of(listener) := object.filter(listener, ["location"])

# A broker's own config shows how it reaches the controllers.
links_to_unseen_controllers(node) := [link |
	lib.shows_listeners(node)
	node.roles == ["broker"]
	not controller_seen
	controller_is_remote(node)
	name := lib.controller_listeners(node)[0]
	protocol := lib.listener_protocols(node)[name]
	endswith(protocol, "PLAINTEXT")
	link := object.union(
		{"name": name, "tls": false, "anonymous": protocol == "PLAINTEXT"},
		lib.at_setting(node, "listeners"),
	)
]

controller_seen if {
	some node in input.nodes
	"controller" in node.roles
	node.origins.listeners
}

controller_is_remote(node) if {
	some key in ["controller.quorum.voters", "controller.quorum.bootstrap.servers"]
	some address in lib.setting(node, key)
	not lib.loopback(regex.replace(address, `^.*@|[\[\]]|:\d+$`, ""))
}

fix(node, weakness, name) := msk_fixes[name] if {
	input.kafka.platform == "msk"
} else := strimzi_fix(weakness) if {
	input.kafka.platform == "strimzi"
} else := sprintf("give the listener %s in spec.listeners", [confluent_fields[weakness]]) if {
	input.kafka.platform == "confluent"
	not lib.shows_listeners(node)
} else := "give OAUTHBEARER a sasl.server.callback.handler.class that checks signatures" if {
	weakness == "authentication"
	lib.takes_unsigned_tokens(node, name)
} else := sprintf("set %s=required, or move the listener to SASL_SSL", [key]) if {
	weakness == "authentication"
	key := lib.listener_key(node, name, "ssl.client.auth")
} else := "move the listener to SASL_SSL, or to SSL with ssl.client.auth=required"

strimzi_fix(weakness) := sprintf("give the listener %s in spec.kafka.listeners", [strimzi_fields[weakness]])

strimzi_fields := {
	"both": "tls: true and an authentication, such as {type: tls},",
	"tls": "tls: true",
	"authentication": "an authentication, such as {type: tls},",
}

confluent_fields := {
	"both": "tls.enabled: true and an authentication, such as {type: mtls},",
	"tls": "tls.enabled: true",
	"authentication": "an authentication, such as {type: mtls},",
}

msk_fixes := {
	"client_broker": `set client_broker = "TLS" in encryption_info.encryption_in_transit`,
	"in_cluster": "set in_cluster = true in encryption_info.encryption_in_transit, which replaces the cluster",
	"unauthenticated": "in client_authentication, turn on sasl.iam, sasl.scram or tls, and set unauthenticated = false",
}

# Lacking only TLS or only authentication is less serious than lacking both.
measure_discount := {"both": 0, "tls": 0.5, "authentication": 0.5}
