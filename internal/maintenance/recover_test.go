package maintenance

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/plan"
)

// outage returns a cluster whose broker 1 is down, and whose brokers 2 to 4 are up.
func outage(topics ...cluster.Topic) *cluster.Document {
	doc := &cluster.Document{
		Name: "test", Observed: []cluster.Section{cluster.Topics, cluster.Partitions}, Topics: topics,
		Kafka: cluster.Kafka{Version: "4.4", BootstrapServer: "kafka-2:9092"},
	}
	for id := int32(1); id <= 4; id++ {
		doc.Nodes = append(doc.Nodes, cluster.Node{
			ID: new(id), Name: fmt.Sprint(id), Roles: []cluster.Role{cluster.Broker}, State: cluster.Up,
			Host: fmt.Sprint("kafka-", id), Port: 9092,
		})
	}
	doc.Nodes[0].State = cluster.Down
	doc.Derive()
	return doc
}

func topicOf(name string, minISR int64, partitions ...cluster.Partition) cluster.Topic {
	for i := range partitions {
		partitions[i].ID = int32(i)
	}
	return cluster.Topic{Name: name, Partitions: partitions, Config: cluster.Config{
		cluster.MinISRKey: cluster.ValueOf(minISR), cluster.UncleanElectionKey: cluster.ValueOf(false),
	}}
}

// offline returns a partition that broker 1 led last, and whose other replicas have some logs.
func offline(logs ...cluster.ReplicaLog) cluster.Partition {
	p := cluster.Partition{Leader: cluster.NoLeader, Replicas: []int32{1}, ISR: []int32{1}}
	p.Recovery = &cluster.Recovery{Logs: append([]cluster.ReplicaLog{}, logs...)}
	for _, log := range logs {
		p.Replicas = append(p.Replicas, log.Broker)
	}
	return p
}

func logTo(broker int32, end int64) cluster.ReplicaLog { return epochLog(broker, end, 0, end) }

func epochLog(broker int32, end int64, epoch int32, timestamp int64) cluster.ReplicaLog {
	newest := &cluster.RecordStamp{LeaderEpoch: epoch, Timestamp: timestamp}
	return cluster.ReplicaLog{Broker: broker, EndOffset: &end, Newest: newest}
}

func recoveryPlanFor(t *testing.T, doc *cluster.Document) *plan.Recovery {
	t.Helper()
	auditor, err := audit.New(nil)
	if err != nil {
		t.Fatal(err)
	}
	return PlanRecovery(t.Context(), auditor, doc, nil, plan.RecoveryOptions{Chosen: func(string) bool { return true }})
}

func TestRecoveryChoosesAReplica(t *testing.T) {
	unread := cluster.ReplicaLog{Broker: 2, Error: "no answer"}
	failed := cluster.ReplicaLog{Broker: 2, DiskFailed: true}
	unstamped := cluster.ReplicaLog{Broker: 2, EndOffset: new(int64(5))}
	returning := offline(logTo(2, 5), logTo(3, 9))
	returning.ISR = []int32{3}
	oneDown := offline(logTo(3, 9))
	oneDown.Replicas = []int32{1, 2, 3}
	lastKnown := offline(logTo(2, 5))
	lastKnown.ISR, lastKnown.Recovery.LastKnownELR = nil, []int32{1}

	for name, c := range map[string]struct {
		partition cluster.Partition
		best      int32 // 0 for none
		stop      []int32
		elects    bool
		says      string
	}{
		"the longest":      {offline(logTo(4, 1), logTo(2, 5), logTo(3, 9)), 3, []int32{2, 4}, true, "broker 3, by 8"},
		"first of equals":  {offline(logTo(3, 9), logTo(2, 9)), 3, nil, true, "(best; Kafka would elect it)"},
		"diverged":         {offline(epochLog(2, 9, 1, 10), epochLog(3, 5, 2, 20)), 3, []int32{2}, true, "have diverged"},
		"a future record":  {offline(epochLog(2, 9, 1, 99), epochLog(3, 5, 2, 20)), 2, nil, true, "is uncertain"},
		"no epoch":         {offline(unstamped, logTo(3, 9)), 3, []int32{2}, true, "by length alone"},
		"one unread":       {offline(unread, logTo(3, 9)), 0, nil, false, "no answer. It may hold the most"},
		"all unread":       {offline(unread), 0, nil, false, "end offset unknown"},
		"a failed disk":    {offline(failed, logTo(3, 9)), 3, nil, true, "failed log folder"},
		"one down":         {oneDown, 3, nil, true, "Broker 2 is down, and may hold more"},
		"none live":        {offline(), 0, nil, false, "No replica is live"},
		"in sync and live": {returning, 3, nil, false, "should elect it by itself"},
		"last known":       {lastKnown, 2, nil, true, "had not flushed"},
	} {
		t.Run(name, func(t *testing.T) {
			recovery := recoveryPlanFor(t, outage(topicOf("orders", 1, c.partition)))
			got, text := recovery.Partitions[0], recovery.Text()
			var best int32
			if got.Best != nil {
				best = *got.Best
			}
			if best != c.best || !slices.Equal(got.StopFirst, c.stop) ||
				strings.Contains(text, "UNCLEAN") != c.elects || !strings.Contains(text, c.says) {
				t.Errorf("want best %d, stop %v, an election %v and %q; got\n%s", c.best, c.stop, c.elects, c.says, text)
			}
		})
	}
}

func TestRecoveryOrdersAndJudgesStops(t *testing.T) {
	stop2, stop3 := offline(logTo(2, 1), logTo(3, 9)), offline(logTo(3, 1), logTo(2, 9))
	noStop := offline(logTo(2, 9), logTo(3, 1))
	onlyOn2 := cluster.Partition{Leader: 2, Replicas: []int32{1, 2}, ISR: []int32{2}}
	voters := outage(topicOf("a", 1, stop2))
	voters.Observe(cluster.QuorumState)
	voters.Quorum = &cluster.Quorum{Leader: new(int32(3)), Voters: []cluster.Voter{
		{ID: 1, Silent: true}, {ID: 2, LagSeconds: new(int64)}, {ID: 3},
	}}

	for name, c := range map[string]struct {
		doc  *cluster.Document
		want []string
	}{
		"conflicting stops take turns": {
			outage(topicOf("a", 1, stop2, stop3, noStop, stop2)),
			[]string{"stop [] for [a-2]: 2 steps", "stop [2] for [a-0 a-3]: 6 steps", "stop [3] for [a-1]: 5 steps"},
		},
		"an election waits if a stop would halt its partition again": {
			outage(topicOf("a", 2, noStop, stop2)),
			[]string{"stop [2] for [a-1]: 5 steps", "stop [] for [a-0]: 2 steps"},
		},
		"a stop is judged after the earlier rounds": {
			outage(topicOf("a", 2, stop2), topicOf("b", 2, stop3)),
			[]string{"stop [2] for [a-0]: 5 steps", "stop [3] for [b-0]: 5 steps, refused for [a]"},
		},
		"harm to the same topic is said, and comes last": {
			outage(topicOf("a", 1, stop2, onlyOn2), topicOf("b", 1, stop3)),
			[]string{"stop [3] for [b-0]: 5 steps", "stop [2] for [a-0]: 5 steps, refused for [a]"},
		},
		"no quorum, no steps": {voters, []string{"stop [2] for [a-0]: 0 steps, refused for []"}},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, round := range recoveryPlanFor(t, c.doc).Rounds {
				line := fmt.Sprintf("stop %v for %v: %d steps", round.Stop, round.Partitions, len(round.Steps))
				if round.Objections != nil {
					line += fmt.Sprint(", refused for ", round.HarmedTopics)
				}
				got = append(got, line)
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestRecoveryCommandsAreQuotedAndOutliveTheStop(t *testing.T) {
	text := recoveryPlanFor(t, outage(topicOf("a;b", 1, offline(logTo(2, 1), logTo(3, 9))))).Text()
	want := "--bootstrap-server kafka-2:9092,kafka-3:9092 --election-type UNCLEAN --topic 'a;b' --partition 0\n"
	if !strings.Contains(text, want) {
		t.Errorf("want %q in\n%s", want, text)
	}
}
