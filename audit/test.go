package audit

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/kafvet/kafvet/audit/internal/policy"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/config"
	"github.com/kafvet/kafvet/internal/sections"
	"github.com/kafvet/kafvet/internal/spell"
)

// TestResult is how one Rego test ended.
type TestResult = policy.TestResult

// Test runs the Rego tests that lie among the user's policies, and returns their results in the order of their files.
func (a *Auditor) Test(ctx context.Context) ([]TestResult, error) {
	if len(a.set.Tests) == 0 {
		return nil, errors.New("no file among the policies ends in _test.rego")
	}
	return a.test(ctx, a.set.Tests)
}

func (a *Auditor) test(ctx context.Context, sources map[string]string) ([]TestResult, error) {
	results, err := a.set.Test(ctx, sources, a.judgeForTest)
	slices.SortFunc(results, func(x, y TestResult) int {
		return cmp.Or(cmp.Compare(x.Location.File, y.Location.File), cmp.Compare(x.Location.Line, y.Location.Line))
	})
	return results, err
}

// testDocument is a document as a Rego test writes it, with the options of the run.
type testDocument struct {
	cluster.Document
	Run struct {
		Stop     []int32
		Previous *testDocument
		// Config is a config file's text, to use in place of the user's.
		Config string
	}
}

// testOutcome is what kafvet.judge returns.
type testOutcome struct {
	Status   Status    `json:"status"`
	Verdict  Verdict   `json:"verdict,omitempty"`
	Findings []Finding `json:"findings"`
	Unknown  []Unknown `json:"unknown"`
}

func (a *Auditor) judgeForTest(ctx context.Context, id string, text []byte) (any, error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	var given testDocument
	if err := decoder.Decode(&given); err != nil {
		return nil, err
	}
	configured, err := a.withConfigText(given.Run.Config)
	if err != nil {
		return nil, err
	}
	auditor := *configured
	auditor.keepProfileAndTiers = true
	doc := given.withDefaults()
	result := auditor.Check(ctx, []*cluster.Document{doc})
	if given.Run.Stop != nil {
		result = auditor.Gate(doc, nil).Judge(ctx, given.Run.Stop)
	}
	isUnexpected := func(message string) bool { return !slices.Contains(doc.Failures(), message) }
	if at := slices.IndexFunc(result.Errors, isUnexpected); at >= 0 {
		return nil, errors.New(result.Errors[at])
	}
	at := slices.IndexFunc(result.Outcomes, func(o Outcome) bool { return o.ID == id })
	if at < 0 {
		return nil, fmt.Errorf("no rule %q ran%s", id, spell.Hint(id, a.ruleIDs()))
	}
	return testOutcome{
		result.Outcomes[at].Status, result.Verdict,
		slices.DeleteFunc(result.Findings, func(f Finding) bool { return f.Rule != id }),
		slices.DeleteFunc(result.Unknown, func(u Unknown) bool { return u.Rule != id }),
	}, nil
}

// withConfigText returns an auditor with the same rules and another config, or the same auditor for an empty text.
func (a *Auditor) withConfigText(text string) (*Auditor, error) {
	if text == "" {
		return a, nil
	}
	cfg, err := config.ParseText("run.config", text)
	if err != nil {
		return nil, err
	}
	return configure(a.set, cfg)
}

// withDefaults fills in what a test need not spell out.
func (t *testDocument) withDefaults() *cluster.Document {
	doc := &t.Document
	doc.Name, doc.Profile = cmp.Or(doc.Name, "test"), cmp.Or(doc.Profile, cluster.Production)
	if t.Run.Previous != nil {
		doc.Previous = t.Run.Previous.withDefaults()
	}
	if doc.Observed == nil {
		doc.Observed = sections.FilledIn(doc)
	}
	doc.Derive()
	return doc
}
