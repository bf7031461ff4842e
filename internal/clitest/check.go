package clitest

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
)

// CheckRun is a run of kafvet check or gate, with its JSON report.
type CheckRun struct {
	audit.Result
	Outcome
}

// Check runs kafvet check.
func (p Program) Check(t *testing.T, args ...string) CheckRun {
	t.Helper()
	return p.runJSON(t, "check", args)
}

// Gate runs kafvet gate.
func (p Program) Gate(t *testing.T, args ...string) CheckRun {
	t.Helper()
	return p.runJSON(t, "gate", args)
}

func (p Program) runJSON(t *testing.T, command string, args []string) CheckRun {
	t.Helper()
	c := CheckRun{Outcome: p.Run(t, append([]string{command, "-f", "json"}, args...)...)}
	if err := json.Unmarshal([]byte(c.Stdout), &c.Result); err != nil {
		t.Fatalf("%s %q: %v\n%s", command, args, err, c.Stderr)
	}
	return c
}

// Status returns how a rule ended on the first cluster.
func (c CheckRun) Status(rule string) audit.Status {
	if at := slices.IndexFunc(c.Outcomes, func(o audit.Outcome) bool { return o.ID == rule }); at >= 0 {
		return c.Outcomes[at].Status
	}
	return ""
}

// Of returns a rule's findings.
func (c CheckRun) Of(rule string) []audit.Finding {
	return slices.DeleteFunc(slices.Clone(c.Findings), func(f audit.Finding) bool { return f.Rule != rule })
}

// Want checks how rules ended.
func (c CheckRun) Want(t *testing.T, status audit.Status, rules ...string) {
	t.Helper()
	for _, rule := range rules {
		if got := c.Status(rule); got != status {
			t.Fatalf("%s is %q, want %q\n%s%s", rule, got, status, c.Stdout, c.Stderr)
		}
	}
}

// Finding returns a rule's finding about a resource, and checks that its message has each phrase.
func (c CheckRun) Finding(t *testing.T, rule, resource string, phrases ...string) audit.Finding {
	t.Helper()
	for _, f := range c.Of(rule) {
		if f.Resource.String() == resource {
			WantPhrases(t, f.Message, phrases...)
			return f
		}
	}
	t.Fatalf("no finding of %s about %s\n%s%s", rule, resource, c.Stdout, c.Stderr)
	return audit.Finding{}
}

// RulesAndResources returns each finding's rule and resource, sorted.
func RulesAndResources(findings []audit.Finding) []string {
	var list []string
	for _, f := range findings {
		list = append(list, f.Rule+" "+f.Resource.Name)
	}
	slices.Sort(list)
	return list
}

// WantSnapshotAgrees checks that the inputs and a snapshot of them give the same result.
func (p Program) WantSnapshotAgrees(t *testing.T, args ...string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "snapshot.json")
	if got := p.Run(t, append([]string{"snapshot", "--output", path}, args...)...); got.Code != 0 {
		t.Fatalf("snapshot: exit %d: %s", got.Code, got.Stderr)
	}
	source, saved := p.Check(t, args...), p.Check(t, path)
	source.Clusters[0].CollectedAt = saved.Clusters[0].CollectedAt
	// A snapshot has sections that check reads only if a rule needs them.
	unneeded := []cluster.Section{cluster.SCRAMUsers, cluster.Quotas}
	saved.Clusters[0].Observed = slices.DeleteFunc(saved.Clusters[0].Observed, func(s cluster.Section) bool {
		return slices.Contains(unneeded, s)
	})
	if diff := cmp.Diff(source.Result, saved.Result); diff != "" || source.Code != saved.Code {
		t.Errorf("exit %d and %d (-source +snapshot):\n%s", source.Code, saved.Code, diff)
	}
}
