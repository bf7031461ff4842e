package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/clitest"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

func git(t *testing.T, args ...string) {
	t.Helper()
	identity := []string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"}
	kafkatest.Run(t, "git", append(identity, args...)...)
}

// commit commits all of the working folder, and first makes it a repository if needed.
func commit(t *testing.T) {
	t.Helper()
	git(t, "init", "--quiet", "--initial-branch", "main")
	git(t, "add", "--all")
	git(t, "commit", "--quiet", "--message", "change")
}

func kafkaTopic(name string, partitions, replicas, minISR int) string {
	return fmt.Sprintf(`apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaTopic
metadata:
  name: %s
  labels:
    strimzi.io/cluster: shop
spec:
  partitions: %d
  replicas: %d
  config:
    min.insync.replicas: %d
    unclean.leader.election.enable: false
`, name, partitions, replicas, minISR)
}

// writeTopics writes topics t0, t1 and so on, of which the first few have too low a min ISR.
func writeTopics(tb testing.TB, count, violating int) {
	tb.Helper()
	for i := range count {
		text := kafkaTopic(fmt.Sprint("t", i), 6, 5, 3)
		if i < violating {
			text = kafkaTopic(fmt.Sprint("t", i), 6, 3, 1)
		}
		if err := os.WriteFile(fmt.Sprintf("t%d.yaml", i), []byte(text), 0o600); err != nil {
			tb.Fatal(err)
		}
	}
}

func wantFindings(t *testing.T, got checkRun, want ...string) {
	t.Helper()
	diff := cmp.Diff(want, clitest.RulesAndResources(got.Findings))
	if diff != "" || len(got.Unknown)+len(got.Errors) > 0 {
		t.Errorf("findings (-want +got):\n%s\nunknown: %v\nerrors: %v", diff, got.Unknown, got.Errors)
	}
}

func TestReviewReportsOnlyTheChange(t *testing.T) {
	t.Chdir(t.TempDir())
	writeTopics(t, 1000, 900)
	commit(t)
	if old := len(check(t).Findings); old != 900 {
		t.Fatalf("%d old findings, want 900", old)
	}
	git(t, "checkout", "--quiet", "-b", "change")
	must(t, os.Mkdir("moved", 0o700))
	must(t, os.Rename("t0.yaml", "moved/zero.yml"))
	writeFile(t, "t1.yaml", "# reformatted\n---\n"+strings.ReplaceAll(readFile(t, "t1.yaml"), "  ", "    "))
	commit(t)
	wantFindings(t, check(t, "--since", "main"))

	writeFile(t, "t900.yaml", kafkaTopic("t900", 6, 5, 2))
	must(t, os.Remove("t901.yaml"))
	writeFile(t, "t902.yaml", kafkaTopic("t902", 3, 5, 3))
	wantFindings(t, check(t, "--since", "main"),
		"durability-lowered t900", "partition-count-changed t902", "topic-data-loss t901")
}

func TestReviewFollowsFoldersAndSeesThemGo(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("a", 0o700))
	for _, name := range []string{"x", "y"} {
		writeFile(t, "a/"+name+".yaml", strings.Replace(kafkaTopic(name, 6, 3, 1), "strimzi.io/cluster", "team", 1))
	}
	writeFile(t, "a/server.properties", "node.id=1\nprocess.roles=broker,controller\n")
	commit(t)
	must(t, os.Rename("a", "b"))
	wantFindings(t, check(t, "--since", "HEAD"))
	must(t, os.RemoveAll("b"))
	wantFindings(t, check(t, "--since", "HEAD"), "topic-data-loss x", "topic-data-loss y")
}

func TestReviewKeepsEnvironmentsApart(t *testing.T) {
	whole, cut := kafkaTopic("orders", 12, 3, 2), kafkaTopic("orders", 3, 3, 2)
	kafka := asStrimzi([]string{
		"min.insync.replicas=2", "default.replication.factor=3", "auto.create.topics.enable=false",
	})
	for name, c := range map[string]struct {
		before, after map[string]string // "" deletes
		want          []string
	}{
		"a new environment hides no cut": {
			map[string]string{"prod/o.yaml": whole},
			map[string]string{"prod/o.yaml": cut, "dev/o.yaml": whole},
			[]string{"partition-count-changed prod/o.yaml"},
		},
		"a smaller environment is no cut": {
			map[string]string{"prod/o.yaml": whole},
			map[string]string{"dev/o.yaml": cut},
			nil,
		},
		"the environment that goes is blamed": {
			map[string]string{"k.yaml": kafka, "prod/o.yaml": whole, "dev/o.yaml": cut},
			map[string]string{"dev/o.yaml": ""},
			[]string{"topic-data-loss dev/o.yaml"},
		},
		"a topic leaves its cluster": {
			map[string]string{"prod/k.yaml": kafka, "dev/k.yaml": kafka, "prod/o.yaml": whole},
			map[string]string{"prod/o.yaml": "", "dev/o.yaml": whole},
			[]string{"topic-data-loss prod/o.yaml"},
		},
		"a cluster goes": {
			map[string]string{"k.yaml": kafka},
			map[string]string{"k.yaml": ""},
			[]string{"cluster-data-loss k.yaml", "topic-data-loss "},
		},
		"a .gitignore hides nothing that is tracked": {
			map[string]string{"prod/o.yaml": whole},
			map[string]string{"prod/o.yaml": cut, ".gitignore": "prod/"},
			[]string{"partition-count-changed prod/o.yaml"},
		},
		"a typo is no deletion": {map[string]string{"o.yaml": whole}, map[string]string{"o.yaml": whole + " x: ["}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			applyFiles(t, c.before)
			commit(t)
			applyFiles(t, c.after)
			var got []string
			for _, f := range check(t, "--since", "HEAD").Findings {
				var at audit.Location
				if f.Location != nil {
					at = *f.Location
				}
				got = append(got, f.Rule+" "+at.File)
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

// applyFiles writes each file, or deletes it if its text is empty.
func applyFiles(t *testing.T, files map[string]string) {
	t.Helper()
	for path, text := range files {
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		writeFile(t, path, text)
		if text == "" {
			must(t, os.Remove(path))
		}
	}
}

func TestReviewFollowsLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	applyFiles(t, map[string]string{"real/o.yaml": kafkaTopic("orders", 12, 3, 2)})
	must(t, os.Symlink("real", "link"))
	commit(t)
	writeFile(t, "real/o.yaml", kafkaTopic("orders", 3, 3, 2))
	wantFindings(t, check(t, "--since", "HEAD", "link"), "partition-count-changed orders")
}

func TestReviewLaysADefaultOverTheRunningCluster(t *testing.T) {
	live := liveExample(t, "topics: [{name: orders, config: {}}]")
	snapshot := writeFile(t, filepath.Join(t.TempDir(), "live.json"), live)
	t.Chdir(t.TempDir())
	const file = "node.id=1\nprocess.roles=broker,controller\nmin.insync.replicas=%d\n"
	writeFile(t, "server.properties", fmt.Sprintf(file, 2))
	commit(t)
	writeFile(t, "server.properties", fmt.Sprintf(file, 1))
	got := check(t, "--since", "HEAD", ".", snapshot)
	at := slices.IndexFunc(got.Findings, func(f audit.Finding) bool {
		return f.Rule == "durability-lowered" && f.Resource.Name == "orders"
	})
	if at < 0 || *got.Findings[at].Location != (audit.Location{File: "server.properties", Line: 3}) {
		t.Errorf("want durability-lowered for orders at server.properties:3, got %+v", got.Findings)
	}
}

func TestReviewInAShallowCloneSaysHowToFetch(t *testing.T) {
	origin := t.TempDir()
	t.Chdir(origin)
	writeTopics(t, 1, 0)
	commit(t)
	git(t, "checkout", "--quiet", "-b", "change")
	writeTopics(t, 2, 0)
	commit(t)
	t.Chdir(t.TempDir())
	git(t, "clone", "--quiet", "--depth", "1", "file://"+origin, ".")
	got := kafvet(t, "check", "--since", "origin/main")
	if got.Code != 2 || !strings.Contains(got.Stderr, "git fetch --unshallow origin") {
		t.Fatalf("exit %d: %s", got.Code, got.Stderr)
	}
	git(t, "fetch", "--quiet", "--unshallow", "origin", "+refs/heads/*:refs/remotes/origin/*")
	wantFindings(t, check(t, "--since", "origin/main"))
}

func BenchmarkCheck3000TopicFiles(b *testing.B) {
	b.Chdir(b.TempDir())
	writeTopics(b, 3000, 900)
	for b.Loop() {
		if got := kafvet(b, "check"); got.Code != 1 {
			b.Fatalf("exit %d: %s", got.Code, got.Stderr)
		}
	}
}
