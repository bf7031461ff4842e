package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
)

// cleanResult returns a result with one cluster, which passes its one rule.
func cleanResult() *audit.Result {
	return &audit.Result{
		Clusters: []audit.Cluster{{Name: "bus", Observed: []cluster.Section{cluster.Nodes}}},
		Rules:    []audit.Rule{{ID: "a", Title: "A", Severity: audit.Error}},
		Outcomes: []audit.Outcome{{ID: "a", Cluster: "bus", Status: audit.Passed}},
	}
}

func TestEveryFormatNamesUnreadFiles(t *testing.T) {
	gate := cleanResult()
	gate.Verdict = audit.Safe
	for _, r := range []*audit.Result{cleanResult(), {}, gate} {
		r.AddUnread(
			cluster.UnreadFile{File: "ops/topics.sh", Line: 3, Reason: "a shell script"},
			cluster.UnreadFile{File: hostile, Reason: hostile},
		)
		for _, format := range Formats() {
			text := render(t, format, r, Options{})
			wantPhrases(t, text, "unread", "ops/topics.sh", "a shell script")
			if strings.Contains(text, "\x1b") || strings.Contains(text, "\nerror <b>") {
				t.Errorf("%s lets a file's name out of its place:\n%s", format, text)
			}
		}
		if err := parseSARIF(t, render(t, "sarif", r, Options{Version: "1"})).Validate(); err != nil {
			t.Error(err)
		}
	}
}

func TestUnreadFilesAreErrorsOnlyInAStrictCheck(t *testing.T) {
	for _, c := range []struct {
		strict  bool
		verdict audit.Verdict
		want    bool
	}{{false, "", false}, {true, "", true}, {true, audit.Unsure, false}} {
		r := &audit.Result{Verdict: c.verdict, Unread: []cluster.UnreadFile{{File: "a.sh", Reason: "a script"}}}
		for format, mark := range map[string]string{
			"junit": "<error ", "sarif": `"level": "error"`, "github": "::error ", "gitlab": "critical",
		} {
			if got := strings.Contains(render(t, format, r, Options{Strict: c.strict}), mark); got != c.want {
				t.Errorf("%s, %+v: has an error: %v", format, c, got)
			}
		}
	}
}

func TestTextOfManyUnreadFilesStaysShort(t *testing.T) {
	r := cleanResult()
	for i := range 300 {
		r.Unread = append(r.Unread, cluster.UnreadFile{File: fmt.Sprint("file-", i), Reason: fmt.Sprint("reason ", i%30)})
	}
	text := render(t, "text", r, Options{})
	wantPhrases(t, text, "and 200 more unread files", "300 files that configure Kafka were not judged\nrules: ")
	if strings.Count(text, "\n") > 50 || strings.Count(text, "exclude") != 1 {
		t.Errorf("the text is long, or does not say once how to accept a file:\n%s", text)
	}
	if got := strings.Count(render(t, "text", r, Options{Verbose: true}), "file-"); got != 300 {
		t.Errorf("--verbose names %d files of 300", got)
	}
}

func TestClusterStatuses(t *testing.T) {
	with := func(severity audit.Severity) func(*audit.Result) {
		return func(r *audit.Result) { r.Findings = []audit.Finding{{Rule: "a", Cluster: "bus", Severity: severity}} }
	}
	for want, change := range map[string]func(*audit.Result){
		"failed": with(audit.Error), "warnings": with(audit.Warning), "info": with(audit.Info),
		"partial": func(r *audit.Result) { r.Clusters[0].UnreadFiles = 1 },
		"passed":  func(r *audit.Result) { r.Outcomes[0].Waived = true },
	} {
		r := cleanResult()
		change(r)
		wantPhrases(t, render(t, "markdown", r, Options{}), "`bus` "+want+":")
		wantPhrases(t, render(t, "html", r, Options{}), `<p class="banner `+want+`">`)
		r.Clusters = append(r.Clusters, audit.Cluster{Name: "other"})
		wantPhrases(t, render(t, "text", r, Options{}), "1 not read, 1 "+want+"\n")
	}
	r := cleanResult()
	r.AddUnread(cluster.UnreadFile{File: "of-no-cluster.sh"})
	wantPhrases(t, render(t, "html", r, Options{}), `<p class="banner partial">`)
}

func TestWaivedRuleIsNoPass(t *testing.T) {
	r := cleanResult()
	r.Outcomes[0].Waived, r.Suppressed = true, []audit.Finding{{Rule: "a", Cluster: "bus", Reason: "accepted"}}
	for _, format := range []string{"text", "markdown", "github"} {
		wantPhrases(t, render(t, format, r, Options{}), "rules: 0 passed, 0 failed, 1 waived, 0 unknown")
	}
	wantPhrases(t, render(t, "prometheus", r, Options{}), `status="pass"} 0`, `status="waived"} 1`)
	wantPhrases(t, render(t, "junit", r, Options{}), `tests="1" failures="0" errors="0" skipped="1"`)
	wantPhrases(t, render(t, "json", r, Options{}), `"status": "pass"`, `"waived": true`)
}

func TestHeadingCountsPools(t *testing.T) {
	for want, c := range map[string][2]int{
		"  3 nodes,":                                  {3, 0},
		"  1 node pool of unknown size,":              {1, 1},
		"  3 nodes and 2 node pools of unknown size,": {5, 2},
	} {
		r := cleanResult()
		r.Clusters[0].Nodes, r.Clusters[0].UnsizedPools = c[0], c[1]
		wantPhrases(t, render(t, "text", r, Options{}), want)
	}
}

func TestEveryFormatSaysThatItIsNarrowed(t *testing.T) {
	r := cleanResult()
	r.Narrowed = &audit.Narrowing{Rules: []string{"min-isr"}, Topics: []string{"pay.*"}}
	for _, format := range Formats() {
		wantPhrases(t, render(t, format, r, Options{}), "narrowed", "min-isr", "pay.*")
	}
	wantPhrases(t, render(t, "sarif", r, Options{}), `"kafvet-narrowed/bus/"`)
}
