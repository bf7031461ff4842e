package clients

import (
	"bytes"
	"cmp"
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
	// signatures are the keys that only a Kafka client's config has.
	signatures = strings.Fields(`acks auto.offset.reset bootstrap.servers enable.auto.commit enable.idempotence group.protocol
		heartbeat.interval.ms key.deserializer key.serializer max.in.flight.requests.per.connection max.poll.interval.ms
		max.poll.records sasl.jaas.config sasl.mechanism security.protocol session.timeout.ms value.deserializer value.serializer`)
	connectionKey = regexp.MustCompile(`^(ssl|sasl|client|request|retry|reconnect|metadata|connections|config\.providers)\b`)
	// serverKey marks Connect, MirrorMaker, ksqlDB, Schema Registry and the REST proxy, which set their clients up in ways of their own.
	serverKey = regexp.MustCompile(`^((key|value)\.converter|(offset|config|status)\.storage\.|(ksql|kafkastore)\.|(connector\.class|clusters|listeners|plugin\.path)$)`)
	// foreignKey marks librdkafka, which connects as the Java client does and has other defaults.
	foreignKey = regexp.MustCompile(`^(sasl\.(username|password|mechanisms)|ssl\.(ca|certificate|key)\.location|` +
		`request\.required\.acks|queue\.buffering\..*|metadata\.broker\.list)$`)
	bareAssignment = regexp.MustCompile(`^\s*[\w-]+\s*=`)
	otherFormats   = []string{".yml", ".yaml", ".json", ".toml", ".md", ".adoc", ".rst", ".sh"}
)

// isPlain reports whether a file is a client's own properties, and not a server's or a text that quotes some.
func isPlain(file source.File) bool {
	text := file.Text
	if slices.Contains(otherFormats, strings.ToLower(path.Ext(file.Path))) || !startsLine(text, isSignature) {
		return false
	}
	entries, _ := readProperties(file.Path, string(text))
	lines := textfile.Lines(text)
	var shaped, known, signed, bare int
	for _, e := range entries {
		if serverKey.MatchString(e.Key) {
			return false
		}
		ours := isSignature(e.Key) || clientconfig.KindOf(e.Key) != "" || e.Key == streamsKey || connectionKey.MatchString(e.Key)
		if ours || setting.IsKey(e.Key) || e.HoldsSecret() {
			shaped++
		} else if e.Line <= len(lines) && bareAssignment.MatchString(lines[e.Line-1]) {
			bare++
		}
		if ours {
			known++
		}
		if isSignature(e.Key) {
			signed++
		}
	}
	// An application's own keys, such as topic, have no say. But a script has such lines too, so one signature is not enough there.
	voters := len(entries)
	if signed >= 2 || strings.Contains(path.Base(file.Path), ".properties") {
		voters -= bare
	}
	return shaped*3 >= voters*2 && (signed >= 2 || signed == 1 && known*2 >= voters)
}

func isSignature(key string) bool { return slices.Contains(signatures, key) }

// startsLine reports whether any line starts with a key of some sort. It decodes nothing, and so is quick.
func startsLine(text []byte, wanted func(key string) bool) bool {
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
	entries, open := properties.TemplateEntries([]byte(text))
	if open > 0 {
		partial = fmt.Sprintf("%s:%d is a template line that could set or leave out any key", file, open)
	}
	for i := range entries {
		if entries[i].File = file; entries[i].Line > open {
			entries[i].Unknown = cmp.Or(entries[i].Unknown, partial)
		}
	}
	return entries, partial
}

// plainSetups returns a client for each kind that a file has settings for.
func plainSetups(file source.File) []setup {
	text := file.Text
	entries, partial := readProperties(file.Path, string(text))
	kinds := kindsAmong(entries, func(e nodeconfig.Entry) cluster.ClientKind { return clientconfig.KindOf(e.Key) })
	assignments := make([]assignment, len(entries))
	for i, e := range entries {
		assignments[i] = assignment{Entry: e, Sets: e.Key}
	}
	switch {
	case slices.ContainsFunc(entries, func(e nodeconfig.Entry) bool { return foreignKey.MatchString(e.Key) }):
		kinds = []cluster.ClientKind{cluster.Connection}
	case slices.ContainsFunc(entries, func(e nodeconfig.Entry) bool { return e.Key == streamsKey }):
		kinds, assignments = []cluster.ClientKind{cluster.Connection}, streamsProducer(assignments)
		if slices.ContainsFunc(assignments, isProducers) {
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
