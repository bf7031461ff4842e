package serverlog

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const (
	registered = "INFO Registered `kafka:type=kafka.Log4jController` MBean (kafka.utils.Log4jControllerRegistration$)"
	exiting    = "ERROR Exiting Kafka due to fatal exception during startup. (kafka.Kafka$)\n"
	mainDied   = `Exception in thread "main" `
	portTaken  = "java.lang.RuntimeException: Received a fatal error\n" +
		"\tat kafka.server.FooException.bar(Foo.java:1)\n" +
		"Caused by: java.net.BindException: Address already in use\n" +
		"\tSuppressed: java.io.IOException: closed\n" +
		"\tCaused by: java.io.EOFException"
	kafkaErrors = "org.apache.kafka.common.errors."
)

func startedLine(at time.Duration, id int) string {
	const text = "INFO [KafkaRaftServer nodeId=%d] Kafka Server started (kafka.server.KafkaRaftServer)"
	return logged(at, fmt.Sprintf(text, id))
}

func failedStartLines(at time.Duration) string {
	const broker = "[BrokerServer id=1] "
	return logged(at, registered) +
		logged(at, "ERROR Unable to start acceptor for PLAINTEXT (kafka.network.DataPlaneAcceptor)") +
		logged(at+time.Second, "ERROR "+broker+"Fatal error during broker startup. (kafka.server.BrokerServer)\n"+portTaken) +
		logged(at+2*time.Second, "ERROR Encountered metadata publishing fault: closed") +
		logged(at+2*time.Second, "ERROR "+broker+"Fatal error during broker shutdown. (kafka.server.BrokerServer)") +
		logged(at+3*time.Second, exiting+"java.util.concurrent.CancellationException")
}

func TestFailedStarts(t *testing.T) {
	const failed = "failed-start java.net.BindException broker 1 x1 port-taken on [1]"
	const mended = failed + " resolved at 2027-01-15 13:00:00.000"
	badConfig := logged(0, exiting+"java.lang.IllegalArgumentException: log.dirs=hunter2 or my.own.key")
	for name, c := range map[string]struct {
		files  map[string]string
		events string
	}{
		"and what follows": {map[string]string{"a": failedStartLines(0)}, failed},
		"in a loop": {
			map[string]string{"a": failedStartLines(0) + failedStartLines(time.Minute)},
			strings.Replace(failed, "x1", "x2", 1),
		},
		"mended": {
			map[string]string{"a": startedLine(time.Hour, 1), "b": failedStartLines(0)},
			mended,
		},
		"another node's start mends nothing": {
			map[string]string{"a": failedStartLines(0), "b": startedLine(time.Hour, 2)},
			failed,
		},
		"nor does an earlier one": {
			map[string]string{"a": startedLine(-time.Hour, 1) + failedStartLines(0)},
			failed,
		},
		"mended, and failing again": {
			map[string]string{"a": failedStartLines(0) + startedLine(time.Hour, 1) + failedStartLines(2*time.Hour)},
			mended + "\n" + failed,
		},
		"with no id": {
			map[string]string{"a.log": badConfig, "b.log": startedLine(time.Hour, 2)},
			"failed-start java.lang.IllegalArgumentException x1 log.dirs",
		},
		"with no id, mended after a rotation": {
			map[string]string{"server.log.1": badConfig, "server.log": startedLine(time.Hour, 2)},
			"failed-start java.lang.IllegalArgumentException broker 2 x1 log.dirs on [2] resolved at 2027-01-15 13:00:00.000",
		},
		"a fault in a start": {
			map[string]string{"a": logged(0, registered) +
				logged(0, "ERROR Encountered fatal fault: x\njava.lang.NoClassDefFoundError: com/shop/Auth")},
			"failed-start java.lang.NoClassDefFoundError x1 com/shop/Auth",
		},
		"a fault after it": {
			map[string]string{"a": logged(0, registered) + startedLine(0, 1) + logged(0, "ERROR Encountered fatal fault: x")},
			"quorum-failure x1 fault on [1]",
		},
		"an uncaught exception": {
			map[string]string{"a": logged(0, registered) + mainDied + portTaken},
			"failed-start java.net.BindException x1 port-taken",
		},
		"an uncaught exception, mended": {
			map[string]string{"a": logged(0, registered) + mainDied + portTaken + "\n" + startedLine(time.Hour, 1)},
			mended,
		},
		"an uncaught exception after the failure": {
			map[string]string{"a": failedStartLines(0) + mainDied + "java.lang.NullPointerException"},
			failed,
		},
		"an uncaught exception after the start": {
			map[string]string{"a": logged(0, registered) + startedLine(0, 1) + mainDied + "java.lang.OutOfMemoryError"},
			"error java.lang.OutOfMemoryError x1 on [1]",
		},
		"another thread's uncaught exception": {
			map[string]string{"a": logged(0, registered) + `Exception in thread "pool 1" java.io.IOException: closed`},
			"error java.io.IOException x1",
		},
		"an error in a good start": {
			map[string]string{"a": logged(0, registered) + logged(0, "ERROR No bucket (com.shop.Archive)") + startedLine(0, 1)},
			"error com.shop.Archive x1",
		},
	} {
		t.Run(name, func(t *testing.T) { want(t, readFolder(t, c.files), c.events) })
	}
}

func TestRefusals(t *testing.T) {
	const (
		appending = "ERROR [ReplicaManager broker=1] Error processing append operation on partition a.b-2 " +
			"(kafka.server.ReplicaManager)\n"
		creating = "INFO [Admin Manager on Broker 1]: Error processing create topic request CreatableTopic(name='a', " +
			"numPartitions=1)\n"
		results = controller + "CreateTopics result(s): "
		tooFew  = "CreatableTopic(name='a', configs=[]): INVALID_REPLICATION_FACTOR " +
			"(Unable to replicate the partition 3 time(s))"
		created    = "CreatableTopic(name='a', configs=[]): SUCCESS"
		refused    = "refused-topic a x1 too-few-brokers"
		auto       = "WARN Auto topic creation failed for a with error "
		autoTooFew = auto + "'INVALID_REPLICATION_FACTOR': Unable to replicate the partition 3 time(s)"
		createdLog = "INFO Created log for partition a-7 in /data/a-7 with properties {} (kafka.log.LogManager)"
	)
	for _, c := range []struct{ text, events string }{
		{appending + kafkaErrors + "NotEnoughReplicasException: ISR", "refused-write a.b x1 too-few-in-sync a.b-2 on [1]"},
		{appending + kafkaErrors + "RecordTooLargeException: 2 MB", "refused-write a.b x1 too-large a.b-2 on [1]"},
		{
			strings.Replace(appending, "a.b", "C6-1_d:a.b", 1) + kafkaErrors + "NotEnoughReplicasException",
			"refused-write a.b x1 too-few-in-sync a.b-2 on [1]",
		},

		{
			appending + "java.lang.NullPointerException",
			"error kafka.server.ReplicaManager java.lang.NullPointerException x1 on [1]",
		},
		{creating + kafkaErrors + "InvalidReplicationFactorException", refused},
		{creating + kafkaErrors + "PolicyViolationException: no", ""},

		{results + strings.Replace(created, "'a'", "'b'", 1) + ", " + tooFew, refused + " on [100]"},
		{
			results + tooFew + "\n" + logged(time.Hour, results+created),
			refused + " on [100] resolved at 2027-01-15 13:00:00.000",
		},
		{results + tooFew + "\n" + logged(-time.Hour, results+created), refused + " on [100]"},
		{controller + "Validate-only CreateTopics result(s): " + tooFew, ""},

		{autoTooFew, refused},
		{autoTooFew + "\n" + logged(time.Hour, createdLog), refused + " resolved at 2027-01-15 13:00:00.000"},
		{autoTooFew + "\n" + logged(-time.Hour, createdLog), refused},
		{auto + "'TOPIC_ALREADY_EXISTS': It exists (kafka.server.DefaultAutoTopicCreationManager)", ""},
	} {
		want(t, read(t, logged(0, c.text)), c.events)
	}
}

func TestErrors(t *testing.T) {
	const s = time.Second
	running := logged(0, "INFO Loaded (kafka.log.LogManager)")
	restart := logged(0, "INFO [KafkaServer id=2] Starting controlled shutdown") +
		logged(20*s, "INFO [KafkaServer id=2] started")
	const fetching = "ERROR Error getting offset for partition a-0 (kafka.server.ReplicaFetcherThread)"
	for name, c := range map[string]struct{ text, events string }{
		"one shape": {
			logged(0, "ERROR Upload of segment 17 of a failed (com.shop.Up)") +
				logged(s, "FATAL Upload of segment 9 of b failed (com.shop.Up)"),
			"error com.shop.Up x2",
		},
		"two shapes": {
			logged(0, "ERROR Upload failed (com.shop.Up)") + logged(s, "ERROR Download failed (com.shop.Up)"),
			"error com.shop.Up x1\nerror com.shop.Up x1",
		},
		"a warning":           {logged(0, "WARN Upload failed (com.shop.Up)"), ""},
		"a leader that moved": {logged(0, fetching+"\n"+kafkaErrors+"NotLeaderOrFollowerException: no"), ""},
		"a new replica": {
			logged(0, "ERROR Expected partition a-0 with topic id x to exist, but it was missing. Creating..."),
			"",
		},
		"during a restart": {restart + logged(5*s, fetching), ""},
		"after it":         {restart + logged(90*s, fetching), "error kafka.server.ReplicaFetcherThread x1 on [2]"},
		"not of a restart": {
			restart + logged(5*s, "ERROR Cannot flush (kafka.log.LogManager)"),
			"error kafka.log.LogManager x1 on [2]",
		},
		"out of memory in a restart": {
			restart + logged(5*s, fetching+"\njava.lang.OutOfMemoryError: Java heap space"),
			"error kafka.server.ReplicaFetcherThread java.lang.OutOfMemoryError x1 on [2]",
		},
	} {
		t.Run(name, func(t *testing.T) { want(t, read(t, running+c.text), c.events) })
	}
}

func TestNoTextOfAnErrorIsKept(t *testing.T) {
	const secrets = "Login with swordfish failed (swordfish)"
	got := read(t, logged(0, "INFO Loaded (kafka.log.LogManager)")+
		logged(0, "ERROR "+secrets+"\njava.io.IOException: swordfish")+
		logged(0, exiting+"java.lang.ClassNotFoundException: swordfish")+logged(0, registered)+
		logged(0, exiting+"org.apache.kafka.common.config.ConfigException: Invalid value sword.fish for ssl.key.password"))
	out, err := json.Marshal(got)
	must(t, err)
	if len(got.Events) != 3 || strings.Contains(string(out), "fish") ||
		!strings.Contains(string(out), "ssl.key.password") {
		t.Errorf("%s", out)
	}
}

func TestMigrationWaits(t *testing.T) {
	const driver = "INFO [KRaftMigrationDriver id=100] "
	waiting := func(minutes ...time.Duration) (text string) {
		for _, m := range minutes {
			text += logged(m*time.Minute, driver+"Still waiting for ZK brokers [3] to register with KRaft.")
		}
		return text
	}
	ready := logged(80*time.Minute, driver+"Zk brokers are registered and ready for migration")
	const stuck = "migration-wait x1 on [100]"
	for name, c := range map[string]struct{ a, b, events string }{
		"under an hour":        {waiting(0, 30), waiting(59), ""},
		"over an hour":         {waiting(0, 30, 61), "", stuck},
		"across rotated files": {waiting(40, 70), waiting(0, 39), stuck},
		"ended":                {waiting(0, 70), ready, ""},
		"a short second try":   {waiting(0, 70) + ready + waiting(200, 210), "", ""},
		"a long second try":    {waiting(0, 70) + ready + waiting(200, 270), "", stuck},
	} {
		t.Run(name, func(t *testing.T) { want(t, readFolder(t, map[string]string{"a": c.a, "b": c.b}), c.events) })
	}
}

func TestOtherWordings(t *testing.T) {
	for _, c := range []struct{ text, events string }{
		{
			"INFO Partition [a,0] on broker 1: Shrinking ISR for partition [a,0] from 1,2 to 1 (kafka.cluster.Partition)",
			"isr-shrink broker 2 x1 a-0",
		},
		{
			"INFO [Partition a-0 broker=1] Shrinking ISR from 1, 2, 3 to 1, 3 (kafka.cluster.Partition)",
			"isr-shrink broker 2 x1 a-0 on [1]",
		},
		{"INFO Shrinking ISR for partition a-0 to 1 (kafka.server.ReplicaManager)", "isr-shrink x1 a-0"},

		{
			"INFO Member m in group g has failed to heartbeat (kafka.coordinator.group.GroupCoordinator)",
			"group-timeout g x1 session",
		},
		{"INFO Stabilized group x Shrinking ISR from 1,2 to 1 (kafka.coordinator.group.GroupCoordinator)", ""},
		{"ERROR [Cleaner 0]: Error due to an overflow (kafka.log.LogCleaner$CleanerThread)", "cleaner-death x1"},
		{"WARN Partition a-0 is uncleanable (kafka.log.LogCleaner)", "uncleanable a x1 a-0"},
		{"WARN A heartbeat to voter 3 timed out (org.apache.kafka.raft.KafkaRaftClient)", "quorum-failure x1 voter"},
		{
			"INFO Fencing broker 2: session expired (org.apache.kafka.controller.QuorumController)",
			"broker-fenced broker 2 x1",
		},
		{
			"INFO Principal = User:a is Denied Operation = Read on resource = Topic:b (kafka.authorizer.logger)",
			"denied User:a Read topic b x1",
		},
		{"DEBUG Principal = User:a is Denied Operation = Read on resource = Topic:b (kafka.authorizer.logger)", ""},
		{"INFO Principal = User:a is Denied Operation = Read on resource = Topic:b (kafka.server.SomethingElse)", ""},
	} {
		want(t, read(t, logged(0, c.text)), c.events)
	}
}

func TestWindow(t *testing.T) {
	east := time.FixedZone("", 2*60*60)
	text := logged(0, shrinkText) + logged(time.Hour, shrinkText) + logged(2*time.Hour, shrinkText)
	zoned := strings.ReplaceAll(text, ",000]", ",000-01:00]")
	for name, c := range map[string]struct {
		text   string
		window Window
		times  string
	}{
		"since":                      {text, Window{Since: noon.Add(time.Hour)}, "13:00 14:00"},
		"until":                      {text, Window{Until: noon.Add(2 * time.Hour)}, "12:00 13:00"},
		"no zone means the window's": {text, Window{Since: noon.In(east)}, "14:00 14:00"},
		"a record's own zone holds":  {zoned, Window{Since: noon.Add(2 * time.Hour).In(east)}, "13:00 14:00"},
	} {
		t.Run(name, func(t *testing.T) {
			e := Read(t.Context(), []File{stdinFile(strings.NewReader(c.text))}, c.window).Events[0]
			if diff := cmp.Diff(c.times, e.First.Time[11:16]+" "+e.Last.Time[11:16]); diff != "" {
				t.Error(diff)
			}
		})
	}
	since := func(text string, after time.Duration) Result {
		return Read(t.Context(), []File{stdinFile(strings.NewReader(text))}, Window{Since: noon.Add(after)})
	}
	want(t, since(text, 3*time.Hour), "", "no record since 2027-01-15 15:00:00 +00:00; they run from 2027-01-15 12:00:00")
	want(t, since(failedStartLines(0), 2*time.Second), "") // what followed from it is no new error
	want(t, since(logged(0, controller+"Unfenced broker 3 has requested and been granted a controlled shutdown.")+
		logged(9*time.Second, controller+"Fencing broker 3 because its session has timed out."), time.Second), "")
}
