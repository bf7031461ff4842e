//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/clitest"
	"github.com/kafvet/kafvet/internal/kafkatest"
	"github.com/kafvet/kafvet/internal/lag"
)

// lagLab is one real broker, and ways to put groups behind on it.
type lagLab struct {
	*kafkatest.Cluster
	test *testing.T // its clients outlive a subtest
	live []string
}

func startLagLab(t *testing.T, opts kafkatest.Options, settings kafkatest.Settings) lagLab {
	t.Helper()
	opts.Brokers = 1
	opts.Broker = kafkatest.Settings{
		"offsets.topic.replication.factor":         "1",
		"transaction.state.log.replication.factor": "1",
		"transaction.state.log.min.isr":            "1",
		"transaction.state.log.num.partitions":     "1",
		"log.retention.check.interval.ms":          "500",
		"log.initial.task.delay.ms":                "500",
		"log.cleaner.backoff.ms":                   "200",
	}
	maps.Copy(opts.Broker, settings)
	kafka := kafkatest.Start(t, opts)
	config := writeFile(t, filepath.Join(t.TempDir(), "c.yaml"),
		"rules: {consumer-stalled: {min_window: 2}, consumer-lag: {max_records: 500}}")
	return lagLab{kafka, t, []string{"-b", kafka.Bootstrap(), "--config", config}}
}

func (l lagLab) args(more ...string) []string { return slices.Concat(l.live, more) }

func (l lagLab) topic(t *testing.T, name string, partitions int, settings kafkatest.Settings) {
	t.Helper()
	l.CreateTopic(t, name, settings, slices.Repeat([][]int32{{1}}, partitions)...)
}

func (l lagLab) producer(opts ...kgo.Opt) *kgo.Client {
	return l.Client(l.test, append(opts, kgo.RecordPartitioner(kgo.ManualPartitioner()))...)
}

// beginTransaction writes records in a transaction, and returns a function that commits it.
func (l lagLab) beginTransaction(t *testing.T, id, topic string, n int) (end func()) {
	t.Helper()
	client := l.producer(kgo.TransactionalID(id), kgo.TransactionTimeout(10*time.Minute))
	must(t, client.BeginTransaction())
	clitest.ProduceAged(t, client, topic, 0, n, 0)
	return func() { must(t, client.EndTransaction(t.Context(), kgo.TryCommit)) }
}

// awaitEnd waits for markers, which are written after a commit has returned.
func (l lagLab) awaitEnd(t *testing.T, topic string, end int64) {
	t.Helper()
	admin := l.Admin(t)
	kafkatest.Eventually(t, "the markers", func() bool {
		ends, _ := admin.ListCommittedOffsets(t.Context(), topic)
		return ends[topic][0].Offset == end
	})
}

// joinIdle joins a group that has some commits, and then neither reads nor commits.
func (l lagLab) joinIdle(t *testing.T, group, topic string, commits []int64, opts ...kgo.Opt) {
	t.Helper()
	if commits != nil {
		clitest.CommitOffsets(t, l.Client(t), group, topic, commits...)
	}
	assigned := make(chan bool, 100)
	l.Client(l.test, append(opts, kgo.ClientID(group+"-app"), kgo.ConsumerGroup(group),
		kgo.ConsumeTopics(topic), kgo.DisableAutoCommit(),
		kgo.OnPartitionsAssigned(func(context.Context, *kgo.Client, map[string][]int32) { assigned <- true }))...)
	kafkatest.Eventually(t, group+" to be joined", func() bool { return len(assigned) > 0 })
}

func (l lagLab) awaitStatuses(t *testing.T, want map[string]string, args ...string) map[string]lag.Group {
	t.Helper()
	var got clitest.LagRun
	defer func() {
		if t.Failed() {
			t.Logf("the last report:\n%s%s", got.Stdout, got.Stderr)
		}
	}()
	for name := range want {
		args = append(args, "--group", name)
	}
	kafkatest.Eventually(t, fmt.Sprint(want), func() bool {
		got = cli.Lag(t, l.args(args...)...)
		return got.Code == 0 && cmp.Equal(got.Statuses(), want)
	})
	return got.ByName
}

func TestRealLag(t *testing.T) {
	for name, opts := range map[string]kafkatest.Options{
		"latest": {Mode: kafkatest.Combined}, "zookeeper": {Mode: kafkatest.ZooKeeper},
	} {
		t.Run(name, func(t *testing.T) {
			lab := startLagLab(t, opts, nil)
			t.Run("no groups", func(t *testing.T) {
				got := cli.Lag(t, lab.live...)
				if got.Code != 0 || len(got.Groups) > 0 || check(t, lab.live...).Clusters[0].Topics > 0 {
					t.Errorf("want no groups, and no offsets topic made by asking: %+v", got.Outcome)
				}
			})
			t.Run("equals the tool", func(t *testing.T) { lagEqualsTheTool(t, lab, opts.Mode != kafkatest.ZooKeeper) })
			t.Run("statuses", func(t *testing.T) { lagStatuses(t, lab) })
			t.Run("transactions", func(t *testing.T) { lagInTransactions(t, lab) })
			t.Run("ages", func(t *testing.T) { lagAges(t, lab) })
			t.Run("compaction", func(t *testing.T) { lagAfterCompaction(t, lab) })
			t.Run("members", func(t *testing.T) { lagMembers(t, lab) })
			if opts.Mode != kafkatest.ZooKeeper {
				t.Run("streams", func(t *testing.T) { lagOfStreams(t, lab) })
			}
		})
	}
}

func lagEqualsTheTool(t *testing.T, lab lagLab, hasKIP848 bool) {
	t.Helper()
	lab.topic(t, "orders", 3, nil)
	for partition, n := range []int{100, 40, 7} {
		clitest.ProduceAged(t, lab.producer(), "orders", int32(partition), n, 0)
	}
	want := map[string]string{"classic": "classic 85 stalled", "dead one": "classic 137 stopped"}
	lab.joinIdle(t, "classic", "orders", []int64{30, 25}) // the third partition is never committed
	clitest.CommitOffsets(t, lab.Client(t), "dead one", "orders", 10, 0, 0)
	if hasKIP848 {
		lab.joinIdle(t, "modern", "orders", []int64{99, 0, 7}, kgo.ServerSideBalancer())
		want["modern"] = "consumer 41 stalled"
	}
	var live clitest.LagRun
	kafkatest.Eventually(t, fmt.Sprint(want), func() bool {
		got := map[string]string{}
		live = cli.Lag(t, lab.args("--partitions", "--sample", "2s")...)
		for name, g := range live.ByName {
			got[name] = fmt.Sprint(g.Type, " ", *g.Lag, " ", g.Status)
		}
		return cmp.Equal(got, want)
	})
	for _, flags := range [][]string{nil, {"--verbose"}} {
		if flags != nil && !hasKIP848 {
			continue // before Kafka 4 it goes only with --members
		}
		printed := lab.Tool(t, "kafka-consumer-groups.sh",
			append(flags, "--bootstrap-server", lab.Bootstrap(), "--describe", "--all-groups")...)
		saved := cli.Lag(t, "--partitions", writeFile(t, filepath.Join(t.TempDir(), "groups.txt"), printed))
		if diff := cmp.Diff(saved.Offsets(), live.Offsets()); diff != "" || saved.Code != 0 {
			t.Errorf("(-tool +kafvet):\n%s\n%s%s", diff, printed, saved.Stderr)
		}
	}
}

func lagStatuses(t *testing.T, lab lagLab) {
	t.Helper()
	producer := lab.producer()
	lab.topic(t, "brief", 1, kafkatest.Settings{"retention.ms": "60000"})
	clitest.CommitOffsets(t, producer, "overtaken", "brief", 5)
	clitest.ProduceAged(t, producer, "brief", 0, 50, time.Hour)

	lab.topic(t, "quiet", 2, kafkatest.Settings{"cleanup.policy": "compact"})
	clitest.ProduceAged(t, producer, "quiet", 0, 10, time.Hour)
	clitest.ProduceAged(t, producer, "quiet", 1, 10, time.Hour)
	lab.joinIdle(t, "idle", "quiet", []int64{10, 10})
	lab.joinIdle(t, "uncommitted", "quiet", nil)
	lab.joinIdle(t, "one-behind", "quiet", []int64{9, 10})
	clitest.CommitOffsets(t, producer, "ahead", "quiet", 99)

	lab.topic(t, "busy", 1, nil)
	clitest.ProduceAged(t, producer, "busy", 0, 100000, 0)
	clitest.CommitOffsets(t, producer, "slow", "busy", 0)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	go func() { // a consumer that commits without joining the group
		for at := int64(1); ctx.Err() == nil; at++ {
			_, _ = kadm.NewClient(producer).CommitOffsets(ctx, "slow", kadm.Offsets{
				"busy": {0: {Topic: "busy", At: at, LeaderEpoch: -1}},
			})
			time.Sleep(50 * time.Millisecond)
		}
	}()

	groups := lab.awaitStatuses(t, map[string]string{
		"overtaken": "data-loss", "idle": "ok", "uncommitted": "unknown", "one-behind": "stalled", "ahead": "data-loss",
		"slow": "lagging",
	}, "--sample", "2s")
	slow := groups["slow"]
	if groups["uncommitted"].Lag != nil || *groups["ahead"].Lag != 0 || slow.Trend != "falling" ||
		*slow.CatchUpSeconds < 100 {
		t.Errorf("got %+v", groups)
	}
	got := check(t, lab.args("--sample", "2s")...)
	got.Finding(t, "consumer-stalled", "group one-behind",
		"one-behind-app@127.0.0.1 has not moved its commit in quiet-0 for")
	got.Finding(t, "consumer-data-loss", "group ahead", "past the log's end")
	got.Finding(t, "consumer-lag", "group slow", "max_records is 500")
	if lost := got.Finding(t, "consumer-data-loss", "group overtaken", "45 records"); lost.Severity != audit.Warning {
		t.Errorf("with no members, the loss is an %s", lost.Severity)
	}
	check(t, lab.live...).Want(t, audit.NotApplicable, "consumer-stalled", "consumer-rebalancing")

	snapshot := filepath.Join(t.TempDir(), "snapshot.json")
	kafvet(t, append([]string{"snapshot"}, lab.args("--sample", "2s", "--output", snapshot)...)...)
	saved := cli.Lag(t, append([]string{snapshot}, lab.live[2:]...)...).Statuses()
	if saved["one-behind"] != "stalled" || saved["idle"] != "ok" {
		t.Errorf("from a snapshot: %v", saved)
	}
}

func lagInTransactions(t *testing.T, lab lagLab) {
	t.Helper()
	for _, topic := range []string{"ledger", "shared", "mixed", "hanging", "purged"} {
		lab.topic(t, topic, 1, nil)
		lab.beginTransaction(t, topic, topic, 10)()
		lab.awaitEnd(t, topic, 11)
	}
	first, second := lab.beginTransaction(t, "first", "shared", 1), lab.beginTransaction(t, "second", "shared", 1)
	first()
	second()
	lab.awaitEnd(t, "shared", 15)
	clitest.ProduceAged(t, lab.producer(), "mixed", 0, 1, 0)
	lab.beginTransaction(t, "never-ends", "hanging", 100)
	_, err := lab.Admin(t).DeleteRecords(t.Context(), kadm.Offsets{"purged": {0: {Topic: "purged", At: 11}}})
	must(t, err)

	lab.joinIdle(t, "caught-up", "ledger", []int64{10})
	lab.joinIdle(t, "short-of-one", "ledger", []int64{9})
	clitest.CommitOffsets(t, lab.Client(t), "finished", "ledger", 10)
	lab.joinIdle(t, "two-markers", "shared", []int64{13})
	lab.joinIdle(t, "past-the-marker", "mixed", []int64{11})
	lab.joinIdle(t, "held-up", "hanging", []int64{10})
	clitest.CommitOffsets(t, lab.Client(t), "lost-a-marker", "purged", 10)
	groups := lab.awaitStatuses(t, map[string]string{
		"caught-up": "ok", "finished": "ok", "two-markers": "ok", "held-up": "ok", "lost-a-marker": "ok",
		"short-of-one": "stalled", "past-the-marker": "stalled", "one-behind": "stalled",
	}, "--sample", "2s")
	if *groups["caught-up"].Lag != 1 || len(groups["two-markers"].Notes) != 1 {
		t.Errorf("want Kafka's own lag of 1, and a doubt about two markers: %+v", groups)
	}
	for _, sure := range []string{"caught-up", "finished", "held-up", "lost-a-marker"} {
		if notes := groups[sure].Notes; notes != nil {
			t.Errorf("%s: %q", sure, notes)
		}
	}
}

func lagAges(t *testing.T, lab lagLab) {
	t.Helper()
	lab.topic(t, "dated", 1, kafkatest.Settings{"retention.ms": "-1"})
	producer := lab.producer()
	start := time.Now()
	ages := []time.Duration{
		400 * 24 * time.Hour, 30 * time.Hour, 2 * time.Hour, 20 * time.Minute, 6 * time.Minute, 30 * time.Second,
	}
	for i, age := range ages {
		clitest.ProduceAged(t, producer, "dated", 0, 100, age)
		clitest.CommitOffsets(t, producer, fmt.Sprint("dated-", i), "dated", int64(100*i+50))
	}
	groups := cli.Lag(t, lab.args("--group", "dated-*")...).ByName
	for i, age := range ages {
		got := float64(*groups[fmt.Sprint("dated-", i)].Seconds)
		if got < age.Seconds()*0.96-2 || got > (age+time.Since(start)).Seconds() {
			t.Errorf("a record of %s is taken for %.0f s old", age, got)
		}
	}
	check(t, lab.live...).Finding(t, "consumer-lag", "group dated-2", "no members", "A record in dated-0 has waited")
}

func lagAfterCompaction(t *testing.T, lab lagLab) {
	t.Helper()
	lab.topic(t, "table", 1, kafkatest.Settings{
		"cleanup.policy": "compact", "segment.ms": "1000", "min.cleanable.dirty.ratio": "0",
	})
	producer, admin := lab.producer(), lab.Admin(t)
	clitest.ProduceAged(t, producer, "table", 0, 50, time.Hour)
	clitest.ProduceAged(t, producer, "table", 0, 50, 2*time.Minute)
	clitest.ProduceAged(t, producer, "table", 0, 1, 0)
	kafkatest.Eventually(t, "the cleaner", func() bool {
		first, _ := admin.ListOffsetsAfterMilli(t.Context(), 0, "table")
		return first["table"][0].Offset == 99
	})
	lab.joinIdle(t, "in-the-hole", "table", []int64{10})
	lab.joinIdle(t, "past-the-hole", "table", []int64{101})
	groups := lab.awaitStatuses(t, map[string]string{"past-the-hole": "ok", "in-the-hole": "stalled"}, "--sample", "2s")
	if seconds := *groups["in-the-hole"].Seconds; seconds < 115 || seconds > 3000 {
		t.Errorf("the oldest record that is left is two minutes old, not %d s", seconds)
	}
}

func lagMembers(t *testing.T, lab lagLab) {
	t.Helper()
	lab.topic(t, "narrow", 1, nil)
	lab.joinIdle(t, "crowd", "narrow", nil)
	lab.joinIdle(t, "crowd", "narrow", nil)
	await(t, lab.live, audit.Failed, "consumer-idle-members").Finding(t, "consumer-idle-members", "group crowd",
		"2 members for 1 partition")

	// A leader that joins and never hands out the partitions.
	join := kmsg.NewPtrJoinGroupRequest()
	join.Group = "restless"
	join.ProtocolType = "consumer"
	join.SessionTimeoutMillis = 600000
	join.RebalanceTimeoutMillis = 600000
	join.InstanceID = new("a")
	join.Protocols = []kmsg.JoinGroupRequestProtocol{
		{Name: "range", Metadata: new(kmsg.ConsumerMemberMetadata).AppendTo(nil)},
	}
	_, err := join.RequestWith(t.Context(), lab.Client(t))
	must(t, err)
	got := await(t, lab.args("--sample", "1s"), audit.Failed, "consumer-rebalancing")
	got.Finding(t, "consumer-rebalancing", "group restless")
	if len(got.Of("consumer-rebalancing")) != 1 {
		t.Errorf("got %+v", got.Of("consumer-rebalancing"))
	}
}

func lagOfStreams(t *testing.T, lab lagLab) {
	t.Helper()
	client := lab.Client(t)
	clitest.CommitOffsets(t, client, "topology", "orders", 90, 40, 7)
	beat := kmsg.NewPtrStreamsGroupHeartbeatRequest()
	beat.Group, beat.MemberID, beat.ProcessID, beat.RebalanceTimeoutMillis = "topology", "m", new("p"), 600000
	beat.ActiveTasks, beat.StandbyTasks, beat.WarmupTasks = []kmsg.TaskIDs{}, []kmsg.TaskIDs{}, []kmsg.TaskIDs{}
	beat.Topology = &kmsg.StreamsGroupHeartbeatRequestTopology{
		Subtopologies: []kmsg.StreamsGroupHeartbeatRequestTopologySubtopology{
			{SubtopologyID: "0", SourceTopics: []string{"orders"}},
		},
	}
	kafkatest.Eventually(t, "the streams group to stall", func() bool {
		resp, err := beat.RequestWith(t.Context(), client.SeedBrokers()[0])
		must(t, err)
		must(t, kafkatest.ResponseError(resp.ErrorCode, resp.ErrorMessage))
		beat.MemberEpoch, beat.Topology = resp.MemberEpoch, nil
		g := cli.Lag(t, lab.args("--group", "topology", "--sample", "2s")...).ByName["topology"]
		return g.Type == "streams" && *g.Lag == 10 && g.Status == "stalled"
	})
}

func TestRealLagUnderACLs(t *testing.T) {
	lab := startLagLab(t, kafkatest.Options{Mode: kafkatest.Combined}, kafkatest.Settings{
		"authorizer.class.name":          "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
		"allow.everyone.if.no.acl.found": "true",
	})
	lab.topic(t, "ledger", 1, nil)
	lab.topic(t, "secret", 1, nil)
	lab.beginTransaction(t, "ledger", "ledger", 100)()
	lab.awaitEnd(t, "ledger", 101)
	clitest.ProduceAged(t, lab.producer(), "secret", 0, 50, 0)
	lab.joinIdle(t, "caught-up", "ledger", []int64{100})
	lab.joinIdle(t, "stuck", "ledger", []int64{50})
	lab.joinIdle(t, "of-secret", "secret", []int64{1})
	clitest.CommitOffsets(t, lab.Client(t), "dead-of-secret", "secret", 1)
	clitest.CommitOffsets(t, lab.Client(t), "private", "ledger", 1)
	grant := func(acl *kadm.ACLBuilder) {
		created, err := lab.Admin(t).CreateACLs(t.Context(), acl.ResourcePatternType(kadm.ACLPatternLiteral))
		must(t, err)
		must(t, created[0].Err)
	}

	grant(kadm.NewACLs().Topics("*").Allow("User:ANONYMOUS").Operations(kadm.OpDescribe, kadm.OpDescribeConfigs))
	kafkatest.Eventually(t, "a marker to be in doubt with no Read", func() bool {
		got := cli.Lag(t, lab.args("--sample", "2s")...)
		return got.Code == 0 && got.ByName["stuck"].Status == "stalled" && got.ByName["caught-up"].Status == "ok" &&
			got.ByName["caught-up"].Notes != nil
	})

	grant(kadm.NewACLs().Groups("private").Deny("User:ANONYMOUS").Operations(kadm.OpDescribe))
	grant(kadm.NewACLs().Topics("secret").Deny("User:ANONYMOUS").Operations(kadm.OpDescribe))
	var got clitest.LagRun
	kafkatest.Eventually(t, "the denials", func() bool {
		got = cli.Lag(t, lab.live...)
		return got.ByName["private"].Status == "unknown" && got.ByName["of-secret"].Status == "unknown"
	})
	wantPhrases(t, got.Stderr, "Describe on group *", "Describe on topic *")
	dead := got.ByName["dead-of-secret"]
	if got.Code != 2 || got.ByName["of-secret"].Lag != nil || dead.Lag != nil || dead.Status != "unknown" ||
		*got.ByName["stuck"].Lag != 51 {
		t.Errorf("got %+v", got.Outcome)
	}

	grant(kadm.NewACLs().Clusters().Allow("User:ANONYMOUS").Operations(kadm.OpClusterAction))
	kafkatest.Eventually(t, "the list to be in doubt", func() bool {
		return slices.Contains(cli.Lag(t, lab.live...).Unknown, "the account lacks the ACL Describe on the cluster")
	})
}
