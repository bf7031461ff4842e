package clients

import (
	"bytes"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/clientconfig"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/properties"
	"github.com/kafvet/kafvet/loader/internal/setting"
	"github.com/kafvet/kafvet/loader/internal/source"
)

var (
	// signatureKeys are the keys that only a Kafka client's config has.
	signatureKeys = strings.Fields(`acks auto.offset.reset bootstrap.servers enable.auto.commit enable.idempotence
		group.protocol heartbeat.interval.ms key.deserializer key.serializer max.in.flight.requests.per.connection
		max.poll.interval.ms max.poll.records sasl.jaas.config sasl.mechanism security.protocol session.timeout.ms
		value.deserializer value.serializer`)
	connectionKey = regexp.MustCompile(
		`^(ssl|sasl|client|request|retry|reconnect|metadata|connections|config\.providers)\b`)
	// serverKey marks Connect, MirrorMaker, ksqlDB, Schema Registry and the REST proxy, which configure their clients
	// in their own ways.
	serverKey = regexp.MustCompile(`^((key|value)\.converter|(offset|config|status)\.storage\.|(ksql|kafkastore)\.|` +
		`(connector\.class|clusters|listeners|plugin\.path)$)`)
	// librdkafkaKey marks librdkafka, which connects as the Java client does but has different defaults.
	librdkafkaKey = regexp.MustCompile(`^(sasl\.(username|password|mechanisms)|ssl\.(ca|certificate|key)\.location|` +
		`request\.required\.acks|queue\.buffering\..*|metadata\.broker\.list)$`)
	bareAssignment = regexp.MustCompile(`^\s*[\w-]+\s*=`)
	otherFormats   = []string{".yml", ".yaml", ".json", ".toml", ".md", ".adoc", ".rst", ".sh"}
)

// isClientProperties reports whether a file is a client's own properties, and not a server's or a
// text that quotes some.
func isClientProperties(file source.File) bool {
	text := file.Text
	if slices.Contains(otherFormats, strings.ToLower(path.Ext(file.Path))) || !anyLineStartsWith(text, isSignature) {
		return false
	}
	entries, _ := readProperties(file.Path, string(text))
	lines := textfile.Lines(text)
	var keyLike, clientKeys, signatures, undotted int
	for _, e := range entries {
		if serverKey.MatchString(e.Key) {
			return false
		}
		isClientKey := isSignature(e.Key) || clientconfig.KindOf(e.Key) != "" || e.Key == streamsKey ||
			connectionKey.MatchString(e.Key)
		if isClientKey || setting.IsKey(e.Key) || e.HoldsSecret() {
			keyLike++
		} else if e.Line <= len(lines) && bareAssignment.MatchString(lines[e.Line-1]) {
			undotted++
		}
		if isClientKey {
			clientKeys++
		}
		if isSignature(e.Key) {
			signatures++
		}
	}
	// An application's own undotted keys, such as topic, do not count against the file. A script has such lines too, so
	// this needs two signature keys or a .properties name.
	total := len(entries)
	if signatures >= 2 || strings.Contains(path.Base(file.Path), ".properties") {
		total -= undotted
	}
	mostlyKeys := keyLike*3 >= total*2
	return mostlyKeys && (signatures >= 2 || signatures == 1 && clientKeys*2 >= total)
}

func isSignature(key string) bool { return slices.Contains(signatureKeys, key) }

// anyLineStartsWith reports whether any line starts with a wanted key. It is quick, because it decodes nothing.
func anyLineStartsWith(text []byte, wanted func(key string) bool) bool {
	for line := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = bytes.TrimLeft(line, " \t\f")
		if end := bytes.IndexAny(line, "=: \t"); end > 0 && wanted(string(line[:end])) {
			return true
		}
	}
	return false
}

// readProperties returns a text's entries and, if it is a template, why there may be others.
func readProperties(file, text string) (entries []nodeconfig.Entry, partial string) {
	entries, tagLine := properties.TemplateEntries([]byte(text))
	if tagLine > 0 {
		partial = fmt.Sprintf("%s:%d is a template line that could set any key", file, tagLine)
	}
	for i := range entries {
		entries[i].File = file
	}
	return entries, partial
}

// propertiesSetups returns a client for each kind that a file has settings for.
func propertiesSetups(file source.File) []setup {
	text := file.Text
	entries, partial := readProperties(file.Path, string(text))
	kinds := kindsAmong(entries, func(e nodeconfig.Entry) cluster.ClientKind { return clientconfig.KindOf(e.Key) })
	assignments := directAssignments(entries)
	switch {
	case slices.ContainsFunc(entries, func(e nodeconfig.Entry) bool { return librdkafkaKey.MatchString(e.Key) }):
		kinds = []cluster.ClientKind{cluster.Connection}
	case slices.ContainsFunc(entries, func(e nodeconfig.Entry) bool { return e.Key == streamsKey }):
		kinds = []cluster.ClientKind{cluster.Connection}
		assignments = streamsProducer(assignments)
		if slices.ContainsFunc(assignments, isProducerSetting) {
			kinds = []cluster.ClientKind{cluster.Producer}
		}
	}
	var setups []setup
	for _, kind := range kinds {
		client := cluster.Client{Kind: kind, File: file.Path, Line: entries[0].Line, Secrets: secretsIn(entries)}
		setups = append(setups, newSetup(client, assignments, partial))
	}
	return setups
}
