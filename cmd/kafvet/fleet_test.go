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
)

// setUpFleet writes the config of two running clusters, and of one that connects and never answers.
func setUpFleet(t *testing.T) (requests func() map[string]int) {
	t.Helper()
	kafka, east := fakeCluster(t, "orders")
	_, west := fakeCluster(t, "payments", "refunds")
	t.Chdir(t.TempDir())
	writeFile(t, "west.properties", "bootstrap.servers="+west+"\n")
	writeFile(t, ".kafvet.yaml", fmt.Sprintf(`clusters:
  - {name: dead, bootstrap_server: "%s"}
  - {name: east, bootstrap_server: "%s", paths: [east]}
  - {name: west, command_config: west.properties, paths: [west]}
`, clitest.Listen(t).Addr(), east))
	writeFile(t, "east/topic.yaml", "apiVersion: kafka.strimzi.io/v1beta2\nkind: KafkaTopic\n"+
		"metadata: {name: missing}\nspec: {replicas: 3, partitions: 1}\n")
	return recordRequests(t, kafka)
}

func clusterNames(got checkRun) (names []string) {
	for _, c := range got.Clusters {
		names = append(names, c.Name)
	}
	return names
}

func TestDeadClusterHidesNoOther(t *testing.T) {
	setUpFleet(t)
	got := check(t, "--live", "--timeout", "5s", "--save-snapshot", "audit.json")
	if got.Code != 2 || len(got.Errors) != 1 || !strings.HasPrefix(got.Errors[0], "cluster dead: ") {
		t.Fatalf("exit %d, with the errors %q", got.Code, got.Errors)
	}
	for _, name := range []string{"east", "west"} {
		alone := check(t, "--live", "--cluster", name)
		inFleet := slices.DeleteFunc(slices.Clone(got.Findings), func(f audit.Finding) bool { return f.Cluster != name })
		if diff := cmp.Diff(alone.Findings, inFleet); diff != "" || alone.Code != 1 || len(alone.Clusters) != 1 {
			t.Errorf("%s: exit %d alone (-alone +in the fleet):\n%s", name, alone.Code, diff)
		}
	}
	passedOnDead := func(o audit.Outcome) bool { return o.Cluster == "dead" && o.Status == audit.Passed }
	if slices.ContainsFunc(got.Outcomes, passedOnDead) {
		t.Error("a rule passed on the cluster that never answered")
	}
	if drift := got.Finding(t, "config-drift", "topic missing"); drift.Cluster != "east" {
		t.Errorf("the files of east went to %s", drift.Cluster)
	}
	wantPhrases(t, strings.Join(got.Clusters[2].Assumed, "\n"), "no files to compare with")

	later := check(t, "audit.json")
	if diff := cmp.Diff(got.Result, later.Result); diff != "" || later.Code != 2 {
		t.Errorf("the snapshot gave exit %d (-live +snapshot):\n%s", later.Code, diff)
	}
	one := check(t, "audit.json", "--cluster", "west")
	if one.Code != 1 || !slices.Equal(clusterNames(one), []string{"west"}) {
		t.Errorf("--cluster on a snapshot gave exit %d and %q", one.Code, clusterNames(one))
	}
}

func TestClusterWithNoAddressIsNotSkipped(t *testing.T) {
	setUpFleet(t)
	_, bootstrap := fakeCluster(t)
	writeFile(t, ".kafvet.yaml", fmt.Sprintf("clusters:\n- {name: a, bootstrap_server: %q}\n"+
		"- {name: b, bootstrap_server: ''}\n- {name: c, paths: [east]}\n", bootstrap))
	got := check(t, "--live", "--save-snapshot", "saved.json")
	if got.Code != 2 || !slices.Equal(clusterNames(got), []string{"a", "c"}) {
		t.Fatalf("exit %d, with %q", got.Code, clusterNames(got))
	}
	wantPhrases(t, got.Stderr, ".kafvet.yaml:3: cluster b has neither")
	wantPhrases(t, strings.Join(got.Clusters[1].Assumed, "\n"), "no address")
	wantPhrases(t, check(t).Stderr, "note: saved.json is a snapshot")
}

func TestNoFileLeadsToAConnection(t *testing.T) {
	requests := setUpFleet(t)
	for _, args := range []string{
		"check", "check --cluster east", "check --command-config west.properties", "snapshot", "gate --stop 1",
		"leaders", "lag", "plan restart", "explain retention.ms", "init", "rules",
	} {
		kafvet(t, strings.Fields(args)...)
		if len(requests()) > 0 {
			t.Fatalf("kafvet %s sent %v", args, requests())
		}
	}
	kafvet(t, "leaders", "--live", "--cluster", "east")
	if len(requests()) == 0 {
		t.Error("--live sent nothing, so the test shows nothing")
	}
}

func TestFleetUsage(t *testing.T) {
	setUpFleet(t)
	for args, want := range map[string]string{
		"check --live --cluster eats":                   `no cluster "eats"; did you mean east?`,
		"check --cluster dead":                          "--live connects to it",
		"check --live --cluster=":                       "--cluster is empty",
		"check --live -b x:1":                           "give only one of them",
		"check --live --bootstrap-controller x:1":       "works with one cluster",
		"check --command-config west.properties":        "opens no connection",
		"check --live --since HEAD":                     "use -b, not --live",
		"gate --live --stop 1":                          "pick one with --cluster",
		"check --live --config " + os.DevNull:           "no cluster in the config has",
		"check --since HEAD --save-snapshot saved.json": "none of the others can be",
	} {
		if got := kafvet(t, strings.Fields(args)...); got.Code != 2 || !strings.Contains(got.Stderr, want) {
			t.Errorf("kafvet %s: exit %d: %s", args, got.Code, got.Stderr)
		}
	}
}

func TestSavedSnapshotRemembersLostInput(t *testing.T) {
	saved := filepath.Join(t.TempDir(), "saved.json")
	if got := check(t, "../../examples/healthy", "no-such-file", "--save-snapshot", saved); got.Code != 2 {
		t.Fatalf("exit %d", got.Code)
	}
	if got := check(t, saved); got.Code != 2 || len(got.Clusters) != 1 || !strings.Contains(got.Stderr, "no-such-file") {
		t.Errorf("exit %d: %s", got.Code, got.Stderr)
	}
}

func TestRunningClusterOutranksWhatTheConfigStates(t *testing.T) {
	_, bootstrap := fakeCluster(t, "orders")
	t.Chdir(t.TempDir())
	writeFile(t, "prod/orders.yaml", kafkaTopic("orders", 1, 3, 2))
	writeFile(t, configName, "clusters:\n- name: prod\n  paths: [prod]\n  defaults: {retention.ms: 12345}\n")
	drift := func(args ...string) audit.Finding {
		t.Helper()
		got := check(t, append(args, ".", "-b", bootstrap)...)
		if len(got.Clusters) != 1 {
			t.Fatalf("want one cluster, got %q", clusterNames(got))
		}
		if got.Clusters[0].Topics != 1 {
			t.Errorf("the running cluster has %d topics, want only orders", got.Clusters[0].Topics)
		}
		return got.Finding(t, "config-drift", "cluster "+got.Clusters[0].Name, "states the default retention.ms=12345")
	}
	if at := drift().Location; *at != (audit.Location{File: configName, Line: 4}) {
		t.Errorf("the drift is at %v", at)
	}

	// Once the running cluster has a name in the config, it takes no file that another lists.
	writeFile(t, "dev/scratch.yaml", kafkaTopic("scratch", 1, 1, 1))
	writeFile(t, configName, readFile(t, configName)+"- {name: dev, paths: [dev]}\n")
	drift("--cluster", "prod")
}
