package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/quote"
)

// maxJUnitCases, for each rule and cluster, keeps a file under GitLab's 30 MB.
const maxJUnitCases = 1000

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Timestamp  string          `xml:"timestamp,attr,omitempty"`
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`

	names map[string]int // how many cases have each class and name
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Class   string     `xml:"classname,attr"`
	Name    string     `xml:"name,attr"`
	File    string     `xml:"file,attr,omitempty"`
	Failure *junitNote `xml:"failure"`
	Error   *junitNote `xml:"error"`
	Skipped *junitNote `xml:"skipped"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// writeJUnit writes a suite for each cluster, with a case for each finding and
// for each rule that has none. What is unknown is skipped, never passed.
func writeJUnit(w io.Writer, result *audit.Result, opts Options) error {
	report := junitReport{Name: "kafvet"}
	for _, cr := range byCluster(result) {
		report.Suites = append(report.Suites, junitSuiteOf(result, cr, opts))
	}
	if suite := junitRunSuite(result, opts); len(suite.Cases) > 0 {
		report.Suites = append(report.Suites, suite)
	}
	if result.Verdict != "" {
		report.Suites = append(report.Suites, junitVerdict(result))
	}
	for _, suite := range report.Suites {
		suite.Timestamp = cmp.Or(suite.Timestamp, timestamp(asOf(result, opts)))
		suite.Properties = append(suite.Properties,
			junitProperty{"kafvet_version", opts.Version}, junitProperty{"policy_digest", result.Digest})
		for _, c := range suite.Cases {
			suite.count(c)
			report.count(c)
		}
	}
	text, err := xml.MarshalIndent(report, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}

// junitRunSuite holds what belongs to no single cluster: errors, unread files and a narrowing.
func junitRunSuite(result *audit.Result, opts Options) *junitSuite {
	suite := &junitSuite{Name: "kafvet", names: map[string]int{}}
	for _, message := range result.Errors {
		note := &junitNote{Message: quote.Printable(message)}
		suite.add(junitCase{Class: "kafvet", Name: "the run is complete", Error: note})
	}
	for _, file := range result.Unread {
		path, _ := opts.inRepo(file.File, file.Line)
		c := junitCase{Class: "kafvet.unread", Name: "unread: " + path, File: quote.Printable(path)}
		note := &junitNote{Message: quote.Printable(unreadMessage(file))}
		if opts.isStrictCheck(result) {
			c.Error = note
		} else {
			c.Skipped = note
		}
		suite.add(c)
	}
	if result.Narrowed != nil {
		note := &junitNote{Message: quote.Printable("narrowed " + describeNarrowing(result.Narrowed))}
		suite.add(junitCase{Class: "kafvet", Name: "every rule and topic is reported", Skipped: note})
	}
	return suite
}

func junitSuiteOf(result *audit.Result, cr *clusterResult, opts Options) *junitSuite {
	suite := &junitSuite{Name: quote.Printable(cr.Name), Timestamp: timestamp(cr.CollectedAt), names: map[string]int{}}
	if id := cr.Kafka.ClusterID; id != "" {
		suite.Properties = []junitProperty{{"cluster_id", quote.Printable(id)}}
	}
	class := func(rule string) string { return "kafvet." + suite.Name + "." + rule }
	for _, group := range groupBy(cr.findings, findingRule) {
		for _, f := range group[:min(len(group), maxJUnitCases)] {
			suite.add(junitFailure(class(f.Rule), f, opts))
		}
		if rest := len(group) - maxJUnitCases; rest > 0 {
			suite.add(junitCase{Class: class(group[0].Rule), Name: group[0].Rule + ": the rest", Failure: &junitNote{
				Message: fmt.Sprintf("%d more findings; the json format has them all", rest),
				Type:    string(group[maxJUnitCases].Severity),
			}})
		}
	}
	unknownKey := func(u audit.Unknown) [3]string { return [3]string{u.Rule, u.Reason, u.Waived} }
	for _, group := range groupBy(cr.unknown, unknownKey) {
		u := group[0]
		c := junitCase{Class: class(u.Rule), Name: u.Rule + ": " + describeUnknown(group)}
		note := &junitNote{Message: quote.Printable("unknown: " + u.Reason)}
		if opts.Strict && u.Waived == "" {
			c.Error = note
		} else {
			c.Skipped = note
		}
		suite.add(c)
	}
	for _, group := range groupBy(cr.suppressed, func(f audit.Finding) [2]string { return [2]string{f.Rule, f.Reason} }) {
		f := group[0]
		suite.add(junitCase{Class: class(f.Rule), Name: f.Rule + ": waived", Skipped: &junitNote{
			Message: quote.Printable(fmt.Sprintf("%s waived: %s", counted(len(group), "finding"), f.Reason)),
		}})
	}
	for _, o := range cr.outcomes {
		c := junitCase{Class: class(o.ID), Name: o.ID + ": " + result.Rule(o.ID).Title}
		if o.Status == audit.NotApplicable {
			c.Skipped = &junitNote{Message: "not applicable: " + o.Reason}
		}
		if o.Status == audit.NotApplicable || shownStatus(o) == audit.Passed {
			suite.add(c)
		}
	}
	return suite
}

// junitVerdict returns a suite that fails unless the gate's verdict is safe, even if no rule has a finding.
func junitVerdict(result *audit.Result) *junitSuite {
	c := junitCase{Class: "kafvet.gate", Name: "the verdict is safe"}
	if result.Verdict != audit.Safe {
		c.Failure = &junitNote{Message: quote.Printable(strings.Join(gateNotes(result), "; ")), Type: string(result.Verdict)}
	}
	return &junitSuite{Name: "gate", Cases: []junitCase{c}}
}

func junitFailure(class string, f audit.Finding, opts Options) junitCase {
	message := quote.Printable(f.Parts.String())
	c := junitCase{
		Class: class, Name: f.Rule + ": " + f.Resource.String(),
		Failure: &junitNote{Message: message, Type: string(f.Severity), Text: message},
	}
	if f.Key != "" {
		c.Name += ", " + f.Key
	}
	if f.Location != nil {
		c.File, _ = opts.repoLocation(f)
		c.Failure.Text += quote.Printable(fmt.Sprintf(" (%s:%d)", f.Location.File, f.Location.Line))
	}
	if f.Fix != "" {
		c.Failure.Text += "\nFix: " + f.Fix
	}
	return c
}

// add adds a case under a unique name, as GitLab drops a case that shares its class and name with another.
func (s *junitSuite) add(c junitCase) {
	c.Name = quote.Printable(c.Name)
	id := c.Class + "\n" + c.Name
	s.names[id]++
	if s.names[id] > 1 {
		c.Name += fmt.Sprintf(" (%d)", s.names[id])
	}
	s.Cases = append(s.Cases, c)
}

func (n *junitCounts) count(c junitCase) {
	n.Tests++
	switch {
	case c.Failure != nil:
		n.Failures++
	case c.Error != nil:
		n.Errors++
	case c.Skipped != nil:
		n.Skipped++
	}
}
