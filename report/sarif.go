package report

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"sort"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/quote"
)

// The limits of GitHub code scanning.
const (
	maxSARIFRuns = 20
	// maxSARIFResults is the limit for a run. kafvet applies it to the whole file, to keep that under 10 MB gzipped.
	maxSARIFResults     = 25000
	maxSARIFDescription = 1024
	maxSARIFTags        = 10
)

// maxSARIFUnknowns is how many reasons for unknowns are listed for a cluster.
const maxSARIFUnknowns = 200

var sarifLevels = map[audit.Severity]string{audit.Error: "error", audit.Warning: "warning", audit.Info: "note"}

// sarifCluster is a cluster in the properties of its run.
type sarifCluster struct {
	Name        string `json:"name"`
	ID          string `json:"cluster_id,omitempty"`
	CollectedAt string `json:"collected_at"`
}

// sarifWriter holds what all the runs of a file share.
type sarifWriter struct {
	Options
	result    *audit.Result
	rules     []*sarif.ReportingDescriptor
	ruleIndex map[string]int
	// resultLimit is how many results a rule may have on a cluster.
	resultLimit int
	// singleRun means that the clusters are too many to have a run each.
	singleRun bool
}

// writeSARIF writes a run for each cluster. Waived findings are left out, as
// GitHub ignores suppressions, and unknowns are notifications.
func writeSARIF(w io.Writer, result *audit.Result, opts Options) error {
	clusters := byCluster(result)
	s := &sarifWriter{
		Options: opts, result: result, ruleIndex: map[string]int{},
		resultLimit: resultLimit(clusters), singleRun: len(clusters) > maxSARIFRuns,
	}
	for i, rule := range result.Rules {
		s.rules = append(s.rules, sarifRule(rule))
		s.ruleIndex[rule.ID] = i
	}
	log := sarif.NewReport()
	switch {
	case len(clusters) == 0:
		log.AddRun(s.run("")) // to carry the errors
	case s.singleRun:
		log.AddRun(s.run("all-clusters", clusters...))
	default:
		for _, c := range clusters {
			log.AddRun(s.run(c.Name, c))
		}
	}
	return encodeJSON(w, log)
}

// resultLimit returns the most results that each rule can have on each cluster, so that none is crowded out.
func resultLimit(clusters []*clusterResult) int {
	var sizes []int
	for _, c := range clusters {
		for _, group := range groupBy(c.findings, findingRule) {
			sizes = append(sizes, len(group))
		}
	}
	return 1 + sort.Search(maxSARIFResults, func(i int) bool {
		total := 0
		for _, size := range sizes {
			total += min(size, i+2)
		}
		return total > maxSARIFResults
	})
}

func (s *sarifWriter) run(name string, clusters ...*clusterResult) *sarif.Run {
	driver := sarif.NewToolComponent().WithName("kafvet").WithVersion(s.Version)
	driver.Rules = append(driver.Rules, s.rules...)
	run := sarif.NewRun().WithTool(sarif.NewTool().WithDriver(driver)).WithColumnKind(sarifColumnKind)
	// GitHub takes everything before the last slash as the category.
	category := "kafvet/"
	switch {
	case s.result.Verdict != "":
		category = "kafvet-gate/"
	case s.result.Narrowed != nil: // in the whole report's category, it would close the alerts that it leaves out
		category = "kafvet-narrowed/"
	}
	run.AutomationDetails = sarif.NewRunAutomationDetails().WithID(category + name + "/")

	invocation := sarif.NewInvocation().WithExecutionSuccessful(len(s.result.Errors) == 0)
	notify := func(level string, texts ...string) {
		for _, text := range texts {
			invocation.AddToolExecutionNotification(sarif.NewNotification().WithLevel(level).WithMessage(sarifMessage(text)))
		}
	}
	notify("error", s.result.Errors...)
	notify("note", gateNotes(s.result)...)
	notify("note", nonEmpty(prefixed("narrowed ", describeNarrowing(s.result.Narrowed)))...)
	s.addUnread(invocation)
	judged, leftOut := []sarifCluster{}, 0
	for _, c := range clusters {
		judged = append(judged, sarifCluster{c.Name, c.Kafka.ClusterID, timestamp(c.CollectedAt)})
		notify("warning", s.unknowns(c)...)
		for _, group := range groupBy(c.findings, findingRule) {
			if len(group) > s.resultLimit {
				rest := group[s.resultLimit-1:]
				run.Results = append(run.Results, s.finding(overflowFinding(rest)))
				leftOut += len(rest)
				group = group[:s.resultLimit-1]
			}
			for _, f := range group {
				run.Results = append(run.Results, s.finding(f))
			}
		}
	}
	if leftOut > 0 {
		notify("warning",
			fmt.Sprintf("%d findings are left out, to stay within GitHub's limit; the json format has them all", leftOut))
	}
	run.Properties = sarif.NewPropertyBag().
		Add("policy_digest", s.result.Digest).Add("clusters", judged).Add("findings_left_out", leftOut)
	return run.AddInvocation(invocation)
}

// addUnread adds a notification at each unread file.
func (s *sarifWriter) addUnread(invocation *sarif.Invocation) {
	level := "warning"
	if s.isStrictCheck(s.result) {
		level = "error"
	}
	for i, file := range s.result.Unread {
		note := sarif.NewNotification().WithLevel(level)
		if i == maxListedUnread {
			invocation.AddToolExecutionNotification(note.WithMessage(sarifMessage(moreUnread(s.result.Unread))))
			return
		}
		path, line := s.inRepo(file.File, file.Line)
		note.AddLocation(sarifLocation(pathURI(path), line))
		invocation.AddToolExecutionNotification(note.WithMessage(sarifMessage(unreadMessage(file))))
	}
}

func pathURI(path string) string { return (&url.URL{Path: path}).String() }

func sarifLocation(uri string, line int) *sarif.Location {
	return sarif.NewLocation().WithPhysicalLocation(sarif.NewPhysicalLocation().
		WithArtifactLocation(sarif.NewArtifactLocation().WithURI(uri)).WithRegion(sarif.NewRegion().WithStartLine(line)))
}

// overflowFinding returns one finding that counts those of a rule that do not fit.
// It is a result rather than a notification, because few people see GitHub's notifications.
func overflowFinding(rest []audit.Finding) audit.Finding {
	first := rest[0]
	const format = "%d more findings of this rule do not fit GitHub's limit; the json format has them all."
	return audit.Finding{
		Rule: first.Rule, Severity: first.Severity, Cluster: first.Cluster,
		Resource:    cluster.Resource{Kind: cluster.KindCluster, Name: first.Cluster},
		Fingerprint: fmt.Sprintf("%.16x", sha256.Sum256([]byte(first.Rule+"\n"+first.Cluster))),
		Parts:       audit.Parts{Summary: fmt.Sprintf(format, len(rest))},
	}
}

func (s *sarifWriter) unknowns(c *clusterResult) (texts []string) {
	groups := groupBy(c.unknown, func(u audit.Unknown) [2]string { return [2]string{u.Rule, u.Reason} })
	for i, group := range groups {
		if i == maxSARIFUnknowns {
			return append(texts, fmt.Sprintf("%s%d more reasons for unknowns are left out; the json format has them all",
				s.clusterPrefix(c.Name), len(groups)-i))
		}
		texts = append(texts, fmt.Sprintf("%s%s is unknown for %s: %s",
			s.clusterPrefix(c.Name), group[0].Rule, describeUnknown(group), group[0].Reason))
	}
	return texts
}

// clusterPrefix returns the start of a message that names its cluster, or "" if each cluster has its own run.
func (s *sarifWriter) clusterPrefix(name string) string {
	if !s.singleRun {
		return ""
	}
	return "cluster " + name + ": "
}

func (s *sarifWriter) finding(f audit.Finding) *sarif.Result {
	lines := []string{f.Resource.String() + ": " + f.Parts.String()}
	if f.Resource.Kind != cluster.KindCluster {
		lines[0] = s.clusterPrefix(f.Cluster) + lines[0]
	}
	if f.Fix != "" {
		lines = append(lines, strings.Split("Fix: "+f.Fix, "\n")...)
	}
	uri, line := s.repoLocation(f)
	if f.Location != nil {
		uri = pathURI(uri)
	}
	result := sarif.NewResult().WithRuleID(f.Rule).WithRuleIndex(s.ruleIndex[f.Rule]).
		WithKind("fail").WithLevel(sarifLevels[f.Severity]).
		WithMessage(sarifMessage(lines...)).AddLocation(sarifLocation(uri, line)).
		WithPartialFingerprints(map[string]string{"primaryLocationLineHash": f.Fingerprint + ":1"})
	if f.Remedy != nil && f.Remedy.Suggestion != nil {
		result.Fixes = append(result.Fixes, s.fix(f.Remedy.Suggestion))
	}
	return result
}

func describeUnknown(group []audit.Unknown) string {
	if len(group) == 1 {
		return group[0].Resource.String()
	}
	return fmt.Sprintf("%s and %d more", group[0].Resource, len(group)-1)
}

var escapeLinks = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`)

// sarifMessage escapes what even a plain-text message would take for a link.
func sarifMessage(lines ...string) *sarif.Message {
	for i, line := range lines {
		lines[i] = quote.Printable(line)
		if strings.Contains(line, "](") {
			lines[i] = escapeLinks.Replace(lines[i])
		}
	}
	return sarif.NewMessage().WithText(strings.Join(lines, "\n"))
}
