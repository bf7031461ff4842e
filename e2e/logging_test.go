//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

const (
	exampleBackups = 9
	exampleSize    = 2048 // in place of 100 MB
	longestEvent   = 64 << 10
)

func TestRealLogging(t *testing.T) {
	for version, example := range map[string]string{
		kafkatest.Latest: "log4j2.yaml", kafkatest.LastZK: "log4j.properties",
	} {
		t.Run(version, func(t *testing.T) {
			config, err := filepath.Abs(filepath.Join("../examples/logging", example))
			must(t, err)
			logs := t.TempDir()
			kafka := kafkatest.Start(t, kafkatest.Options{Version: version, Mode: kafkatest.Combined, Brokers: 1})
			kafka.Relaunch(t, 1, config, logs, fmt.Sprint("kafka.logs.size=", exampleSize))
			live := []string{"-b", kafka.Bootstrap()}

			t.Run("stock levels pass", func(t *testing.T) {
				check(t, live...).Want(t, audit.Passed, "log-level")
				check(t, append(live, config)...).Want(t, audit.Passed, "log-level", "log-unbounded", "log-separation")
				if n := strings.Count(kafvet(t, append([]string{"snapshot"}, live...)...).Stdout, `"level": "`); n < 3 || n > 10 {
					t.Errorf("the document has %d loggers", n)
				}
			})
			t.Run("a raised logger fails until the fix is run", func(t *testing.T) {
				kafka.Tool(t, "kafka-configs.sh", "--bootstrap-server", kafka.Bootstrap(), "--alter",
					"--entity-type", "broker-loggers", "--entity-name", "1", "--add-config", "kafka.request.logger=DEBUG")
				got := check(t, live...)
				got.Finding(t, "log-level", "node 1", "kafka.request.logger is at DEBUG")
				runFixes(t, kafka, got, "log-level")
				check(t, live...).Want(t, audit.Passed, "log-level")
			})
			t.Run("one round of fixes clears parents, children and the root", func(t *testing.T) {
				setLevels(t, kafka, "root=ERROR", "kafka=DEBUG", "kafka.authorizer.logger=DEBUG", "kafka.server.KafkaApis=TRACE")
				got := check(t, live...)
				if len(got.Of("log-level")) != 2 {
					t.Fatalf("want one finding for the root and one for the rest:\n%s", got.Stdout)
				}
				runFixes(t, kafka, got, "log-level")
				check(t, live...).Want(t, audit.Passed, "log-level")
			})
			t.Run("a name with a dollar is cleared too", func(t *testing.T) {
				setLevels(t, kafka, "kafka.network.RequestChannel$=TRACE", "kafka.request.logger=TRACE")
				got := check(t, live...)
				wantPhrases(t, got.Finding(t, "log-level", "node 1").Fix, "'kafka.network.RequestChannel$'")
				for i := range got.Findings {
					got.Findings[i].Fix = strings.ReplaceAll(got.Findings[i].Fix, "'", "") // as a shell would
				}
				runFixes(t, kafka, got, "log-level")
				check(t, live...).Want(t, audit.Passed, "log-level")
			})
			t.Run("the files roll and stay bounded", func(t *testing.T) { watchLogsRoll(t, kafka, logs) })
		})
	}
}

func setLevels(t *testing.T, kafka *kafkatest.Cluster, levels ...string) {
	t.Helper()
	resource := kmsg.IncrementalAlterConfigsRequestResource{
		ResourceType: kmsg.ConfigResourceTypeBrokerLogger, ResourceName: "1",
	}
	for _, pair := range levels {
		name, level, _ := strings.Cut(pair, "=")
		resource.Configs = append(resource.Configs,
			kmsg.IncrementalAlterConfigsRequestResourceConfig{Name: name, Value: &level})
	}
	req := kmsg.NewPtrIncrementalAlterConfigsRequest()
	req.Resources = append(req.Resources, resource)
	resp, err := req.RequestWith(t.Context(), kafka.Client(t))
	must(t, err)
	must(t, kafkatest.ResponseError(resp.Resources[0].ErrorCode, resp.Resources[0].ErrorMessage))
}

// watchLogsRoll makes topics until each busy log has dropped its oldest backup twice.
func watchLogsRoll(t *testing.T, kafka *kafkatest.Cluster, logs string) {
	t.Helper()
	setLevels(t, kafka, "kafka.request.logger=DEBUG")
	busy := []string{"server.log", "controller.log", "state-change.log", "kafka-request.log"}
	oldest := map[string][]string{} // each text that the last backup has had
	admin := kafka.Admin(t)
	round := 0
	kafkatest.Eventually(t, "the logs to roll", func() bool {
		round++
		_, err := admin.CreateTopics(t.Context(), 5, 1, nil, fmt.Sprint("a", round), fmt.Sprint("b", round))
		must(t, err)
		for _, name := range busy {
			text, err := os.ReadFile(filepath.Join(logs, fmt.Sprint(name, ".", exampleBackups)))
			if err == nil && !slices.Contains(oldest[name], string(text)) {
				oldest[name] = append(oldest[name], string(text))
			}
		}
		return !slices.ContainsFunc(busy, func(name string) bool { return len(oldest[name]) < 3 })
	})
	kafka.Stop(t, 1)

	entries, err := os.ReadDir(logs)
	must(t, err)
	files := map[string]int{}
	for _, entry := range entries {
		info, err := entry.Info()
		must(t, err)
		name, _, _ := strings.Cut(entry.Name(), ".")
		files[name]++
		if files[name] > 1+exampleBackups || info.Size() > exampleSize+longestEvent {
			t.Errorf("%s is file %d of its log, and has %d bytes", entry.Name(), files[name], info.Size())
		}
	}
	if len(files) != 6 {
		t.Errorf("want six logs, got %v", files)
	}
}
