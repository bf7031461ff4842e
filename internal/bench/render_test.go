package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/internal/kafkatest"
)

// inTurn returns the cost of running some commands one after the other.
func inTurn(b *testing.B, commands ...[]string) func() cost {
	b.Helper()
	return func() (total cost) {
		for _, words := range commands {
			one := run(b, 0, words...)
			total = cost{wall: total.wall + one.wall, cpu: total.cpu + one.cpu, peakMB: max(total.peakMB, one.peakMB)}
		}
		return total
	}
}

// The chart has 50 topics, and 20 environments with its defaults.
func BenchmarkChart(b *testing.B) {
	helm, chart := kafkatest.Command(b, "helm").Path, b.TempDir()
	must(b, os.CopyFS(chart, os.DirFS("../../examples/chart")))
	must(b, os.Remove(filepath.Join(chart, "values-prod.yaml")))
	values := "cluster: events\nreplicas: 3\nminInsyncReplicas: 2\ntopics:\n"
	for i := range 50 {
		values += fmt.Sprintf("  topic-%d: {partitions: 6, retentionDays: %d}\n", i, 1+i)
	}
	write(b, filepath.Join(chart, "values.yaml"), []byte(values))
	alone := [][]string{{helm, "template", chart}}
	for i := range 19 {
		file := filepath.Join(chart, fmt.Sprintf("values-site%d.yaml", i))
		write(b, file, fmt.Appendf(nil, "replicas: %d\ntopics:\n  topic-%d: {partitions: 12}\n", 3+i%2, i))
		alone = append(alone, []string{helm, "template", chart, "--values", file})
	}
	theirs := measure(b, "helm", cost{}, inTurn(b, alone...))
	measure(b, "kafvet", theirs, command(b, 0, kafvet(b), "check", "--strict", chart))
}

// The overlay patches all the topics of its base.
func BenchmarkKustomization(b *testing.B) {
	kustomize := kafkatest.Command(b, "kustomize").Path
	for _, topics := range []int{300, 1000} {
		b.Run(fmt.Sprint(topics, "-topics"), func(b *testing.B) {
			folder := b.TempDir()
			must(b, os.CopyFS(folder, os.DirFS("../../examples/overlays")))
			base := filepath.Join(folder, "base", "orders.yaml")
			topic, err := os.ReadFile(base)
			must(b, err)
			var all []string
			for i := range topics {
				all = append(all, strings.Replace(string(topic), "orders", fmt.Sprint("topic-", i), 1))
			}
			write(b, base, []byte(strings.Join(all, "---\n")))
			overlay := filepath.Join(folder, "dev")
			theirs := measure(b, "kustomize", cost{}, command(b, 0, kustomize, "build", overlay))
			measure(b, "kafvet", theirs, command(b, 1, kafvet(b), "check", overlay))
		})
	}
}

// One node's file stands among 200 charts that have nothing of Kafka's.
func BenchmarkOtherCharts(b *testing.B) {
	folder := b.TempDir()
	write(b, filepath.Join(folder, "server.properties"), []byte(brokerFile(1)))
	alone := measure(b, "alone", cost{}, command(b, 0, kafvet(b), "check", folder))
	for i := range 200 {
		chart := filepath.Join(folder, fmt.Sprint("app-", i))
		must(b, os.MkdirAll(filepath.Join(chart, "templates"), 0o700))
		write(b, filepath.Join(chart, "Chart.yaml"), fmt.Appendf(nil, "apiVersion: v2\nname: app-%d\nversion: 1.0.0\n", i))
		write(b, filepath.Join(chart, "values.yaml"), []byte("replicas: 2\nkafka:\n  bootstrapServers: kafka:9092\n"))
		write(b, filepath.Join(chart, "templates", "deployment.yaml"),
			[]byte("apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: {{ .Release.Name }}\n"+
				"spec:\n  replicas: {{ .Values.replicas }}\n"))
	}
	measure(b, "with-charts", alone, command(b, 0, kafvet(b), "check", folder))
}
