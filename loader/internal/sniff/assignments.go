package sniff

import (
	"regexp"
	"slices"
	"strings"
)

// keyUse is one occurrence of a key in a text.
type keyUse struct {
	key
	offset int
	// written is the whole name, and prefix is its words before the key: kafka and cfg in KAFKA_CFG_LOG_DIRS.
	written string
	prefix  []string
}

const (
	// maxName is longer than any key with a prefix.
	maxName = 120
	// contextSize is how far to look on either side of a key. Lines are no bound, because a whole file may be one line.
	contextSize = 200
)

// assignedKey finds a broker's or a topic's key that is given a value.
func assignedKey(f *file) (match, bool) {
	var firstWeak *keyUse // the first dotted key that was not enough on its own
	for start := 0; start < len(f.lower); start++ {
		if start > 0 && f.lower[start-1] == '\\' { // an escaped line end, in a string
			continue
		}
		end := nameEnd(f.lower, start)
		if use, ok := parseKey(f.text[start:end], start); ok {
			switch {
			case !f.isAssigned(start, end) || f.isClientUse(use):
			case f.showsKafka(use):
				return match{offset: start}, true
			case use.rarity == commonKey || len(use.prefix) > 0 || !use.isDotted():
			case firstWeak == nil:
				firstWeak = &use
			case firstWeak.name != use.name: // no other product has two such keys
				return match{offset: firstWeak.offset}, true
			}
		}
		start = end
	}
	return match{}, false
}

// parseKey returns the longest key with which a name ends.
func parseKey(written string, offset int) (keyUse, bool) {
	if len(written) < len("minIsr") || len(written) > maxName {
		return keyUse{}, false
	}
	words := splitWords(written)
	rest := strings.Join(words, "")
	for i, word := range words {
		if k, ok := knownKeys()[rest]; ok {
			return keyUse{key: k, offset: offset, written: written, prefix: words[:i]}, true
		}
		rest = rest[len(word):]
	}
	return keyUse{}, false
}

func (u keyUse) isDotted() bool {
	return strings.HasSuffix(u.written, u.name) && strings.Contains(u.name, ".")
}

// showsKafka reports whether a key and its surroundings are enough to show that the file configures Kafka.
func (f *file) showsKafka(u keyUse) bool {
	prefix := strings.Join(u.prefix, " ")
	e := f.entryAt(u.offset)
	switch {
	case u.rarity == uniqueKey, prefix == "kafka cfg", prefix == "" && u.name == "min.isr":
		return true
	case u.rarity == commonKey:
		return f.showsBroker(u, e)
	case prefix != "":
		return hasKafkaWord(prefix) && u.name != "broker.id" || prefix == "kafka" ||
			f.namesKafka && oneOf(prefix, "topic", "broker", "default")
	case u.isDotted():
		return u.rarity == longKey || f.namesKafka || e.isUnder(isTopicsKey) || strings.Contains(f.base, "topic")
	}
	if f.isScript() { // a script's own variable
		return false
	}
	return e.isUnder(isBrokerName) || isBrokerName(f.stem()) || isNamedForKafkaChart(f) ||
		e.isUnder(isTopicsKey) && (f.namesKafka || u.name == "cleanup.policy" || u.name == "retention.ms")
}

// showsBroker reports whether a common key appears where only a broker's would.
func (f *file) showsBroker(u keyUse, e *entry) bool {
	switch {
	case oneOf(u.written, "KAFKA_LISTENERS", "KAFKA_CREATE_TOPICS", "KAFKA_NODE_ID", "KAFKA_ADVERTISED_HOST_NAME"):
		return u.name != "create.topics" || strings.Contains(restOfLine(f.lower, u.offset+len(u.written)+1), ":")
	case u.name == "listeners":
		return brokerListener.MatchString(restOfLine(f.lower, u.offset))
	case f.hasClientAddress || !f.namesKafka:
		return false
	case u.name == "message.max.bytes":
		return u.written == "KAFKA_MESSAGE_MAX_BYTES" || isValuesFile(f) && e.isUnder(isBrokerName) && u.isDotted()
	}
	return u.written == u.name && isPropertiesName(f.base) && f.stem() != "kafka"
}

var brokerListener = regexp.MustCompile(`(plaintext|ssl|controller)://`)

var clientWords = strings.Fields(`binder camel client connect connector consumer creation debezium kafkastore ksql
	micronaut producer quarkus rest sink spring streams`)

func hasClientWord(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(clientWords, word) })
}

// isClientSetting reports whether an entry is in a client's section. A client's word below a list of topics does not
// count, because a topic may have any name.
func isClientSetting(e *entry) bool {
	isClient := false
	for key := range e.keysAbove() {
		first, _, _ := strings.Cut(key, ".")
		isClient = slices.Contains(clientWords, first) || isClient && !isTopicsKey(key)
	}
	return isClient
}

func (f *file) isClientUse(u keyUse) bool {
	return hasClientWord(u.prefix) || isClientSetting(f.entryAt(u.offset))
}

var (
	// assignOperator matches what follows a key that is given a value: quotes, a sign, and the value's first character.
	assignOperator = regexp.MustCompile(`^\\?["']?\]?[ \t]*(=>|[:?+]?=|:)[ \t]*(\{[{%]|\{\w+\}|[^\s={~])`)
	// xmlValue matches what follows a key in Hadoop's style of XML.
	xmlValue = regexp.MustCompile(`^</name>\s*<value>`)
	// lineStart and lastWord match before and after a key that only a space separates from its value, as in properties
	// files and a Dockerfile's ENV.
	lineStart = regexp.MustCompile(`(^|\n)(env[ \t]+)?$`)
	lastWord  = regexp.MustCompile(`^[ \t]+\S+[ \t\r]*(\n|$)`)
	// searchOrTitle matches the start of a line that looks for a setting, or is the title of a task.
	searchOrTitle = regexp.MustCompile(`\b(e?grep|assert\w*|expect\w*)\b[^;|&]*$|^\s*(- )?name: .* `)
)

// isAssigned reports whether the name between two offsets is given a value.
func (f *file) isAssigned(start, end int) bool {
	e := f.entryAt(start)
	if e.text() == f.text[start:end] && oneOf(strings.ToLower(e.key), "name", "key", "option", "parameterkey") {
		return e.parent.has("value", "Value", "valueFrom", "ParameterValue")
	}
	lower := f.lower
	before, after := lower[max(0, start-contextSize):start], lower[end:min(len(lower), end+contextSize)]
	if strings.HasSuffix(before, "${") && !strings.HasPrefix(after, ":=") { // ${NAME:-default} only reads it
		return false
	}
	if !assignOperator.MatchString(after) {
		return xmlValue.MatchString(after) || lastWord.MatchString(after) && lineStart.MatchString(before)
	}
	before = before[strings.LastIndexByte(before, '\n')+1:]
	return !searchOrTitle.MatchString(before)
}

func restOfLine(text string, offset int) string {
	line, _, _ := strings.Cut(text[min(offset, len(text)):min(offset+contextSize, len(text))], "\n")
	return line
}
