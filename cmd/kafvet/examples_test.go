package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/clitest"
)

// Each rule's bad example must fail it, and its good example pass it.
func TestRuleExamples(t *testing.T) {
	t.Parallel()
	auditor, err := audit.New(nil)
	must(t, err)
	for _, rule := range auditor.Rules() {
		t.Run(rule.ID, func(t *testing.T) {
			t.Parallel()
			if rule.Description == "" || rule.Category == "" || rule.Fix == "" || len(rule.Bad) == 0 || len(rule.Good) == 0 {
				t.Fatal("the METADATA needs a description, a category, a fix, and a bad and a good example")
			}
			runExample(t, rule.Bad).Want(t, audit.Failed, rule.ID)
			runExample(t, rule.Good).Want(t, audit.Passed, rule.ID)
		})
	}
}

func runExample(t *testing.T, example map[string]string) checkRun {
	t.Helper()
	args, gateArgs := writeExample(t, example)
	if _, ok := example["gate"]; ok {
		return gate(t, append(args, gateArgs...)...)
	}
	return check(t, args...)
}

// writeExample writes an example's files. It returns the arguments that read them, and any further ones for the gate.
func writeExample(t *testing.T, example map[string]string) (args, gateArgs []string) {
	t.Helper()
	dir := t.TempDir()
	config := writeFile(t, filepath.Join(dir, ".kafvet.yaml"), example[".kafvet.yaml"])
	for name, after := range example {
		if before, ok := example["before/"+name]; ok {
			return []string{
				"--config", config, writeFile(t, filepath.Join(dir, name), after),
				"--against", writeFile(t, filepath.Join(dir, "before", name), before),
			}, nil
		}
	}
	if patch, ok := example["live.yaml"]; ok {
		flags, _, _ := strings.Cut(example["gate"], "#")
		snapshot := writeFile(t, filepath.Join(dir, "live.json"), liveExample(t, patch))
		return []string{"--config", config, snapshot}, strings.Fields(flags)
	}
	if text, ok := example["compose.yaml"]; ok {
		return []string{"--config", config, writeFile(t, filepath.Join(dir, "compose.yaml"), text)}, nil
	}
	must(t, os.CopyFS(dir, os.DirFS("../../examples/quickstart")))
	clitest.SetProperties(t, filepath.Join(dir, "controller.properties"), "min.insync.replicas=2\n")
	clitest.SetProperties(t, filepath.Join(dir, "broker-2.properties"), "#log.retention.hour=\n")
	for pattern, lines := range example {
		paths, err := filepath.Glob(filepath.Join(dir, pattern))
		must(t, err)
		if len(paths) == 0 {
			writeFile(t, filepath.Join(dir, pattern), lines)
		}
		for _, path := range slices.DeleteFunc(paths, func(path string) bool { return path == config }) {
			clitest.SetProperties(t, path, lines)
		}
	}
	if _, ok := example["server.log"]; ok {
		return []string{"--config", config, "--logs", filepath.Join(dir, "server.log")}, nil
	}
	return []string{"--config", config, dir}, nil
}

// liveExample returns a snapshot of three running nodes and a topic, with a patch laid over it.
func liveExample(t *testing.T, patch string) string {
	t.Helper()
	var snapshot cluster.Snapshot
	must(t, json.Unmarshal([]byte(kafvet(t, "snapshot", "../../examples/healthy").Stdout), &snapshot))
	doc := snapshot.Clusters[0]
	doc.Observed = append(doc.Observed, cluster.Topics, cluster.Partitions, cluster.Reassignments, cluster.LogDirs)
	for i := range doc.Nodes {
		doc.Nodes[i].State = cluster.Up
	}
	doc.Quorum.Leader = doc.Nodes[0].ID
	for i := range doc.Quorum.Voters {
		doc.Quorum.Voters[i].LagSeconds = new(int64)
	}
	all := []int32{1, 2, 3}
	partitions := []cluster.Partition{{Leader: 1, Replicas: all, ISR: all}}
	doc.Topics = []cluster.Topic{{Name: "orders", Config: cluster.Config{}, Partitions: partitions}}

	var fields map[string]any
	must(t, yaml.Unmarshal([]byte(patch), &fields))
	decodeOver := func(from, into any) {
		text, err := json.Marshal(from)
		must(t, err)
		decoder := json.NewDecoder(strings.NewReader(string(text)))
		decoder.DisallowUnknownFields()
		must(t, decoder.Decode(into))
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		list, _ := fields[name].([]any)
		switch name {
		case "nodes":
			for _, node := range list {
				decodeOver(node, doc.Node(fmt.Sprint(node.(map[string]any)["id"])))
			}
		case "topics":
			if _, hasPartitions := list[0].(map[string]any)["partitions"]; hasPartitions {
				doc.Topics[0].Partitions = nil
			}
			decodeOver(list[0], &doc.Topics[0])
			doc.Topics[0].Origins = cluster.Origins{}
			for key := range doc.Topics[0].Config {
				doc.Topics[0].Origins[key] = cluster.Origin{Place: cluster.Place{Source: cluster.FromTopic}}
			}
		case "groups":
			doc.Observed = append(doc.Observed, cluster.Groups, cluster.Window)
			fallthrough
		default:
			decodeOver(map[string]any{name: fields[name]}, doc)
		}
	}
	text, err := json.Marshal(snapshot)
	must(t, err)
	return string(text)
}
