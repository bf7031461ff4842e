package serverlog

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/quote"
	"github.com/kafvet/kafvet/loader/internal/setting"
)

// lineEvent is the event in one log line. Its byte slices point into the reader's buffer, so they are
// valid only until the next line.
type lineEvent struct {
	kind cluster.LogKind
	at   place
	node int32 // that logged it, or noNode

	// These fields are the party: who or what the event is about.
	broker                                       optionalNode
	topic, group, principal, operation, resource []byte
	logger, shape, exception                     string
	// resolved is a later line that shows the problem to be over. Resolved and unresolved events are tallied apart.
	resolved place

	cause                string
	partition, host, dir []byte
	leader               optionalNode
	names                []string

	// member and repeat only distinguish events that have the same timestamp. If epoch is set, it
	// identifies the event in place of the time.
	member, epoch []byte
	repeat        int
}

// optionalNode is a node's id plus one, so that the zero value is none.
type optionalNode int64

func newOptionalNode(id int32) optionalNode { return optionalNode(id) + 1 }

func (n optionalNode) id() int32 { return int32(n - 1) }

// place is where and when a record was logged.
type place struct {
	time     millis
	file     string
	line     int
	position windowPosition
}

func (p place) logLine() cluster.LogLine {
	return cluster.LogLine{Time: p.time.String(), File: p.file, Line: p.line}
}

// partyHash hashes the kind and the party. Lines with the same hash are tallied as one event.
func (e *lineEvent) partyHash() uint64 {
	sum := xxhash.Sum64String(string(e.kind)) + uint64(e.broker)
	if e.shape != "" || e.exception != "" {
		sum = hash(sum, []byte(e.logger), []byte(e.shape), []byte(e.exception))
	}
	if e.resolved.time != 0 {
		sum = mix(sum, 1)
	}
	return hash(sum, e.topic, e.group, e.principal, e.operation, e.resource)
}

// identity returns a hash that a line shares with its copies in other files. It leaves out the node, because only some
// of the copies may show it.
func (e *lineEvent) identity(party uint64) uint64 {
	if e.epoch != nil {
		return hash(party, e.partition, e.epoch)
	}
	return hash(mix(party, uint64(e.at.time))+uint64(e.repeat), e.partition, e.host, e.dir, e.member)
}

func hash(sum uint64, fields ...[]byte) uint64 {
	for i, field := range fields {
		if len(field) > 0 {
			sum = mix(sum+uint64(i), xxhash.Sum64(field))
		}
	}
	return mix(sum, 0)
}

// mix is the finaliser of SplitMix64.
func mix(a, b uint64) uint64 {
	x := a*0x9e3779b97f4a7c15 + b
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// event returns a LogEvent with the kind and the party filled in.
func (e *lineEvent) event() cluster.LogEvent {
	event := cluster.LogEvent{
		Kind: e.kind, Topic: clip(e.topic), Group: safeName(e.group), Operation: operationName(e.operation),
		Logger: e.logger, Shape: e.shape, Exception: e.exception,
	}
	if e.broker != 0 {
		event.Broker = new(e.broker.id())
	}
	event.Principal = safeName(e.principal)
	if event.Principal == withheld && hasPrefix(e.principal, "User:") {
		event.Principal = "User:" + withheld
	}
	if e.resource != nil { // "Topic:LITERAL:orders"
		kind, rest := cut(e.resource, ":")
		_, own := cut(rest, ":")
		event.Resource = strings.ToLower(clip(kind)) + " " + safeName(own)
	}
	return event
}

// operationName spells an operation as kafka-acls.sh does: DescribeConfigs, where KRaft's authorizer
// logs DESCRIBE_CONFIGS.
func operationName(text []byte) string {
	if !bytes.Equal(text, bytes.ToUpper(text)) {
		return clip(text)
	}
	var words []byte
	for word := range bytes.FieldsFuncSeq(text, func(c rune) bool { return c == '_' }) {
		words = append(append(words, word[0]), bytes.ToLower(word[1:])...)
	}
	return clip(words)
}

const (
	withheld = "(withheld)"
	maxName  = 255
)

// tokenPattern matches a JSON web token or a bearer token. A principal builder may use a whole token as the name.
var tokenPattern = regexp.MustCompile(`eyJ[\w-]{8,}|(?i:bearer)\s+\S{8}`)

// safeName returns a name that a client chose, unless it may hold a secret.
func safeName(text []byte) string {
	if clipped := clip(text); !tokenPattern.MatchString(clipped) && !setting.HoldsSecret(clipped) {
		return clipped
	}
	return withheld
}

// clip shortens text to maxName bytes and makes it safe to print.
func clip(text []byte) string {
	if len(text) > maxName {
		return quote.Printable(strings.ToValidUTF8(string(text[:maxName]), "")) + "..."
	}
	return quote.Printable(string(text))
}

// repeatCounter numbers the identical lines in a file that share a timestamp, so that a burst is not
// mistaken for copies of one line.
type repeatCounter struct {
	time millis
	seen map[uint64]int
}

// next counts a line, and returns how many identical ones came before it.
func (r *repeatCounter) next(time millis, identity uint64) int {
	if time != r.time || len(r.seen) >= 1<<16 {
		r.time = time
		if r.seen == nil || len(r.seen) > 8 {
			r.seen = map[uint64]int{}
		}
		clear(r.seen)
	}
	r.seen[identity]++
	return r.seen[identity] - 1
}
