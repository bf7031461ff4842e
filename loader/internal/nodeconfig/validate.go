package nodeconfig

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/loader/internal/setting"
)

const (
	votersKey    = "controller.quorum.voters"
	bootstrapKey = "controller.quorum.bootstrap.servers"
	migrationKey = "zookeeper.metadata.migration.enable"
)

// validator repeats the checks that KafkaConfig makes across keys. It skips a check unless every value that the check
// reads is known, so it never refuses a file that Kafka accepts.
type validator struct {
	*Reading
	setting.Resolved
}

func (r *Reading) validate() {
	v := validator{r, setting.Resolve(r.Given)}
	v.checkLimits()
	v.checkConnections()
	v.checkClasses()
	v.checkListenerClasses()
	if n, ok := v.checkIdentity(); ok {
		v.checkQuorum(n)
		v.checkProtocolVersion(n)
		v.checkWildcardVoter(n)
		v.checkListeners(n)
	}
}

// isKnown reports whether each key has a value, or is certain to have none.
func (v *validator) isKnown(keys ...string) bool {
	for _, key := range keys {
		_, hasValue := v.Config[key]
		_, hasOrigin := v.Origins[key]
		if !hasValue && (hasOrigin || v.Partial != "") {
			return false
		}
	}
	return true
}

func (v *validator) isInFile(key string) bool { return v.Origins[key].Source == cluster.FromFile }

func (v *validator) isEnabled(key string) bool {
	on, _ := v.Config[key].Bool()
	return on
}

func (v *validator) since(major, minor int) bool { return v.release.Version.AtLeast(major, minor) }

func (v *validator) sinceKafka4() bool { return v.since(4, 0) }

// refuse notes a problem that stops Kafka from starting. It uses the line of the first of the keys that the file sets,
// or else the line that declares the node.
func (v *validator) refuse(keys []string, format string, args ...any) *cluster.Line {
	at := Entry{Key: keys[0], Line: v.file.Line()}
	if i := slices.IndexFunc(keys, v.isInFile); i >= 0 {
		at = Entry{Key: keys[i], File: v.Origins[keys[i]].File, Line: v.Origins[keys[i]].Line}
	}
	return v.note(at, cluster.Invalid, fmt.Sprintf(format, args...))
}

func keys(names ...string) []string { return names }

// identity is a node's id and roles, according to its config.
type identity struct {
	id                     int64
	idKnown                bool
	isBroker, isController bool
	onZooKeeper            bool
}

// usesQuorum reports whether a node talks to KRaft controllers: it runs on KRaft, or is migrating to it.
func (v *validator) usesQuorum(n identity) bool { return !n.onZooKeeper || v.isEnabled(migrationKey) }

func (v *validator) checkIdentity() (n identity, ok bool) {
	if v.file.Managed != nil || !v.isKnown("process.roles") {
		return n, false
	}
	roles := v.Config["process.roles"].List()
	n.onZooKeeper = len(roles) == 0
	n.isController = slices.Contains(roles, "controller")
	n.isBroker = slices.Contains(roles, "broker") || n.onZooKeeper
	if len(roles) != len(slices.Compact(slices.Sorted(slices.Values(roles)))) {
		v.refuse(keys("process.roles"), "process.roles names a role twice")
	}
	if n.onZooKeeper && !v.mayUseZooKeeper() {
		return n, false
	}
	if !v.isKnown("node.id", "broker.id") {
		return n, true
	}
	n.id, n.idKnown = v.Config["node.id"].Int()
	if brokerID, _ := v.Config["broker.id"].Int(); v.isInFile("node.id") && brokerID != n.id && v.since(3, 1) {
		v.refuse(keys("broker.id"), "broker.id must equal node.id, which is %d", n.id)
	}
	if !v.since(3, 1) && n.id < 0 { // broker.id stands in for a negative node.id
		n.id, n.idKnown = v.Config["broker.id"].Int()
	}
	v.checkID(n)
	return n, true
}

func (v *validator) mayUseZooKeeper() bool {
	_, connects := v.Origins["zookeeper.connect"]
	switch {
	case v.sinceKafka4() && v.isInFile("process.roles"): // 4.0 and 4.1 accept an empty list
		origin := v.Origins["process.roles"]
		at := Entry{Key: "process.roles", File: origin.File, Line: origin.Line}
		v.note(at, cluster.Garbled, "with no role, the node does nothing")
	case v.sinceKafka4() && v.file.Mode() == cluster.ZooKeeper:
		v.refuse(keys("process.roles"), "process.roles is required, as Kafka 4 cannot run on ZooKeeper")
	case v.sinceKafka4():
		v.refuse(keys("process.roles"), "process.roles is required")
	case !connects && v.Partial == "":
		v.refuse(keys("process.roles"), "either process.roles or zookeeper.connect is required")
	default:
		return true
	}
	return false
}

func (v *validator) checkID(n identity) {
	if !n.onZooKeeper {
		if !n.idKnown || n.id < 0 {
			v.refuse(keys("node.id"), "node.id is required, and must be 0 or more")
		}
		return
	}
	if !v.isKnown("broker.id.generation.enable", "reserved.broker.max.id") {
		return
	}
	highest, _ := v.Config["reserved.broker.max.id"].Int()
	switch generated := v.isEnabled("broker.id.generation.enable"); {
	case generated && (n.id < -1 || n.id > highest):
		v.refuse(keys("broker.id", "reserved.broker.max.id"),
			"broker.id must be from -1 to reserved.broker.max.id, which is %d", highest)
	case n.id < 0 && (!generated || v.isEnabled(migrationKey) && v.since(3, 9)):
		v.refuse(keys("broker.id", "broker.id.generation.enable"), "broker.id is required, as no id will be generated")
	}
}

// VoterIDs returns the ids in a valid controller.quorum.voters, sorted.
func VoterIDs(voters cluster.Value) []int32 {
	var ids []int32
	for _, voter := range voters.List() {
		text, _, _ := strings.Cut(voter, "@")
		if id, err := strconv.ParseInt(text, 10, 32); err == nil {
			ids = append(ids, int32(id))
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (v *validator) checkQuorum(n identity) {
	if _, connects := v.Origins["zookeeper.connect"]; v.isEnabled(migrationKey) && !connects && v.Partial == "" {
		v.refuse(keys(migrationKey), "%s needs zookeeper.connect", migrationKey)
	}
	if !v.usesQuorum(n) || !v.isKnown(votersKey) || !v.since(3, 0) {
		return
	}
	voters := VoterIDs(v.Config[votersKey])
	votes := slices.ContainsFunc(voters, func(id int32) bool { return int64(id) == n.id })
	switch {
	case len(voters) == 0 && !v.since(3, 9):
		v.refuse(keys(votersKey, bootstrapKey), "%s is required before Kafka 3.9", votersKey)
	case len(voters) == 0 && v.isKnown(bootstrapKey) && len(v.Config[bootstrapKey].List()) == 0:
		v.refuse(keys(votersKey, bootstrapKey), "either %s or %s is required", votersKey, bootstrapKey)
	case n.onZooKeeper || !n.idKnown || n.id < 0 || len(voters) == 0:
	case n.isController && !votes:
		v.refuse(keys(votersKey), "%s must list this node, as it is a controller", votersKey)
	case !n.isController && votes:
		v.refuse(keys(votersKey), "%s must not list this node, as it is only a broker", votersKey)
	}
	if !n.isController && v.isEnabled("controller.quorum.auto.join.enable") {
		v.refuse(keys("controller.quorum.auto.join.enable"), "controller.quorum.auto.join.enable is only for controllers")
	}
}

// checkProtocolVersion checks inter.broker.protocol.version, and what a migration to KRaft requires.
func (v *validator) checkProtocolVersion(n identity) {
	const key = "inter.broker.protocol.version"
	version, ok := ibpRelease(v.Config[key].String())
	migrating := n.onZooKeeper && v.isEnabled(migrationKey)
	switch {
	case !ok:
	case !n.onZooKeeper && v.since(3, 3) && !version.AtLeast(3, 0):
		v.refuse(keys(key), "%s must be 3.0 or later on KRaft", key)
	case migrating && !version.AtLeast(3, 4):
		v.refuse(keys(key), "%s must be 3.4 or later for a move to KRaft", key)
	case migrating && v.since(3, 5) && !version.AtLeast(3, 7) && len(v.Config["log.dirs"].List()) > 1:
		v.refuse(keys("log.dirs"), "log.dirs must be one folder for a move to KRaft, unless %s is 3.7 or later", key)
	}
	if migrating && !v.since(3, 5) && v.isInFile(authorizerKey) {
		v.refuse(keys(authorizerKey), "a cluster with an authorizer cannot move to KRaft before Kafka 3.5")
	}
}

// ibpRelease returns the release of a version such as 3.6.1 or 3.6-IV2.
func ibpRelease(text string) (catalog.Version, bool) {
	var version catalog.Version
	_, err := fmt.Sscanf(text, "%d.%d", &version.Major, &version.Minor)
	return version, err == nil
}

var hostPattern = regexp.MustCompile(`^[0-9a-zA-Z\-%._:]*$`)

func (v *validator) checkConnections() {
	const key = "max.connections.per.ip.overrides"
	if !v.isKnown(key) {
		return
	}
	overrides, ok := parsePairs(v.Config[key].String())
	for host, count := range overrides {
		_, err := strconv.ParseInt(count, 10, 32)
		ok = ok && err == nil && hostPattern.MatchString(host)
	}
	if !ok {
		v.refuse(keys(key), "%s must be a list of HOST:COUNT", key)
	}
	if n, isSet := v.Config["max.connections.per.ip"].Int(); isSet && n == 0 && len(overrides) == 0 {
		v.refuse(keys("max.connections.per.ip"), "max.connections.per.ip can be 0 only with %s", key)
	}
}

// parsePairs reads "A:1,B:2" as Kafka's Csv.parseCsvMap does.
func parsePairs(text string) (pairs map[string]string, ok bool) {
	pairs = map[string]string{}
	if text = strings.TrimRight(text, ", \t"); text == "" {
		return pairs, true
	}
	for item := range strings.SplitSeq(text, ",") {
		at := strings.LastIndex(item, ":")
		if at < 0 {
			return nil, false
		}
		pairs[catalog.Trim(item[:at])] = catalog.Trim(item[at+1:])
	}
	return pairs, true
}
