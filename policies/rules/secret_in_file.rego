# METADATA
# title: Files refer to secrets, and do not hold them
# description: |
#   A password in a config file is in every copy of it: the repository's history, the image, the backup. The rule
#   reports each line with a literal password, private key or JAAS secret, whether or not Kafka uses that line, and
#   never quotes it. A config provider, a template's variable, a certificate, and a JAAS entry with no password in it
#   are not reported. A JAAS file of its own is not read.
# custom:
#   category: Security
#   severity: warning
#   profiles: [production]
#   uses: [lines, clients]
#   controls: ["SOC2:CC6.1", "ISO27001:A.5.17", "PCI-DSS:8.6.2"]
#   fix: Change the secret, and refer to the new one through a config provider, as ${file:PATH:KEY} or ${env:NAME}.
#   bad:
#     broker-1.properties: |
#       ssl.keystore.password=changeit
#   good:
#     broker-1.properties: |
#       config.providers=env
#       config.providers.env.class=org.apache.kafka.common.config.provider.EnvVarConfigProvider
#       ssl.keystore.password=${env:KEYSTORE_PASSWORD}
package kafvet.rules.secret_in_file

findings contains finding(secret, node_reference(node)) if {
	some node in input.nodes
	some secret in node.secrets
}

findings contains finding(secret, client_reference(secret)) if {
	some client in input.clients
	some secret in client.secrets
}

# Older snapshots have no node.secrets, but their origins still mark the secrets that are in force.
findings contains finding(object.union(origin, {"key": key}), node_reference(node)) if {
	some node in input.nodes
	not node.secrets
	true in kafvet.values(node.origins, ["secret"])
	some key, origin in node.origins
	origin.secret
}

finding(secret, replacement) := {
	"resource": {"kind": "file", "name": secret.file},
	"message": "A secret is written out in the file: whoever can read it, or its history, has the secret.",
	"location": {"file": secret.file, "line": secret.line},
	"fix": sprintf("change %s, and write %s in its place", [object.get(secret, "key", "the secret"), replacement]),
}

node_reference(node) := "a ${VARIABLE} that Compose fills in" if {
	node.env_prefix
} else := provider_reference

client_reference(secret) := "a ${VARIABLE} that Spring fills in" if {
	startswith(secret.key, "spring.")
} else := "a reference to a variable or a Secret" if {
	regex.match(`^[A-Z0-9_]+$`, secret.key)
} else := provider_reference

provider_reference := "the ${env:NAME} or ${file:PATH:KEY} of a provider that config.providers declares"
