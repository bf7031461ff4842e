//go:build e2e

package e2e

import (
	"encoding/json"
	"html"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/kafkatest"
	"github.com/kafvet/kafvet/internal/reporttest"
	"github.com/kafvet/kafvet/report"
)

func renderHTML(t *testing.T, r *audit.Result) string {
	t.Helper()
	write, err := report.For("html")
	must(t, err)
	var page strings.Builder
	must(t, write(&page, r, report.Options{Version: "v1.2.3", Time: reporttest.ReadAt.Add(time.Hour)}))
	return page.String()
}

// browsed is what testdata/drive.html saw.
type browsed struct {
	Seen              []string // the text below the overview, after each step
	Elements, Foreign int
	Styled            bool
}

// browse opens a report from a file in Chromium, which can reach no host, and sets the filter to each pair of
// words and status.
func browse(t *testing.T, r *audit.Result, steps ...[2]string) (b browsed) {
	t.Helper()
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "drive.html"), readFile(t, "testdata/drive.html"))
	writeFile(t, filepath.Join(dir, "report.html"), renderHTML(t, r))
	script, err := json.Marshal(steps)
	must(t, err)
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND",
		"--allow-file-access-from-files", "--user-data-dir=" + filepath.Join(dir, "profile"),
		"--dump-dom", "file://" + filepath.Join(dir, "drive.html") + "#" + url.PathEscape(string(script)),
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it does not start as root without
	}
	out, err := kafkatest.Command(t, "chromium", args...).Output()
	must(t, err)
	_, seen, _ := strings.Cut(string(out), `<pre id="seen">`)
	seen, _, _ = strings.Cut(seen, "</pre>")
	must(t, json.Unmarshal([]byte(html.UnescapeString(seen)), &b))
	if b.Foreign > 0 || !b.Styled {
		t.Errorf("the page has %d elements that are not kafvet's, or its style was refused", b.Foreign)
	}
	return b
}

func TestHTMLFilterInChromium(t *testing.T) {
	cases := []struct {
		step          [2]string
		shown, hidden []string
	}{
		{
			[2]string{"TOPIC-27", ""},
			[]string{"topic topic-27", "Cluster prod/eu", `Filtered by "topic-27": 1 of`},
			[]string{"topic-28", "Cluster clean", "Waived"},
		},
		{[2]string{"", "waived"}, []string{"Why: accepted", "until the end of 2030-06-30"}, []string{"topic-0", "not seen"}},
		{
			[2]string{"risk-7 clean", "passed"},
			[]string{"Cluster clean", "RISK-7"},
			[]string{"Cluster prod/eu", "disabled in the config"},
		},
		{[2]string{"", "not applicable"}, []string{"disabled in the config"}, []string{"Passed"}},
		{
			[2]string{"no such thing", ""},
			[]string{": 0 of", "connection refused", "topics are denied"},
			[]string{"Cluster clean", "Controls"},
		},
		{
			[2]string{"", ""},
			[]string{"topic-0", "and 25 more", "Cluster clean", "not seen", "Leaders per broker", "2 down"},
			[]string{"Filtered", "topic-27"},
		},
	}
	var steps [][2]string
	for _, c := range cases {
		steps = append(steps, c.step)
	}
	seen := browse(t, reporttest.Fleet(), steps...).Seen
	for i, c := range cases {
		wantPhrases(t, seen[i], c.shown...)
		for _, phrase := range c.hidden {
			if strings.Contains(seen[i], phrase) {
				t.Errorf("the filter %q shows %q:\n%s", c.step, phrase, seen[i])
			}
		}
	}
}

func TestHTMLStaysTextInChromium(t *testing.T) {
	const attack = `"'></pre></title><img src=x onerror=alert(1)><script>alert(1)</script>` + "\u202e\n"
	r := reporttest.AllFailing(1, 30)
	c := &r.Clusters[0]
	c.Name = attack
	c.Kafka.ClusterID = attack
	c.Kafka.Platform = attack
	c.Assumed = []string{attack}
	c.Errors = []string{attack}
	c.Brokers = []audit.Broker{{Name: attack, Rack: attack}}
	r.Notes, r.Errors = []string{attack}, []string{attack, attack + "2"}
	r.Rules[0].Title, r.Rules[0].Description, r.Rules[0].Controls = attack, attack, []string{attack}
	for i := range r.Outcomes {
		r.Outcomes[i].Cluster = attack
	}
	for i := range r.Findings {
		f := &r.Findings[i]
		f.Cluster = attack
		f.Fix = attack
		f.Parts.Summary = attack
		f.Reason = attack
		f.Location = &audit.Location{File: attack}
		f.Resource.Name += attack
	}
	r.Suppressed = r.Findings[:1]
	r.Unknown = []audit.Unknown{{Rule: "rule-0", Cluster: attack, Reason: attack, Waived: attack}}
	seen := browse(t, r, [2]string{"00029\"'></pre>", ""}).Seen[0]
	wantPhrases(t, seen, `events-00029"'></pre></title><img src=x onerror=alert(1)><script>alert(1)</script>\u202e\n`)
	if page := renderHTML(t, r); strings.Contains(page, "\u202e") || strings.Contains(page, "<img") {
		t.Error("a name can act as markup, or turn the text around")
	}
}

func TestHTMLOfTheLargestClusterInChromium(t *testing.T) {
	b := browse(t, reporttest.AllFailing(1, reporttest.LargestTopics), [2]string{"events-19999", ""},
		[2]string{"events-1", ""})
	if n := strings.Count(b.Seen[0], "topic shop.orders.events-19999"); n != reporttest.LargestRules || b.Elements > 500 {
		t.Errorf("the last topic is found under %d rules, on a page of %d elements", n, b.Elements)
	}
	wantPhrases(t, b.Seen[1], "and 9980 more that match")
}
