//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"flag"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/kafkatest"
	"github.com/kafvet/kafvet/internal/plan"
)

var recoverOnOlder = flag.Bool("recover-on-older", false,
	"also run the recovery drill on Kafka 3.9, on KRaft and ZooKeeper")

func TestRealRecovery(t *testing.T) {
	t.Run("latest", func(t *testing.T) { recoveryDrill(t, kafkatest.Options{}) })
	if *recoverOnOlder {
		t.Run("kraft", func(t *testing.T) { recoveryDrill(t, kafkatest.Options{Version: kafkatest.LastZK}) })
		t.Run("zookeeper", func(t *testing.T) {
			recoveryDrill(t, kafkatest.Options{Version: kafkatest.LastZK, Mode: kafkatest.ZooKeeper})
		})
	}
}

func recoveryDrill(t *testing.T, opts kafkatest.Options) {
	t.Helper()
	if opts.Version == "" {
		opts.Broker = kafkatest.Settings{"max.request.partition.size.limit": "1"} // so that the ELR comes in pages
	}
	kafka := kafkatest.Start(t, opts)
	// The plan must cope with a bootstrap server that it has to stop.
	live := append([]string{"-b", kafka.Address(2)}, anyDisk(t)...)
	kafka.CreateTopic(t, "alone", nil, []int32{1}, []int32{1})
	awaitVerdict(t, audit.Safe, append(live, "--retire", "3"))
	kafka.CreateTopic(t, "orders", kafkatest.Settings{"min.insync.replicas": "1"}, []int32{1, 2, 3})
	awaitVerdict(t, audit.Never, append(live, "--retire", "3"))

	writeNumbered(t, kafka, 0, 100)
	stopAndSettle(t, kafka, 2)
	writeNumbered(t, kafka, 100, 1100)
	stopAndSettle(t, kafka, 3)
	writeNumbered(t, kafka, 1100, 1150)
	kafka.Kill(1)
	kafka.Boot(t, 2, 3)

	recovery, orders := awaitRecovery(t, live, 2, 2)
	wantChoice(t, orders, choice{lastInSync: 1, ends: []int64{100, 1100}, best: 3, stopFirst: 2})
	if alone := recovery.Partitions[1]; !slices.Equal(alone.LastInSync, []int32{1}) || alone.Best != nil {
		t.Errorf("for a partition with no live replica: %+v", alone)
	}
	snapshot := writeFile(t, filepath.Join(t.TempDir(), "s.json"),
		kafvet(t, append([]string{"snapshot"}, live...)...).Stdout)
	_, saved := awaitRecovery(t, []string{snapshot}, 2, 2)
	wantChoice(t, saved, choice{lastInSync: 1, ends: []int64{100, 1100}, best: 3, stopFirst: 2})
	t.Log(kafvet(t, append([]string{"plan", "recover"}, live...)...).Stdout)
	followRecovery(t, kafka, recovery, orders)
	wantRecords(t, kafka, "orders", 1100)

	// Broker 1 now has the longest log, and its last 50 records are no longer the partition's.
	writeNumbered(t, kafka, 2000, 2010)
	stopAndSettle(t, kafka, 2)
	kafka.Stop(t, 3)
	kafka.Boot(t, 1, 2)
	_, orders = awaitRecovery(t, live, 1, 2)
	wantChoice(t, orders, choice{lastInSync: 3, ends: []int64{1150, 1110}, best: 2, stopFirst: 1})
	wantPhrases(t, strings.Join(orders.Warnings, " "), "The logs have diverged")
}

func stopAndSettle(t *testing.T, kafka *kafkatest.Cluster, id int) {
	t.Helper()
	kafka.Stop(t, id)
	kafka.Settle(t)
}

func awaitVerdict(t *testing.T, want audit.Verdict, args []string) {
	t.Helper()
	kafkatest.Eventually(t, "the verdict "+string(want), func() bool { return gate(t, args...).Verdict == want })
}

// writeNumbered writes records to orders with acks=all, once every running replica is in sync.
func writeNumbered(t *testing.T, kafka *kafkatest.Cluster, from, to int) {
	t.Helper()
	kafka.Settle(t)
	var records []*kgo.Record
	for n := from; n < to; n++ {
		records = append(records, &kgo.Record{Topic: "orders", Value: []byte(strconv.Itoa(n))})
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	producer := kafka.Client(t)
	defer producer.Close()
	must(t, producer.ProduceSync(ctx, records...).FirstErr())
}

// awaitRecovery plans until Kafka would elect the given broker for orders, and the given number of its replicas
// have reported their end offsets.
func awaitRecovery(
	t *testing.T, args []string, wouldElect int32, replicas int,
) (r plan.Recovery, orders plan.OfflinePartition) {
	t.Helper()
	kafkatest.Eventually(t, "a plan for orders", func() bool {
		got := kafvet(t, append([]string{"plan", "recover", "-f", "json"}, args...)...)
		r = plan.Recovery{}
		if got.Code != 0 || json.Unmarshal([]byte(got.Stdout), &r) != nil || len(r.Partitions) == 0 {
			return false
		}
		orders = r.Partitions[len(r.Partitions)-1]
		incomplete := slices.ContainsFunc(orders.Replicas, func(r plan.LiveReplica) bool {
			return r.Newest == nil || r.EndOffset == nil
		})
		return orders.Topic == "orders" && len(orders.LastInSync) > 0 && len(orders.Replicas) == replicas && !incomplete &&
			*orders.KafkaWouldElect == wouldElect
	})
	return r, orders
}

type choice struct {
	lastInSync, best, stopFirst int32
	ends                        []int64
}

func wantChoice(t *testing.T, got plan.OfflinePartition, want choice) {
	t.Helper()
	var ends []int64
	for _, replica := range got.Replicas {
		ends = append(ends, *replica.EndOffset)
	}
	if !slices.Equal(ends, want.ends) || *got.Best != want.best ||
		!slices.Equal(got.LastInSync, []int32{want.lastInSync}) ||
		!slices.Equal(got.StopFirst, []int32{want.stopFirst}) {
		text, _ := json.Marshal(got)
		t.Fatalf("want %+v, got %s", want, text)
	}
}

// followRecovery does what the plan says, from the top.
func followRecovery(t *testing.T, kafka *kafkatest.Cluster, recovery plan.Recovery, orders plan.OfflinePartition) {
	t.Helper()
	for _, round := range recovery.Rounds {
		var brokers []int
		for _, id := range round.Stop {
			brokers = append(brokers, int(id))
		}
		for _, step := range round.Steps {
			switch words := strings.Fields(step.Command); step.Action {
			case plan.AskGate:
				if got := kafvet(t, append(words[1:], "--poll-interval", "200ms", "--wait", "2m")...); got.Code != 0 {
					t.Fatalf("%s: %s%s", step.Command, got.Stdout, got.Stderr)
				}
			case plan.StopBrokers:
				kafka.Stop(t, brokers...)
				kafka.Settle(t)
			case plan.ConfirmChoice:
				awaitRecovery(t, words[3:], *orders.Best, len(orders.Replicas)-len(brokers))
			case plan.ElectUnclean:
				kafka.Tool(t, words[0], words[1:]...)
			case plan.StartBrokers:
				kafka.Boot(t, brokers...)
			}
		}
	}
	kafka.Await(t, "orders to have a leader", func(m *kmsg.MetadataResponse) bool {
		partitions := kafkatest.PartitionsOf(m, "orders")
		return len(partitions) == 1 && partitions[0].Leader >= 0 && slices.Contains(partitions[0].ISR, *orders.Best)
	})
}
