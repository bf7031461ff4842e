//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

// The brokers' files look right, and the controller's quietly overrules them.
func TestRealDedicatedController(t *testing.T) {
	kafka := kafkatest.Start(t, kafkatest.Options{
		Broker:     wellConfigured,
		Controller: kafkatest.Settings{"unclean.leader.election.enable": "true"},
	})
	kafka.CreateTopic(t, "payments.captured", nil, evenReplicas...)
	brokers := []string{"-b", kafka.Bootstrap()}
	everything := append([]string{"--bootstrap-controller", kafka.BootstrapController()}, brokers...)

	t.Run("min-isr fires live, and says why the brokers' line has no effect", func(t *testing.T) {
		got := check(t, brokers...)
		got.Finding(t, "min-isr", "topic payments.captured", "min.insync.replicas is 1",
			"The 2 in the brokers' files has no effect", "the controller")
		withFiles := check(t, append(brokers, kafka.ConfigDir)...).Finding(t, "min-isr", "topic payments.captured",
			"The 2 on this line has no effect")
		lines := strings.Split(readFile(t, withFiles.Location.File), "\n")
		if lines[withFiles.Location.Line-1] != "min.insync.replicas=2" {
			t.Errorf("the finding is at %+v", withFiles.Location)
		}
	})
	t.Run("min-isr-default fires from the files alone", func(t *testing.T) {
		f := check(t, kafka.ConfigDir).Finding(t, "min-isr-default", "node 100", "broker-1.properties", "has no effect",
			"the cluster default")
		wantPhrases(t, f.Fix, "controller.properties", "--entity-default")
	})
	t.Run("unclean election is unknown from the brokers alone", func(t *testing.T) {
		got := check(t, brokers...)
		got.Want(t, audit.Undecided, "unclean-election", "unclean-election-default", "replication-factor-default",
			"auto-leader-rebalance")
		if text := kafvet(t, append([]string{"check"}, brokers...)...).Stdout; strings.Count(text, "\nunknown ") != 1 {
			t.Errorf("want one unknown item:\n%s", text)
		}
	})
	for name, args := range map[string][]string{
		"its file":               {kafka.File(kafkatest.ControllerID)},
		"--bootstrap-controller": {"--bootstrap-controller", kafka.BootstrapController()},
		"--probe-controller":     {"--probe-controller"},
	} {
		t.Run("unclean election fires given "+name, func(t *testing.T) {
			got := check(t, append(args, brokers...)...)
			got.Finding(t, "unclean-election", "topic payments.captured", "controller 100")
			got.Finding(t, "replication-factor-default", "node 100", "1 replica", "only auto-created")
			cli.WantSnapshotAgrees(t, append(args, brokers...)...)
		})
	}
	t.Run("the probe created nothing", func(t *testing.T) {
		if topics, err := kafka.Admin(t).ListTopicsWithInternal(t.Context()); err != nil || len(topics) != 1 {
			t.Errorf("the topics are %v (%v)", topics.Names(), err)
		}
	})
	t.Run("a new topic gets the controller's replication factor", func(t *testing.T) {
		created, err := kafka.Admin(t).ValidateCreateTopics(t.Context(), -1, -1, nil, "new")
		if err != nil || created["new"].ReplicationFactor != 1 {
			t.Errorf("got %+v (%v)", created, err)
		}
	})
	t.Run("the wrong listener is named", func(t *testing.T) {
		wantPhrases(t, check(t, "-b", kafka.BootstrapController()).Stderr, "give it as --bootstrap-controller")
		got := check(t, append(brokers, "--bootstrap-controller", kafka.Bootstrap())...)
		wantPhrases(t, got.Stderr, "a broker's listener")
		if got.Code != 2 {
			t.Errorf("exit %d", got.Code)
		}
	})
	t.Run("a user's rule fires on an inherited value", func(t *testing.T) {
		args := append([]string{"--config", "../examples/custom-rule/.kafvet.yaml"}, brokers...)
		runFixes(t, kafka, check(t, args...), "payment-retention")
		await(t, args, audit.Passed, "payment-retention")
	})
	t.Run("drill", func(t *testing.T) {
		before := check(t, everything...)
		before.Want(t, audit.Failed, "unclean-election")
		if left := recordsAfterOutage(t, kafka, "before"); left != 0 {
			t.Fatalf("%d of %d acknowledged records survived an unclean election; the drill shows nothing", left, drillRecords)
		}
		runFixes(t, kafka, before, "unclean-election", "unclean-election-default")
		await(t, brokers, audit.Passed, "unclean-election", "unclean-election-default")
		if left := recordsAfterOutage(t, kafka, "after"); left != drillRecords {
			t.Errorf("with the fix, %d of %d acknowledged records are left", left, drillRecords)
		}
		check(t, everything...).Want(t, audit.Passed, "unclean-election")
	})
	t.Run("the fix from the files mends the running cluster", func(t *testing.T) {
		runFixes(t, kafka, check(t, kafka.ConfigDir), "min-isr-default")
		await(t, brokers, audit.Passed, "min-isr", "min-isr-default")
	})
}

const drillRecords = 100

// recordsAfterOutage writes to a partition while its follower is down, then has the
// follower return before the leader. It returns how many records are left.
func recordsAfterOutage(t *testing.T, kafka *kafkatest.Cluster, topic string) int64 {
	t.Helper()
	kafka.CreateTopic(t, topic, nil, []int32{1, 2})
	kafka.Stop(t, 2)
	kafka.Settle(t)
	records := make([]*kgo.Record, drillRecords)
	for i := range records {
		records[i] = &kgo.Record{Topic: topic, Value: []byte("paid")}
	}
	// That one replica acknowledges these also shows that the brokers' min.insync.replicas=2 is not in force.
	must(t, kafka.Client(t, kgo.RequiredAcks(kgo.AllISRAcks())).ProduceSync(t.Context(), records...).FirstErr())
	kafka.Stop(t, 1)
	kafka.Boot(t, 2)
	kafka.Settle(t)
	kafka.Boot(t, 1)
	kafka.Await(t, "both replicas to be in sync", func(m *kmsg.MetadataResponse) bool {
		return len(kafkatest.PartitionsOf(m, topic)[0].ISR) == 2
	})
	kafka.Settle(t)

	var end int64
	kafkatest.Eventually(t, "the end offset", func() bool {
		offsets, err := kafka.Admin(t).ListEndOffsets(t.Context(), topic)
		end = offsets[topic][0].Offset
		return err == nil && offsets.Error() == nil
	})
	return end
}

// With the printed fix, the brokers' min ISR survives when eligible leader replicas are turned on.
// TestRealRollingUpgrade shows that it is lost without the fix.
func TestRealUpgradeToELR(t *testing.T) {
	const feature = "eligible.leader.replicas.version"
	kafka := kafkatest.Start(t, kafkatest.Options{
		Brokers: 1, Broker: wellConfigured, Format: []string{"--feature", feature + "=0"},
	})
	args := []string{"-b", kafka.Bootstrap(), "--bootstrap-controller", kafka.BootstrapController()}
	before := check(t, args...)
	before.Want(t, audit.Passed, "min-isr-default", "upgrade-unfinished")
	before.Want(t, audit.Failed, "min-isr-upgrade", "replication-exceeds-brokers")
	check(t, "-b", kafka.Bootstrap(), "--probe-controller").Want(t, audit.Failed, "min-isr-upgrade")
	runFixes(t, kafka, before, "min-isr-upgrade")
	await(t, args, audit.Passed, "min-isr-upgrade")
	kafka.Tool(t, "kafka-features.sh", "--bootstrap-server", kafka.Bootstrap(), "upgrade", "--feature", feature+"=1")
	kafkatest.Eventually(t, "ELR to be on", func() bool { return check(t, args...).Clusters[0].Kafka.ELR })
	await(t, args, audit.Passed, "min-isr-default")
}
