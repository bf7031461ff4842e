package report

import (
	"regexp"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/audit"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func between(text, start, end string) string {
	_, text, _ = strings.Cut(text, start)
	text, _, _ = strings.Cut(text, end)
	return text
}

func TestHTMLIsGreenOnlyWhereAllPassed(t *testing.T) {
	page := render(t, "html", fleet(), options)
	overview := between(page, `id="overview"`, "</table>")
	rows := regexp.MustCompile(`">([^<]+)</a><td><span class="badge ([\w-]+)">`).FindAllStringSubmatch(overview, -1)
	var got []string
	for _, row := range rows {
		got = append(got, row[1]+" "+row[2])
	}
	if want := "dead not-read, partial incomplete, prod/eu failed, clean passed"; strings.Join(got, ", ") != want {
		t.Errorf("the overview is %q, want %q", got, want)
	}
	only := func(errors []string, clusters ...int) *audit.Result {
		r := fleet()
		all := r.Clusters
		r.Clusters, r.Findings, r.Errors = nil, nil, errors
		for _, i := range clusters {
			r.Clusters = append(r.Clusters, all[i])
		}
		return r
	}
	unjudged := only(nil, 1)
	unjudged.Outcomes = nil
	for i, c := range []struct {
		result *audit.Result
		banner string
	}{
		{only(nil, 1), "passed"}, {only(nil, 0, 1), "unknown"}, {only(nil, 1, 3), "incomplete"}, {only(nil), "incomplete"},
		{only([]string{"a file is lost"}, 1), "incomplete"}, {unjudged, "not-judged"},
	} {
		page := render(t, "html", c.result, options)
		if got := between(page, `<p class="banner `, `"`); got != c.banner {
			t.Errorf("case %d: the banner is %q, want %q", i, got, c.banner)
		}
		wantPhrases(t, page, c.result.Errors...)
	}
}

func TestHTMLTellsWaivedFromPassed(t *testing.T) {
	r := fleet()
	r.Findings, r.Outcomes[0].Status, r.Outcomes[0].Waived = nil, audit.Passed, true
	page := render(t, "html", r, options)
	if section := between(page, `id="cluster-1"`, "</section>"); strings.Contains(section, `data-status="passed"`) {
		t.Errorf("a rule whose findings are waived is among the passes:\n%s", section)
	}
	wantPhrases(t, between(page, `id="controls"`, "</section>"),
		`waived</span> on <a href="#cluster-1">prod/eu`, `unknown</span> on <a href="#cluster-4">dead`)
	wantPhrases(t, page, `width="100.0%"/><line x1="50.0%"`, `width="0.0%"/><line x1="50.0%"`)
}

func TestHTMLOfAGate(t *testing.T) {
	r := result(finding("a", "orders"))
	r.Verdict, r.Stop, r.Notes = audit.Never, []int32{1, 2}, []string{"saved input"}
	r.Findings[0].Verdict = audit.Never
	wantPhrases(t, render(t, "html", r, options),
		`<p class="banner never">`, "nodes 1, 2 may not stop", "Note: saved input", `<span class="badge never">`)
}
