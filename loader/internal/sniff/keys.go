package sniff

import (
	"slices"
	"strings"
	"sync"

	"github.com/kafvet/kafvet/internal/catalog"
)

// rarity says how strongly a key, on its own, points to a Kafka broker or topic.
type rarity int

const (
	// A common key is one that clients or other products have too, such as listeners.
	commonKey rarity = iota
	// A short key, such as retention.ms, counts only if something else points to Kafka.
	shortKey
	// A long key counts in Kafka's own spelling: log.retention.hours does, but log_retention_hours may not.
	longKey
	// A unique key, such as min.insync.replicas, counts in any spelling.
	uniqueKey
)

var (
	// commonPrefixes are prefixes of the keys that are common although the catalogue does not mark them as client keys.
	// For example, librdkafka has message.max.bytes and the socket buffers. A final $ stands for the end of the key.
	commonPrefixes = strings.Fields(`background.threads listeners log.dir$ max.connection message.max.bytes node.id
		preallocate socket.receive socket.send ssl. telemetry. zookeeper. kafka.metrics. errors. password.
		config.providers cluster.id`)
	// uniqueParts are in the keys that no other product has.
	uniqueParts = strings.Fields(`insync unclean. auto.create.topics delete.topic. offsets.topic. transaction.state.log.
		inter.broker. controller.quorum. cleanable advertised.listeners listener.security.protocol.map`)
	// extraKeys are read by brokers or their images, and are not in the catalogue.
	extraKeys = map[string]rarity{
		"allow.everyone.if.no.acl.found": uniqueKey, "super.users": shortKey, "advertised.host.name": commonKey,
		"create.topics": commonKey, "min.in.sync.replicas": uniqueKey, "min.isr": shortKey,
	}
)

// key is a broker's or a topic's key.
type key struct {
	name string
	rarity
}

// knownKeys returns the broker and topic keys of all recent releases, indexed by their squashed names.
var knownKeys = sync.OnceValue(func() map[string]key {
	all := map[string]key{}
	for _, release := range catalog.Recent() {
		for _, scope := range []catalog.Scope{catalog.Broker, catalog.Topic} {
			for _, name := range release.Names(scope) {
				if squashed := squash(name); all[squashed].name == "" {
					all[squashed] = key{name, rarityOf(release.Key(scope, name))}
				}
			}
		}
	}
	for name, r := range extraKeys {
		all[squash(name)] = key{name, r}
	}
	return all
})

func rarityOf(k *catalog.Key) rarity {
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(k.Name+"$", prefix) }
	switch {
	case k.Client || slices.ContainsFunc(commonPrefixes, hasPrefix):
		return commonKey
	case containsAny(k.Name, uniqueParts...):
		return uniqueKey
	case strings.Count(k.Name, ".") >= 2:
		return longKey
	}
	return shortKey
}

// dottedKeys are the keys that are not common, as Kafka spells them.
var dottedKeys = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	for _, k := range knownKeys() {
		if k.rarity > commonKey {
			names[k.name] = true
		}
	}
	return names
})

func isNameByte(c byte) bool {
	return 'a' <= c && c <= 'z' || isDigit(c) || c == '.' || c == '_' || c == '-'
}

// nameEnd returns the offset at which the name that is at an offset ends. The text must be in lower case.
func nameEnd(lower string, at int) int {
	for at < len(lower) && isNameByte(lower[at]) {
		at++
	}
	return at
}

// hasDottedKey reports whether a lower-case text has one of the dottedKeys. It is the quick test for
// a text with no hint.
func hasDottedKey(lower string) bool {
	for {
		dot := strings.IndexByte(lower, '.')
		if dot < 0 {
			return false
		}
		start, end := dot, nameEnd(lower, dot)
		for start > 0 && isNameByte(lower[start-1]) {
			start--
		}
		if start > 0 && lower[start-1] == '\\' { // an escaped line end, in a string
			start++
		}
		if dottedKeys()[lower[start:end]] {
			return true
		}
		lower = lower[end:]
	}
}
