package report

import (
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/quote"
)

// maxAnnotations is how many of each level GitHub Actions shows for a step.
const maxAnnotations = 10

var (
	githubLevels   = map[audit.Severity]string{audit.Error: "error", audit.Warning: "warning", audit.Info: "notice"}
	escapeData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

type annotation struct {
	level, title, file string
	line               int
	message            string
}

// writeGitHub writes workflow commands. GitHub shows few annotations, so there is one for each cause, not each finding.
func writeGitHub(w io.Writer, result *audit.Result, opts Options) error {
	var all []annotation
	for _, message := range result.Errors {
		all = append(all, annotation{level: "error", title: "kafvet", message: quote.Printable(message)})
	}
	for _, c := range foldEnvironments(byCluster(result)) {
		for _, g := range c.findingGroups(true) {
			first := g.findings[0]
			a := annotation{level: githubLevels[first.Severity], title: first.Rule, message: g.body(c.Nodes, math.MaxInt)}
			if first.Location != nil {
				a.file, a.line = opts.repoLocation(first)
			}
			all = append(all, a)
		}
		for _, group := range groupBy(c.unknown, func(u audit.Unknown) string { return u.Reason }) {
			title := "unknown: " + strings.Join(rulesOf(group), ", ")
			all = append(all, annotation{level: "notice", title: title, message: quote.Printable(group[0].Reason)})
		}
	}
	all = append(all, unreadAnnotations(result, opts)...)
	var out strings.Builder
	for _, ofLevel := range groupBy(all, func(a annotation) string { return a.level }) {
		if rest := len(ofLevel) - maxAnnotations + 1; rest > 1 {
			ofLevel = append(ofLevel[:maxAnnotations-1], annotation{
				level: ofLevel[0].level, title: "kafvet",
				message: fmt.Sprintf("%d more of this level do not fit here; the text format has them", rest),
			})
		}
		for _, a := range ofLevel {
			fmt.Fprintf(&out, "::%s title=%s", a.level, escapeProperty.Replace(a.title))
			if a.file != "" {
				fmt.Fprintf(&out, ",file=%s,line=%d", escapeProperty.Replace(quote.Printable(a.file)), a.line)
			}
			fmt.Fprintf(&out, "::%s\n", escapeData.Replace(a.message))
		}
	}
	var notes []string
	for _, c := range result.Clusters {
		notes = append(notes, "cluster "+c.Name+": "+describeRead(c))
	}
	// The log has room for the files that the annotations leave out.
	for _, file := range result.Unread[:min(len(result.Unread), maxListedUnread)] {
		notes = append(notes, "unread "+unreadLine(file))
	}
	notes = append(notes, runStamp(result, opts))
	if result.Narrowed != nil {
		notes = append(notes, "narrowed "+describeNarrowing(result.Narrowed))
	}
	if len(result.Unread) > 0 {
		notes = append(notes, unreadCount(result.Unread)+"; "+howToAccept)
	}
	for _, note := range notes {
		// The runner obeys the older form of a command anywhere in a line.
		fmt.Fprintln(&out, strings.ReplaceAll(quote.Printable(note), "##[", "## ["))
	}
	_, err := io.WriteString(w, out.String()+lastLine(result)+"\n")
	return err
}

func unreadAnnotations(result *audit.Result, opts Options) []annotation {
	level := "warning"
	if opts.isStrictCheck(result) {
		level = "error"
	}
	all := make([]annotation, len(result.Unread))
	for i, file := range result.Unread {
		all[i] = annotation{level: level, title: "unread", message: quote.Printable(unreadMessage(file))}
		all[i].file, all[i].line = opts.inRepo(file.File, file.Line)
	}
	return all
}
