//go:build e2e

package e2e

import (
	"crypto/rand"
	"errors"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/magiconair/properties"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

var logRules = []string{
	"log-acl-denied", "log-cleaner-failure", "log-isr-shrink", "log-open-files",
	"log-quorum-trouble", "log-rebalance-loop", "log-start-failed", "log-storage-failure", "log-unclean-election",
	"log-writes-refused",
}

func TestRealServerLogs(t *testing.T) {
	for name, opts := range map[string]kafkatest.Options{
		"4.4":           {Version: kafkatest.Latest},
		"3.9":           {Version: kafkatest.LastZK},
		"3.9-zookeeper": {Mode: kafkatest.ZooKeeper},
	} {
		t.Run(name, func(t *testing.T) {
			d := startLogDrill(t, opts)
			t.Run("healthy", d.healthy)
			t.Run("a denied write", d.deniedWrite)
			if d.kraft { // 3.9 has the same group coordinator in both modes
				t.Run("a consumer that keeps timing out", d.timeouts)
			}
			t.Run("a last leader that returns", d.lastLeader)
			t.Run("a frozen follower", d.frozenFollower)
			t.Run("an unclean election", d.uncleanElection)
			if d.kraft {
				t.Run("an old record logged again", d.replay)
				t.Run("a frozen controller", d.frozenController)
			} else { // on KRaft the folder holds the metadata log too, and the line does not always come
				t.Run("a failed disk", d.failedDisk)
			}
		})
	}
}

// logDrill is two brokers to which things happen, one after the other.
type logDrill struct {
	*kafkatest.Cluster
	kraft, latest bool
}

func startLogDrill(t *testing.T, opts kafkatest.Options) logDrill {
	t.Helper()
	const session = "20000" // so that a busy machine does not look like a fault
	d := logDrill{kraft: opts.Mode != kafkatest.ZooKeeper, latest: opts.Version == kafkatest.Latest}
	authorizer := "kafka.security.authorizer.AclAuthorizer"
	if d.kraft {
		authorizer = "org.apache.kafka.metadata.authorizer.StandardAuthorizer"
	}
	opts.Brokers = 2
	opts.Controller = kafkatest.Settings{
		"authorizer.class.name":          authorizer,
		"allow.everyone.if.no.acl.found": "true",
		"broker.session.timeout.ms":      session,
	}
	opts.Broker = kafkatest.Settings{
		"authorizer.class.name": authorizer, "allow.everyone.if.no.acl.found": "true", "broker.session.timeout.ms": session,
		"offsets.topic.replication.factor": "2", "replica.lag.time.max.ms": "8000", "group.min.session.timeout.ms": "4000",
		"auto.leader.rebalance.enable": "false", // on ZooKeeper it would move leaders in the midst of a drill
	}
	if d.latest {
		opts.Broker["group.consumer.min.session.timeout.ms"] = "6000"
		opts.Broker["group.consumer.session.timeout.ms"] = "6000"
	}
	d.Cluster = kafkatest.Start(t, opts)
	d.CreateTopic(t, "clicks", kafkatest.Settings{"unclean.leader.election.enable": "true"}, []int32{1, 2})
	d.CreateTopic(t, "single", nil, []int32{2})
	return d
}

func (d logDrill) check(t *testing.T) checkRun {
	t.Helper()
	var args []string
	for _, path := range d.Logs(t) {
		args = append(args, "--logs", path)
	}
	got := check(t, args...)
	if got.Code == 2 {
		t.Fatal(got.Stderr)
	}
	return got
}

func (d logDrill) write(t *testing.T, topic string, acks kgo.Acks) error {
	t.Helper()
	client := d.Client(t, kgo.RequiredAcks(acks), kgo.DisableIdempotentWrite(), kgo.RecordDeliveryTimeout(time.Minute))
	return client.ProduceSync(t.Context(), &kgo.Record{Topic: topic, Value: []byte("x")}).FirstErr()
}

func (d logDrill) healthy(t *testing.T) {
	must(t, d.write(t, "clicks", kgo.AllISRAcks()))
	for range 4 {
		consumer := d.Client(t, kgo.ConsumerGroup("billing"), kgo.ConsumeTopics("clicks"), kgo.DisableAutoCommit())
		must(t, consumer.PollRecords(t.Context(), 1).Err())
		consumer.Close()
	}
	d.AwaitLogged(t, "Preparing to rebalance group billing", 8)
	d.check(t).Want(t, audit.Passed, "log-errors")
	d.Stop(t, 2)
	if d.latest {
		d.AwaitLogged(t, "Fencing broker 2", 1) // though it left in order
	}
	d.Boot(t, 2)
	d.Settle(t)
	if d.kraft {
		d.Stop(t, kafkatest.ControllerID)
		d.AwaitLogged(t, "Unable to send a heartbeat", 1)
		d.Boot(t, kafkatest.ControllerID)
		d.CreateTopic(t, "later", nil, []int32{1, 2})
	}
	d.check(t).Want(t, audit.Passed, logRules...)
}

func (d logDrill) deniedWrite(t *testing.T) {
	d.CreateTopic(t, "payments", nil, []int32{1})
	for _, acl := range []*kadm.ACLBuilder{
		kadm.NewACLs().Allow("User:*").Operations(kadm.OpAll),
		kadm.NewACLs().Deny("User:ANONYMOUS").Operations(kadm.OpWrite),
	} {
		created, err := d.Admin(t).CreateACLs(t.Context(), acl.Topics("payments").ResourcePatternType(kadm.ACLPatternLiteral))
		must(t, err)
		must(t, created[0].Err)
	}
	kafkatest.Eventually(t, "a write to be denied", func() bool {
		return errors.Is(d.write(t, "payments", kgo.LeaderAck()), kerr.TopicAuthorizationFailed)
	})
	d.check(t).Finding(t, "log-acl-denied", "client User:ANONYMOUS", "Write on topic payments", "127.0.0.1")
}

func (d logDrill) timeouts(t *testing.T) {
	client := d.Client(t)
	for round := 1; round <= 3; round++ {
		d.check(t).Want(t, audit.Passed, "log-rebalance-loop")
		joinClassicAndHang(t, client, "reports")
		if d.latest {
			joinAndHang(t, client, "search")
			d.AwaitLogged(t, "fenced from the group", round)
		}
		d.AwaitLogged(t, "in group reports has failed", round)
	}
	got := d.check(t)
	got.Finding(t, "log-rebalance-loop", "group reports", "3 times", "session.timeout.ms")
	if d.latest {
		got.Finding(t, "log-rebalance-loop", "group search", "3 times")
	}
}

// joinClassicAndHang adds a member that never sends a heartbeat. It syncs, as only that stores the member: a
// coordinator that moved before then would forget it, and log nothing.
func joinClassicAndHang(t *testing.T, client *kgo.Client, group string) {
	t.Helper()
	join := kmsg.NewPtrJoinGroupRequest()
	join.Group = group
	join.ProtocolType = "consumer"
	join.SessionTimeoutMillis = 4000
	join.RebalanceTimeoutMillis = 60000
	join.Protocols = []kmsg.JoinGroupRequestProtocol{
		{Name: "range", Metadata: new(kmsg.ConsumerMemberMetadata).AppendTo(nil)},
	}
	kafkatest.Eventually(t, "a member to join "+group, func() bool {
		resp, err := join.RequestWith(t.Context(), client)
		must(t, err)
		join.MemberID = ""
		if resp.ErrorCode == kerr.MemberIDRequired.Code { // any other refusal may echo an id that has lapsed
			join.MemberID = resp.MemberID
		}
		if resp.ErrorCode != 0 {
			return false
		}
		sync := kmsg.NewPtrSyncGroupRequest()
		sync.Group, sync.MemberID, sync.Generation = group, resp.MemberID, resp.Generation
		sync.ProtocolType, sync.Protocol = &join.ProtocolType, resp.Protocol
		synced, err := sync.RequestWith(t.Context(), client)
		must(t, err)
		return synced.ErrorCode == 0
	})
}

// joinAndHang does the same by the consumer protocol of KIP-848.
func joinAndHang(t *testing.T, client *kgo.Client, group string) {
	t.Helper()
	join := kmsg.NewPtrConsumerGroupHeartbeatRequest()
	join.Group, join.MemberID, join.RebalanceTimeoutMillis = group, rand.Text(), 60000
	join.SubscribedTopicNames, join.Topics = []string{"clicks"}, []kmsg.ConsumerGroupHeartbeatRequestTopic{}
	resp, err := join.RequestWith(t.Context(), client)
	must(t, err)
	must(t, kerr.ErrorForCode(resp.ErrorCode))
}

func (d logDrill) lastLeader(t *testing.T) {
	d.Kill(2)
	d.awaitLeader(t, "single", -1)
	d.Boot(t, 2)
	d.awaitLeader(t, "single", 2)
	d.Settle(t)
	if d.latest {
		d.AwaitLogged(t, "UNCLEAN partition change for single-0", 1)
	}
	got := d.check(t)
	// Its leaders may well drop the dead broker from ISRs, as its session here outlasts replica.lag.time.max.ms.
	got.Want(t, audit.Passed, "log-unclean-election", "log-storage-failure")
	if d.kraft {
		got.Finding(t, "log-quorum-trouble", "node 2", "fenced", "Once")
	}
}

func (d logDrill) awaitLeader(t *testing.T, topic string, id int32) {
	t.Helper()
	d.Await(t, topic+" to change its leader", func(m *kmsg.MetadataResponse) bool {
		partitions := kafkatest.PartitionsOf(m, topic)
		return len(partitions) > 0 && partitions[0].Leader == id
	})
}

func (d logDrill) frozenFollower(t *testing.T) {
	producer := d.Client(t, kgo.RequiredAcks(kgo.LeaderAck()), kgo.DisableIdempotentWrite())
	record := func() *kgo.Record { return &kgo.Record{Topic: "clicks", Value: []byte("x")} }
	// Write once first, so that the producer does not need the frozen broker to find the leader.
	must(t, producer.ProduceSync(t.Context(), record()).FirstErr())
	d.Freeze(t, 2)
	for range 2 { // a fetch that was already waiting carries off the first
		must(t, producer.ProduceSync(t.Context(), record()).FirstErr())
	}
	// The leader does not log "ISR updated" if the new metadata reaches it before the controller's answer.
	leader := producer.Broker(1)
	kafkatest.Eventually(t, "the follower to leave the ISR", func() bool {
		metadata, err := kmsg.NewPtrMetadataRequest().RequestWith(t.Context(), leader)
		return err == nil && slices.Equal(kafkatest.PartitionsOf(metadata, "clicks")[0].ISR, []int32{1})
	})
	d.check(t).Finding(t, "log-isr-shrink", "node 2", "clicks-0", "node 1")
}

func (d logDrill) uncleanElection(t *testing.T) {
	d.Kill(1)
	d.Thaw(t, 2)
	d.awaitLeader(t, "clicks", 2)
	d.AwaitLogged(t, "clicks-0 was marked as RECOVERING", 1)
	got := d.check(t) // the old leader has not come back, so nothing is truncated
	got.Finding(t, "log-unclean-election", "topic clicks", "Once", "clicks-0", "broker 2")
	if len(got.Of("log-unclean-election")) != 1 || got.Code != 1 {
		t.Errorf("exit %d:\n%s", got.Code, got.Stdout)
	}
}

func (d logDrill) replay(t *testing.T) {
	d.Stop(t, kafkatest.ControllerID)
	d.Boot(t, kafkatest.ControllerID)
	d.AwaitLogged(t, "UNCLEAN partition change for clicks-0", 2)
	check(t, "--logs", d.Log(kafkatest.ControllerID)).Want(t, audit.Passed, "log-unclean-election")
	d.check(t).Finding(t, "log-unclean-election", "topic clicks", "Once")
}

func (d logDrill) frozenController(t *testing.T) {
	d.Freeze(t, kafkatest.ControllerID)
	defer d.Thaw(t, kafkatest.ControllerID)
	kafkatest.Eventually(t, "heartbeats to fail for longer than the restart explains", func() bool {
		return slices.ContainsFunc(d.check(t).Of("log-quorum-trouble"), func(f audit.Finding) bool {
			return f.Resource.Kind == "cluster"
		})
	})
}

func (d logDrill) failedDisk(t *testing.T) {
	config, err := properties.LoadFile(d.File(2), properties.ISO_8859_1)
	must(t, err)
	dir := config.MustGetString("log.dirs")
	must(t, os.Rename(dir, dir+".gone"))
	d.AwaitLogged(t, "Stopping serving replicas in dir", 1)
	d.check(t).Finding(t, "log-storage-failure", "node 2", dir)
}
