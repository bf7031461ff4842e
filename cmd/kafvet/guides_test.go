package main

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/open-policy-agent/opa/v1/rego"

	"github.com/kafvet/kafvet/audit"
)

// The page's rule and its test, saved in an empty folder, are all that a user needs.
func TestDocsLeadToATestedRule(t *testing.T) {
	page := readFile(t, "../../docs/writing-rules.md")
	blocks := regexp.MustCompile("(?s)```rego\n(.*?)```").FindAllStringSubmatch(page, -1)
	snapshot, err := filepath.Abs("../../examples/custom-rule/snapshot.json")
	must(t, err)
	t.Chdir(t.TempDir())
	packageLine := regexp.MustCompile(`(?m)^package kafvet\.rules\.(payment_retention\w*)$`)
	for _, block := range blocks {
		if name := packageLine.FindStringSubmatch(block[1]); name != nil {
			writeFile(t, "policy/"+name[1]+".rego", block[1])
		}
	}
	if got := kafvet(t, "test", "policy"); got != (outcome{Stdout: "tests: 1 passed, 0 failed\n"}) {
		t.Errorf("kafvet test policy: %+v", got)
	}
	writeFile(t, configName, "policies: [policy]")
	check(t, snapshot).Want(t, audit.Failed, "payment-retention")
}

func TestDocumentIsInputToPlainOPA(t *testing.T) {
	var input any
	must(t, json.Unmarshal([]byte(kafvet(t, "snapshot", "../../examples/custom-rule/snapshot.json").Stdout), &input))
	policy := rego.Load([]string{"../../examples/plain-opa"}, nil)
	results, err := rego.New(rego.Query("data.main.deny"), policy, rego.Input(input)).Eval(t.Context())
	must(t, err)
	want := []any{
		"shop: topic payments.captured does not set its own retention.ms",
		"shop: topic search.queries does not set its own retention.ms",
	}
	if diff := cmp.Diff(want, results[0].Expressions[0].Value); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
