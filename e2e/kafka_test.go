//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

// The subtests of a test share its cluster, and each may rely on what the earlier ones did.

var (
	evenReplicas = [][]int32{{1, 2, 3}, {2, 3, 1}, {3, 1, 2}}

	wellConfigured = kafkatest.Settings{
		"auto.create.topics.enable": "false", "default.replication.factor": "3", "min.insync.replicas": "2",
	}
)

// await checks until the rules have a status: what the controller has accepted takes a moment to reach each broker.
func await(t *testing.T, args []string, status audit.Status, rules ...string) checkRun {
	t.Helper()
	var got checkRun
	defer func() {
		if t.Failed() {
			t.Logf("the last report:\n%s", kafvet(t, append([]string{"check"}, args...)...).Stdout)
		}
	}()
	kafkatest.Eventually(t, strings.Join(rules, ", ")+" to be "+string(status), func() bool {
		got = check(t, args...)
		return !slices.ContainsFunc(rules, func(rule string) bool { return got.Status(rule) != status })
	})
	return got
}

// runFixes runs, exactly as printed, each distinct command in the fixes of some rules. Each rule must print one.
func runFixes(t *testing.T, kafka *kafkatest.Cluster, got checkRun, rules ...string) {
	t.Helper()
	var commands []string
	for _, rule := range rules {
		printed := 0
		for _, f := range got.Of(rule) {
			for line := range strings.Lines(f.Fix) {
				if strings.HasPrefix(line, "kafka-") {
					commands = append(commands, strings.TrimSpace(line))
					printed++
				}
			}
		}
		if printed == 0 {
			t.Fatalf("%s printed no command:\n%s", rule, got.Stdout)
		}
	}
	slices.Sort(commands)
	for _, command := range slices.Compact(commands) {
		t.Log(command)
		words := strings.Fields(strings.Replace(command, " HOST ", " "+kafka.Running()+" ", 1))
		kafka.Tool(t, words[0], words[1:]...)
	}
}
