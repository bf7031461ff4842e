package main

import (
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/clitest"
)

// fakeGroups returns a cluster on which group-N is N+1 records behind in orders.
func fakeGroups(t *testing.T, groups int, opts ...kfake.Opt) (*kfake.Cluster, string) {
	t.Helper()
	kafka, err := kfake.NewCluster(append(opts, kfake.NumBrokers(3), kfake.SeedTopics(1, "orders"))...)
	must(t, err)
	t.Cleanup(kafka.Close)
	client, err := kgo.NewClient(kgo.SeedBrokers(kafka.ListenAddrs()...))
	must(t, err)
	defer client.Close()
	clitest.ProduceAged(t, client, "orders", 0, groups, time.Hour)
	for i := range groups {
		clitest.CommitOffsets(t, client, fmt.Sprint("group-", i), "orders", int64(groups-i-1))
	}
	return kafka, strings.Join(kafka.ListenAddrs(), ",")
}

func wantEachBehind(t *testing.T, got clitest.LagRun, groups int) {
	t.Helper()
	for i := range groups {
		if g := got.ByName[fmt.Sprint("group-", i)]; g.Lag == nil || *g.Lag != int64(i+1) || got.Code != 0 {
			t.Fatalf("group-%d is %+v; exit %d: %s", i, g, got.Code, got.Stderr)
		}
	}
}

func TestLagRequestsDoNotGrowWithGroups(t *testing.T) {
	kafka, bootstrap := fakeGroups(t, 600)
	requests := recordRequests(t, kafka)
	wantEachBehind(t, cli.Lag(t, "-b", bootstrap), 600)
	for name, most := range map[string]int{
		"ListGroups": 3, "DescribeGroups": 3, "OffsetFetch": 3, "ListOffsets": 4 + 8*16, "FindCoordinator": 0, "Fetch": 0,
	} {
		if n := requests()[name]; n > most || n == 0 && most > 0 {
			t.Errorf("%d %s requests, want at most %d", n, name, most)
		}
	}
}

func TestLagOnABrokerThatCannotBatch(t *testing.T) {
	_, bootstrap := fakeGroups(t, 40, kfake.MaxVersions(kversion.V2_8_0()))
	wantEachBehind(t, cli.Lag(t, "-b", bootstrap), 40)
}

func TestLagOnAClusterWithNoListGroups(t *testing.T) {
	versions := kversion.Stable()
	versions.SetMaxKeyVersion(kmsg.ListGroups.Int16(), -1)
	_, bootstrap := fakeGroups(t, 1, kfake.MaxVersions(versions))
	got := check(t, "-b", bootstrap, "--sample", "1ms")
	got.Want(t, audit.Undecided, "consumer-lag", "consumer-data-loss")
	if len(got.Errors) > 0 {
		t.Errorf("an API that is lacking is no failure: %q", got.Errors)
	}
	wantPhrases(t, kafvet(t, "lag", "-b", bootstrap).Stderr, "does not offer ListGroups")
}

// refuseListing makes one broker answer ListGroups with an error a number of times, or always if times is negative.
func refuseListing(kafka *kfake.Cluster, broker int32, times int) {
	kafka.ControlKey(kmsg.ListGroups.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		kafka.KeepControl()
		if kafka.CurrentNode() != broker || times == 0 {
			return nil, nil, false
		}
		times--
		resp := r.ResponseKind().(*kmsg.ListGroupsResponse)
		resp.ErrorCode = kerr.CoordinatorLoadInProgress.Code
		return resp, nil, true
	})
}

func TestLagWaitsForACoordinatorThatIsLoading(t *testing.T) {
	kafka, bootstrap := fakeGroups(t, 12)
	refuseListing(kafka, kafka.CoordinatorFor("group-0"), 1)
	wantEachBehind(t, cli.Lag(t, "-b", bootstrap), 12)
}

func TestLagSaysWhoseGroupsAreMissing(t *testing.T) {
	t.Parallel() // it mostly waits for retries
	kafka, bootstrap := fakeGroups(t, 12)
	broker := kafka.CoordinatorFor("group-0")
	refuseListing(kafka, broker, -1)
	args := []string{"-b", bootstrap, "--timeout", "9s"} // the retries take a third of the timeout
	got := cli.Lag(t, args...)
	if _, listed := got.ByName["group-0"]; listed || got.Code != 2 || len(got.Groups) == 0 || len(got.Unknown) != 1 {
		t.Errorf("want the other brokers' groups, and exit 2: %+v", got.Outcome)
	}
	wantPhrases(t, got.Stderr, fmt.Sprint("cannot read the groups of broker ", broker))
	check(t, args...).Want(t, audit.Undecided, "consumer-data-loss")
}

func TestLagFollowsLeadersAndCoordinatorsThroughTheWindow(t *testing.T) {
	kafka, bootstrap := fakeGroups(t, 12)
	fetches := 0
	kafka.ControlKey(kmsg.OffsetFetch.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		fetches++
		if fetches == 4 {
			go func() {
				_ = kafka.MoveTopicPartition("orders", 0, (kafka.LeaderFor("orders", 0)+1)%3)
				kafka.RehashCoordinators()
			}()
		}
		return nil, nil, false
	})
	got := cli.Lag(t, "-b", bootstrap, "--sample", "2s")
	wantEachBehind(t, got, 12)
	if got.ByName["group-0"].Trend != "steady" {
		t.Errorf("got %s", got.Stdout)
	}
}

func TestLagOfAnOfflinePartitionIsUnknown(t *testing.T) {
	kafka, bootstrap := fakeGroups(t, 1)
	kafka.ControlKey(kmsg.Metadata.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		kafka.KeepControl()
		resp := r.ResponseKind().(*kmsg.MetadataResponse)
		for id, address := range kafka.ListenAddrs() {
			at, _ := net.ResolveTCPAddr("tcp", address)
			broker := kmsg.MetadataResponseBroker{NodeID: int32(id), Host: at.IP.String(), Port: int32(at.Port)}
			resp.Brokers = append(resp.Brokers, broker)
		}
		offline := []kmsg.MetadataResponseTopicPartition{{Leader: -1, Replicas: []int32{0}}}
		resp.Topics = []kmsg.MetadataResponseTopic{{Topic: new("orders"), Partitions: offline}}
		return resp, nil, true
	})
	got := cli.Lag(t, "-b", bootstrap)
	if g := got.ByName["group-0"]; g.Status != "unknown" || g.Lag != nil || got.Code != 0 {
		t.Errorf("got %+v", got.Outcome)
	}
	wantPhrases(t, got.Stdout, "topic orders: a partition is offline")
	check(t, "-b", bootstrap).Want(t, audit.Undecided, "consumer-lag", "consumer-data-loss")
}

func TestLagWhoseAgeCannotBeReadIsUnknown(t *testing.T) {
	kafka, bootstrap := fakeGroups(t, 1)
	client, err := kgo.NewClient(kgo.SeedBrokers(kafka.ListenAddrs()...),
		kgo.ConsumerGroup("group-0"), kgo.ConsumeTopics("orders"), kgo.DisableAutoCommit())
	must(t, err)
	defer client.Close()
	clitest.ProduceAged(t, client, "orders", 0, 99, 0)
	client.PollFetches(t.Context())
	kafka.ControlKey(kmsg.ListOffsets.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		kafka.KeepControl()
		return r.ResponseKind(), nil, r.(*kmsg.ListOffsetsRequest).Topics[0].Partitions[0].Timestamp >= 0
	})
	got := cli.Lag(t, "-b", bootstrap)
	if g := got.ByName["group-0"]; g.Status != "unknown" || *g.Lag != 100 || got.Code != 2 {
		t.Errorf("got %+v", got.Outcome)
	}
	check(t, "-b", bootstrap).Want(t, audit.Undecided, "consumer-lag")
}

// Streams deletes records as soon as it has committed them.
func TestPurgeBetweenTwoReadsIsNoLoss(t *testing.T) {
	kafka, bootstrap := fakeGroups(t, 1)
	client, err := kgo.NewClient(kgo.SeedBrokers(kafka.ListenAddrs()...))
	must(t, err)
	defer client.Close()
	clitest.ProduceAged(t, client, "orders", 0, 99, 0)
	clitest.CommitOffsets(t, client, "group-0", "orders", 100)
	_, err = kadm.NewClient(client).DeleteRecords(t.Context(), kadm.Offsets{"orders": {0: {Topic: "orders", At: 100}}})
	must(t, err)
	kafka.ControlKey(kmsg.OffsetFetch.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		resp := r.ResponseKind().(*kmsg.OffsetFetchResponse)
		resp.Groups = []kmsg.OffsetFetchResponseGroup{{Group: "group-0", Topics: []kmsg.OffsetFetchResponseGroupTopic{
			{Topic: "orders", Partitions: []kmsg.OffsetFetchResponseGroupTopicPartition{{Offset: 10}}},
		}}}
		return resp, nil, true
	})
	if got := cli.Lag(t, "-b", bootstrap); got.ByName["group-0"].Status != "ok" {
		t.Errorf("got %s", got.Stdout)
	}
}

func TestSavedGroupsThatTellTooLittle(t *testing.T) {
	const table = `GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID HOST CLIENT-ID
ahead orders 0 900 800 -100 a-1 /10.0.0.7 a
late orders 0 0 900000 900000 b-1 /10.0.0.8 b

`
	t.Chdir(t.TempDir())
	writeFile(t, "groups.txt", table+"Warning: Consumer group 'pay' is rebalancing.\n")
	got := cli.Lag(t, "groups.txt")
	if status := got.ByName["pay"].Status; status != "unknown" || got.Code != 0 {
		t.Errorf("a group with no rows is %s, and the exit code %d", status, got.Code)
	}
	wantPhrases(t, got.Stdout, "which was rebalancing", "orders-0 is 900, past the log's end at 800")
	wantPhrases(t, check(t, "groups.txt").Stdout, "over max_records (10000) in this one sample")

	writeFile(t, "groups.txt", table+"Error: Consumer group 'pay' does not exist.\n")
	if got = cli.Lag(t, "groups.txt"); got.Code != 2 {
		t.Errorf("exit %d", got.Code)
	}
	wantPhrases(t, got.Stderr, "groups.txt:5: the command found no group pay")
}
