package catalog

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/internal/kafkatest"
)

func TestEveryDefaultIsValid(t *testing.T) {
	for _, byName := range definitions() {
		for _, key := range slices.Concat(slices.Collect(maps.Values(byName))...) {
			if key.Default == nil {
				continue
			}
			value, err := key.Parse(*key.Default)
			if err == nil {
				err = key.Check(value)
			}
			if err != nil {
				t.Errorf("%s: the default of %s %v", key.First, key.Name, err)
			}
		}
	}
}

func TestEachTestedReleaseIsCatalogued(t *testing.T) {
	for _, release := range kafkatest.Releases {
		if version, _ := ParseVersion(release); For(version).Version != version {
			t.Errorf("Kafka %s is taken for %s", release, For(version).Version)
		}
	}
}

func TestKeysThatKafka3DroppedAreNoSignOfKafka(t *testing.T) {
	if Releases()[0].Key(Broker, "port") == nil || LatestKey(Broker, "port") != nil {
		t.Error("port must be a key of Kafka 2.8, and of no use in recognising a file")
	}
}

func TestLacksClass(t *testing.T) {
	const handler = "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler"
	oldHandler := strings.Replace(handler, ".OAuth", ".secured.OAuth", 1)
	for _, c := range []struct {
		release    Version
		key, class string
		lacks      bool
		meant      string
	}{
		{Version{3, 9}, "authorizer.class.name", ACLAuthorizer, false, ""},
		{Version{4, 0}, "authorizer.class.name", ACLAuthorizer, true, StandardAuthorizer},
		{Version{3, 1}, "authorizer.class.name", StandardAuthorizer, true, ACLAuthorizer},
		{Version{3, 9}, "authorizer.class.name", "kafka.security.auth.AclAuthorizer", true, ACLAuthorizer},
		{Version{4, 0}, "sasl.login.callback.handler.class", oldHandler, true, handler},
		// Third parties' classes, even in Kafka's packages or with the name of one of Kafka's.
		{Version{4, 0}, "authorizer.class.name", "com.example.AclAuthorizer", false, ""},
		{Version{4, 0}, "authorizer.class.name", "kafka.security.authorizer.OpaAuthorizer", false, ""},
		{Version{3, 9}, "authorizer.class.name", "kafka.security.authorizer.AzAuthorizer", false, ""},
	} {
		if lacks, meant := For(c.release).LacksClass(c.key, c.class); lacks != c.lacks || meant != c.meant {
			t.Errorf("%s: LacksClass(%q) = %v, %q, want %v, %q", c.release, c.class, lacks, meant, c.lacks, c.meant)
		}
	}
}

func TestNearMiss(t *testing.T) {
	for name, want := range map[string]string{
		"min.in.sync.replicas":            "min.insync.replicas",
		"KAFKA_CFG_MIN_INSYNC_REPLICAS":   "min.insync.replicas",
		"unclean.leader.election":         "unclean.leader.election.enable",
		"unclean.leader.election.enabled": "unclean.leader.election.enable",
		"auto.create.topics":              "auto.create.topics.enable",
		"replication.factor.default":      "default.replication.factor",
		"log.retention.days":              "log.retention.hours",
		"listener":                        "listeners",
		"log.segment.ms":                  "log.roll.ms",
		"log.max.message.bytes":           "message.max.bytes",
		"log.retention.mins":              "log.retention.minutes",
		"log.retention.hrs":               "log.retention.hours",
		"retention.check.interval.ms":     "log.retention.check.interval.ms",
		// Each of these is close to a key that means something else, or to several.
		"log.retention.mb":                "",
		"log.cleaner.max.cleanable.ratio": "",
		"group.session.timeout.ms":        "",
		"log.max.snapshot.interval.ms":    "",
		// A plug-in reads each of these, or Kafka does outside its ConfigDef.
		"confluent.log.retention.ms":             "",
		"listener.name.internal.ssl.protocl":     "",
		"cruise.control.metrics.topic":           "",
		"remote.log.metadata.topic.retention.ms": "",
		"kafka.graphite.metrics.host":            "",
		"super.users":                            "",
		"cluster.id":                             "",
	} {
		if got := Newest().NearMiss(Broker, name); got != want {
			t.Errorf("NearMiss(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestLifetime(t *testing.T) {
	for name, want := range map[string][2]Version{
		"zookeeper.connect":                  {{2, 8}, {4, 0}},
		"controller.quorum.auto.join.enable": {{4, 2}, {}},
		"port":                               {{2, 8}, {3, 0}},
		"no.such.key":                        {},
	} {
		if added, removed := Lifetime(Broker, name); [2]Version{added, removed} != want {
			t.Errorf("Lifetime(%q) = %v, %v, want %v", name, added, removed, want)
		}
	}
}
