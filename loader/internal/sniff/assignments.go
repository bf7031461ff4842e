package sniff

import (
	"regexp"
	"slices"
	"strings"
)

// keyUse is a key as a text writes it.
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
	// reach is how far to look on either side of a key. A whole file may be one line.
	reach = 200
)

// assignedKey finds a broker's or a topic's key that is given a value.
func assignedKey(f *file) (match, bool) {
	var doubtful *keyUse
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
			case use.rarity == common || len(use.prefix) > 0 || !use.isDotted():
			case doubtful == nil:
				doubtful = &use
			case doubtful.name != use.name: // no other product has two of them
				return match{offset: doubtful.offset}, true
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
		if k, ok := keys()[rest]; ok {
			return keyUse{key: k, offset: offset, written: written, prefix: words[:i]}, true
		}
		rest = rest[len(word):]
	}
	return keyUse{}, false
}

func (u keyUse) isDotted() bool {
	return strings.HasSuffix(u.written, u.name) && strings.Contains(u.name, ".")
}

// showsKafka reports whether a key, with what stands around it, is enough.
func (f *file) showsKafka(u keyUse) bool {
	prefix := strings.Join(u.prefix, " ")
	e := f.entryAt(u.offset)
	switch {
	case u.rarity == unique, prefix == "kafka cfg", prefix == "" && u.name == "min.isr":
		return true
	case u.rarity == common:
		return f.showsBroker(u, e)
	case prefix != "":
		return hasKafkaWord(prefix) && u.name != "broker.id" || prefix == "kafka" ||
			f.namesKafka && oneOf(prefix, "topic", "broker", "default")
	case u.isDotted():
		return u.rarity == long || f.namesKafka || e.isUnder(isTopicsKey) || strings.Contains(f.base, "topic")
	}
	if f.isScript() { // a script's own variable
		return false
	}
	return e.isUnder(isBrokerName) || isBrokerName(f.stem()) || isNamedForKafkaChart(f) ||
		e.isUnder(isTopicsKey) && (f.namesKafka || u.name == "cleanup.policy" || u.name == "retention.ms")
}

// showsBroker reports whether a common key stands where only a broker's would.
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

var clientWords = strings.Fields(`binder camel client connect connector consumer creation debezium kafkastore ksql micronaut
	producer quarkus rest sink spring streams`)

func hasClientWord(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(clientWords, word) })
}

// isClientSetting reports whether an entry stands in a client's section. A topic may have any name.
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
	// operator matches what follows a key that is given a value: quotes, a sign, and the value's first character.
	operator = regexp.MustCompile(`^\\?["']?\]?[ \t]*(=>|[:?+]?=|:)[ \t]*(\{[{%]|\{\w+\}|[^\s={~])`)
	// xmlValue matches what follows a key in Hadoop's style of XML.
	xmlValue = regexp.MustCompile(`^</name>\s*<value>`)
	// lineStart and lastWord match around a key that a space separates from its value, as properties and ENV allow.
	lineStart = regexp.MustCompile(`(^|\n)(env[ \t]+)?$`)
	lastWord  = regexp.MustCompile(`^[ \t]+\S+[ \t\r]*(\n|$)`)
	// searching matches the start of a line that looks for a setting, or is the title of a task.
	searching = regexp.MustCompile(`\b(e?grep|assert\w*|expect\w*)\b[^;|&]*$|^\s*(- )?name: .* `)
)

// isAssigned reports whether the name between two offsets is given a value.
func (f *file) isAssigned(start, end int) bool {
	e := f.entryAt(start)
	if e.text() == f.text[start:end] && oneOf(strings.ToLower(e.key), "name", "key", "option", "parameterkey") {
		return e.parent.has("value", "Value", "valueFrom", "ParameterValue")
	}
	lower := f.lower
	before, after := lower[max(0, start-reach):start], lower[end:min(len(lower), end+reach)]
	if strings.HasSuffix(before, "${") && !strings.HasPrefix(after, ":=") { // ${NAME:-default} only reads it
		return false
	}
	if !operator.MatchString(after) {
		return xmlValue.MatchString(after) || lastWord.MatchString(after) && lineStart.MatchString(before)
	}
	before = before[strings.LastIndexByte(before, '\n')+1:]
	return !searching.MatchString(before)
}

func restOfLine(text string, offset int) string {
	line, _, _ := strings.Cut(text[min(offset, len(text)):min(offset+reach, len(text))], "\n")
	return line
}
