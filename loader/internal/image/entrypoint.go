package image

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

const (
	// sampleConfig lists where the server.properties that ships with Kafka differs from Kafka's defaults.
	sampleConfig = `
		offsets.topic.replication.factor=1
		transaction.state.log.replication.factor=1
		transaction.state.log.min.isr=1`
	// sampleShareConfig is what Kafka 4 added to that file.
	sampleShareConfig = `
		share.coordinator.state.topic.replication.factor=1
		share.coordinator.state.topic.min.isr=1`
	// apacheConfig is what the Apache image runs on when it is given no setting at all.
	apacheConfig = `
		process.roles=broker,controller
		node.id=1
		controller.quorum.voters=1@localhost:9093
		controller.listener.names=CONTROLLER
		listeners=PLAINTEXT://:9092,CONTROLLER://:9093
		advertised.listeners=PLAINTEXT://localhost:9092
		inter.broker.listener.name=PLAINTEXT
		listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL,` +
		`SASL_PLAINTEXT:SASL_PLAINTEXT,SASL_SSL:SASL_SSL
		log.dirs=/tmp/kraft-combined-logs`

	computedAtStart = "the image works it out when the container starts"
)

var (
	listenerHost     = regexp.MustCompile(`://(?:\[[^\]]*\]|[^:,]*):`)
	keepsApacheStock = regexp.MustCompile(`^KAFKA_(?:\w*OPTS|\w*LOG4J_\w+|VERSION|JMX_HOSTNAME)$`)
)

func completeApache(n *Node) {
	n.IsStock = !n.hasConfig && !n.mayHaveConfig && !slices.ContainsFunc(n.Env, func(v Variable) bool {
		return strings.HasPrefix(v.Name, kafkaPrefix) && !keepsApacheStock.MatchString(v.Name)
	})
	if n.IsStock {
		n.addDefaults(apacheConfig)
		n.addSampleDefaults()
		return
	}
	n.deriveListeners()
	n.deriveStores()
}

func completeConfluent(n *Node) {
	n.checkConfluent()
	n.deriveListeners()
	n.deriveStores()
	n.defaultIfEmpty(nodeconfig.Entry{Key: "log.dirs", Value: "/var/lib/kafka/data"})
}

func completeWurstmeister(n *Node) {
	if _, ok := n.Env.Get("CUSTOM_INIT_SCRIPT"); ok {
		n.MarkPartial("has a CUSTOM_INIT_SCRIPT, which could set any key")
	}
	if _, set := n.lookup("broker.id"); !set {
		n.setFromCommand("broker.id", "BROKER_ID_COMMAND")
	}
	if _, set := n.lookup("broker.rack"); !set {
		n.setFromCommand("broker.rack", "RACK_COMMAND")
	}
	n.addDefaults(sampleConfig + " group.initial.rebalance.delay.ms=0")
	n.defaultIfEmpty(nodeconfig.Entry{Key: "broker.id", Value: "-1"})
	n.defaultIfEmpty(nodeconfig.Entry{Key: "log.dirs", Unknown: computedAtStart})
}

// deriveListeners binds every advertised listener on all interfaces, unless KAFKA_LISTENERS is given.
func (n *Node) deriveListeners() {
	advertised, _ := n.Env.Get("KAFKA_ADVERTISED_LISTENERS")
	listeners, _ := n.Env.Get("KAFKA_LISTENERS")
	if advertised.Text == "" || listeners.Text+listeners.Unknown != "" {
		return
	}
	e := n.entry("listeners", advertised)
	derived := nodeconfig.Entry{Key: e.Key, Value: listenerHost.ReplaceAllString(e.Value, "://0.0.0.0:")}
	if e.Unknown != "" && strings.ContainsAny(derived.Value, "${\n") {
		derived.Unknown = e.Unknown
	}
	n.unset(e.Key)
	n.addDefault(derived)
}

// deriveStores adds the locations and passwords of the key stores that variables name by a file in /etc/kafka/secrets.
func (n *Node) deriveStores() {
	for _, store := range []string{"ssl.keystore", "ssl.truststore"} {
		if v, ok := n.Env.Get(kafkaPrefix + envName(store) + "_FILENAME"); ok {
			n.addDefault(nodeconfig.Entry{Key: store + ".location", Value: "/etc/kafka/secrets/" + v.Text, Unknown: v.Unknown})
		}
	}
	for _, secret := range []string{"ssl.key", "ssl.keystore", "ssl.truststore"} {
		if _, ok := n.Env.Get(kafkaPrefix + envName(secret) + "_CREDENTIALS"); ok {
			n.addUnknownDefaults(secret + ".password")
		}
	}
}

// setFromCommand makes a key unknown if the named variable is set. The variable holds a command, whose output the
// image uses as the value.
func (n *Node) setFromCommand(key, name string) {
	if v, ok := n.Env.Get(name); ok {
		v.Value = Value{Unknown: "the value is the output of " + name}
		n.set(n.entry(key, v))
	}
}

func (n *Node) setUnlessSet(key string, v Variable) {
	if _, set := n.lookup(key); !set {
		n.set(n.entry(key, v))
	}
}

func (n *Node) addDefault(e nodeconfig.Entry) { n.Defaults = append(n.Defaults, e) }

// defaultIfEmpty adds a default that also replaces an empty value.
func (n *Node) defaultIfEmpty(e nodeconfig.Entry) {
	if written, _ := n.lookup(e.Key); written.Value == "" && written.Unknown == "" {
		n.unset(e.Key)
	}
	n.addDefault(e)
}

// addDefaults adds a default for each key=value in a list that is separated by white space.
func (n *Node) addDefaults(config string) {
	for assignment := range strings.FieldsSeq(config) {
		key, text, _ := strings.Cut(assignment, "=")
		n.addDefault(nodeconfig.Entry{Key: key, Value: text})
	}
}

func (n *Node) addUnknownDefaults(keys ...string) {
	for _, key := range keys {
		n.addDefault(nodeconfig.Entry{Key: key, Unknown: computedAtStart})
	}
}

func (n *Node) addSampleDefaults() {
	n.addDefaults(sampleConfig)
	if version := n.Image.Version(); version == "" || version >= "4" {
		n.addDefaults(sampleShareConfig)
	}
}
