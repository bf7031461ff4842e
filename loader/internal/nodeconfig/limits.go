package nodeconfig

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
)

// ordering says that one key's value may not exceed another's or, if strict, equal it. It applies in
// the releases that have both keys.
type ordering struct {
	low, high string
	strict    bool
}

var orderings = slices.Concat(
	[]ordering{
		{low: "replica.fetch.wait.max.ms", high: "replica.socket.timeout.ms"},
		{low: "replica.fetch.wait.max.ms", high: "replica.lag.time.max.ms"},
		{low: "offsets.commit.required.acks", high: "offsets.topic.replication.factor"},
		{low: "group.share.max.size", high: "group.share.max.share.sessions"},
		{low: "group.streams.num.standby.replicas", high: "group.streams.max.standby.replicas"},
		{low: "group.streams.num.warmup.replicas", high: "group.streams.max.warmup.replicas"},
		{low: "group.streams.min.task.offset.interval.ms", high: "group.streams.task.offset.interval.ms"},
	},
	minMaxOrderings("group.share.", "record.lock.duration.ms", "delivery.count.limit", "partition.max.record.locks"),
	groupTimeOrderings("group.consumer."), groupTimeOrderings("group.share."), groupTimeOrderings("group.streams."),
)

// minMaxOrderings returns the orderings that keep each key between its own min. and max. keys.
func minMaxOrderings(prefix string, names ...string) []ordering {
	var list []ordering
	for _, name := range names {
		list = append(list,
			ordering{low: prefix + "min." + name, high: prefix + name},
			ordering{low: prefix + name, high: prefix + "max." + name})
	}
	return list
}

func groupTimeOrderings(prefix string) []ordering {
	return append(minMaxOrderings(prefix, "heartbeat.interval.ms", "session.timeout.ms", "assignment.interval.ms"),
		ordering{low: prefix + "heartbeat.interval.ms", high: prefix + "session.timeout.ms", strict: true})
}

// checkLimits checks the numbers and lists that the keys' own validators do not cover.
func (v *validator) checkLimits() {
	for _, o := range orderings {
		v.checkOrder(o)
	}
	if n, _ := v.Config["queued.max.request.bytes"].Int(); n > 0 {
		v.checkOrder(ordering{low: "socket.request.max.bytes", high: "queued.max.request.bytes"})
	}
	if n, _ := v.Config["connections.max.idle.ms"].Int(); n >= 0 {
		const delayKey = "connection.failed.authentication.delay.ms"
		v.checkOrder(ordering{low: delayKey, high: "connections.max.idle.ms", strict: true})
	}
	v.checkAtLeast("log.roll.ms", 1)
	v.checkAtLeast("log.roll.jitter.ms", 0)
	v.checkAtLeast("offsets.commit.required.acks", -1)
	for _, key := range []string{"offsets.topic.compression.codec", "share.coordinator.state.topic.compression.codec"} {
		if n, ok := v.Config[key].Int(); ok && (n < 0 || n > 4) {
			v.refuse(keys(key), "%s must be from 0 to 4", key)
		}
	}
	if n, ok := v.Config["log.retention.ms"].Int(); ok && n == 0 {
		key := cmp.Or(v.Origins["log.retention.ms"].Key, "log.retention.ms")
		v.refuse(keys(key), "%s must not be 0; -1 keeps data for ever", key)
	}
	v.checkCompression()
	v.checkCleaner()
	v.checkLogDirs()
	v.checkGroupProtocols()
}

func (v *validator) checkOrder(o ordering) {
	low, lowKnown := v.Config[o.low].Int()
	high, highKnown := v.Config[o.high].Int()
	switch {
	case !lowKnown || !highKnown:
	case low > high:
		v.refuse(keys(o.low, o.high), "%s (%d) must not be above %s (%d)", o.low, low, o.high, high)
	case low == high && o.strict:
		v.refuse(keys(o.low, o.high), "%s (%d) must be below %s", o.low, low, o.high)
	}
}

func (v *validator) checkAtLeast(key string, lowest int64) {
	if n, ok := v.Config[key].Int(); ok && n < lowest {
		v.refuse(keys(key), "%s must be at least %d", key, lowest)
	}
}

// checkCompression applies before Kafka 3.5, when the check moved to the key's own validator.
func (v *validator) checkCompression() {
	const key = "compression.type"
	allowed := catalog.Newest().Key(catalog.Broker, key).Allowed
	value, isSet := v.Config[key]
	if isSet && !v.since(3, 5) && !slices.Contains(allowed, strings.ToLower(value.String())) {
		v.refuse(keys(key), "%s must be one of %s", key, strings.Join(allowed, ", "))
	}
}

func (v *validator) checkCleaner() {
	const bufferKey, threadsKey = "log.cleaner.dedupe.buffer.size", "log.cleaner.threads"
	buffer, bufferKnown := v.Config[bufferKey].Int()
	threads, threadsKnown := v.Config[threadsKey].Int()
	switch {
	case threadsKnown && threads == 0: // the range allows it, and then Kafka divides by it
		v.refuse(keys(threadsKey), "%s must be at least 1", threadsKey)
	case threadsKnown && bufferKnown && buffer/threads <= 1<<20:
		v.refuse(keys(bufferKey, threadsKey), "%s must give each of the %s more than 1 MiB", bufferKey, threadsKey)
	}
}

func (v *validator) checkLogDirs() {
	dirs, ok := v.Config["log.dirs"]
	if !ok {
		return
	}
	if len(dirs.List()) == 0 {
		v.refuse(keys("log.dirs"), "log.dirs must name a folder")
	}
	if len(dirs.List()) > 1 && v.isEnabled("remote.log.storage.system.enable") && v.since(3, 6) && !v.since(3, 8) {
		v.refuse(keys("log.dirs"), "log.dirs must be one folder with tiered storage, before Kafka 3.8")
	}
	cordoned := v.Config["cordoned.log.dirs"].List()
	stray := slices.ContainsFunc(cordoned, func(dir string) bool { return !slices.Contains(dirs.List(), dir) })
	if stray && !slices.Equal(cordoned, []string{"*"}) && slices.Contains(v.file.Roles(), cluster.Broker) {
		v.refuse(keys("cordoned.log.dirs"), "cordoned.log.dirs must be * or folders of log.dirs")
	}
}

func (v *validator) checkGroupProtocols() {
	const key = "group.coordinator.rebalance.protocols"
	value, ok := v.Config[key]
	protocols := strings.Split(strings.ToLower(value.String()), ",")
	switch {
	case !ok:
	case !slices.Contains(protocols, "classic"):
		v.refuse(keys(key), "%s must include classic", key)
	case slices.Contains(protocols, "consumer") && v.file.Mode() == cluster.ZooKeeper && !v.sinceKafka4():
		v.refuse(keys(key), "%s can include consumer only on KRaft", key)
	}
	for _, key := range []string{"group.consumer.assignors", "group.share.assignors", "group.streams.assignors"} {
		if slices.ContainsFunc(v.Config[key].List(), func(name string) bool { return !catalog.IsClassName(name) }) {
			v.refuse(keys(key), "%s must list assignors by name or by class", key)
		}
	}
}
