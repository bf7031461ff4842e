package kafvet.lib

# METADATA
# description: The clients that produce.
producers := [client | some client in input.clients; client.kind == "producer"]

# METADATA
# description: The clients that consume.
consumers := [client | some client in input.clients; client.kind == "consumer"]

# METADATA
# description: The workers of Kafka Connect.
connect_workers := [client | some client in input.clients; client.kind == "connect"]

# METADATA
# description: A client, as a finding's resource.
client_resource(client) := {"kind": "client", "name": client.name}

# METADATA
# description: |
#   A client's effective value for a key. If that cannot be known, the result is undefined and the rule is unknown.
client_setting(client, key) := value if {
	value := client.config[key]
} else := kafvet.missing(client_resource(client), key)

# METADATA
# description: |
#   A finding's resource, key and location. The location is the line that sets the key, or else the client's own.
at_client(client, key) := {
	"resource": client_resource(client),
	"key": key,
	"location": object.union(object.filter(client, ["file", "line"]), object.filter(origin, ["file", "line"])),
} if {
	origin := object.get(client.origins, key, {})
}

# METADATA
# description: A client's key as its file spells it. Spring, for example, uses a longer path.
spelling(client, key) := object.get(client.origins, [key, "key"], key)
