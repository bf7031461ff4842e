package report

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

const exampleAlerts = "../examples/scheduled/alerts.yml"

// withGroups gives the first cluster two groups too many: the one with the least lag, and one whose lag is not known.
func withGroups(r *audit.Result) *audit.Result {
	groups := []audit.Group{
		{Name: "unread", Status: "unknown"},
		{Name: "a\"b\\c\nd\xff", Lag: new(int64(9000)), Seconds: new(int64(60)), Status: "stalled"},
	}
	for i := range int64(maxGroups) {
		groups = append(groups, audit.Group{Name: fmt.Sprint("g", i), Lag: &i, Status: "ok"})
	}
	r.Clusters[0].Groups, r.Clusters[1].Groups = groups, groups[:1]
	return r
}

func TestPrometheus(t *testing.T) {
	text := render(t, "prometheus", withGroups(fleet()), options)
	for line := range strings.Lines(`kafvet_run_timestamp_seconds{cluster="dead"} 1893557045
kafvet_run_errors{cluster="clean"} 2
kafvet_cluster_complete{cluster="clean"} 1
kafvet_cluster_complete{cluster="partial"} 0
kafvet_cluster_complete{cluster="dead"} 0
kafvet_rules{cluster="dead",status="pass"} 0
kafvet_findings{cluster="prod/eu",rule="a",severity="error"} 30
kafvet_findings{cluster="clean",rule="a",severity="error"} 0
kafvet_unknowns{cluster="dead",rule="a"} 1
kafvet_waived_findings{cluster="prod/eu",rule="a"} 1
kafvet_waiver_expiry_timestamp_seconds{cluster="prod/eu",rule="a"} 1909094400
kafvet_broker_leaders{cluster="prod/eu",broker="1",rack=""} 8
kafvet_group_lag_records{cluster="prod/eu",group="a\"b\\c\nd�"} 9000
kafvet_group_lag_seconds{cluster="prod/eu",group="a\"b\\c\nd�"} 60
kafvet_group_status{cluster="clean",group="unread",status="unknown"} 1
kafvet_groups_omitted{cluster="prod/eu"} 2
kafvet_groups_omitted{cluster="clean"} 0
`) {
		wantPhrases(t, text, "\n"+line)
	}
	for _, absent := range []string{
		"topic-", `findings{cluster="dead"`, `lag_records{cluster="clean"`, `group="g0"`, `cluster="clean",rule="b"`,
	} {
		if strings.Contains(text, absent) {
			t.Errorf("%s has a series", absent)
		}
	}
	seen := map[string]bool{}
	for line := range strings.Lines(text) {
		if series := line[:strings.LastIndex(line, " ")]; seen[series] {
			t.Errorf("%s is there twice", series)
		} else {
			seen[series] = true
		}
	}
	wantPhrases(t, render(t, "prometheus", &audit.Result{Verdict: audit.Unsure, Errors: []string{"no input"}}, options),
		`kafvet_run_errors{cluster=""} 1`,
		`kafvet_gate_verdict{cluster="",verdict="safe"} 0`, `kafvet_gate_verdict{cluster="",verdict="unknown"} 1`)
}

func TestAlertsUseMetricsThatExist(t *testing.T) {
	alerts, err := os.ReadFile(exampleAlerts)
	if err != nil {
		t.Fatal(err)
	}
	text := render(t, "prometheus", fleet(), options)
	for _, name := range regexp.MustCompile(`kafvet_\w+`).FindAllString(string(alerts), -1) {
		wantPhrases(t, text, "\n"+name+"{")
	}
}

func TestPromtoolAccepts(t *testing.T) {
	promtool := kafkatest.Need(t, "promtool")
	r := withGroups(fleet())
	r.Verdict = audit.Wait
	for _, args := range [][]string{
		{"check", "metrics"}, {"check", "rules", exampleAlerts}, {"test", "rules", "../examples/scheduled/alerts_test.yml"},
	} {
		cmd := exec.CommandContext(t.Context(), promtool, args...)
		cmd.Stdin = strings.NewReader(render(t, "prometheus", r, options))
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("promtool %s: %v\n%s", args, err, out)
		}
	}
}
