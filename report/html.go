package report

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	_ "embed" // the page's parts
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/quote"
	"github.com/kafvet/kafvet/internal/sections"
)

var (
	//go:embed html/page.html
	pageTemplate string
	//go:embed html/page.css
	pageStyle string
	//go:embed html/filter.js
	pageScript string
)

// htmlPage is what the template sees.
type htmlPage struct {
	Title, Version, Digest string
	Written                time.Time
	// Status and Headline sum up the whole run. For the gate, they are its verdict.
	Status, Headline string
	Gate             bool
	Notes            []string
	// Errors are those that no cluster's section shows.
	Errors []string
	// Narrowed says to what the report is narrowed, and Unread has a line for each file that was not judged.
	Narrowed string
	Unread   htmlList
	// ComparedWith is the earlier state, if the run is a review.
	ComparedWith string
	Overview     []*htmlCluster // gravest first
	Clusters     []*htmlCluster
	Controls     []htmlControl
	Rules        []audit.Rule

	Style  template.CSS
	Script template.JS
	Policy string
}

// writeHTML writes one page that needs no other file and no network. Only its filter needs a script.
func writeHTML(w io.Writer, result *audit.Result, opts Options) error {
	page, err := template.New("page").Funcs(template.FuncMap{
		"line":    func(text any) string { return quote.Printable(fmt.Sprint(text)) },
		"number":  number,
		"section": sectionTitle,
		"instant": func(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05 UTC") },
		"class":   func(word any) string { return strings.ReplaceAll(fmt.Sprint(word), " ", "-") },
		"spaced": func(value json.RawMessage) string {
			return quote.Printable(strings.ReplaceAll(string(value), `","`, `", "`))
		},
		"prose": func(text string) string { return quote.Printable(strings.Join(strings.Fields(text), " ")) },
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	if err := page.Execute(out, newHTMLPage(result, opts)); err != nil {
		return err
	}
	return out.Flush()
}

func newHTMLPage(result *audit.Result, opts Options) *htmlPage {
	// A checkout may give these files CRLF, which a browser turns into LF before it computes their hashes.
	style, script := strings.ReplaceAll(pageStyle, "\r\n", "\n"), strings.ReplaceAll(pageScript, "\r\n", "\n")
	page := &htmlPage{
		Title: "Kafka audit", Version: opts.Version, Digest: result.Digest, Written: opts.Time,
		ComparedWith: comparedWith(result),
		Notes:        slices.Concat(result.Notes, ignoredTrailers(result)), Errors: slices.Clone(result.Errors),
		Style: template.CSS(style), Script: template.JS(script),
		Policy: "default-src 'none'; style-src " + sourceHash(style) + "; script-src " + sourceHash(script),
	}
	page.Narrowed = describeNarrowing(result.Narrowed)
	page.Unread = newHTMLList(distinct(result.Unread, unreadLine))
	clusters := byCluster(result)
	for i, c := range clusters {
		page.Clusters = append(page.Clusters, newHTMLCluster(result, c, i))
		page.Errors = slices.DeleteFunc(page.Errors, func(message string) bool { return slices.Contains(c.Errors, message) })
	}
	for _, c := range worstFirst(clusters) {
		page.Overview = append(page.Overview, page.Clusters[slices.Index(clusters, c)])
	}
	// A check runs none of the gate's rules, and the gate runs no others.
	page.Rules = slices.DeleteFunc(slices.Clone(result.Rules), func(rule audit.Rule) bool {
		return !slices.ContainsFunc(page.Clusters, func(c *htmlCluster) bool { return c.ruleStatuses[rule.ID] != "" })
	})
	page.Controls = htmlControls(page.Rules, page.Clusters)
	page.Status, page.Headline = headline(result, clusters)
	if result.Verdict != "" {
		page.Gate = true
		page.Title = "Kafka maintenance gate"
		page.Status, page.Headline = string(result.Verdict), describeVerdict(result)
	}
	return page
}

func headline(result *audit.Result, clusters []*clusterResult) (status, text string) {
	if len(clusters) == 0 {
		return string(statusIncomplete), "no cluster was judged"
	}
	// If some clusters passed, one to which no rule applies does not decide the run's status.
	overall := worstFirst(clusters)[0].status()
	hasPassed := func(c *clusterResult) bool { return c.status() == statusPassed }
	if overall == statusNotJudged && slices.ContainsFunc(clusters, hasPassed) {
		overall = statusPassed
	}
	if len(result.Unread) > 0 && slices.Index(statusOrder, overall) > slices.Index(statusOrder, statusPartial) {
		overall = statusPartial
	}
	if overall == statusNotRead || len(result.Errors) > 0 {
		overall = statusIncomplete
	}
	parts := nonEmpty(
		counted(len(clusters), "cluster")+": "+statusSummary(clusters),
		prefixed("Findings: ", severitySummary(result.Findings)),
	)
	if n := len(result.Suppressed); n > 0 {
		parts = append(parts, fmt.Sprint("Waived: ", n))
	}
	if n := len(result.Unread); n > 0 {
		parts = append(parts, fmt.Sprint("Unread files: ", n))
	}
	if len(result.Errors) > 0 {
		parts = append(parts, "Part of the input was not judged")
	}
	return string(overall), strings.Join(parts, ". ")
}

// sourceHash names a style or script in a content security policy, so that the browser allows no other.
func sourceHash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func number(n int) string { return humanize.Comma(int64(n)) }

// sectionTitle falls back on the name, as a snapshot may list a section that this release does not know.
func sectionTitle(name cluster.Section) string {
	return cmp.Or(sections.Of(name).Title, string(name))
}
