package clitest

import (
	"strings"
	"testing"

	"github.com/kafvet/kafvet/internal/kafkatest"
)

// ApplyPatch runs git apply in the working folder. The patch may be empty.
func ApplyPatch(t *testing.T, patch string) {
	t.Helper()
	git := kafkatest.Command(t, "git", "apply", "--allow-empty")
	git.Stdin = strings.NewReader(patch)
	if out, err := git.CombinedOutput(); err != nil {
		t.Fatalf("git apply: %v\n%s\n%s", err, out, patch)
	}
}

// WantNoNewFinding checks that a later check has no new finding and no higher exit code than an earlier one.
func WantNoNewFinding(t *testing.T, before, after CheckRun) {
	t.Helper()
	known := map[string]bool{}
	for _, f := range before.Findings {
		known[f.Fingerprint] = true
	}
	for _, f := range after.Findings {
		if !known[f.Fingerprint] {
			t.Errorf("a new finding of %s on %s: %s", f.Rule, f.Resource, f.Message)
		}
	}
	if after.Code > before.Code {
		t.Errorf("exit code %d, and %d before: %s", after.Code, before.Code, after.Stderr)
	}
}
