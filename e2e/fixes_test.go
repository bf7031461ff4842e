//go:build e2e

package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

var durabilityRules = []string{
	"min-isr", "min-isr-default", "min-isr-headroom", "rack-spread", "replication-factor", "replication-throttle",
	"unclean-election", "unclean-election-default", "under-min-isr", "under-replicated",
}

func TestRealFixesScript(t *testing.T) {
	kafka := kafkatest.Start(t, kafkatest.Options{
		Mode: kafkatest.Combined, Brokers: 4, Racks: []string{"a", "b", "c", "a"},
		Broker: kafkatest.Settings{"unclean.leader.election.enable": "true", "auto.leader.rebalance.enable": "false"},
	})
	topics := []string{"single", "strict", "pair", "one-rack"}
	kafka.CreateTopic(t, "single", nil, slices.Repeat([][]int32{{1}, {2}, {3}}, 2)...)
	// Kafka accepts its writes only while it has no more replicas than are in sync.
	kafka.CreateTopic(t, "strict", kafkatest.Settings{"min.insync.replicas": "2"},
		slices.Repeat([][]int32{{2}, {4}}, 3)...)
	kafka.CreateTopic(t, "pair", kafkatest.Settings{"unclean.leader.election.enable": "true", "min.insync.replicas": "1"},
		slices.Repeat([][]int32{{1, 4}, {2, 3}}, 3)...)
	kafka.CreateTopic(t, "one-rack", kafkatest.Settings{"leader.replication.throttled.replicas": "0:1"},
		slices.Repeat([][]int32{{1, 4, 2}}, 6)...)
	kafka.CreateTopic(t, "bulk", nil, []int32{3})
	producer := kafka.Client(t, kgo.ProducerBatchCompression(kgo.NoCompression()))
	for range 20 {
		must(t, producer.ProduceSync(t.Context(), &kgo.Record{Topic: "bulk", Value: make([]byte, 500_000)}).FirstErr())
	}
	live := append(anyDisk(t), "-b", kafka.Bootstrap())
	await(t, live, audit.Failed, "min-isr", "replication-factor", "replication-throttle",
		"unclean-election", "rack-spread")
	original := layoutOf(t, live)

	dir := filepath.Join(t.TempDir(), "the plan")
	tools := kafka.ToolsDir(t)
	planned := kafvet(t, append([]string{"plan", "fixes", "--out", dir}, live...)...)
	t.Log(planned.Stdout)
	if planned.Code != 0 {
		t.Fatalf("got %+v", planned)
	}
	command := func(script string, env ...string) *exec.Cmd {
		ctx, cancel := context.WithTimeout(t.Context(), 4*time.Minute) // a script waits for a move for as long as that takes
		t.Cleanup(cancel)
		cmd := exec.CommandContext(ctx, filepath.Join(dir, script))
		cmd.Env = slices.Concat(os.Environ(), env, []string{
			"PATH=" + tools + string(os.PathListSeparator) + os.Getenv("PATH"),
		})
		return cmd
	}
	run := func(script string) {
		t.Helper()
		output, err := command(script).CombinedOutput()
		t.Logf("%s:\n%s", script, output)
		if err != nil {
			t.Fatal(err)
		}
	}

	// A move that is throttled too much to end is interrupted, and undone.
	interruptWhileMoving(t, command("fixes.sh", "KAFVET_THROTTLE=1024"))
	run("rollback.sh")
	awaitLayout(t, live, original)

	finish := map[string]func() int{}
	for _, topic := range topics {
		finish[topic] = startWrites(t, kafka, topic, -1)
	}
	run("fixes.sh")
	for _, topic := range topics {
		wantRecords(t, kafka, topic, finish[topic]())
	}
	await(t, live, audit.Passed, durabilityRules...)
	for _, path := range kafka.Logs(t) {
		if strings.Contains(readFile(t, path), "insufficient to satisfy the min.isr requirement") {
			t.Errorf("%s: a broker refused writes", filepath.Base(path))
		}
	}

	mended := layoutOf(t, live)
	run("fixes.sh")
	awaitLayout(t, live, mended)
	run("rollback.sh")
	awaitLayout(t, live, original)
}

// interruptWhileMoving runs a script until it says that it is waiting for a move.
func interruptWhileMoving(t *testing.T, script *exec.Cmd) {
	t.Helper()
	stdout, err := script.StdoutPipe()
	must(t, err)
	script.Stderr = script.Stdout
	must(t, script.Start())
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		t.Log(lines.Text())
		if strings.HasPrefix(lines.Text(), "partitions still being moved") {
			must(t, script.Process.Kill())
			_ = script.Wait() // it was killed
			return
		}
	}
	t.Fatalf("the script ended before it had to wait: %v", script.Wait())
}

// layoutOf returns all that a script may change: the replicas, the topics' own settings and the dynamic ones.
func layoutOf(t *testing.T, live []string) string {
	t.Helper()
	var snapshot cluster.Snapshot
	must(t, json.Unmarshal([]byte(kafvet(t, append([]string{"snapshot"}, live...)...).Stdout), &snapshot))
	var lines []string
	for _, node := range snapshot.Clusters[0].Nodes {
		for key, origin := range node.Origins {
			if origin.Source.Dynamic() {
				lines = append(lines, fmt.Sprint("node ", node.Name, " ", key, "=", node.Config[key]))
			}
		}
	}
	for _, topic := range snapshot.Clusters[0].Topics {
		lines = append(lines, fmt.Sprint(topic.Name, topic.Config))
		for _, p := range topic.Partitions {
			lines = append(lines, fmt.Sprint(topic.Name, "-", p.ID, p.Replicas))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func awaitLayout(t *testing.T, live []string, want string) {
	t.Helper()
	var got string
	defer func() {
		if got != want {
			t.Logf("got\n%s\nwant\n%s", got, want)
		}
	}()
	kafkatest.Eventually(t, "the layout", func() bool {
		got = layoutOf(t, live)
		return got == want
	})
}
