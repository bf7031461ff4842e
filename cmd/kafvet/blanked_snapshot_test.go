//go:build e2e

package main

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/config"
	"github.com/kafvet/kafvet/internal/sections"
	"github.com/kafvet/kafvet/loader"
	"github.com/kafvet/kafvet/policies"
)

// absentWhenHealthy lists the fields whose absence describes a different, valid cluster, which may well pass. Each has
// its reason. A path that starts with a rule's id applies only to that rule.
var absentWhenHealthy = map[string]string{
	"kafka/elr":                   "absent is false, as on every cluster from before 4.1",
	"groups/window/rebalancing":   "absent is false: some look found the group settled",
	"logging/appenders":           "a config may write to the console alone",
	"logging/stanzas":             "logrotate's file may have no stanza about Kafka's files",
	"topic-owner topics/declared": "the rule is about the topics that files declare",
	"replica-skew nodes/state":    "a broker with no state and no replicas has a file, and has not been started",
}

// Each rule's bad example is saved as a snapshot, and then each field is removed in turn, from one object that has it
// or from all. The rule must still fail or be unknown, or else kafvet must refuse the snapshot.
func TestBlankedSnapshotNeverPasses(t *testing.T) {
	auditor, err := audit.New(nil)
	must(t, err)
	rules := auditor.Rules()
	for _, rule := range rules {
		if slices.Contains(rule.Needs, sections.Previous) { // a snapshot holds no change
			continue
		}
		if rule.ID == "waiver-unused" { // a waiver accepts an unknown too, and so counts as used
			continue
		}
		t.Run(rule.ID, func(t *testing.T) {
			t.Parallel()
			args, gateArgs := writeExample(t, rule.Bad)
			var snapshot map[string]any
			decoder := json.NewDecoder(strings.NewReader(kafvet(t, append([]string{"snapshot"}, args...)...).Stdout))
			decoder.UseNumber()
			must(t, decoder.Decode(&snapshot))
			owners := map[string][]map[string]any{}
			gatherFields(snapshot, "", regoSourceOf(t, rule), owners)

			statuses := singleRuleJudge(t, rules, rule, args[1], gateArgs)
			if got := statuses(snapshot); !slices.Contains(got, audit.Failed) {
				t.Fatalf("the whole snapshot gives %v", got)
			}
			random := rand.New(rand.NewPCG(1, 1))
			for _, path := range slices.Sorted(maps.Keys(owners)) {
				if absentWhenHealthy[path] != "" || absentWhenHealthy[rule.ID+" "+path] != "" {
					continue
				}
				all, key := owners[path], path[strings.LastIndex(path, "/")+1:]
				trials := [][]map[string]any{{all[random.IntN(len(all))]}}
				if len(all) > 1 {
					trials = append(trials, all)
				}
				for _, from := range trials {
					restore := removeField(from, key)
					got := statuses(snapshot)
					restore()
					if len(got) > 0 && !slices.Contains(got, audit.Failed) && !slices.Contains(got, audit.Undecided) {
						t.Errorf("without %s (%d of %d) it is %v", path, len(from), len(all), got)
						break
					}
				}
			}
		})
	}
}

// regoSourceOf returns the Rego that a rule can reach.
func regoSourceOf(t *testing.T, rule audit.Rule) string {
	t.Helper()
	paths, err := fs.Glob(policies.FS, "lib/*.rego")
	must(t, err)
	var source []byte
	for _, path := range append(paths, "rules/"+strings.ReplaceAll(rule.ID, "-", "_")+".rego") {
		if !strings.HasSuffix(path, "_test.rego") {
			text, err := policies.FS.ReadFile(path)
			must(t, err)
			source = append(source, text...)
		}
	}
	return string(source)
}

// gatherFields notes, by path, the objects that have each field. To keep the
// test quick, it drops the hundreds of defaults that the source does not name.
func gatherFields(value any, path, source string, owners map[string][]map[string]any) {
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			gatherFields(item, path, source, owners)
		}
	case map[string]any:
		for values, origins := range map[string]string{"config": "origins", "topic_defaults": "topic_default_origins"} {
			settings, _ := v[values].(map[string]any)
			places, _ := v[origins].(map[string]any)
			for key, origin := range places {
				if origin.(map[string]any)["source"] == "default" && !strings.Contains(source, key) {
					delete(settings, key)
					delete(places, key)
				}
			}
		}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			field := strings.TrimPrefix(path+"/"+key, "/clusters/")
			if strings.HasSuffix(path, "origins") && !strings.Contains(source, key) {
				continue
			}
			owners[field] = append(owners[field], v)
			gatherFields(v[key], field, source, owners)
		}
	}
}

func removeField(from []map[string]any, key string) (restore func()) {
	values := make([]any, len(from))
	for i, owner := range from {
		values[i] = owner[key]
		delete(owner, key)
	}
	return func() {
		for i, owner := range from {
			owner[key] = values[i]
		}
	}
}

// singleRuleJudge returns a function that runs one rule on a snapshot, and returns its status in each cluster. The
// function returns nothing if the run would exit 2.
func singleRuleJudge(
	t *testing.T, rules []audit.Rule, rule audit.Rule, configPath string, gateArgs []string,
) func(snapshot any) []audit.Status {
	t.Helper()
	cfg, err := config.Read(configPath)
	must(t, err)
	tuned := map[string]config.Rule{}
	for _, other := range rules {
		tuned[other.ID] = config.Rule{Enabled: new(false)}
	}
	tuned[rule.ID] = cfg.Rules[rule.ID]
	cfg.Rules = tuned
	auditor, err := audit.New(cfg)
	must(t, err)
	var stop nodeIDs
	if len(gateArgs) > 0 {
		must(t, stop.Set(gateArgs[1]))
	}
	return func(snapshot any) (statuses []audit.Status) {
		text, err := json.Marshal(snapshot)
		must(t, err)
		src := source{options: loader.Options{Config: cfg, Paths: []string{"-"}, Stdin: bytes.NewReader(text)}}
		docs, inputErrs := src.load(t.Context())
		if len(inputErrs) > 0 {
			return nil
		}
		var result *audit.Result
		switch {
		case slices.Contains(gateArgs, "--retire"):
			result = auditor.Gate(docs[0], nil).JudgeRetirement(t.Context(), stop)
		case slices.Contains(rule.Needs, "gate"):
			result = auditor.Gate(docs[0], nil).Judge(t.Context(), stop)
		default:
			result = auditor.Check(t.Context(), docs)
		}
		for _, outcome := range result.Outcomes {
			if outcome.ID == rule.ID && len(result.Errors) == 0 {
				statuses = append(statuses, outcome.Status)
			}
		}
		return statuses
	}
}
