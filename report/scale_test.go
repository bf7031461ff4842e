package report

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/reporttest"
)

const largestTopics, largestRules = reporttest.LargestTopics, reporttest.LargestRules

func TestTextOfManyCausesStaysShort(t *testing.T) {
	r := allFailing(1, 300)
	for i := range r.Findings {
		f := &r.Findings[i]
		f.Parts.Summary += fmt.Sprint(" Cause ", i, ".")
		r.Unknown = append(r.Unknown, audit.Unknown{
			Rule: f.Rule, Cluster: f.Cluster, Resource: f.Resource, Reason: fmt.Sprint("reason ", i),
		})
		r.Suppressed = append(r.Suppressed, *f)
		r.Suppressed[i].Reason = fmt.Sprint("waiver ", i)
	}
	text := render(t, "text", r, Options{})
	if n := strings.Count(text, "\n"); n >= 200 {
		t.Errorf("%d lines:\n%s", n, text)
	}
	wantPhrases(t, text,
		"... and 295 more of rule-3", "... and 1195 more reasons for unknowns", "... and 1195 more waivers")
	// The page folds them, and loses none.
	page := render(t, "html", r, Options{})
	wantPhrases(t, page, "Cause 1199.", "reason 1199", "waiver 1199")
	if n := strings.Count(page, "<article"); n > 3*maxHTMLReasons {
		t.Errorf("the page has %d entries", n)
	}
}

func TestSARIFKeepsToGitHubsLimits(t *testing.T) {
	for _, size := range []struct{ clusters, topics, runs int }{
		{1, largestTopics, 1}, {20, 400, 20}, {40, 200, 1}, {21, 2, 1},
	} {
		r := allFailing(size.clusters, size.topics)
		rare := r.Findings[0]
		rare.Rule, rare.Fingerprint = "rare", "rare"
		r.Findings = append(r.Findings, rare)
		text := render(t, "sarif", r, Options{})
		// The library's types would take most of the test's time.
		var log struct {
			Runs []struct {
				Properties struct {
					LeftOut int `json:"findings_left_out"`
				}
				Results []struct {
					Message             struct{ Text string }
					PartialFingerprints map[string]string
				}
			}
		}
		must(t, json.Unmarshal([]byte(text), &log))
		shown, counted, leftOut, fingerprints := 0, 0, 0, map[string]bool{}
		for _, run := range log.Runs {
			leftOut += run.Properties.LeftOut
			for _, result := range run.Results {
				fingerprints[result.PartialFingerprints["primaryLocationLineHash"]] = true
				if _, after, _ := strings.Cut(result.Message.Text, ": "); strings.Contains(after, "do not fit") {
					var n int
					_, _ = fmt.Sscan(after, &n) // the sum shows a failure
					counted += n
				} else {
					shown++
				}
			}
		}
		fewest := min(len(r.Findings), maxSARIFResults-size.clusters*largestRules)
		if len(log.Runs) != size.runs || len(fingerprints) > maxSARIFResults || len(fingerprints) < fewest {
			t.Errorf("%+v: %d runs, and %d distinct results", size, len(log.Runs), len(fingerprints))
		}
		if shown+counted != len(r.Findings) || counted != leftOut || !fingerprints["rare:1"] || gzippedSize(text) > 10e6 {
			t.Errorf("%+v: of %d findings, %d are shown and %d counted, or the rare rule is lost, or the file is too large",
				size, len(r.Findings), shown, counted)
		}
		if leftOut > 0 {
			wantPhrases(t, text, fmt.Sprint(log.Runs[0].Properties.LeftOut, " findings are left out"))
		}
		if size.clusters > maxSARIFRuns {
			wantPhrases(t, text, `"cluster prod-20: topic shop.orders.events-00001: One lost`)
		}
	}
}

func gzippedSize(text string) int {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed) // nothing here can fail
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.Len()
}

func BenchmarkAllFailing(b *testing.B) {
	r := allFailing(1, largestTopics)
	for _, format := range Formats() {
		b.Run(format, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := writers[format](io.Discard, r, Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
