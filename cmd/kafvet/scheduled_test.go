package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/kafvet/kafvet/internal/clitest"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

const scheduled = "../../examples/scheduled/"

var exampleFleet = []string{"prod-eu", "prod-us", "staging"}

// job is what the tests need of a Job's spec.
type job struct {
	Completions int
	Deadline    int `yaml:"activeDeadlineSeconds"`
	Template    struct {
		Spec struct {
			Security struct {
				NonRoot bool `yaml:"runAsNonRoot"`
			} `yaml:"securityContext"`
			Containers []struct {
				Command, Args []string
				Env           []struct{ Name, Value string }
				Security      struct {
					ReadOnly bool `yaml:"readOnlyRootFilesystem"`
				} `yaml:"securityContext"`
				Mounts []struct {
					Name string
					Path string `yaml:"mountPath"`
				} `yaml:"volumeMounts"`
			}
		}
	}
}

// writeFleetConfig writes the example's config to a folder, with fake brokers for each cluster and no controllers.
func writeFleetConfig(t *testing.T, dir string) {
	t.Helper()
	if got := kafvet(t, "rules", "--config", scheduled+"kafvet.yaml"); got.Code != 0 {
		t.Fatal(got.Stderr)
	}
	controllerLine := regexp.MustCompile(`(?m)^ *(bootstrap_controller|controller_config):.*\n`)
	text := controllerLine.ReplaceAllString(readFile(t, scheduled+"kafvet.yaml"), "")
	text = regexp.MustCompile(`bootstrap_server: .*`).ReplaceAllStringFunc(text, func(string) string {
		_, bootstrap := fakeCluster(t, "orders")
		return "bootstrap_server: " + bootstrap
	})
	writeFile(t, filepath.Join(dir, "kafvet.yaml"), text)
	writeFile(t, filepath.Join(dir, "clusters.txt"), readFile(t, scheduled+"clusters.txt"))
}

// fakePod lays out a Job's volumes under a root folder. It returns that folder, and a function that runs the
// container's command there. The kafvet on the PATH is this test binary.
func fakePod(t *testing.T, j job) (root string, run func(env ...string) outcome) {
	t.Helper()
	kafkatest.Need(t, "bash")
	root, container := t.TempDir(), j.Template.Spec.Containers[0]
	if j.Deadline == 0 || !j.Template.Spec.Security.NonRoot || !container.Security.ReadOnly {
		t.Error("the Job needs a deadline, a user that is not root, and a read-only root")
	}
	for _, mount := range container.Mounts {
		switch mount.Name {
		case "config":
			writeFleetConfig(t, root+mount.Path)
		case "credentials":
			for _, name := range exampleFleet {
				writeFile(t, filepath.Join(root, mount.Path, name+".properties"), "security.protocol=PLAINTEXT\n")
			}
		}
	}
	return root, func(env ...string) outcome {
		var own []string
		for _, v := range container.Env {
			own = append(own, v.Name+"="+regexp.MustCompile(`^/`).ReplaceAllLiteralString(v.Value, root+"/"))
		}
		cmd := exec.CommandContext(t.Context(), scheduled+container.Command[0], container.Args...)
		return execute(t, cmd, append(own, env...))
	}
}

func execute(t *testing.T, cmd *exec.Cmd, env []string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Env = append(os.Environ(), env...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return outcome{Code: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
}

// wantEvidence checks that the folders which match a pattern have each cluster once, in a snapshot and on a page.
func wantEvidence(t *testing.T, pattern string) {
	t.Helper()
	dirs, err := filepath.Glob(pattern)
	must(t, err)
	var names []string
	for _, dir := range dirs {
		for _, name := range clusterNames(check(t, filepath.Join(dir, "snapshot.json"))) {
			names = append(names, name)
			wantPhrases(t, readFile(t, filepath.Join(dir, "report.html")), "Cluster "+name, "RISK-7", "SOC2:A1.2")
			wantPhrases(t, readFile(t, filepath.Join(dir, "report.json")), `"RISK-7"`, `"policy_digest": "sha256:`)
		}
	}
	if diff := cmp.Diff(exampleFleet, slices.Sorted(slices.Values(names))); diff != "" {
		t.Errorf("the clusters in %s (-want +got):\n%s", dirs, diff)
	}
}

func TestCronJob(t *testing.T) {
	var cron struct {
		Spec struct {
			Job struct{ Spec job } `yaml:"jobTemplate"`
		}
	}
	must(t, yaml.Unmarshal([]byte(readFile(t, scheduled+"cronjob.yaml")), &cron))
	root, run := fakePod(t, cron.Spec.Job.Spec)
	if got := run(); got.Code != 0 {
		t.Fatalf("%+v", got)
	}
	wantEvidence(t, root+"/evidence/*-fleet")
	metrics := root + "/evidence/metrics/kafvet-fleet.prom"
	wantPhrases(t, readFile(t, metrics), `kafvet_cluster_complete{cluster="staging"} 1`)

	// The next run tells what changed: here, that the last one saw a topic which is gone.
	last := root + "/evidence/last/fleet.json"
	writeFile(t, last, strings.Replace(readFile(t, last), `"name": "orders"`, `"name": "refunds"`, 1))
	if got := run(); got.Code != 0 {
		t.Fatalf("%+v", got)
	}
	pages, err := filepath.Glob(root + "/evidence/*-fleet/changes.html")
	if len(pages) != 1 {
		t.Fatal(pages, err)
	}
	wantPhrases(t, readFile(t, pages[0]),
		"<li>- topic refunds", "topic-data-loss", "No topic, setting, node or ACL has changed.")
	whole := readFile(t, last)

	config := root + "/etc/kafvet/config/kafvet.yaml"
	withDead := fmt.Sprintf("clusters:\n  - {name: dead, bootstrap_server: %q}\n", clitest.ClosedAddress(t))
	writeFile(t, config, strings.Replace(readFile(t, config), "clusters:\n", withDead, 1))
	if got := run(); got.Code != 2 {
		t.Errorf("with a dead cluster: %+v", got)
	}
	if readFile(t, last) != whole {
		t.Error("an audit that lacks a cluster took the place of the last whole one")
	}
	wantPhrases(t, readFile(t, metrics),
		`kafvet_cluster_complete{cluster="dead"} 0`, `kafvet_cluster_complete{cluster="staging"} 1`)
}

func TestShardedJob(t *testing.T) {
	var sharded struct{ Spec job }
	must(t, yaml.Unmarshal([]byte(readFile(t, scheduled+"sharded-job.yaml")), &sharded))
	root, run := fakePod(t, sharded.Spec)
	for index := range sharded.Spec.Completions {
		if got := run(fmt.Sprint("JOB_COMPLETION_INDEX=", index)); got.Code != 0 {
			t.Fatalf("shard %d: %+v", index, got)
		}
	}
	wantEvidence(t, root+"/evidence/*-shard-*")

	if got := run("JOB_COMPLETION_INDEX=3", "SHARDS=4"); got.Code != 2 || !strings.Contains(got.Stderr, "has no cluster") {
		t.Errorf("an empty shard: %+v", got)
	}
	writeFile(t, root+"/etc/kafvet/config/clusters.txt", "prod-eu\r\nprod-us\nprod-eu\n")
	if got := run("JOB_COMPLETION_INDEX=0"); got.Code != 2 || !strings.Contains(got.Stderr, "must name each cluster") {
		t.Errorf("a list that lacks a cluster: %+v", got)
	}
}

func TestScheduledWorkflow(t *testing.T) {
	type step struct {
		ID, Run string
		Env     map[string]string
	}
	var workflow struct {
		Jobs map[string]struct{ Steps []step }
	}
	must(t, yaml.Unmarshal([]byte(readFile(t, scheduled+"github-workflow.yml")), &workflow))
	steps := workflow.Jobs["audit"].Steps
	audit := steps[slices.IndexFunc(steps, func(s step) bool { return s.ID == "audit" })]
	dir := t.TempDir()
	writeFleetConfig(t, dir+"/audit/config")
	env := []string{"GITHUB_STEP_SUMMARY=" + dir + "/summary"}
	for name := range audit.Env {
		env = append(env, name+"=security.protocol=PLAINTEXT")
	}
	cmd := kafkatest.Command(t, "bash", "-e", "-c", audit.Run)
	cmd.Dir = dir
	if got := execute(t, cmd, env); got.Code != 1 {
		t.Fatalf("want exit 1 for the fakes' findings, got %+v", got)
	}
	wantEvidence(t, dir+"/evidence")
	wantPhrases(t, readFile(t, dir+"/summary"), "3 clusters")
	if _, err := os.Stat(dir + "/audit/credentials"); err == nil {
		t.Error("the credentials are left on the runner")
	}
}

// The tests have no container engine, so this checks the Dockerfile against the repository without building it.
func TestDockerfileFitsTheClone(t *testing.T) {
	text := readFile(t, scheduled+"Dockerfile")
	goVersion := regexp.MustCompile(`(?m)^go (\d+\.\d+)`).FindStringSubmatch(readFile(t, "../../go.mod"))[1]
	wantPhrases(t, text, "FROM golang:"+goVersion+" ")
	for _, copied := range regexp.MustCompile(`(?m)^COPY ([^-].*) \S+$`).FindAllStringSubmatch(text, -1) {
		for path := range strings.FieldsSeq(copied[1]) {
			_, err := os.Stat("../../" + path)
			must(t, err)
		}
	}
	script := regexp.MustCompile(`(?m)^RUN (.*go build.*)$`).FindStringSubmatch(text)[1]
	build := exec.CommandContext(t.Context(), "sh", "-c", script)
	build.Dir = "../.."
	got := execute(t, build, []string{"GOFLAGS=-n -buildvcs=false"})
	if got.Code != 0 || !strings.Contains(got.Stderr, " /out/kafvet\n") {
		tail := got.Stderr[max(0, len(got.Stderr)-1000):]
		t.Errorf("a dry run of the build gives exit %d, or no /out/kafvet:\n%s", got.Code, tail)
	}
}
