//go:build e2e

package e2e

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/internal/kafkatest"
)

// printedCommands saves a plan under the name that its advice gives it, and returns the advice's commands.
// It plans again until there are as many as expected, as the brokers learn of a change one after the other.
func printedCommands(t *testing.T, file string, want int, args ...string) (commands [][]string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), file)
	kafkatest.Eventually(t, "the plan to have its commands", func() bool {
		got := kafvet(t, slices.Concat(args, anyDisk(t))...)
		writeFile(t, path, got.Stdout)
		commands = nil
		for line := range strings.Lines(got.Stderr) {
			if words := strings.Fields(line); strings.HasPrefix(line, "  kafka-") {
				if at := slices.Index(words, file); at >= 0 {
					words[at] = path
				}
				commands = append(commands, words)
			}
		}
		t.Logf("exit %d: %s", got.Code, got.Stderr)
		return got.Code == 0 && len(commands) == want
	})
	return commands
}

func TestRealDemoteAndDrain(t *testing.T) {
	kafka := kafkatest.Start(t, kafkatest.Options{
		Mode: kafkatest.Combined, Broker: kafkatest.Settings{"auto.leader.rebalance.enable": "false"},
	})
	kafka.CreateTopic(t, "orders", nil, []int32{1, 2}, []int32{2, 3}, []int32{3, 1}, []int32{3, 2})
	kafka.CreateTopic(t, "single", kafkatest.Settings{"min.insync.replicas": "2"}, []int32{1})
	kafka.Settle(t)
	run := func(t *testing.T, command []string) string {
		t.Helper()
		return kafka.Tool(t, command[0], command[1:]...)
	}
	awaitOrders := func(t *testing.T, what string, holds func(kmsg.MetadataResponseTopicPartition) bool) {
		t.Helper()
		kafka.Await(t, what, func(m *kmsg.MetadataResponse) bool {
			partitions := kafkatest.PartitionsOf(m, "orders")
			return len(slices.DeleteFunc(slices.Clone(partitions), holds)) == 0 && len(partitions) == 4
		})
	}

	t.Run("a demoted broker leads nothing", func(t *testing.T) {
		commands := printedCommands(t, "reorder.json", 2, "plan", "reorder", "-b", kafka.Bootstrap(), "--demote", "3")
		run(t, commands[0])
		run(t, commands[1])
		awaitOrders(t, "broker 3 to lead nothing", func(p kmsg.MetadataResponseTopicPartition) bool {
			return p.Leader != 3 && p.Leader == p.Replicas[0]
		})
	})

	kafka.Stop(t, 3)
	kafka.Settle(t)

	t.Run("a broker that is down is drained under a throttle", func(t *testing.T) {
		impatient := kafkatest.ClientFile(t, kafkatest.Settings{
			"default.api.timeout.ms": "10000", "request.timeout.ms": "10000",
		})
		commands := printedCommands(t, "replicas.json", 3, "plan", "replicas", "-b", kafka.Running(), "--drain", "3")
		throttled := func() (brokers int) {
			configs, err := kafka.Admin(t).DescribeBrokerConfigs(t.Context(), 1, 2)
			for _, broker := range configs {
				if err == nil && slices.ContainsFunc(broker.Configs, func(c kadm.Config) bool {
					return c.Key == "follower.replication.throttled.rate" && c.Source == kmsg.ConfigSourceDynamicBrokerConfig
				}) {
					brokers++
				}
			}
			return brokers
		}
		kafkatest.Eventually(t, "the first command to throttle the brokers that are up", func() bool {
			tool, err := kafkatest.Java(t.Context(), kafkatest.Latest, slices.Concat(
				[]string{
					"org.apache.kafka.tools.reassign.ReassignPartitionsCommand", "--command-config", impatient,
				}, commands[0][1:])...)
			must(t, err)
			out, err := tool.CombinedOutput()
			t.Logf("%s", out)
			if err == nil {
				t.Fatal("the tool can throttle a move off a broker that is down, so the advice is out of date")
			}
			return throttled() == 2
		})
		run(t, commands[1])
		awaitOrders(t, "broker 3 to be empty", func(p kmsg.MetadataResponseTopicPartition) bool {
			return !slices.Contains(p.Replicas, 3) && len(p.ISR) == 2
		})
		kafkatest.Eventually(t, "--verify to clear the throttle", func() bool {
			return strings.Contains(run(t, commands[2]), "Clearing broker-level throttles")
		})
		kafkatest.Eventually(t, "the throttle to be gone", func() bool { return throttled() == 0 })
	})

	t.Run("a new replica stalls a topic whose min ISR is above its replicas, until that is lowered", func(t *testing.T) {
		awaitWrite := func(what string, want error) {
			kafkatest.Eventually(t, what, func() bool {
				producer := kafka.Client(t, kgo.DisableIdempotentWrite(), kgo.RecordRetries(1))
				defer producer.Close()
				return errors.Is(producer.ProduceSync(t.Context(), &kgo.Record{Topic: "single"}).FirstErr(), want)
			})
		}
		awaitWrite("one replica to take a write", nil)
		lower := printedCommands(t, "replicas.json", 4, "plan", "replicas", "-b", kafka.Running(), "--drain", "1",
			"--topic", "single")[0]

		// A replica on the broker that is down stands for a copy that takes long.
		kafkatest.Eventually(t, "the move to start", func() bool {
			moves, err := kafka.Admin(t).AlterPartitionAssignments(t.Context(),
				kadm.AlterPartitionAssignmentsReq{"single": {0: {1, 3}}})
			return err == nil && moves.Error() == nil
		})
		awaitWrite("writes to be refused", kerr.NotEnoughReplicas)
		run(t, lower)
		awaitWrite("writes to be taken again", nil)
	})
}
