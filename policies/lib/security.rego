package kafvet.lib

# METADATA
# description: Whether a provider runs the nodes, so that their config does not tell who can reach them.
run_by_provider if not object.get(input.kafka, "platform", "apache") in {"apache", "confluent", "strimzi"}

# METADATA
# description: The nodes that the user must secure. Strimzi and providers secure the controllers themselves.
nodes_to_secure := array.concat(brokers, [node |
	not run_by_provider
	not input.kafka.platform == "strimzi"
	some node in input.nodes
	node.roles == ["controller"]
])

# METADATA
# description: Whether a node's config shows its real listeners. A platform may generate them outside the input.
# scope: document
shows_listeners(node) if {
	not run_by_provider
	not node.managed
}

shows_listeners(node) if {
	not run_by_provider
	node.origins.listeners.source != "default"
}

# METADATA
# description: |
#   The listeners that a node's config binds, each with its name, its host and, if the map gives one, its protocol. If
#   they cannot be known, the result is undefined and the rule is unknown.
bound_listeners(node) := listeners if {
	items := split(text(setting(node, "listeners")), ",")
	protocols := listener_protocols(node)
	listeners := [object.union({"name": name, "host": parts[2]}, _protocol(protocols, name)) |
		some item in items
		some parts in regex.find_all_string_submatch_n(`^(.*)://\[?([\w%.:-]*)\]?:-?\d+$`, trim_space(item), 1)
		name := upper(parts[1])
	]
}

_protocol(protocols, name) := {"protocol": protocols[name]} if {
	protocols[name]
} else := {}

# METADATA
# description: |
#   A node's security protocols by listener name. If the map is not set, Kafka treats the controller listeners as
#   PLAINTEXT.
listener_protocols(node) := object.union(implied, {name: _last_value(pairs, name) | some [name, _] in pairs}) if {
	key := "listener.security.protocol.map"
	mapping := upper(text(setting(node, key)))
	pairs := [[trim_space(parts[0]), trim_space(parts[1])] | some item in split(mapping, ","); parts := split(item, ":")]
	implied := {name: "PLAINTEXT" | not sets_key(node, key); some name in controller_listeners(node)}
}

_last_value(pairs, name) := array.reverse([pair[1] | some pair in pairs; pair[0] == name])[0]

# METADATA
# description: The names of the listeners on which a node's controllers are reached.
controller_listeners(node) := [upper(trim_space(name)) |
	some name in split(text(node.config["controller.listener.names"]), ",")
]

# METADATA
# description: The key in effect for one listener. It is listener.name.NAME.KEY if the node has that, or else KEY.
listener_key(node, name, key) := prefixed if {
	prefixed := concat(".", ["listener.name", lower(name), key])
	node.origins[prefixed]
} else := key

# METADATA
# description: Whether only the node's own machine can reach an address. An empty host is every interface.
loopback(host) if regex.match(`^(localhost|ip6-localhost|127(\.\d+){3}|[0:]*:0*1)$`, lower(host))

# METADATA
# description: |
#   The listeners of a node that other machines can reach. Each has a name and, if they are known, the fields tls,
#   anonymous and location.
exposed_listeners(node) := [_exposed_listener(node, listener) |
	some listener in bound_listeners(node)
	not loopback(listener.host)
] if {
	shows_listeners(node)
} else := [_declared_listener(listener) | some listener in node.listeners]

_exposed_listener(node, listener) := object.union_n([
	{"name": listener.name},
	{"tls": tls | tls := endswith(listener.protocol, "SSL")},
	{"anonymous": anonymous | anonymous := _anonymous(node, listener)},
	at_setting(node, "listeners"),
])

_anonymous(node, listener) := anonymous if {
	listener.protocol == "SSL"
	anonymous := lower(setting(node, listener_key(node, listener.name, "ssl.client.auth"))) != "required"
}

_anonymous(_, listener) if listener.protocol == "PLAINTEXT"

_anonymous(node, listener) := takes_unsigned_tokens(node, listener.name) if startswith(listener.protocol, "SASL_")

# METADATA
# description: Whether a listener has OAUTHBEARER with Kafka's default validator, which accepts unsigned tokens.
# scope: document
default takes_unsigned_tokens(_, _) := false

takes_unsigned_tokens(node, name) if {
	"OAUTHBEARER" in node.config[listener_key(node, name, "sasl.enabled.mechanisms")]
	not node.origins[sprintf("listener.name.%s.oauthbearer.sasl.server.callback.handler.class", [lower(name)])]
}

_declared_listener(listener) := object.union_n([
	object.filter(listener, ["name", "tls"]),
	{"anonymous": anonymous | anonymous := listener.authentication == "none"},
	{"location": {"file": listener.file, "line": listener.line}},
])

# METADATA
# description: |
#   The reasons why some of a node's exposed listeners are not known. An unknown setting is not among them, because
#   lib.setting records that itself.
listener_gap_reasons(node) := {"a listener is malformed or has no security protocol" |
	with_protocol := [listener | some listener in bound_listeners(node); listener.protocol]
	items := regex.find_n(`[^,\s][^,]*`, text(setting(node, "listeners")), -1)
	listener_protocols(node)
	count(with_protocol) != count(items)
} if {
	shows_listeners(node)
} else := {gap.reason | some gap in input.gaps; gap.key == "network"; gap.resource == resource(node)} if {
	node.listeners
} else := {"the platform writes the listeners, and the input does not show what it was told"}

# METADATA
# description: A finding's location for the line that sets a node's key, or {} if no file sets it.
at_setting(node, key) := {"location": object.filter(node.origins[key], ["file", "line"])} if {
	node.origins[key].file
} else := {}

# METADATA
# description: Whether a running node sets a key but hides its value, as Kafka does for keys of unknown type.
hides_value(node, key) if {
	not node.origins[key].source in {"file", "default"}
	node.origins[key]
	not key in object.keys(node.config)
}
