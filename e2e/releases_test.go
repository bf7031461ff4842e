//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

func TestRealZooKeeper(t *testing.T) {
	disks := t.TempDir()
	kafka := kafkatest.Start(t, kafkatest.Options{
		Mode:   kafkatest.ZooKeeper,
		Racks:  []string{"a", "a", "b"},
		Broker: kafkatest.Settings{"unclean.leader.election.enable": "true", "ssl.key.password": "MARKER"},
		Node: map[int]kafkatest.Settings{
			1: {"min.insync.replicas": "2"},
			2: {"min.insync.replicas": "2"},
			3: {
				"log.dirs": filepath.Join(disks, "a") + "," + filepath.Join(disks, "b"),
				"log.flush.offset.checkpoint.interval.ms": "1000",
			},
		},
	})
	live := []string{"-b", kafka.Bootstrap()}
	kafka.CreateTopic(t, "orders", nil, evenReplicas...)
	kafka.CreateTopic(t, "off-3", nil, []int32{1, 2})

	t.Run("the brokers settle everything", func(t *testing.T) {
		got := check(t, append(live, kafka.ConfigDir)...)
		if k := got.Clusters[0].Kafka; k.Version != "3.9" || k.Mode != cluster.ZooKeeper || len(got.Unknown) > 0 {
			t.Errorf("got %+v, with unknowns %+v", k, got.Unknown)
		}
		got.Want(t, audit.NotApplicable, "controller-quorum")
		got.Want(t, audit.Passed, "config-drift", "config-ignored")
		got.Finding(t, "unclean-election", "topic orders")
		got.Finding(t, "rack-spread", "topic orders")
		got.Finding(t, "config-inconsistent", "node 3", "On nodes 1, 2 it is 2")
		got.Finding(t, "min-isr", "topic orders")
		if len(got.Of("min-isr")) != 1 {
			t.Errorf("a topic that broker 3 can never lead has a min ISR of 2:\n%s", got.Stdout)
		}
		cli.WantSnapshotAgrees(t, append(live, kafka.ConfigDir)...)
		if strings.Contains(kafvet(t, "snapshot", "-b", kafka.Bootstrap(), kafka.ConfigDir).Stdout, "MARKER") {
			t.Error("the snapshot holds a secret")
		}
	})
	t.Run("the fixes for static and per-broker values", func(t *testing.T) {
		kafka.Tool(t, "kafka-configs.sh", "--bootstrap-server", kafka.Bootstrap(), "--alter", "--entity-type", "brokers",
			"--entity-name", "2", "--add-config", "min.insync.replicas=1")
		await(t, append(live, kafka.ConfigDir), audit.Failed, "config-ignored", "config-drift")
		rules := []string{"min-isr", "min-isr-default", "unclean-election", "unclean-election-default"}
		runFixes(t, kafka, check(t, live...), rules...)
		await(t, live, audit.Passed, rules...)
	})
	t.Run("a disk fails", func(t *testing.T) {
		must(t, os.RemoveAll(filepath.Join(disks, "b")))
		await(t, live, audit.Failed, "broker-missing").Finding(t, "broker-missing", "node 3", filepath.Join(disks, "b"))
	})
	t.Run("a broker that has died but is still listed is a failed read", func(t *testing.T) {
		kafka.Kill(2)
		got := check(t, live...)
		wantPhrases(t, got.Stderr, "cannot read broker 2 at ", "connection refused")
		if got.Code != 2 {
			t.Errorf("exit %d", got.Code)
		}
		got.Want(t, audit.Undecided, "min-isr", "cleaner-disabled")
	})
}

// A running node shows its release, and agrees with its own file on every key.
func TestRealEveryRelease(t *testing.T) {
	oldest := kafkatest.Releases[0]
	recent := kafkatest.Releases[slices.Index(kafkatest.Releases, kafkatest.LastZK):]
	// Only two of the older releases are started. The oracle tests run the KafkaConfig of the rest.
	for _, version := range append([]string{oldest, "3.5.2"}, recent...) {
		t.Run(version, func(t *testing.T) {
			mode, wantMode := kafkatest.Combined, cluster.KRaft
			if version == oldest {
				mode, wantMode = kafkatest.ZooKeeper, cluster.ZooKeeper
			}
			kafka := kafkatest.Start(t, kafkatest.Options{Version: version, Mode: mode, Brokers: 1, Broker: kafkatest.Settings{
				"min.insync.replicas": "2", "log.retention.minutes": "90", "log.cleaner.min.cleanable.ratio": ".25",
				"delete.topic.enable": "TRUE",
			}})
			got := check(t, "-b", kafka.Bootstrap(), kafka.ConfigDir)
			found, assumed := got.Clusters[0], check(t, kafka.ConfigDir, "--kafka-version", version).Clusters[0]
			if found.Kafka.Version != assumed.Kafka.Version || found.Kafka.ELR != assumed.Kafka.ELR ||
				found.Kafka.Mode != wantMode || found.Assumed != nil {
				t.Errorf("the cluster is %+v, and its file would be taken for %+v", found, assumed.Kafka)
			}
			got.Want(t, audit.Passed, "config-drift", "config-ignored", "config-invalid", "min-isr-default",
				"upgrade-unfinished")
			if len(got.Unknown) > 0 {
				t.Errorf("unknown: %+v", got.Unknown)
			}
			wantPhrases(t, kafvet(t, "explain", "retention.ms", "-b", kafka.Bootstrap()).Stdout,
				"topics inherit: retention.ms = 5400000")
		})
	}
}
