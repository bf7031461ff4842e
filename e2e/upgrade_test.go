//go:build e2e

package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

var latestRelease = kafkatest.Latest[:strings.LastIndex(kafkatest.Latest, ".")]

// A broker and a controller go from 3.9 to the latest release. Each error is first shown to keep a node from starting.
func TestRealRollingUpgrade(t *testing.T) {
	const broker, controller = 1, kafkatest.ControllerID
	quickSnapshots := kafkatest.Settings{"metadata.log.max.snapshot.interval.ms": "1000"}
	kafka := kafkatest.Start(t, kafkatest.Options{
		Version: kafkatest.LastZK, Brokers: 1, Format: []string{"--release-version", "3.3-IV0"},
		Broker: wellConfigured, Controller: quickSnapshots, Node: map[int]kafkatest.Settings{broker: quickSnapshots},
	})
	brokers := []string{"-b", kafka.Bootstrap()}
	live := append([]string{"--bootstrap-controller", kafka.BootstrapController()}, brokers...)
	upgradeTo := func(args ...string) []string { return append([]string{"--upgrade-to", latestRelease}, args...) }

	mustPass(t, t.Run("a metadata.version that is too old", func(t *testing.T) {
		got := check(t, upgradeTo(brokers...)...)
		got.Finding(t, "upgrade-unfinished", "cluster "+got.Clusters[0].Name, "Kafka 3.9", "still 3.3-IV0")
		wantBlockers(t, got, "metadata.version")

		wantPhrases(t, refusalOnLatest(t, kafka, controller, nil), "Unsupported metadata version")
		runFixes(t, kafka, got, "upgrade-blocked")
		await(t, live, audit.Passed, "upgrade-unfinished")
		kafka.AwaitSnapshots(t, broker, controller)
	}))
	mustPass(t, t.Run("--kafka-version does not outvote the cluster", func(t *testing.T) {
		got := check(t, append(live, kafka.ConfigDir, "--kafka-version", latestRelease)...)
		got.Want(t, audit.Passed, "config-drift", "config-ignored", "upgrade-unfinished")
		wantPhrases(t, got.Stderr, "is on Kafka 3.9", "--upgrade-to")
	}))
	mustPass(t, t.Run("a value in a node's file", func(t *testing.T) {
		kafka.Restart(t, broker, kafkatest.Settings{"log.segment.bytes": "500000"})
		got := awaitUpgrade(t, upgradeTo(live...), "blocked")
		wantBlockers(t, got, "log.segment.bytes")
		wantBlockers(t, check(t, upgradeTo(kafka.ConfigDir, "--kafka-version", "3.9")...), "log.segment.bytes")
		wantPhrases(t, got.Finding(t, "upgrade-blocked", "node 1").Fix, "set log.segment.bytes=1048576 or more")

		fix := kafkatest.Settings{"log.segment.bytes": "1048576"}
		wantPhrases(t, refusalOnLatest(t, kafka, broker, fix), "Invalid value 500000 for configuration log.segment.bytes")
	}))
	mustPass(t, t.Run("a class that was removed", func(t *testing.T) {
		const key, oauth = "sasl.login.callback.handler.class", "org.apache.kafka.common.security.oauthbearer."
		kafka.Restart(t, broker, kafkatest.Settings{key: oauth + "secured.OAuthBearerLoginCallbackHandler"})
		got := awaitUpgrade(t, upgradeTo(live...), "blocked")
		wantBlockers(t, got, key)
		fix := kafkatest.Settings{key: strings.TrimPrefix(got.Finding(t, "upgrade-blocked", "node 1").Fix, "set "+key+"=")}
		wantPhrases(t, refusalOnLatest(t, kafka, broker, fix), "OAuthBearerLoginCallbackHandler could not be found")
	}))
	mustPass(t, t.Run("topics' overrides and dynamic values", func(t *testing.T) {
		kafka.CreateTopic(t, "small", kafkatest.Settings{"segment.bytes": "100000"}, []int32{broker})
		kafka.CreateTopic(t, "strict", kafkatest.Settings{"message.timestamp.difference.max.ms": "5000"}, []int32{broker})
		altered, err := kafka.Admin(t).AlterBrokerConfigs(t.Context(), []kadm.AlterConfig{
			{Name: "log.segment.bytes", Value: new("200000")},
			{Name: "log.message.downconversion.enable", Value: new("false")},
		})
		must(t, err)
		must(t, altered[0].Err)
		var got checkRun
		kafkatest.Eventually(t, "the dynamic values", func() bool {
			got = check(t, upgradeTo(live...)...)
			return strings.Contains(got.Stdout, "would ignore this dynamic value")
		})
		wantBlockers(t, got, "segment.bytes")
		got.Finding(t, "upgrade-blocked", "topic strict", "message.timestamp.difference.max.ms was removed in Kafka 4.0")
		wantPhrases(t, got.Stdout, "log.message.downconversion.enable was removed", "timestamp.after.max.ms changes")

		snapshot := filepath.Join(t.TempDir(), "snapshot.json")
		kafvet(t, append([]string{"snapshot", "--output", snapshot}, live...)...)
		saved := check(t, upgradeTo(snapshot)...)
		same := func(a, b audit.Finding) bool { return a.Message == b.Message && a.Fix == b.Fix }
		if !slices.EqualFunc(saved.Of("upgrade-blocked"), got.Of("upgrade-blocked"), same) {
			t.Errorf("a snapshot is judged otherwise:\n%s", saved.Stdout)
		}

		wantPhrases(t, refusalOnLatest(t, kafka, broker, nil),
			"Invalid value 100000 for configuration segment.bytes", "Set(log.segment.bytes), these configs will be ignored")
		runFixes(t, kafka, got, "upgrade-blocked")
		kafkatest.Eventually(t, "only the defaults to be left", func() bool {
			got = check(t, upgradeTo(live...)...)
			return got.Clusters[0].Upgrade.Status == "ready" && !slices.ContainsFunc(got.Of("upgrade-blocked"),
				func(f audit.Finding) bool { return !strings.HasPrefix(f.Message, "The default of") })
		})
		kafka.CreateTopic(t, "unfixed", kafkatest.Settings{"message.timestamp.difference.max.ms": "5000"}, []int32{broker})
	}))
	mustPass(t, t.Run("the controller goes first", func(t *testing.T) {
		kafka.UseVersion(kafkatest.Latest)
		kafka.Restart(t, controller, nil)
		await(t, live, audit.Failed, "upgrade-unfinished").
			Finding(t, "upgrade-unfinished", "node 1", "Kafka "+latestRelease+" is on node 100", "runs 3.9")
		check(t, brokers...).Want(t, audit.Undecided, "upgrade-unfinished")
	}))
	mustPass(t, t.Run("the broker starts, and has dropped the override", func(t *testing.T) {
		kafka.Restart(t, broker, nil)
		const key = "message.timestamp.before.max.ms"
		fixed, unfixed := topicConfig(t, kafka, "strict")[key], topicConfig(t, kafka, "unfixed")[key]
		if fixed != "5000" || unfixed == "5000" {
			t.Errorf("%s is %s with the fix, and %s without", key, fixed, unfixed)
		}
	}))
	mustPass(t, t.Run("finalizing ends it, and replaces the brokers' min ISR", func(t *testing.T) {
		got := await(t, live, audit.Failed, "upgrade-unfinished", "min-isr-upgrade")
		got.Want(t, audit.Passed, "min-isr-default")
		f := got.Finding(t, "upgrade-unfinished", "cluster "+got.Clusters[0].Name, "still 3.9-IV0")
		wantPhrases(t, f.Fix, "min-isr-upgrade")
		steps := check(t, upgradeTo(live...)...).Clusters[0].Upgrade.Steps
		wantPhrases(t, f.Fix, steps[len(steps)-1].Command, "--release-version "+latestRelease)

		runFixes(t, kafka, got, "upgrade-unfinished")
		await(t, live, audit.Passed, "upgrade-unfinished")
		runFixes(t, kafka, await(t, live, audit.Failed, "min-isr-default"), "min-isr-default")
		await(t, live, audit.Passed, "min-isr-default", "upgrade-unfinished")
	}))
}

// mustPass ends a test at a failed subtest, as all the later ones depend on it.
func mustPass(t *testing.T, passed bool) {
	t.Helper()
	if !passed {
		t.FailNow()
	}
}

// refusalOnLatest returns what a node of a 3.9 cluster logs as it fails to restart on the latest release.
// It then starts the node on 3.9 again, with some changes to its file.
func refusalOnLatest(t *testing.T, kafka *kafkatest.Cluster, id int, changes kafkatest.Settings) string {
	t.Helper()
	kafka.Stop(t, id)
	kafka.UseVersion(kafkatest.Latest)
	logged := kafka.FailedStart(t, id)
	kafka.UseVersion(kafkatest.LastZK)
	kafka.Edit(t, id, changes)
	kafka.Boot(t, id)
	return logged
}

// wantBlockers checks the keys of the errors of upgrade-blocked, and that the plan is blocked by them.
func wantBlockers(t *testing.T, got checkRun, keys ...string) {
	t.Helper()
	var blockers []string
	for _, f := range got.Of("upgrade-blocked") {
		if f.Severity == audit.Error {
			blockers = append(blockers, f.Key)
		}
	}
	if !slices.Equal(blockers, keys) || got.Clusters[0].Upgrade.Status != "blocked" {
		t.Fatalf("the blockers are %q, want %q\n%s", blockers, keys, got.Stdout)
	}
}

// awaitUpgrade checks until the whole cluster is read, and the plan of its upgrade has a status.
func awaitUpgrade(t *testing.T, args []string, status string) (got checkRun) {
	t.Helper()
	kafkatest.Eventually(t, "the upgrade to be "+status, func() bool {
		got = check(t, args...)
		return len(got.Errors) == 0 && got.Clusters[0].Upgrade.Status == status
	})
	return got
}

// topicConfig returns a topic's effective settings, as Kafka describes them.
func topicConfig(t *testing.T, kafka *kafkatest.Cluster, topic string) map[string]string {
	t.Helper()
	values := map[string]string{}
	admin := kafka.Admin(t)
	kafkatest.Eventually(t, "the config of "+topic, func() bool {
		described, err := admin.DescribeTopicConfigs(t.Context(), topic)
		if err != nil || described[0].Err != nil {
			return false
		}
		for _, c := range described[0].Configs {
			values[c.Key] = c.MaybeValue()
		}
		return true
	})
	return values
}
