//go:build e2e

package e2e

import (
	"slices"
	"strconv"
	"testing"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

const migrationKey = "zookeeper.metadata.migration.enable"

// Two brokers move from ZooKeeper to KRaft, by the steps that kafvet prints, and then one moves on to Kafka 4.
func TestRealMigration(t *testing.T) {
	const controller = kafkatest.MigrationControllerID
	twoReplicas := kafkatest.Settings{
		"default.replication.factor": "2", "offsets.topic.replication.factor": "2",
		"transaction.state.log.replication.factor": "2",
	}
	kafka := kafkatest.Start(t, kafkatest.Options{
		Mode: kafkatest.ZooKeeper, Brokers: 2, Controller: twoReplicas,
		Broker: kafkatest.Merge(twoReplicas, kafkatest.Settings{"inter.broker.protocol.version": "3.9"}),
	})
	kafka.CreateTopic(t, "orders", nil, []int32{1, 2})
	m := migrationLab{Cluster: kafka}
	upgrade := []string{"--upgrade-to", latestRelease, "-b", kafka.Bootstrap()}

	mustPass(t, t.Run("Kafka 4 refuses a broker on ZooKeeper", func(t *testing.T) {
		m.wantPhase(t, "")
		wantBlockers(t, check(t, upgrade...), "zookeeper.connect")
		wantPhrases(t, refusalOnLatest(t, kafka, 1, nil), `Missing required configuration "process.roles"`)
	}))

	var quorum kafkatest.Settings
	m.controller, quorum = kafka.AddMigrationController(t)
	migrating := func(id int) kafkatest.Settings {
		return kafkatest.Merge(quorum, kafkatest.Settings{
			migrationKey: "true", "zookeeper.connect": kafka.BootstrapController(), "broker.id": strconv.Itoa(id),
			"inter.broker.protocol.version": "3.9", "process.roles": "", "node.id": "",
		})
	}
	onKRaft := func(id int) kafkatest.Settings {
		return kafkatest.Merge(quorum, kafkatest.Settings{
			migrationKey: "", "zookeeper.connect": "", "broker.id": "", "inter.broker.protocol.version": "",
			"process.roles": "broker", "node.id": strconv.Itoa(id),
		})
	}

	mustPass(t, t.Run("preparing", func(t *testing.T) {
		m.wantPhase(t, "preparing", "nodes 1, 2")
	}))
	mustPass(t, t.Run("a broker that moves too early is refused", func(t *testing.T) {
		kafka.Stop(t, 1)
		kafka.Edit(t, 1, onKRaft(1))
		check(t, kafka.ConfigDir).Finding(t, "config-inconsistent", "node 2", "has moved to KRaft (node 1)")
		kafka.Launch(t, 1)
		kafka.AwaitLogged(t, "Unable to register broker 1", 1)
		kafka.Kill(1)

		kafka.Edit(t, 1, migrating(1))
		kafka.Boot(t, 1)
		m.wantPhase(t, "preparing", "restart node 2,")
	}))
	mustPass(t, t.Run("metadata-load", func(t *testing.T) {
		const done = "Completed migration of metadata from ZooKeeper to KRaft"
		kafka.Restart(t, 2, migrating(2))
		kafka.AwaitLogged(t, done, 1)
		m.wantPhase(t, "metadata-load", done)
	}))
	mustPass(t, t.Run("hybrid", func(t *testing.T) {
		kafka.Restart(t, 1, onKRaft(1))
		m.wantPhase(t, "hybrid", "Restart node 2 in KRaft mode")
	}))
	mustPass(t, t.Run("dual-write", func(t *testing.T) {
		kafka.Restart(t, 2, onKRaft(2))
		m.wantPhase(t, "dual-write", "finalize")
		if plan := check(t, upgrade...).Clusters[0].Upgrade; plan.Status != "unknown" {
			t.Errorf("with the controller unseen, the upgrade is %s", plan.Status)
		}
		wantBlockers(t, check(t, append(upgrade, "--bootstrap-controller", m.controller)...), migrationKey)
	}))
	mustPass(t, t.Run("finalized", func(t *testing.T) {
		kafka.Restart(t, controller, kafkatest.Settings{migrationKey: "", "zookeeper.connect": ""})
		m.wantPhase(t, "")
		awaitUpgrade(t, append(upgrade, "--bootstrap-controller", m.controller), "ready")
	}))
	mustPass(t, t.Run("a controller that has left migration mode refuses a broker on ZooKeeper", func(t *testing.T) {
		kafka.Stop(t, 2)
		kafka.Edit(t, 2, migrating(2))
		check(t, kafka.ConfigDir).Finding(t, "config-inconsistent", "node 101", "not in migration mode")
		kafka.Launch(t, 2)
		kafka.AwaitLogged(t, "Unable to register broker 2", 1)
		kafka.Kill(2)
	}))
	mustPass(t, t.Run("Kafka 4 takes the broker now", func(t *testing.T) {
		kafka.UseVersion(kafkatest.Latest)
		kafka.Restart(t, 1, nil)
	}))
}

type migrationLab struct {
	*kafkatest.Cluster
	controller string // the KRaft controller's address, once there is one
}

// wantPhase checks the phase, which is "" for none, and some phrases of the next step. It asks the files, the
// cluster by way of each broker, and both together.
func (m migrationLab) wantPhase(t *testing.T, phase string, phrases ...string) {
	t.Helper()
	m.Settle(t)
	var controllerFlag []string
	if m.controller != "" {
		controllerFlag = []string{"--bootstrap-controller", m.controller}
	}
	for _, args := range [][]string{
		{m.ConfigDir, "--kafka-version", "3.9"},
		append([]string{"-b", m.Address(1)}, controllerFlag...),
		append([]string{"-b", m.Address(2), m.ConfigDir}, controllerFlag...),
	} {
		var got checkRun
		kafkatest.Eventually(t, "a whole read", func() bool {
			got = check(t, append(args, "--profile", "development")...)
			return len(got.Errors) == 0 && !got.Reaches(audit.Error) || !slices.Contains(args, "-b")
		})
		found := got.Clusters[0].Migration
		if found == nil {
			found = &audit.Migration{}
		}
		if len(got.Clusters) != 1 || found.Phase != phase || got.Reaches(audit.Error) {
			t.Fatalf("%q: the phase is %q, want %q and no error\n%s", args, found.Phase, phase, got.Stdout)
		}
		wantPhrases(t, found.NextStep, phrases...)
		got.Want(t, audit.Passed, "config-inconsistent")
		for _, rule := range []string{"config-drift", "config-ignored", "upgrade-unfinished"} {
			if findings := got.Of(rule); len(findings) > 0 {
				t.Errorf("%q: %+v", args, findings)
			}
		}
	}
}
