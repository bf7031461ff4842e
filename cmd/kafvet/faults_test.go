package main

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/clitest"
)

func fakeCluster(t *testing.T, topics ...string) (*kfake.Cluster, string) {
	t.Helper()
	kafka, err := kfake.NewCluster(kfake.NumBrokers(3), kfake.SeedTopics(1, topics...),
		kfake.BrokerConfigs(map[string]string{"authorizer.class.name": ""}))
	must(t, err)
	t.Cleanup(kafka.Close)
	return kafka, strings.Join(kafka.ListenAddrs(), ",")
}

func TestClusterThatCannotBeRead(t *testing.T) {
	closed, silent, hangsUp := clitest.Listen(t), clitest.Listen(t), clitest.Listen(t)
	must(t, closed.Close())
	go func() {
		for conn, err := hangsUp.Accept(); err == nil; conn, err = hangsUp.Accept() {
			_ = conn.Close()
		}
	}()
	for cause, listener := range map[string]net.Listener{
		"connection refused": closed, "no answer within the timeout of 500ms": silent, "the connection was closed": hangsUp,
	} {
		t.Run(cause, func(t *testing.T) {
			address := listener.Addr().String()
			for _, command := range []string{"check", "snapshot"} {
				got := kafvet(t, command, "-b", address, "--timeout", "500ms")
				if got.Code != 2 || got.Stdout != "" || strings.Count(got.Stderr, "\n") != 1 {
					t.Errorf("%s: want exit 2 and one line, got %+v", command, got)
				}
				wantPhrases(t, got.Stderr, address, cause)
			}
			got := check(t, "-b", address, "--timeout", "500ms")
			if slices.ContainsFunc(got.Outcomes, func(o audit.Outcome) bool { return o.Status == audit.Passed }) {
				t.Errorf("a rule passed on a cluster that never answered:\n%s", got.Stdout)
			}
			withFiles := check(t, "-b", address, "--timeout", "500ms", "../../examples/quickstart")
			withFiles.Want(t, audit.Failed, "min-isr-default")
			withFiles.Want(t, audit.Undecided, "unclean-election-default", "partition-offline", "config-drift")
		})
	}
}

func TestSlowReadShowsProgress(t *testing.T) {
	address := clitest.Listen(t).Addr().String()
	got := kafvet(t, "check", "-b", address, "--timeout", "2s")
	if want := "connecting to " + address + " ...\nkafvet: "; !strings.HasPrefix(got.Stderr, want) || got.Stdout != "" {
		t.Errorf("got %+v", got)
	}
}

func TestSilentSeedHidesNoOther(t *testing.T) {
	_, bootstrap := fakeCluster(t, "orders")
	got := check(t, "-b", clitest.Listen(t).Addr().String()+","+bootstrap)
	if len(got.Errors) > 0 || got.Clusters[0].Topics != 1 {
		t.Errorf("got %s%s", got.Stdout, got.Stderr)
	}
}

// answerConfigsWithErrors makes DescribeConfigs return, for one type of resource, the error code for each name.
func answerConfigsWithErrors(kafka *kfake.Cluster, kind kmsg.ConfigResourceType, codes map[string]int16) {
	kafka.ControlKey(kmsg.DescribeConfigs.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		kafka.KeepControl()
		req := r.(*kmsg.DescribeConfigsRequest)
		resp := req.ResponseKind().(*kmsg.DescribeConfigsResponse)
		for _, asked := range req.Resources {
			resp.Resources = append(resp.Resources, kmsg.DescribeConfigsResponseResource{
				ResourceType: asked.ResourceType, ResourceName: asked.ResourceName, ErrorCode: codes[asked.ResourceName],
			})
		}
		return resp, nil, req.Resources[0].ResourceType == kind
	})
}

func TestDeniedTopicIsUnknownAndDeletedTopicIsGone(t *testing.T) {
	kafka, bootstrap := fakeCluster(t, "denied", "deleted", "open")
	answerConfigsWithErrors(kafka, kmsg.ConfigResourceTypeTopic, map[string]int16{
		"denied": kerr.TopicAuthorizationFailed.Code, "deleted": kerr.UnknownTopicOrPartition.Code,
	})
	got := check(t, "-b", bootstrap)
	if got.Code != 2 || len(got.Errors) != 1 || got.Clusters[0].Topics != 2 {
		t.Errorf("want exit 2, one error and two topics:\n%s", got.Stdout)
	}
	wantPhrases(t, got.Stderr, "lacks the ACL DescribeConfigs on topic *")
	got.Finding(t, "min-isr", "topic open")
	isForDeniedTopic := func(u audit.Unknown) bool { return u.Rule == "min-isr" && u.Resource.Name == "denied" }
	if !slices.ContainsFunc(got.Unknown, isForDeniedTopic) {
		t.Errorf("min-isr is not unknown for the denied topic: %+v", got.Unknown)
	}
}

func TestGateOnWhatAPlatformWithholds(t *testing.T) {
	_, bootstrap := fakeCluster(t)
	got := gate(t, "-b", bootstrap, "--stop", "1")
	if got.Code != 2 || !strings.Contains(got.Stderr, "does not offer DescribeQuorum") {
		t.Errorf("with no quorum to ask: %s, exit %d: %s", got.Verdict, got.Code, got.Stderr)
	}
	config := writeFile(t, t.TempDir()+"/c.yaml", "rules: {stop-quorum: {enabled: false}}")
	got = gate(t, "-b", bootstrap, "--stop", "1", "--config", config)
	if got.Verdict != audit.Safe || len(got.Notes) != 1 {
		t.Errorf("with the rule disabled: %s, with the notes %q", got.Verdict, got.Notes)
	}
}

// recordRequests returns a function that counts the requests that the cluster has had, by name.
func recordRequests(t *testing.T, kafka *kfake.Cluster) func() map[string]int {
	t.Helper()
	var mu sync.Mutex
	seen := map[string]int{}
	kafka.Control(func(r kmsg.Request) (kmsg.Response, error, bool) {
		mu.Lock()
		defer mu.Unlock()
		seen[kmsg.NameForKey(r.Key())]++
		if create, ok := r.(*kmsg.CreateTopicsRequest); ok && !create.ValidateOnly {
			t.Error("CreateTopics was not validate-only")
		}
		if metadata, ok := r.(*kmsg.MetadataRequest); ok && metadata.AllowAutoTopicCreation {
			t.Error("Metadata allowed auto-creation")
		}
		return nil, nil, false
	})
	return func() map[string]int {
		mu.Lock()
		defer mu.Unlock()
		return seen
	}
}

func TestOnlyReadsAndInBatches(t *testing.T) {
	var topics []string
	for i := range 1500 {
		topics = append(topics, fmt.Sprint("topic-", i))
	}
	kafka, _ := fakeCluster(t, topics...)
	requests := recordRequests(t, kafka)
	controller := kafka.ListenAddrs()[2] // kfake's other brokers do not forward the probe
	got := check(t, "-b", controller, "--probe-controller", "--timeout", "10m")
	if got.Clusters[0].Topics != len(topics) {
		t.Fatalf("read %d topics: %s", got.Clusters[0].Topics, got.Stderr)
	}
	allowed := map[string]int{
		"ApiVersions": 15, "Metadata": 1, "DescribeConfigs": 3 + 3 + 2, "DescribeLogDirs": 3, "DescribeCluster": 2,
		"ListGroups": 3, "DescribeQuorum": 1, "ListPartitionReassignments": 1, "CreateTopics": 1, "DescribeACLs": 1,
	}
	for name, n := range requests() {
		if n > allowed[name] {
			t.Errorf("%d %s requests, want at most %d", n, name, allowed[name])
		}
	}
	if requests()["CreateTopics"] == 0 {
		t.Error("the probe was not seen, so the test shows nothing about it")
	}
}

func TestReadsOnlyWhatEnabledRulesNeed(t *testing.T) {
	kafka, bootstrap := fakeCluster(t, "orders")
	requests := recordRequests(t, kafka)
	const config = `rules:
  broker-missing: &off {enabled: false}
  disk-space: *off
  replica-skew: *off
  consumer-near-retention: *off`
	check(t, "-b", bootstrap, "--config", writeFile(t, t.TempDir()+"/c.yaml", config))
	if got := requests(); got["DescribeLogDirs"]+got["CreateTopics"] > 0 || got["Metadata"] == 0 {
		t.Errorf("the requests were %v", got)
	}
}
