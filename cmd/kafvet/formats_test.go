package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/audit"
)

func TestOneClusterInThreeFormats(t *testing.T) {
	for name, settings := range map[string][]string{
		"weak": {
			"min.insync.replicas=1", "default.replication.factor=2",
			"unclean.leader.election.enable=true", "offsets.topic.replication.factor=1",
		},
		"bare": {},
		"good": {"min.insync.replicas=2", "default.replication.factor=3"},
	} {
		t.Run(name, func(t *testing.T) {
			want := durabilityFindings(t, asProperties(t, settings))
			if (len(want) == 0) != (name == "good") {
				t.Fatalf("the properties give %v", want)
			}
			for format, text := range map[string]string{"Compose": asCompose(settings), "Strimzi": asStrimzi(settings)} {
				path := writeFile(t, filepath.Join(t.TempDir(), "kafka.yaml"), text)
				if diff := cmp.Diff(want, durabilityFindings(t, path)); diff != "" {
					t.Errorf("(-properties +%s):\n%s", format, diff)
				}
			}
		})
	}
}

// durabilityFindings returns the distinct findings about durability, without the nodes that have them.
func durabilityFindings(t *testing.T, path string) (found []string) {
	t.Helper()
	got := check(t, "--kafka-version", "4.1", path)
	if len(got.Unknown)+len(got.Errors) > 0 {
		t.Errorf("%s: unknown %v, errors %v", path, got.Unknown, got.Errors)
	}
	for _, f := range got.Findings {
		if !slices.Contains([]string{"auto-create-topics", "authorizer-missing", "listener-plaintext"}, f.Rule) {
			found = append(found, fmt.Sprint(f.Severity, " ", f.Rule, ": ", f.Message))
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func nodeSettings(id int, settings []string) []string {
	return append([]string{
		fmt.Sprint("node.id=", id), "process.roles=broker,controller", "log.dirs=/var/lib/kafka",
		"controller.quorum.voters=1@k1:9093,2@k2:9093,3@k3:9093", "controller.listener.names=CONTROLLER",
		"listeners=PLAINTEXT://:9092,CONTROLLER://:9093", fmt.Sprintf("advertised.listeners=PLAINTEXT://k%d:9092", id),
	}, settings...)
}

func asProperties(t *testing.T, settings []string) string {
	t.Helper()
	dir := t.TempDir()
	for id := 1; id <= 3; id++ {
		writeFile(t, filepath.Join(dir, fmt.Sprint(id, ".properties")), strings.Join(nodeSettings(id, settings), "\n"))
	}
	return dir
}

func asCompose(settings []string) string {
	lines := []string{"services:"}
	for id := 1; id <= 3; id++ {
		lines = append(lines, fmt.Sprintf("  k%d:\n    image: apache/kafka:4.1.0\n    environment:", id))
		for _, setting := range nodeSettings(id, settings) {
			key, value, _ := strings.Cut(setting, "=")
			lines = append(lines, fmt.Sprintf("      KAFKA_%s: %q", strings.ToUpper(strings.ReplaceAll(key, ".", "_")), value))
		}
	}
	return strings.Join(lines, "\n")
}

func asStrimzi(settings []string) string {
	return `apiVersion: kafka.strimzi.io/v1
kind: KafkaNodePool
metadata: {name: all, labels: {strimzi.io/cluster: shop}}
spec: {replicas: 3, roles: [broker, controller], storage: {type: persistent-claim, size: 1Ti}}
---
apiVersion: kafka.strimzi.io/v1
kind: Kafka
metadata: {name: shop}
spec:
  kafka:
    version: 4.1.0
    listeners: [{name: plain, port: 9092, type: internal, tls: false}]
    config: {` + strings.ReplaceAll(strings.Join(settings, ", "), "=", ": ") + "}\n"
}

func TestDeclaredFilesDescribeTheRunningCluster(t *testing.T) {
	kafka, bootstrap := fakeCluster(t, "orders")
	// Kafka lists a broker's folders whatever topics are asked about, and kfake does not.
	kafka.ControlKey(kmsg.DescribeLogDirs.Int16(), func(req kmsg.Request) (kmsg.Response, error, bool) {
		kafka.KeepControl()
		resp := req.ResponseKind().(*kmsg.DescribeLogDirsResponse)
		resp.Dirs = []kmsg.DescribeLogDirsResponseDir{{Dir: "/var/lib/kafka"}}
		return resp, nil, true
	})
	t.Chdir(t.TempDir())
	writeFile(t, "orders.yaml", kafkaTopic("orders", 6, 3, 2))
	writeFile(t, "new.yaml", kafkaTopic("new", 1, 1, 2))
	writeFile(t, "kafka.yaml", asStrimzi([]string{"min.insync.replicas=2"}))
	got := check(t, ".", "-b", bootstrap)
	if len(got.Clusters) != 1 || len(got.Errors) > 0 {
		t.Fatalf("want one cluster and no error, got %s", got.Stdout)
	}
	got.Finding(t, "config-drift", "topic new", "the cluster does not have")
	got.Finding(t, "replication-factor", "topic new", "1 replica")
	if !slices.ContainsFunc(got.Findings, func(f audit.Finding) bool {
		return strings.Contains(f.Message, "has partitions=6, and the topic has 1") &&
			*f.Location == audit.Location{File: "orders.yaml", Line: 8}
	}) {
		t.Errorf("no drift of the partitions at orders.yaml:8 in %s", got.Stdout)
	}
	cli.WantSnapshotAgrees(t, ".", "-b", bootstrap)

	writeFile(t, "compose.yaml", asCompose(nil))
	refused := kafvet(t, "check", ".", "-b", bootstrap)
	if refused.Code != 2 || !strings.Contains(refused.Stderr, "these declare several") {
		t.Errorf("exit %d: %s", refused.Code, refused.Stderr)
	}
}
