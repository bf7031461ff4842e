package image

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

var (
	listenerAuth      = regexp.MustCompile(`^KAFKA_TLS_(\w+)_CLIENT_AUTH$`)
	bitnamiExceptions = strings.NewReplacer(
		"sasl.ssl", "sasl_ssl", "sasl.plaintext", "sasl_plaintext", "clientcnxnsocket", "clientCnxnSocket")
)

// BitnamiSetting returns the key that a variable sets in Bitnami's image, if it sets one.
func BitnamiSetting(name string) (key string, ok bool) { return bitnami.settingKey(name) }

func bitnamiKey(name string) string { return bitnamiExceptions.Replace(dottedKey(name)) }

func bitnamiAliases() map[string]string {
	aliases := map[string]string{
		"KAFKA_LOGS_DIRS":                    "log.dirs",
		"KAFKA_MAX_MESSAGE_BYTES":            "message.max.bytes",
		"KAFKA_SEGMENT_BYTES":                "log.segment.bytes",
		"KAFKA_ZOOKEEPER_CONNECT_TIMEOUT_MS": "zookeeper.connection.timeout.ms",
	}
	for key := range strings.FieldsSeq(`
		advertised.listeners auto.create.topics.enable broker.id controller.quorum.voters default.replication.factor
		delete.topic.enable inter.broker.listener.name listener.security.protocol.map listeners log.dirs
		log.flush.interval.messages log.flush.interval.ms log.message.format.version log.retention.bytes
		log.retention.hours log.segment.bytes message.max.bytes node.id num.io.threads num.network.threads
		num.partitions num.recovery.threads.per.data.dir offsets.topic.replication.factor process.roles
		socket.receive.buffer.bytes socket.request.max.bytes socket.send.buffer.bytes
		ssl.endpoint.identification.algorithm transaction.state.log.min.isr transaction.state.log.replication.factor
		zookeeper.connect zookeeper.connection.timeout.ms`) {
		aliases[kafkaPrefix+envName(key)] = key
	}
	return aliases
}

func completeBitnami(n *Node) {
	if n.hasConfig {
		return
	}
	n.addSampleDefaults()
	n.addDefaults("log.dirs=/bitnami/kafka/data")
	n.setFromCommand("broker.id", "BROKER_ID_COMMAND")
	for _, key := range []string{"broker.id", "node.id", "controller.quorum.voters"} {
		n.setFromCommand(key, kafkaPrefix+envName(key)+"_COMMAND")
	}
	// Some builds of these releases start from the sample config for KRaft, and the tag does not say which builds.
	if version := n.Image.Version(); version >= "3.2" && version <= "3.5" && n.Mode() == cluster.KRaft {
		for _, key := range []string{
			"process.roles", "node.id", "controller.quorum.voters", "controller.listener.names", "listeners",
		} {
			if _, set := n.lookup(key); !set {
				n.MarkPartial("leaves " + key + " to an image whose builds differ on it")
			}
		}
	}
	completeBitnamiSecurity(n)
}

func completeBitnamiSecurity(n *Node) {
	protocols, unknown := n.protocols()
	if unknown != "" || strings.Contains(protocols, "SASL_") {
		n.addDefault(nodeconfig.Entry{
			Key: "sasl.enabled.mechanisms", Value: "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512", Unknown: unknown,
		})
	}
	if unknown == "" && !strings.Contains(protocols, "SSL") {
		return
	}
	for _, v := range n.Env {
		if m := listenerAuth.FindStringSubmatch(v.Name); m != nil {
			n.setUnlessSet("listener.name."+strings.ToLower(m[1])+".ssl.client.auth", v)
		}
	}
	if v, ok := n.Env.Get("KAFKA_TLS_CLIENT_AUTH"); ok {
		n.setUnlessSet("ssl.client.auth", v)
	}
	n.addDefault(nodeconfig.Entry{Key: "ssl.client.auth", Value: "required", Unknown: unknown})
	n.addUnknownDefaults("ssl.keystore.type", "ssl.keystore.location", "ssl.truststore.type", "ssl.truststore.location")
}

// protocols returns the security protocols of the node's listeners, separated by spaces, and why they may be unknown.
func (n *Node) protocols() (protocols, unknown string) {
	listeners, _ := n.lookup("listeners")
	mapping, _ := n.lookup("listener.security.protocol.map")
	byName := map[string]string{}
	for pair := range strings.SplitSeq(mapping.Value, ",") {
		name, protocol, _ := strings.Cut(strings.TrimSpace(pair), ":")
		byName[name] = protocol
	}
	for listener := range strings.SplitSeq(listeners.Value, ",") {
		name, _, _ := strings.Cut(strings.TrimSpace(listener), ":")
		protocols += cmp.Or(byName[name], name) + " "
	}
	return protocols, cmp.Or(listeners.Unknown, mapping.Unknown)
}
