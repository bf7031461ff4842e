package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kafvet/kafvet/cluster"
)

// readTeamConfig writes files to a new working folder, and reads team/c.yaml.
func readTeamConfig(t *testing.T, files map[string]string) (*File, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	for path, text := range files {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Read("team/c.yaml")
}

func wantEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestExtends(t *testing.T) {
	f, err := readTeamConfig(t, map[string]string{
		"org/root.yaml": `profile: development
kafka_version: "3.7"
policies: [policy]
exclude: [old/]
tiers: [{topics: ["*"], tier: standard}]
waivers: [{rule: a, reason: root}]
rules: {a: {enabled: false, severity: info, low: 1, high: 2}}
clusters:
  - {name: prod, paths: [prod], probe_controller: true, platform: msk, ` +
			`defaults: {retention.ms: 1, min.insync.replicas: 1}}
`,
		"org/first.yaml": "extends: [root.yaml]\nprofile: production\nkafka_version: '3.8'\n" +
			"waivers: [{rule: a, reason: first}]",
		"org/second.yaml": "extends: [./root.yaml]\nkafka_version: '3.9'\nwaivers: [{rule: a, reason: second}]",
		"team/c.yaml": `extends: [../org/first.yaml, ../org/second.yaml]
policies: [policy]
exclude: [tmp/]
tiers: [{topics: [logs], tier: best-effort}]
waivers: [{rule: a, reason: team}]
rules: {a: {enabled: true, high: 3}}
clusters:
  - {name: prod, probe_controller: false, command_config: c.properties, defaults: {min.insync.replicas: 2}}
`,
	})
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "profile", f.Profile, "production")
	wantEqual(t, "version", f.KafkaVersion, "3.9")
	wantEqual(t, "policies", f.Policies, []string{"org/policy", "team/policy"})
	wantEqual(t, "excludes", f.Excludes(), []Exclude{{"org", []string{"old/"}}, {"team", []string{"tmp/"}}})
	wantEqual(t, "own tier", f.TierOf(cluster.Kafka{}, &cluster.Topic{Name: "logs"}), cluster.BestEffort)
	wantEqual(t, "inherited tier", f.TierOf(cluster.Kafka{}, &cluster.Topic{Name: "orders"}), cluster.Standard)

	var waivers []string
	for _, w := range f.Waivers {
		waivers = append(waivers, fmt.Sprintf("%s:%d", w.File, w.Line))
	}
	wantEqual(t, "waivers", waivers, []string{"team/c.yaml:5", "org/second.yaml:3", "org/first.yaml:4", "org/root.yaml:6"})

	rule := f.Rules["a"]
	low, high := rule.Params["low"], rule.Params["high"]
	wantEqual(t, "rule", []any{*rule.Enabled, rule.Severity, low.Value, low.File, high.Value, high.File},
		[]any{true, Severity("info"), "1", "org/root.yaml", "3", "team/c.yaml"})

	f.Clusters[0].Keys = nil
	wantEqual(t, "clusters", f.Clusters, []Cluster{{
		File: "org/root.yaml", Line: 9, Name: "prod",
		Paths: []string{"org/prod"}, CommandConfig: "team/c.properties", Platform: "msk",
		Defaults: []Default{{"min.insync.replicas", "2", "team/c.yaml", 8}, {"retention.ms", "1", "org/root.yaml", 9}},
	}})
	wantEqual(t, "times that the text has root.yaml", strings.Count(string(f.Text), "reason: root"), 1)
}

func TestExtendsErrors(t *testing.T) {
	for _, c := range []struct{ team, org, want string }{
		{"extends: [../org.yaml]", "\nextends: [team/c.yaml]",
			"org.yaml:2: extends makes a cycle: team/c.yaml extends org.yaml extends team/c.yaml"},
		{"extends: [c.yaml]", "", "team/c.yaml:1: extends makes a cycle"},
		{"extends: [../org.yaml]", "```yaml", "org.yaml:1: found character that cannot start any token"},
		{"extends: [../org.yaml]", "\nprofile: *x", "org.yaml:2: unknown anchor; put quotes"},
		{"extends: ['https://token@example.com/a']", "", "team/c.yaml:1: an entry of extends: this is a URL"},
		{"\nextends: [gone.yaml]", "", "team/c.yaml:2: extends: team/gone.yaml: cannot read"},
		{"extends: ['']", "", "team/c.yaml:1: an entry of extends is empty"},
		{"extends: ../org.yaml", "", "team/c.yaml:1: extends must be a list"},
		{"extends: [../org.yaml]", "\nprofil: x", `org.yaml:2: unknown key "profil"`},
	} {
		_, err := readTeamConfig(t, map[string]string{"team/c.yaml": c.team, "org.yaml": c.org})
		if err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %s", c.team, err, c.want)
		}
	}
}

func TestDefaults(t *testing.T) {
	for given, want := range map[string]string{
		"retention.ms: 5, num.partitions: 3":      "num.partitions=3 retention.ms=5",
		"log.retention.hours: 2":                  "retention.ms=7200000",
		"log.retention.minutes: -1":               "retention.ms=-1",
		"log.cleanup.policy: [compact, delete]":   "cleanup.policy=compact,delete",
		"unclean.leader.election.enable: False":   "unclean.leader.election.enable=false",
		"message.max.bytes: '1024'":               "max.message.bytes=1024",
		"min.insync.replicas: 0":                  "c:2: min.insync.replicas must be at least 1",
		"default.replication.factor: 0":           "c:2: default.replication.factor must be at least 1",
		"retention.ms: 7d":                        "c:2: retention.ms must be a whole number in plain digits",
		"retention.ms: null":                      "c:2: retention.ms needs a value",
		"retention.ms: {a: 1}":                    "c:2: retention.ms must be a single value or a list",
		"cleanup.policy: compacted":               "c:2: cleanup.policy must be one of compact, delete",
		"retention.ms: 1, log.retention.hours: 1": "c:2: log.retention.hours and retention.ms are the same default; keep one",

		"min.insync.replica: 2": `c:2: unknown key "min.insync.replica" in defaults; did you mean min.insync.replicas?`,
		"replication.factor: 3": `c:2: unknown key "replication.factor" in defaults; ` +
			`did you mean default.replication.factor?`,
		"num.io.threads: 8": "c:2: num.io.threads is a broker's key that topics do not inherit, " +
			"so it has no place in defaults",
	} {
		f, err := ParseText("c", "clusters:\n- {name: a, defaults: {"+given+"}}")
		if err != nil {
			wantEqual(t, given, err.Error(), want)
			continue
		}
		var got []string
		for _, d := range f.Clusters[0].Defaults {
			got = append(got, d.Key+"="+d.Value)
		}
		wantEqual(t, given, strings.Join(got, " "), want)
	}
}

func TestClassify(t *testing.T) {
	f, err := ParseText("c", "tiers: [{topics: [logs], tier: standard}]\n"+
		"clusters: [{name: old, profile: development}, {name: plain}]")
	if err != nil {
		t.Fatal(err)
	}
	former := []cluster.FormerName{{Name: "old"}}
	docs := []*cluster.Document{
		{Name: "old", Previous: &cluster.Document{Name: "old", Topics: []cluster.Topic{{Name: "logs"}}}},
		{Name: "renamed", FormerNames: former},
		{Name: "plain", FormerNames: former},
		{Name: "merged", FormerNames: []cluster.FormerName{{Name: "old", Files: []string{"a"}}}},
	}
	f.Classify(docs)
	var profiles []cluster.Profile
	for _, doc := range docs {
		profiles = append(profiles, doc.Profile)
	}
	wantEqual(t, "profiles", profiles, []cluster.Profile{"development", "development", "production", "production"})
	wantEqual(t, "previous tier", docs[0].Previous.Topics[0].Tier, cluster.Standard)

	f.ProfileOverride = cluster.Production
	f.Classify(docs)
	wantEqual(t, "overridden", docs[0].Previous.Profile, cluster.Production)
}
