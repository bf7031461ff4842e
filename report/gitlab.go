package report

import (
	"crypto/sha256"
	"fmt"
	"io"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/quote"
)

var gitlabSeverities = map[audit.Severity]string{audit.Error: "critical", audit.Warning: "minor", audit.Info: "info"}

type gitlabIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
	Content struct {
		Body string `json:"body"`
	} `json:"content"`
}

// writeGitLab writes a Code Quality report. That is only a list of issues, so each one carries the run's stamp.
func writeGitLab(w io.Writer, result *audit.Result, opts Options) error {
	evidence := map[string]string{}
	for _, c := range result.Clusters {
		evidence[c.Name] = quote.Code("cluster " + c.Name + ", " + describeRead(c) + "; " + runStamp(result, opts))
	}
	issues := make([]gitlabIssue, len(result.Findings))
	for i, f := range result.Findings {
		issue := &issues[i]
		issue.Description = quote.Printable(f.Resource.String() + ": " + f.Parts.String())
		issue.CheckName = f.Rule
		issue.Fingerprint = f.Fingerprint
		issue.Severity = gitlabSeverities[f.Severity]
		issue.Content.Body = evidence[f.Cluster]
		issue.Location.Path, issue.Location.Lines.Begin = opts.repoLocation(f)
	}
	return encodeJSON(w, append(issues, gitlabNotices(result, opts)...))
}

// gitlabNotices returns an issue for each unread file and one for a narrowing, so that neither looks like a clean run.
func gitlabNotices(result *audit.Result, opts Options) []gitlabIssue {
	var issues []gitlabIssue
	add := func(check, severity, text, path string, line int) {
		issue := gitlabIssue{Description: quote.Printable(text), CheckName: check, Severity: severity}
		issue.Fingerprint = fmt.Sprintf("%.16x", sha256.Sum256([]byte(check+"\n"+path)))
		issue.Location.Path, issue.Location.Lines.Begin = path, line
		issue.Content.Body = quote.Code(runStamp(result, opts))
		issues = append(issues, issue)
	}
	severity := gitlabSeverities[audit.Info]
	if opts.isStrictCheck(result) {
		severity = gitlabSeverities[audit.Error]
	}
	for _, file := range result.Unread {
		path, line := opts.inRepo(file.File, file.Line)
		add("kafvet-unread", severity, unreadMessage(file), path, line)
	}
	if result.Narrowed != nil {
		add("kafvet-narrowed", gitlabSeverities[audit.Info], "narrowed "+describeNarrowing(result.Narrowed), "kafka", 1)
	}
	return issues
}
