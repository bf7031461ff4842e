package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kafvet/kafvet/internal/clitest"
)

// randomInputs returns the files of a small cluster with faults, saved in any of the ways that people do.
func randomInputs(r *rand.Rand) map[string]string {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	save := func(lines []string) string {
		end := pick("\n", "\r\n")
		return strings.Join(slices.DeleteFunc(lines, func(l string) bool { return l == "" }), end) + pick(end, "")
	}
	separator := pick("=", " = ", ": ", " ")
	setting := func(key string, values ...string) string { return pick("", key+separator+pick(values...)) }
	settings := []string{
		setting("min.insync.replicas", "1", "2", "3"), setting("default.replication.factor", "1", "2", "3"),
		setting("unclean.leader.election.enable", "true", "false"), setting("offsets.topic.replication.factor", "1", "3"),
		setting("log.retention.hour", "1", "168", "720"), setting("auto.create.topics.enable", "true"),
		setting("ssl.key.password", "hunter2"), "# Z\xfcrich", "log.dirs=/srv/kafka",
	}
	r.Shuffle(len(settings), func(i, j int) { settings[i], settings[j] = settings[j], settings[i] })
	files := map[string]string{}
	for id := range 2 + r.IntN(3) {
		name := fmt.Sprintf("%s%d.properties", pick("node", "nœud ", `a"b`), id)
		files[name] = save(append([]string{fmt.Sprint("broker.id=", id), "zookeeper.connect=zk:2181"}, settings...))
	}
	var topics []string
	for i := range r.IntN(4) {
		topics = append(topics, "---", "apiVersion: kafka.strimzi.io/v1beta2", "kind: KafkaTopic",
			fmt.Sprintf("metadata: {name: t%d}", i), "spec:", "  partitions: 1", "  replicas: "+pick("2", "3", "3"),
			pick("", "  config:", "  config: {min.insync.replicas: '1'}", "  config: {unclean.leader.election.enable: true}"))
	}
	files["topics.yaml"] = save(topics)
	return files
}

// chdirToFiles writes the files to a new folder, and makes that the working folder.
func chdirToFiles(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		writeFile(t, name, text)
	}
}

func TestFixTwiceEqualsOnceAndAddsNoFinding(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			chdirToFiles(t, randomInputs(rand.New(rand.NewPCG(seed, 1))))
			before := check(t)
			got := kafvet(t, "fix")
			if got.Code != 0 || strings.Contains(got.Stdout+got.Stderr, "hunter2") {
				t.Fatalf("%+v", got)
			}
			clitest.ApplyPatch(t, got.Stdout)
			if again := kafvet(t, "fix"); again.Stdout != "" {
				t.Errorf("a second run edits more:\n%s", again.Stdout)
			}
			after := check(t)
			clitest.WantNoNewFinding(t, before, after)
			if got.Stdout != "" && len(after.Findings) >= len(before.Findings) {
				t.Errorf("no finding is gone after:\n%s", got.Stdout)
			}
		})
	}
}

// Each fix is applied by itself, as a reader of SARIF would.
func TestSARIFFixesMendTheirFindings(t *testing.T) {
	files := map[string]string{"t.yaml": "\ufeff{apiVersion: kafka.strimzi.io/v1beta2, kind: KafkaTopic, metadata: " +
		"{name: t, annotations: {a: 🙂}}, " +
		"spec: {replicas: 3, config: {min.insync.replicas: 2, unclean.leader.election.enable: true}}}"}
	for id := range 3 {
		text := fmt.Sprintf("broker.id=%d\r\nzookeeper.connect=zk:2181\r\nnum.io.thread=8\r\n", id)
		files[fmt.Sprintf("%d.properties", id)] = text
	}
	chdirToFiles(t, files)
	before := check(t)
	var report sarif.Report
	must(t, json.Unmarshal([]byte(kafvet(t, "check", "-f", "sarif").Stdout), &report))
	must(t, report.Validate())
	fixed := map[string]bool{}
	for _, run := range report.Runs {
		for _, result := range run.Results {
			if len(result.Fixes) == 0 || fixed[*result.RuleID] {
				continue
			}
			fixed[*result.RuleID] = true
			for name, text := range files {
				writeFile(t, name, text)
			}
			for _, change := range result.Fixes[0].ArtifactChanges {
				name := *change.ArtifactLocation.URI
				writeFile(t, name, applyReplacements(files[name], change.Replacements))
			}
			after := check(t)
			clitest.WantNoNewFinding(t, before, after)
			for _, f := range after.Findings {
				if f.Fingerprint+":1" == result.PartialFingerprints["primaryLocationLineHash"] {
					t.Errorf("its fix leaves %s", f.Rule)
				}
			}
		}
	}
	want := []string{
		"auto-create-topics", "config-ignored", "min-isr-default", "replication-factor-default", "unclean-election",
	}
	if got := slices.Sorted(maps.Keys(fixed)); !slices.Equal(got, want) {
		t.Errorf("fixes for %v, want %v", got, want)
	}
}

func applyReplacements(text string, replacements []*sarif.Replacement) string {
	body := strings.TrimPrefix(text, "\ufeff")
	lines := strings.SplitAfter(body, "\n")
	for _, r := range slices.Backward(replacements) {
		region := r.DeletedRegion
		units := utf16.Encode([]rune(lines[*region.StartLine-1]))
		lines[*region.StartLine-1] = string(utf16.Decode(units[:*region.StartColumn-1])) + *r.InsertedContent.Text +
			string(utf16.Decode(units[*region.EndColumn-1:]))
	}
	return strings.TrimSuffix(text, body) + strings.Join(lines, "")
}

const uncleanNode = "broker.id=1\nzookeeper.connect=zk:2181\nunclean.leader.election.enable=true\n"

func TestFixKeepsLinksAndModes(t *testing.T) {
	for _, flag := range []string{"--write", "--write=false"} {
		chdirToFiles(t, map[string]string{"shared/node.txt": uncleanNode})
		must(t, os.Chmod("shared/node.txt", 0o666))
		must(t, os.Symlink(filepath.Join("shared", "node.txt"), "server.properties"))
		clitest.ApplyPatch(t, kafvet(t, "fix", flag).Stdout)
		wantPhrases(t, readFile(t, "shared/node.txt"), "unclean.leader.election.enable=false")
		if _, err := os.Readlink("server.properties"); err != nil {
			t.Errorf("%s: the link is gone: %v", flag, err)
		}
		if info, err := os.Stat("shared/node.txt"); flag == "--write" && (err != nil || info.Mode().Perm() != 0o666) {
			t.Errorf("the file is now %v, %v", info, err)
		}
	}
}

func TestFixCountsTheTopicsOfARunningCluster(t *testing.T) {
	kafka, err := kfake.NewCluster(kfake.NumBrokers(3))
	must(t, err)
	t.Cleanup(kafka.Close)
	client, err := kgo.NewClient(kgo.SeedBrokers(kafka.ListenAddrs()...))
	must(t, err)
	t.Cleanup(client.Close)
	_, err = kadm.NewClient(client).CreateTopic(t.Context(), 1, 2, nil, "pair")
	must(t, err)

	chdirToFiles(t, map[string]string{"server.properties": uncleanNode + "default.replication.factor=3\n"})
	wantPhrases(t, kafvet(t, "fix").Stdout, "+min.insync.replicas=2")
	got := kafvet(t, "fix", "-b", kafka.ListenAddrs()[0])
	wantPhrases(t, got.Stderr, "for topic pair, on the running cluster, with min ISR 2 there is no replica to spare")
	wantPhrases(t, got.Stdout, "+unclean.leader.election.enable=false")
	if got.Code != 0 || strings.Contains(got.Stdout, "min.insync") {
		t.Errorf("%+v", got)
	}
}

func TestFixWritesNothingIfTheClusterCannotBeRead(t *testing.T) {
	chdirToFiles(t, map[string]string{"server.properties": uncleanNode})
	got := kafvet(t, "fix", "--write", "-b", clitest.ClosedAddress(t), "--timeout", "1s")
	if got.Code != 2 || readFile(t, "server.properties") != uncleanNode {
		t.Errorf("%+v", got)
	}
}

func BenchmarkFixTopics(b *testing.B) {
	var topics strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&topics, "---\napiVersion: kafka.strimzi.io/v1beta2\nkind: KafkaTopic\nmetadata: {name: t%d}\n"+
			"spec:\n  replicas: %d\n  config:\n    min.insync.replicas: 1\n", i, 2+i%2)
	}
	path := filepath.Join(b.TempDir(), "topics.yaml")
	if err := os.WriteFile(path, []byte(topics.String()), 0o600); err != nil {
		b.Fatal(err)
	}
	for _, command := range []string{"check", "fix"} {
		b.Run(command, func(b *testing.B) {
			for b.Loop() {
				got := kafvet(b, command, path)
				if n := strings.Count(got.Stdout, "+    min.insync.replicas: 2"); command == "fix" && n != 1500 {
					b.Fatalf("%d edits: %s", n, got.Stderr)
				}
			}
		})
	}
}
