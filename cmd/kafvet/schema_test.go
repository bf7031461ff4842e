package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/clitest"
)

//go:generate go run ./internal/schemagen ../..

// schemas are those of docs/schema, by format.
type schemas map[string]*jsonschema.Schema

func loadSchemas(t *testing.T) schemas {
	t.Helper()
	compiler, all := jsonschema.NewCompiler(), schemas{}
	compiler.AssertFormat()
	for _, path := range mustGlob(t, "../../docs/schema", "*.schema.json") {
		schema, err := compiler.Compile(path)
		must(t, err)
		all[strings.TrimSuffix(filepath.Base(path), ".schema.json")] = schema
	}
	return all
}

func (s schemas) validate(t *testing.T, format, text string) error {
	t.Helper()
	if format == "config" {
		text = yamlAsJSON(t, text)
	}
	return s[format].Validate(parseObject(t, text))
}

func (s schemas) wantValid(t *testing.T, format, name, text string) {
	t.Helper()
	if err := s.validate(t, format, text); err != nil {
		t.Errorf("%s: %.2000s", name, err.Error())
	}
}

// yamlAsJSON returns YAML as JSON. An editor reads YAML 1.2, in which a date is text.
func yamlAsJSON(t *testing.T, text string) string {
	t.Helper()
	value := object{}
	must(t, yaml.Unmarshal([]byte(regexp.MustCompile(`: (\d{4}-\d\d-\d\d)`).ReplaceAllString(text, `: "$1"`)), &value))
	data, err := json.Marshal(value)
	must(t, err)
	return string(data)
}

// wantOutputs checks the report, the snapshot and any baseline of a run.
func (s schemas) wantOutputs(t *testing.T, args ...string) {
	t.Helper()
	dir, name := t.TempDir(), strings.Join(args, " ")
	baselinePath := filepath.Join(dir, "baseline.json")
	got := check(t, append(args, "--write-baseline", baselinePath)...)
	s.wantValid(t, "report", name, got.Stdout)
	if got.Code != 2 {
		s.wantValid(t, "baseline", name, readFile(t, baselinePath))
	}
	if snapshot := kafvet(t, append([]string{"snapshot"}, args...)...); snapshot.Stdout != "" || got.Code != 2 {
		s.wantValid(t, "snapshot", name, snapshot.Stdout)
	}
}

func TestKeptFilesFitTheSchemas(t *testing.T) {
	all := loadSchemas(t)
	forEachKeptRelease(t, func(t *testing.T, dir string) {
		t.Helper()
		for pattern, format := range map[string]string{
			"*.snapshot.json": "snapshot", "*.report.json": "report", "gate.json": "report", "baseline.json": "baseline",
		} {
			for _, path := range mustGlob(t, dir, pattern) {
				all.wantValid(t, format, filepath.Base(path), readFile(t, path))
			}
		}
		all.wantValid(t, "config", configName, readFile(t, configName))
	})
}

func TestOutputsOfKeptInputsFitTheSchemas(t *testing.T) {
	all := loadSchemas(t)
	forEachKeptRelease(t, func(t *testing.T, dir string) {
		t.Helper()
		all.wantOutputs(t, ".")
		all.wantOutputs(t, append(mustGlob(t, dir, "*.snapshot.json"), "nowhere")...)
		all.wantValid(t, "report", "gate", gate(t, "saved", "--stop", "2").Stdout)
		all.wantValid(t, "report", "gate with no node", gate(t, "saved").Stdout)
	})
}

func TestOutputsFitTheSchemas(t *testing.T) {
	t.Parallel()
	all := loadSchemas(t)
	t.Run("saved output", func(t *testing.T) {
		for _, path := range mustGlob(t, "testdata/captures", "4*/*.txt") {
			all.wantOutputs(t, path)
		}
	})
	t.Run("live", func(t *testing.T) {
		_, bootstrap := fakeCluster(t, "orders")
		all.wantOutputs(t, "-b", bootstrap, "--sample", "100ms", "--probe-controller")
		closed := clitest.ClosedAddress(t)
		all.wantOutputs(t, "-b", closed, "--timeout", "200ms", "../../examples/healthy")
		all.wantOutputs(t, "-b", closed, "--timeout", "200ms")
	})
	t.Run("no input", func(t *testing.T) { all.wantOutputs(t, t.TempDir()) })
	t.Run("rules", func(t *testing.T) {
		auditor, err := audit.New(nil)
		must(t, err)
		for _, rule := range auditor.Rules() {
			t.Run(rule.ID, func(t *testing.T) {
				all.wantValid(t, "report", "the report", runExample(t, rule.Bad).Stdout)
				all.wantValid(t, "config", "the config", rule.Bad[configName])
			})
		}
	})
}

func TestSchemasRefuseDamagedOutputs(t *testing.T) {
	all := loadSchemas(t)
	for _, c := range []struct{ format, file, from, to string }{
		{"snapshot", "live.snapshot.json", `"schema_version": 1`, `"schema_version": 2`},
		{"snapshot", "live.snapshot.json", `"cause": "unreadable"`, `"cause": "unread"`},
		{"snapshot", "live.snapshot.json", `"broker_count": 3`, `"brokers": 3`},
		{"snapshot", "live.snapshot.json", `"elr": true,`, ``},
		{"report", "gate.json", `"severity": "error"`, `"severity": "fatal"`},
		{"report", "gate.json", `"status": "fail"`, `"status": false`},
		{"baseline", "baseline.json", `"severity":"error"`, `"severity":"fatal"`},
		{"baseline", "baseline.json", `"cluster":"files",`, ``},
	} {
		if all.validate(t, c.format, strings.Replace(readFile(t, "testdata/kept/1-first/"+c.file), c.from, c.to, 1)) == nil {
			t.Errorf("%s is valid with %q for %q", c.file, c.to, c.from)
		}
	}
}

func TestConfigSchemaAgreesWithTheProgram(t *testing.T) {
	all := loadSchemas(t)
	for valid, configs := range map[bool][]string{
		true: {
			"{}",
			"kafka_version: 4.1",
			"kafka_version: '3.9.2'",
			"tiers:\nrules:\nwaivers:",
			"rules: {min-isr: {min_isr: 3}}",
			"rules: {min-isr: {controls: [RISK-12]}}",
			"clusters: [{name: a, platform: aiven}]",
			"waivers: [{rule: min-isr, reason: r, resource: 1, expires: 2027-06-30}]",
			"rules: {consumer-lag: {overrides: [{groups: [a], days: [sun], " +
				"hours: '22:00-06:00', timezone: UTC, max_seconds: 1}]}}",
		},
		false: {
			"version: 2",
			"profil: production",
			"profile: prod",
			"kafka_version: latest",
			"policies: policy",
			"tiers: [{topics: [a]}]",
			"tiers: [{topics: [a], tier: gold}]",
			"rules: {min-isr: {severity: fatal}}",
			"rules: {min-isr: {enabled: maybe}}",
			"rules: {min-isr: {min_irs: 3}}",
			"rules: {min-isr: {min_isr: two}}",
			"rules: {consumer-lag: {overrides: [{groups: [a], max_second: 1}]}}",
			"rules: {consumer-lag: {overrides: [{days: [sun], max_seconds: 1}]}}",
			"waivers: [{rule: min-isr}]",
			"waivers: [{rule: min-isr, reason: r, expires: soon}]",
			"waivers: [{rule: min-isr, reason: r, topic: a}]",
			"clusters: [{paths: [a]}]",
			"clusters: [{name: a, platform: azure}]",
			"clusters: [{name: a, bootstrap: 'k:1'}]",
		},
	} {
		for _, text := range configs {
			got := kafvet(t, "rules", "--config", writeFile(t, filepath.Join(t.TempDir(), configName), text))
			if err := all.validate(t, "config", text); (err == nil) != valid || (got.Code == 0) != valid {
				t.Errorf("%s: want valid to be %t; the schema says %v, and kafvet %q", text, valid, err, got.Stderr)
			}
		}
	}
}

func TestShownConfigsFitTheSchema(t *testing.T) {
	all := loadSchemas(t)
	for _, path := range mustGlob(t, "../../examples", "*/*kafvet.yaml") {
		all.wantValid(t, "config", path, readFile(t, path))
	}
	_, shown, _ := strings.Cut(readFile(t, "../../docs/config.md"), "```yaml\n")
	shown, _, _ = strings.Cut(shown, "```")
	wantPhrases(t, shown, "clusters:")
	all.wantValid(t, "config", "docs/config.md", shown)

	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("../../examples/healthy")))
	t.Chdir(dir)
	kafvet(t, "init")
	all.wantValid(t, "config", "what init writes", readFile(t, configName))
}
