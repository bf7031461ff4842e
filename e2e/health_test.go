//go:build e2e

package e2e

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/clitest"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

func TestRealCombinedCluster(t *testing.T) {
	settings := maps.Clone(withAuthorizer)
	maps.Copy(settings, wellConfigured)
	kafka := kafkatest.Start(t, kafkatest.Options{
		Mode: kafkatest.Combined, Racks: []string{"a", "b", "c"}, Broker: settings,
	})
	live := []string{"-b", kafka.Bootstrap()}
	kafka.CreateTopic(t, "orders", nil, append(evenReplicas, evenReplicas...)...)

	t.Run("well configured and healthy, it gives no finding and no unknown", func(t *testing.T) {
		kafkatest.Eventually(t, "the offsets log", func() bool {
			return kafka.Admin(t).FindGroupCoordinators(t.Context(), "g").Error() == nil
		})
		kafka.Settle(t)
		for _, args := range [][]string{live, {kafka.ConfigDir}, append(live, kafka.ConfigDir)} {
			if got := check(t, slices.Concat(args, anyDisk(t), []string{"--fail-on", "info", "--strict"})...); got.Code != 0 {
				t.Errorf("check %s: exit %d\n%s%s", args, got.Code, got.Stdout, got.Stderr)
			}
			cli.WantSnapshotAgrees(t, args...)
		}
		if got := check(t, live...).Clusters[0]; got.Topics != 2 || got.Nodes != 3 {
			t.Errorf("want 3 nodes and 2 topics, the internal one among them: %+v", got)
		}
	})
	t.Run("drift", func(t *testing.T) {
		dir := t.TempDir()
		must(t, os.CopyFS(dir, os.DirFS(kafka.ConfigDir)))
		clitest.SetProperties(t, filepath.Join(dir, "broker-1.properties"), "num.io.threads=16\n")
		clitest.SetProperties(t, filepath.Join(dir, "broker-2.properties"), "#default.replication.factor=\n")
		clitest.SetProperties(t, filepath.Join(dir, "broker-3.properties"), "auto.create.topics.enable=true\n")
		got := check(t, slices.Concat(live, anyDisk(t), []string{dir})...)
		got.Finding(t, "config-drift", "node 1", "has num.io.threads=16, and the node runs with 8")
		got.Finding(t, "config-drift", "node 2", "does not set default.replication.factor, and the node runs with 3")
		got.Finding(t, "config-drift", "node 3", "has auto.create.topics.enable=true, and the node runs with false")
		got.Want(t, audit.Passed, "auto-create-topics")
		if len(got.Findings) != 3 {
			t.Errorf("want only those three findings:\n%s", got.Stdout)
		}
	})
	t.Run("the fixes for topics' own settings", func(t *testing.T) {
		kafka.CreateTopic(t, "loose", kafkatest.Settings{
			"min.insync.replicas": "1", "unclean.leader.election.enable": "true",
		}, evenReplicas...)
		kafka.CreateTopic(t, "tight", kafkatest.Settings{"min.insync.replicas": "3"}, evenReplicas...)
		rules := []string{"min-isr", "min-isr-headroom", "unclean-election"}
		runFixes(t, kafka, await(t, live, audit.Failed, rules...), rules...)
		await(t, live, audit.Passed, rules...)
	})
	t.Run("a move in flight is no fault, and the throttle that it leaves is", func(t *testing.T) {
		throttledMove(t, kafka)
	})
	t.Run("a broker stops", func(t *testing.T) {
		kafka.CreateTopic(t, "single", nil, []int32{3})
		kafka.Stop(t, 3)
		kafka.Settle(t)
		got := await(t, live, audit.Failed, "broker-missing", "partition-offline", "under-replicated", "under-min-isr")
		got.Finding(t, "broker-missing", "node 3")
		got.Finding(t, "partition-offline", "topic single")
		got.Finding(t, "under-replicated", "topic orders", "(6 of 6)")
		got.Finding(t, "under-min-isr", "topic moving")
		if got.Code != 1 {
			t.Errorf("exit %d: %s", got.Code, got.Stderr)
		}
	})
	t.Run("it returns, and leads nothing until the printed election", func(t *testing.T) {
		kafka.Boot(t, 3)
		kafka.Settle(t)
		got := check(t, live...)
		got.Want(t, audit.Passed, "broker-missing", "partition-offline", "under-replicated", "under-min-isr")
		got.Finding(t, "preferred-leader", "node 3")
		got.Finding(t, "leader-skew", "node 3")
		runFixes(t, kafka, got, "preferred-leader", "leader-skew")
		await(t, live, audit.Passed, "preferred-leader", "leader-skew")
	})
}

func throttledMove(t *testing.T, kafka *kafkatest.Cluster) {
	t.Helper()
	live := []string{"-b", kafka.Bootstrap()}
	kafka.CreateTopic(t, "moving", nil, []int32{1, 3})
	producer := kafka.Client(t, kgo.ProducerBatchCompression(kgo.NoCompression()))
	for range 20 {
		must(t, producer.ProduceSync(t.Context(), &kgo.Record{Topic: "moving", Value: make([]byte, 500_000)}).FirstErr())
	}
	plan := writeFile(t, filepath.Join(t.TempDir(), "plan.json"),
		`{"version":1,"partitions":[{"topic":"moving","partition":0,"replicas":[1,3,2]}]}`)
	kafka.Tool(t, "kafka-reassign-partitions.sh", "--bootstrap-server", kafka.Bootstrap(), "--execute",
		"--reassignment-json-file", plan, "--throttle", "1000")
	kafkatest.Eventually(t, "the move to show", func() bool {
		return strings.Contains(kafvet(t, append([]string{"snapshot"}, live...)...).Stdout, `"adding"`)
	})
	got := check(t, live...)
	got.Want(t, audit.Passed, "under-replicated", "replication-throttle")
	got.Finding(t, "replication-factor", "topic moving", "2 replicas")

	var cancel kadm.AlterPartitionAssignmentsReq
	cancel.CancelAssign("moving", 0)
	_, err := kafka.Admin(t).AlterPartitionAssignments(t.Context(), cancel)
	must(t, err)
	got = await(t, live, audit.Failed, "replication-throttle")
	got.Finding(t, "replication-throttle", "topic moving")
	got.Finding(t, "replication-throttle", "node 2")
	runFixes(t, kafka, got, "replication-throttle")
	await(t, live, audit.Passed, "replication-throttle")
}
