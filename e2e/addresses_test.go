//go:build e2e

package e2e

import (
	"context"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/clitest"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

var (
	replaceFix = regexp.MustCompile(`replace (\S+) with (\S+)$`)
	// A broker exits before its registration times out if it learns of a leader that is not among its voters.
	noQuorum = regexp.MustCompile(`unable to register with the controller quorum|Unexpected error in raft IO thread`)
)

// applyReplaceFix applies a fix that ends in "replace OLD with NEW".
func applyReplaceFix(t *testing.T, path string, finding audit.Finding) {
	t.Helper()
	m := replaceFix.FindStringSubmatch(finding.Fix)
	if m == nil {
		t.Fatalf("the fix is %q", finding.Fix)
	}
	writeFile(t, path, strings.ReplaceAll(readFile(t, path), m[1], m[2]))
}

func TestRealWrongAddresses(t *testing.T) {
	kafka := kafkatest.Start(t, kafkatest.Options{Brokers: 2, Broker: kafkatest.Settings{
		"broker.heartbeat.interval.ms": "500", "min.insync.replicas": "2",
	}, Controller: kafkatest.Settings{"min.insync.replicas": "2", "broker.session.timeout.ms": "5000"}})
	check(t, kafka.ConfigDir, "-b", kafka.Bootstrap()).Want(t, audit.Passed, "listener-unreachable", "quorum-voters")
	kafka.Stop(t, 1)
	file := kafka.File(1)
	closed := clitest.ClosedAddress(t)

	// Each fix gives back the voters with which the broker starts below.
	for _, voter := range []string{"100@" + closed, "7@" + kafka.BootstrapController()} {
		setLine(t, file, "controller.quorum.voters="+voter)
		setLine(t, file, "initial.broker.registration.timeout.ms=5000")
		finding := check(t, kafka.ConfigDir, "-b", kafka.Address(2)).Finding(t, "quorum-voters", "node 1")
		if log := kafka.FailedStart(t, 1); !noQuorum.MatchString(log) {
			t.Fatalf("with the voter %s, the broker ended for another reason:\n%s", voter, log)
		}
		applyReplaceFix(t, file, finding)
		wantPhrases(t, readFile(t, file), "controller.quorum.voters=100@"+kafka.BootstrapController()+"\n")
	}
	setLine(t, file, "initial.broker.registration.timeout.ms=60000")

	setLine(t, file, "advertised.listeners=PLAINTEXT://"+closed)
	finding := check(t, kafka.ConfigDir).Finding(t, "listener-unreachable", "node 1", "does not listen on")
	kafka.Boot(t, 1)
	create := kmsg.NewPtrCreateTopicsRequest()
	create.Topics = []kmsg.CreateTopicsRequestTopic{{
		Topic: "orders", NumPartitions: -1, ReplicationFactor: -1,
		ReplicaAssignment: []kmsg.CreateTopicsRequestTopicReplicaAssignment{{Replicas: []int32{1, 2}}},
	}}
	second := kafka.Client(t).Broker(2)
	kafkatest.Eventually(t, "a topic that broker 1 leads", func() bool {
		resp, err := create.RequestWith(t.Context(), second)
		return err == nil && (resp.Topics[0].ErrorCode == 0 || resp.Topics[0].ErrorCode == kerr.TopicAlreadyExists.Code)
	})
	kafkatest.Eventually(t, "broker 2 to fail to fetch from broker 1", func() bool {
		return strings.Contains(readFile(t, kafka.Log(2)), "Connection to "+closed+" (id: 1")
	})

	kafka.Stop(t, 1)
	applyReplaceFix(t, file, finding)
	check(t, kafka.ConfigDir).Want(t, audit.Passed, "listener-unreachable", "quorum-voters")
	kafka.Boot(t, 1)
	client := kafka.Client(t)
	kafkatest.Eventually(t, "a record to reach both brokers", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		defer cancel()
		return client.ProduceSync(ctx, &kgo.Record{Topic: "orders"}).FirstErr() == nil
	})
}
