package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/fix"
	"github.com/kafvet/kafvet/internal/fix/script"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

// neglectedCluster returns a running cluster with a default min ISR of 1, and topics of any layout, tier and settings.
func neglectedCluster(random *rand.Rand) *cluster.Document {
	defaults := cluster.Config{
		cluster.MinISRKey:          cluster.ValueOf(int64(1)),
		cluster.UncleanElectionKey: cluster.ValueOf(random.IntN(2) == 0),
	}
	dynamic := cluster.Origin{Place: cluster.Place{Source: cluster.FromDynamicDefault}}
	origins := cluster.Origins{cluster.MinISRKey: dynamic, cluster.UncleanElectionKey: dynamic}
	doc := &cluster.Document{
		Name: "bus", Kafka: cluster.Kafka{Version: "3.9", Mode: cluster.ZooKeeper, BootstrapServer: "127.0.0.1:1"},
		Observed: []cluster.Section{
			cluster.BrokerCount, cluster.Nodes, cluster.Partitions, cluster.Reassignments, cluster.Topics,
		},
		BrokerCount: 2 + random.IntN(4), TopicDefaults: defaults, TopicDefaultOrigins: origins,
	}
	for id := range int32(doc.BrokerCount) {
		doc.Nodes = append(doc.Nodes, cluster.Node{
			ID: &id, Name: fmt.Sprint(id), Roles: []cluster.Role{cluster.Broker}, State: cluster.Up, Rack: fmt.Sprint(id % 3),
			Config: defaults, Origins: origins,
		})
	}
	for i := range 5 {
		topic := cluster.Topic{Name: "topic-" + strconv.Itoa(i), Config: cluster.Config{}}
		if random.IntN(4) == 0 {
			topic.Tier = cluster.BestEffort
		}
		if own := random.Int64N(6); own > 0 && own <= 3 {
			topic.Config[cluster.MinISRKey] = cluster.ValueOf(own)
		}
		factor := min(1+random.IntN(3), doc.BrokerCount)
		for id := range 1 + random.Int32N(4) {
			var replicas []int32
			for _, broker := range random.Perm(doc.BrokerCount)[:factor] {
				replicas = append(replicas, int32(broker))
			}
			partition := cluster.Partition{ID: id, Leader: replicas[random.IntN(factor)], Replicas: replicas, ISR: replicas}
			topic.Partitions = append(topic.Partitions, partition)
		}
		doc.Topics = append(doc.Topics, topic)
	}
	doc.Derive()
	return doc
}

func TestScriptDoesNoHarmAndLeavesNothingForASecond(t *testing.T) {
	auditor, err := audit.New(nil)
	must(t, err)
	random := rand.New(rand.NewPCG(16, 16))
	for round := range 12 {
		doc := neglectedCluster(random)
		first, err := script.Plan(t.Context(), doc, auditor.Judge, 80)
		must(t, err)
		for _, harm := range fix.Harms(first.Before, first.After) {
			if harm.Severity == fix.Error {
				t.Errorf("round %d: %v", round, harm)
			}
		}
		durability := []string{
			"min-isr", "min-isr-default", "min-isr-headroom", "replication-factor", "unclean-election", "rack-spread",
		}
		for _, f := range first.After.Findings {
			if doc.BrokerCount >= 3 && slices.Contains(durability, f.Rule) {
				t.Errorf("round %d: %s is left on %v:\n%s", round, f.Rule, f.Resource, first.Summary())
			}
		}
		second, err := script.Plan(t.Context(), first.After.Document, auditor.Judge, 80)
		must(t, err)
		if !second.Empty() {
			t.Errorf("round %d: after\n%sa second plan has\n%s", round, first.Summary(), second.Summary())
		}
	}
}

func TestScriptKeepsNamesAsText(t *testing.T) {
	const name = "-a'\"$(touch ran)`touch ran`\n touch ran #}"
	doc := neglectedCluster(rand.New(rand.NewPCG(1, 1)))
	doc.Name, doc.Kafka.BootstrapServer, doc.Kafka.CommandConfig = name, name, name
	doc.Topics = []cluster.Topic{{Name: name, Config: cluster.Config{cluster.UncleanElectionKey: cluster.ValueOf(true)}}}
	doc.Derive()
	auditor, err := audit.New(nil)
	must(t, err)
	planned, err := script.Plan(t.Context(), doc, auditor.Judge, 80)
	must(t, err)

	kafkatest.Need(t, "bash")
	t.Chdir(t.TempDir())
	must(t, writeScript("out", planned.Files(1)))
	for _, tool := range []string{"kafka-configs.sh", "kafka-topics.sh"} {
		must(t, os.Chmod(writeFile(t, tool, "#!/bin/sh\nprintf '<%s>' \"$@\"\n"), 0o700))
	}
	for _, file := range []string{script.FixesFile, script.RollbackFile} {
		cmd := exec.CommandContext(t.Context(), filepath.Join("out", file))
		cmd.Env = []string{"PATH=." + string(os.PathListSeparator) + os.Getenv("PATH")}
		output, err := cmd.CombinedOutput()
		want := fmt.Sprintf("<--bootstrap-server><%[1]s><--command-config><%[1]s>"+
			"<--entity-type><topics><--entity-name=%[1]s>", name)
		if _, statErr := os.Stat("ran"); err != nil || statErr == nil || !strings.Contains(string(output), want) {
			t.Errorf("%s: %v\n%s", file, err, output)
		}
	}
}
