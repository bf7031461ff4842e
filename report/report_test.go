package report

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/reporttest"
)

const hostile = "a\x1b[2J\nerror <b>&[x](y) $(id)"

var (
	finding, result, many = reporttest.Finding, reporttest.Result, reporttest.Many
	fleet, allFailing     = reporttest.Fleet, reporttest.AllFailing
)

func render(t *testing.T, format string, r *audit.Result, opts Options) string {
	t.Helper()
	write, err := For(format)
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	if err := write(&out, r, opts); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func parseSARIF(t *testing.T, text string) *sarif.Report {
	t.Helper()
	var log sarif.Report
	if err := json.Unmarshal([]byte(text), &log); err != nil {
		t.Fatal(err)
	}
	return &log
}

func TestSARIF(t *testing.T) {
	inFile := finding("b", "orders")
	inFile.Location = &audit.Location{File: "my config/broker#1.properties", Line: 14}
	text := render(t, "sarif", result(finding("a", "a/b c"), finding("a", hostile), inFile), Options{
		Version: "1", RepoPath: func(path string) string { return "deploy/" + path },
	})
	log := parseSARIF(t, text)
	if err := log.Validate(); err != nil {
		t.Fatalf("not valid by the SARIF 2.1.0 schema: %v", err)
	}
	run := log.Runs[0]
	var places []string
	for _, r := range run.Results {
		at := r.Locations[0].PhysicalLocation
		places = append(places, fmt.Sprint(*at.ArtifactLocation.URI, ":", *at.Region.StartLine))
		if r.PartialFingerprints["primaryLocationLineHash"] == "" || *run.Tool.Driver.Rules[r.RuleIndex].ID != *r.RuleID {
			t.Errorf("a result has no fingerprint, or the wrong rule index: %+v", r)
		}
	}
	if places[0] != "kafka/prod%2Feu/topic/a%2Fb%20c:1" || places[2] != "deploy/my%20config/broker%231.properties:14" {
		t.Errorf("the locations are %q", places)
	}
	if got := *run.Results[1].Message.Text; strings.Contains(got, "[x](") || strings.Contains(got, "\x1b") {
		t.Errorf("a topic's name acts as markup: %q", got)
	}
	for _, rule := range run.Tool.Driver.Rules {
		if *rule.Help.Text == "" || len([]rune(*rule.FullDescription.Text)) > maxSARIFDescription {
			t.Errorf("rule %s has no help, or too long a description", *rule.ID)
		}
	}
	if *run.AutomationDetails.ID != "kafvet/prod/eu/" || *log.Runs[1].AutomationDetails.ID != "kafvet/clean/" {
		t.Error("each cluster needs a category of its own")
	}
	if !strings.Contains(text, `"results": []`) || strings.Contains(text, "waived-topic") ||
		!strings.Contains(text, "b is unknown for node 1: not seen") {
		t.Errorf("want empty results for the clean run, no waived finding, and the unknown:\n%s", text)
	}

	run.Results[0].Level = "fatal"
	if log.Validate() == nil {
		t.Error("the schema accepts a level that does not exist, so it checks nothing")
	}
}

func TestJUnit(t *testing.T) {
	extra := []audit.Finding{finding("a", "one-too-many"), finding("b", hostile), finding("b", hostile)}
	r := result(append(many(maxJUnitCases), extra...)...)
	for strict, want := range map[bool]junitCounts{
		false: {Tests: maxJUnitCases + 6, Failures: maxJUnitCases + 3, Skipped: 2},
		true:  {Tests: maxJUnitCases + 6, Failures: maxJUnitCases + 3, Skipped: 1, Errors: 1},
	} {
		var report junitReport
		if err := xml.Unmarshal([]byte(render(t, "junit", r, Options{Strict: strict})), &report); err != nil {
			t.Fatal(err)
		}
		if report.junitCounts != want {
			t.Errorf("strict %v: the counts are %+v, want %+v", strict, report.junitCounts, want)
		}
		seen := map[[2]string]bool{}
		for _, c := range slices.Concat(report.Suites[0].Cases, report.Suites[1].Cases) {
			if c.Class == "" || seen[[2]string{c.Class, c.Name}] {
				t.Errorf("case %q has no class, or is there twice", c.Name)
			}
			seen[[2]string{c.Class, c.Name}] = true
		}
	}
	text := render(t, "junit", &audit.Result{Errors: []string{"no input"}}, Options{})
	if !strings.Contains(text, `<error message="no input">`) {
		t.Errorf("a run that judged nothing needs a case:\n%s", text)
	}
}

func TestTextGroupsByCause(t *testing.T) {
	findings := many(412)
	for i := range 12 {
		f := finding("b", "t")
		f.Parts.Summary = fmt.Sprintf("Cause %d.", i)
		findings = append(findings, f)
	}
	twin := findings[0]
	twin.Rule = "c"
	text := render(t, "text", result(append(findings, twin)...), Options{})
	for _, phrase := range []string{
		"412 topics: topic-0, topic-1, topic-2 and 409 more\n  same cause: c\n", "Cause 9.", "... and 2 more of b",
		"rules: 1 passed, 1 failed, 1 unknown, 0 not applicable\n",
	} {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is not in:\n%s", phrase, text)
		}
	}
	verbose := render(t, "text", result(append(findings, twin)...), Options{Verbose: true})
	for _, phrase := range []string{"topic-411", "Cause 11.", "error  c"} {
		if strings.Contains(text, phrase) || !strings.Contains(verbose, phrase) {
			t.Errorf("%q belongs in the verbose report alone", phrase)
		}
	}
}

func TestTextEscapesControlCharacters(t *testing.T) {
	r := result(finding("a", hostile))
	if text := render(t, "text", r, Options{}); strings.Contains(text, "\x1b") || strings.Count(text, "\nerror") != 1 {
		t.Errorf("a topic's name acts on the terminal, or forges a line:\n%s", text)
	}
	text := render(t, "text", r, Options{Color: true})
	if !strings.Contains(text, "\x1b[1;31merror\x1b[0m") || strings.Contains(text, "\x1b[2J") {
		t.Errorf("want only kafvet's own colours:\n%q", text)
	}
}

func TestGitHubAnnotations(t *testing.T) {
	findings := []audit.Finding{finding("b", "x\n::stop-commands::y 100%")}
	findings[0].Location = &audit.Location{File: "a,b:c.properties", Line: 3}
	for i := range 12 {
		f := finding("a", fmt.Sprint("t", i))
		f.Parts.Summary = fmt.Sprintf("Cause %d.", i)
		findings = append(findings, f)
	}
	lines := strings.Split(strings.TrimSpace(render(t, "github", result(findings...), Options{})), "\n")
	want := `::error title=b,file=a%2Cb%3Ac.properties,line=3::` +
		`It is wrong.%0Atopic: x\n::stop-commands::y 100%25%0Afix: mend x`
	if len(lines) != maxAnnotations+5 || lines[0] != want ||
		!strings.Contains(lines[maxAnnotations-1], "4 more of this level") {
		t.Errorf("want ten errors, the unknown, two clusters, the stamp and the count, starting\n%s\ngot\n%s",
			want, strings.Join(lines, "\n"))
	}
}

func TestGitLabCodeQuality(t *testing.T) {
	var issues []gitlabIssue
	text := render(t, "gitlab", result(finding("a", "orders")), Options{})
	if err := json.Unmarshal([]byte(text), &issues); err != nil {
		t.Fatal(err)
	}
	want := gitlabIssue{
		Description: "topic orders: It is wrong.", CheckName: "a", Fingerprint: "aorders", Severity: "critical",
	}
	want.Content.Body = issues[0].Content.Body
	want.Location.Path, want.Location.Lines.Begin = "kafka/prod%2Feu/topic/orders", 1
	if !slices.Equal(issues, []gitlabIssue{want}) || render(t, "gitlab", result(), Options{}) != "[]\n" {
		t.Errorf("got %+v, or no empty list for a clean run", issues)
	}
}

func TestMarkdownIsEscapedAndFitsAComment(t *testing.T) {
	f := finding("a", "x ``` @all <img>")
	f.Location = &audit.Location{File: "`a`.properties", Line: 1}
	want := "**error** `a` at `` `a`.properties:1 ``\n" +
		"````text\nIt is wrong.\ntopic: x ``` @all <img>\nfix: mend x\n````\n"
	if text := render(t, "markdown", result(f), Options{}); !strings.Contains(text, want) {
		t.Errorf("want\n%s\nin\n%s", want, text)
	}
	findings := many(5000)
	for i := range findings {
		findings[i].Parts.Summary = fmt.Sprintf("Cause %d.", i)
	}
	text := render(t, "markdown", result(findings...), Options{})
	if len(text) > 65_536 || !strings.Contains(text, "more do not fit here") {
		t.Errorf("%d bytes, ending %q", len(text), text[len(text)-200:])
	}
}
