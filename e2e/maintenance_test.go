//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/clitest"
	"github.com/kafvet/kafvet/internal/kafkatest"
	"github.com/kafvet/kafvet/internal/leaders"
)

func TestRealMaintenance(t *testing.T) {
	kafka := kafkatest.Start(t, kafkatest.Options{
		Mode: kafkatest.Combined, Racks: []string{"a", "b", "c"},
		Broker: kafkatest.Settings{
			"min.insync.replicas": "2", "auto.leader.rebalance.enable": "false",
		},
	})
	kafka.CreateTopic(t, "orders", nil, append(evenReplicas, evenReplicas...)...)
	live := []string{"-b", kafka.Bootstrap()}

	t.Run("racks", func(t *testing.T) {
		got := gate(t, slices.Concat(live, anyDisk(t), []string{"--stop-rack", "b"})...)
		if got.Verdict != audit.Safe || !slices.Equal(got.Stop, []int32{2}) {
			t.Errorf("got %s%s", got.Stdout, got.Stderr)
		}
		gate(t, append(live, "--stop-rack", "b", "--stop", "3")...).Want(t, audit.Failed, "stop-quorum", "stop-under-min-isr")
	})
	t.Run("a node that holds replicas and votes may not be retired", func(t *testing.T) {
		got := gate(t, append(live, "--retire", "2")...)
		wantPhrases(t, got.Stdout, "It holds 6 replicas, of orders.", "The node is a voter")
		if got.Verdict != audit.Never {
			t.Errorf("got %s%s", got.Stdout, got.Stderr)
		}
		if mistyped := gate(t, append(live, "--retire", "22")...); mistyped.Verdict != audit.Unsure {
			t.Errorf("got %s%s", mistyped.Stdout, mistyped.Stderr)
		}
	})
	t.Run("a node whose file has gone bad may not stop", func(t *testing.T) {
		dir := t.TempDir()
		must(t, os.CopyFS(dir, os.DirFS(kafka.ConfigDir)))
		clitest.SetProperties(t, filepath.Join(dir, "broker-3.properties"), "num.io.threads=eight\n")
		gate(t, append(live, dir, "--stop", "3")...).Want(t, audit.Failed, "stop-will-not-start")
		gate(t, append(live, dir, "--stop", "2")...).Want(t, audit.Passed, "stop-will-not-start")
	})
	t.Run("Kafka's tools print what the live read sees", func(t *testing.T) { savedAgreesWithLive(t, kafka) })
	t.Run("the example script loses no acknowledged record", func(t *testing.T) {
		finish := startWrites(t, kafka, "orders", -1)
		order := rollingRestart(t, kafka)
		acknowledged := finish()
		slices.Sort(order)
		if !slices.Equal(order, []int{1, 2, 3}) {
			t.Errorf("it restarted %v", order)
		}
		t.Logf("%d records were acknowledged", acknowledged)
		wantRecords(t, kafka, "orders", acknowledged)
	})
	elect := func(t *testing.T) {
		t.Helper()
		path := writeFile(t, filepath.Join(t.TempDir(), "election.json"),
			kafvet(t, append([]string{"plan", "election"}, live...)...).Stdout)
		kafka.Tool(t, "kafka-leader-election.sh", "--bootstrap-server", kafka.Bootstrap(), "--election-type", "PREFERRED",
			"--path-to-json-file", path)
	}
	t.Run("after it the cause is election, until the planned one", func(t *testing.T) {
		wantPhrases(t, strings.Join(awaitCause(t, live, "election").Why, " "), "Auto rebalance is off")
		elect(t)
		if report := awaitCause(t, live, "balanced"); *report.Brokers[0].BytesLed == 0 || len(report.Racks) != 3 {
			t.Errorf("want bytes and racks: %+v", report)
		}
	})
	t.Run("an uneven assignment is mended by the planned reordering, and the rollback undoes that", func(t *testing.T) {
		kafka.CreateTopic(t, "lopsided", nil, slices.Repeat([][]int32{{1, 2, 3}}, 6)...)
		awaitCause(t, live, "assignment")
		undo := filepath.Join(t.TempDir(), "undo.json")
		forward := writeFile(t, undo+".forward",
			kafvet(t, append([]string{"plan", "reorder", "--rollback", undo}, live...)...).Stdout)
		for _, step := range [][2]string{{forward, "balanced"}, {undo, "assignment"}, {forward, "balanced"}} {
			kafka.Tool(t, "kafka-reassign-partitions.sh", "--bootstrap-server", kafka.Bootstrap(), "--execute",
				"--reassignment-json-file", step[0])
			awaitCause(t, live, "election")
			elect(t)
			awaitCause(t, live, step[1])
		}
	})
	t.Run("one hot partition is workload", func(t *testing.T) {
		defer startWrites(t, kafka, "orders", 4)()
		report := awaitCause(t, append(live, "--sample", "2s"), "workload")
		if len(report.Hot) != 1 || report.Hot[0].Topic != "orders" || report.Hot[0].Partition != 4 {
			t.Errorf("the hot partitions are %+v", report.Hot)
		}
	})
	t.Run("--wait outlives the only broker that -b names", func(t *testing.T) {
		kafka.Stop(t, 3)
		kafka.Settle(t)
		waited := make(chan outcome, 1)
		args := append([]string{
			"gate", "-b", kafka.Address(2), "--stop", "2", "--wait", "3m", "--poll-interval", "1s", "--safe-polls", "12",
		}, anyDisk(t)...)
		go func() { waited <- kafvet(t, args...) }()
		kafka.Boot(t, 3)
		kafka.Settle(t)
		kafka.Stop(t, 2)
		if len(waited) > 0 {
			t.Fatal("the gate was done before the broker stopped, so the test shows nothing")
		}
		got := <-waited
		wantPhrases(t, got.Stderr, "waiting: ", "safe, 11 of 12 polls")
		if got.Code != 0 {
			t.Errorf("got %+v", got)
		}
	})
}

func awaitCause(t *testing.T, args []string, cause string) (report leaders.Report) {
	t.Helper()
	kafkatest.Eventually(t, "the cause to be "+cause, func() bool {
		report = leaders.Report{}
		must(t, json.Unmarshal([]byte(kafvet(t, append([]string{"leaders", "-f", "json"}, args...)...).Stdout), &report))
		return report.Cause == cause
	})
	return report
}

func savedAgreesWithLive(t *testing.T, kafka *kafkatest.Cluster) {
	t.Helper()
	var pasted strings.Builder
	commands := []string{
		"kafka-topics.sh --describe",
		"kafka-metadata-quorum.sh describe --replication --human-readable",
		"kafka-metadata-quorum.sh describe --status",
	}
	for _, command := range commands {
		words := strings.Fields(command)
		pasted.WriteString(kafka.Tool(t, words[0],
			append([]string{"--bootstrap-server", kafka.Bootstrap()}, words[1:]...)...))
	}
	path := writeFile(t, filepath.Join(t.TempDir(), "pasted"), pasted.String())
	for _, stop := range []string{"1", "1,2"} {
		live, saved := gate(t, append(anyDisk(t), "-b", kafka.Bootstrap(), "--stop", stop)...), gate(t, path, "--stop", stop)
		sameFinding := func(a, b audit.Finding) bool { return a.Fingerprint == b.Fingerprint }
		if live.Verdict != saved.Verdict || !slices.EqualFunc(live.Findings, saved.Findings, sameFinding) {
			t.Errorf("live:\n%s\nsaved:\n%s%s", live.Stdout, saved.Stdout, saved.Stderr)
		}
	}
}

// startWrites writes numbered records with acks=all, to one partition or with -1 to
// all, until finish is called. Every write must succeed; finish says how many there were.
func startWrites(t *testing.T, kafka *kafkatest.Cluster, topic string, partition int32) (finish func() int) {
	t.Helper()
	producer := kafka.Client(t, kgo.RecordPartitioner(kgo.ManualPartitioner()))
	ctx, stop := context.WithCancel(t.Context())
	var wg sync.WaitGroup
	sent := 0
	wg.Go(func() {
		for ; ctx.Err() == nil; sent++ {
			record := &kgo.Record{Topic: topic, Partition: partition, Value: []byte(strconv.Itoa(sent))}
			if partition < 0 {
				record.Partition = int32(sent % 6)
			}
			producer.Produce(t.Context(), record, func(_ *kgo.Record, err error) {
				if err != nil && t.Context().Err() == nil {
					t.Errorf("a write failed: %v", err)
				}
			})
			time.Sleep(10 * time.Millisecond)
		}
	})
	return func() int {
		stop()
		wg.Wait()
		must(t, producer.Flush(t.Context()))
		return sent
	}
}

func wantRecords(t *testing.T, kafka *kafkatest.Cluster, topic string, n int) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	consumer := kafka.Client(t, kgo.ConsumeTopics(topic))
	seen := map[string]bool{}
	for len(seen) < n && ctx.Err() == nil {
		consumer.PollFetches(ctx).EachRecord(func(r *kgo.Record) { seen[string(r.Value)] = true })
	}
	if len(seen) != n || n < 100 {
		t.Errorf("%d of %d acknowledged records are there", len(seen), n)
	}
}

// rollingRestart runs the example script, with a RESTART that asks the test to do it. It returns the nodes, in order.
func rollingRestart(t *testing.T, kafka *kafkatest.Cluster) (order []int) {
	t.Helper()
	dir := t.TempDir()
	restart := writeFile(t, filepath.Join(dir, "restart"),
		"#!/bin/sh\ntouch \"$0-$1\"\nwhile [ -e \"$0-$1\" ]; do sleep 0.1; done\n")
	must(t, os.Chmod(restart, 0o700))
	args := append([]string{restart, "-b", kafka.Bootstrap()}, anyDisk(t)...)
	script := exec.CommandContext(t.Context(), "../examples/rolling-restart/rolling-restart.sh", args...)
	var output bytes.Buffer
	script.Env = append(os.Environ(), "GATE_FLAGS=--wait 3m --poll-interval 1s")
	script.Stdout = &output
	script.Stderr = &output
	ended := make(chan error, 1)
	go func() { ended <- script.Run() }()
	for {
		select {
		case err := <-ended:
			t.Log(output.String())
			if err != nil {
				t.Fatal(err)
			}
			return order
		case <-time.After(100 * time.Millisecond):
		}
		for id := 1; id <= 3; id++ {
			if request := fmt.Sprint(restart, "-", id); exists(request) {
				kafka.Stop(t, id)
				kafka.Launch(t, id)
				must(t, os.Remove(request))
				order = append(order, id)
			}
		}
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Metadata lags reality, and the gate must not.
func TestRealGateDistrustsMetadata(t *testing.T) {
	// The long session keeps a frozen broker in the ISR for as long as the test needs.
	kafka := kafkatest.Start(t, kafkatest.Options{Controller: kafkatest.Settings{"broker.session.timeout.ms": "40000"}})
	kafka.CreateTopic(t, "orders", kafkatest.Settings{"min.insync.replicas": "2"}, []int32{1, 2, 3})
	ask := func(id string) checkRun { return gate(t, append(anyDisk(t), "-b", kafka.Bootstrap(), "--stop", id)...) }
	wantLooksHealthy := func(t *testing.T) {
		t.Helper()
		client, err := kgo.NewClient(kgo.SeedBrokers(kafka.Address(1)))
		must(t, err)
		defer client.Close()
		metadata, err := kmsg.NewPtrMetadataRequest().RequestWith(t.Context(), client.SeedBrokers()[0])
		if err != nil || len(metadata.Brokers) != 3 || len(kafkatest.PartitionsOf(metadata, "orders")[0].ISR) != 3 {
			t.Fatalf("Metadata no longer shows a healthy cluster, so the test shows nothing: %+v (%v)", metadata, err)
		}
	}
	if got := ask("2"); got.Verdict != audit.Safe {
		t.Fatalf("the healthy cluster: %s%s", got.Stdout, got.Stderr)
	}
	t.Run("a frozen follower", func(t *testing.T) {
		kafka.Freeze(t, 3)
		peer, itself := ask("2"), ask("3")
		wantLooksHealthy(t)
		peer.Finding(t, "stop-under-min-isr", "topic orders", "node 3")
		if peer.Verdict != audit.Wait || peer.Code != 1 {
			t.Errorf("for its peer: %s, with exit %d", peer.Verdict, peer.Code)
		}
		if itself.Code != 0 {
			t.Errorf("its own unread config cannot change the verdict on stopping it: %s%s", itself.Stdout, itself.Stderr)
		}
		kafka.Thaw(t, 3)
	})
	t.Run("the only controller is killed", func(t *testing.T) {
		kafka.Kill(kafkatest.ControllerID)
		for _, id := range []string{"1", "2", "3"} {
			got := ask(id)
			if got.Verdict != audit.Unsure || got.Code != 2 || !strings.Contains(got.Stderr, "controller quorum") {
				t.Errorf("for broker %s: %s, with exit %d: %s", id, got.Verdict, got.Code, got.Stderr)
			}
		}
		wantLooksHealthy(t)
		got := check(t, "-b", kafka.Bootstrap(), "--timeout", "4s")
		if len(got.Errors) != 1 || !strings.Contains(got.Errors[0], "controller quorum") {
			t.Errorf("check must name the one cause, and blame no broker: %q", got.Errors)
		}
	})
}
