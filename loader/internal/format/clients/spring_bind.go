package clients

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/clientconfig"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

// springProperty is a Kafka setting that Spring Boot has its own name for.
type springProperty struct {
	key string
	// convert, if set, turns Spring's spelling of a value into Kafka's.
	convert func(string) string
}

// springProperties is keyed by the kind of client and the relaxed name. Connection properties may appear directly under
// spring.kafka, or under either kind.
var springProperties = map[cluster.ClientKind]map[string]springProperty{
	cluster.Connection: {
		"bootstrapservers":  {key: "bootstrap.servers"},
		"clientid":          {key: "client.id"},
		"security.protocol": {key: "security.protocol"},
	},
	cluster.Producer: {
		"acks":                {key: "acks"},
		"compressiontype":     {key: "compression.type"},
		"retries":             {key: "retries"},
		"transactionidprefix": {key: "transactional.id"},
	},
	cluster.Consumer: {
		"autooffsetreset":   {key: "auto.offset.reset"},
		"enableautocommit":  {key: "enable.auto.commit"},
		"groupid":           {key: "group.id"},
		"heartbeatinterval": {"heartbeat.interval.ms", toMilliseconds},
		"isolationlevel":    {"isolation.level", lowerSnakeCase},
		"maxpollinterval":   {"max.poll.interval.ms", toMilliseconds},
		"maxpollrecords":    {key: "max.poll.records"},
	},
}

func lowerSnakeCase(name string) string { return strings.ToLower(strings.ReplaceAll(name, "-", "_")) }

// springPath is a path below spring.kafka.
type springPath struct {
	// scope is the kind of client that the path is under, or Connection.
	scope cluster.ClientKind
	// name is the rest of the path in relaxed form. If inMap is set, the path is in a "properties" map,
	// and name is Kafka's key as written.
	name  string
	inMap bool
}

func parsePath(key string) springPath {
	names := strings.Split(key, ".")[2:]
	p := springPath{scope: cluster.Connection}
	kind := cluster.ClientKind(relaxed(names[0]))
	if len(names) > 1 && (kind == cluster.Producer || kind == cluster.Consumer || kind == streamsScope) {
		p.scope, names = kind, names[1:]
	}
	p.inMap = relaxed(names[0]) == "properties"
	if p.inMap {
		p.name = strings.Join(names[1:], ".")
	} else {
		p.name = relaxed(strings.Join(names, "."))
	}
	return p
}

// springKind returns the kind of client that an entry implies, or "".
func springKind(e nodeconfig.Entry) cluster.ClientKind {
	switch p := parsePath(e.Key); {
	case p.scope != cluster.Connection:
		return p.scope
	case p.inMap:
		return clientconfig.KindOf(p.name)
	case strings.HasPrefix(p.name, "template."):
		return cluster.Producer
	case strings.HasPrefix(p.name, "listener."):
		return cluster.Consumer
	}
	return ""
}

// bind returns the assignments for one kind of client, lowest precedence first. Spring merges its
// files first and only then ranks the paths: a kind's own path beats a common one, and within each
// the "properties" map beats a named property.
func bind(entries []nodeconfig.Entry, kind cluster.ClientKind) []assignment {
	var ranks [4][]assignment
	for _, e := range entries {
		p, rank := parsePath(e.Key), 0
		if p.scope != cluster.Connection {
			rank = 2
		}
		property, ok := springProperties[p.scope][p.name]
		if !ok {
			property, ok = springProperties[cluster.Connection][p.name]
		}
		switch {
		case p.scope != cluster.Connection && p.scope != kind:
		case p.inMap:
			ranks[rank+1] = append(ranks[rank+1], assignment{Entry: e, KafkaKey: p.name})
		case !ok:
		case e.Value+e.Unknown == "" && property.key != "acks": // an empty value unsets an earlier file's
			ranks[rank] = slices.DeleteFunc(ranks[rank], func(a assignment) bool { return a.KafkaKey == property.key })
		default:
			if property.convert != nil {
				e.Value = property.convert(strings.TrimSpace(e.Value))
			}
			ranks[rank] = append(ranks[rank], assignment{Entry: e, KafkaKey: property.key})
		}
	}
	return slices.Concat(ranks[:]...)
}

var (
	simpleDuration = regexp.MustCompile(`^\+?(\d+)(ns|us|ms|s|m|h|d)?$`)
	isoDuration    = regexp.MustCompile(`^pt((?:\d+h)?(?:\d+m)?(?:[\d.]+s)?)$`)
)

// toMilliseconds converts a duration such as 3s or PT3S. Anything else stays as it is.
func toMilliseconds(text string) string {
	spelt, scale := "", int64(1)
	if m := simpleDuration.FindStringSubmatch(strings.ToLower(text)); m != nil && m[2] == "d" {
		spelt, scale = m[1]+"h", 24
	} else if m != nil {
		spelt = m[1] + cmp.Or(m[2], "ms")
	} else if m := isoDuration.FindStringSubmatch(strings.ToLower(text)); m != nil {
		spelt = m[1]
	}
	d, err := time.ParseDuration(spelt)
	if err != nil {
		return text
	}
	return strconv.FormatInt(d.Milliseconds()*scale, 10)
}
