package serverlog

import (
	"fmt"
	"testing"
	"time"
)

const (
	coordinator3 = "INFO [GroupCoordinator 1]: "
	coordinator4 = "INFO [GroupCoordinator id=1 topic=__consumer_offsets partition=0] "
	controller   = "INFO [QuorumController id=100] "
	preparing    = "Preparing to rebalance group billing in state PreparingRebalance with old generation 4 "
)

var messageCases = []struct{ text, events string }{
	{
		"INFO [Partition a-b-0 broker=0] Shrinking ISR from 0,1,12 to 0. Leader: (highWatermark: 1)",
		"isr-shrink broker 1 x1 a-b-0 on [0]\nisr-shrink broker 12 x1 a-b-0 on [0]",
	},
	{"INFO [Partition a-0 broker=2] Shrinking ISR from 2,31,3 to 2,3", ""}, // cut off

	{
		coordinator3 + "Member c-1 in group a b has failed, removing it from the group",
		"group-timeout a b x1 session on [1]",
	},
	{
		coordinator3 + "Member MemberMetadata(memberId=c-1, groupInstanceId=None) has left group billing " +
			"through explicit `LeaveGroup`; " + pollTimeout + ".",
		"group-timeout billing x1 poll on [1]",
	},
	{
		coordinator3 + "Member MemberMetadata(memberId=c-1) has left group billing through explicit `LeaveGroup`; " +
			"client reason: the consumer is being closed",
		"",
	},
	{
		coordinator3 + "Group billing removed dynamic members who haven't joined: Set(c-1)",
		"group-timeout billing x1 rebalance on [1]",
	},
	{
		coordinator4 + "[Group a[1]] Member c-1 has left group through explicit `LeaveGroup` request; " + pollTimeout + ".",
		"group-timeout a[1] x1 poll on [1]",
	},
	{
		coordinator4 + "[GroupId search] Member m fenced from the group because the member session expired.",
		"group-timeout search x1 session on [1]",
	},
	{
		coordinator4 + "[GroupId app] Streams member m fenced from the group because the member session expired.",
		"group-timeout app x1 session on [1]",
	},
	{
		coordinator4 + "[GroupId search] Member m fenced from the group because it failed to transition " +
			"from epoch 3 within 300000ms.",
		"group-timeout search x1 rebalance on [1]",
	},
	{
		coordinator4 + "[GroupId search] Member m left the consumer group.\n" +
			logged(0, coordinator4+"[GroupId search] Member n joins the consumer group"),
		"",
	},
	{
		coordinator4 + "[GroupId search] Member m left the consumer group.\n" +
			logged(0, coordinator4+"[GroupId search] Member m joins the consumer group"),
		"group-timeout search x1 return on [1]",
	},
	{coordinator4 + preparing + "(reason: Adding new member c-1 with group instance id null; client reason: ).", ""},
	{coordinator4 + preparing + "(reason: explicit `LeaveGroup` request for (c-1) members.).", ""},
	{
		coordinator3 + preparing + "(__consumer_offsets-0) (reason: Removing member c-1 on LeaveGroup; client reason: " +
			"the consumer is being closed)",
		"",
	},
	{
		coordinator4 + preparing + "(reason: Updating metadata for member c-1 during Stable; client reason: " +
			"need to revoke partitions [a-0]).",
		"",
	},
	{
		coordinator4 + preparing + "(reason: Leader c-1 re-joining group during Stable; client reason: " +
			"cached metadata has changed).",
		"group-rebalance billing x1 on [1]",
	},
	{
		coordinator3 + preparing + "(__consumer_offsets-0) " +
			"(reason: Removing HashSet(c-1) on pending sync request expiration)",
		"group-timeout billing x1 rebalance on [1]",
	},
	{ // a client's choice of name
		coordinator4 + "Stabilized group Shrinking ISR from 1,2 to 1. IOException: Too many open files generation 1",
		"",
	},

	{
		"INFO Principal = User:CN=a b,O=c is Denied Operation = DescribeConfigs from host = ::1 " +
			"on resource = Group:LITERAL:x:y for request = Metadata",
		"denied User:CN=a b,O=c DescribeConfigs group x:y x1",
	},
	{
		"INFO Principal = User:a is Denied operation = CLUSTER_ACTION from host = ::1 " +
			"on resource = Cluster:LITERAL:kafka-cluster for request = Fetch",
		"denied User:a ClusterAction cluster kafka-cluster x1",
	},
	{
		"TRACE Principal = User:a is Denied operation = DESCRIBE from host = ::1 " +
			"on resource = Topic:LITERAL:a for request = Metadata",
		"",
	},

	{
		"WARN [kafka-log-cleaner-thread-0]: Unexpected exception thrown when cleaning log Log(dir=/d/a-1). " +
			"Marking its partition (a-1) as uncleanable",
		"uncleanable a x1 a-1",
	},
	{"ERROR [kafka-log-cleaner-thread-0]: Error due to\njava.lang.OutOfMemoryError: Java heap space", "cleaner-death x1"},
	{"ERROR [ReplicaFetcherThread-0-1]: Error due to", "error x1"},
	{
		"ERROR Exiting\njava.lang.IllegalArgumentException: requirement failed: " +
			"offset map is too small to fit in even a single message",
		"cleaner-death x1 buffer-too-small",
	},

	{
		"ERROR Error while rolling log segment for a-0 in dir /d\n" +
			"java.io.FileNotFoundException: /d/a-0/0.index (Too many open files)\n" +
			"Caused by: java.io.IOException: Too many open files",
		"open-files x1 descriptors",
	},
	{
		"ERROR Error\njava.io.IOException: Too many open files\n" +
			logged(0, "ERROR Error\njava.io.IOException: Too many open files"),
		"open-files x2 descriptors",
	},
	{"ERROR Error while creating log for a-0 in dir /d\njava.io.IOException: Map failed", "open-files x1 memory-maps"},
	{
		"ERROR Error while appending records to a-0 in dir /d\njava.io.IOException: No space left on device",
		"storage-failure x1 disk-full",
	},
	{
		"ERROR Error while reading checkpoint file /d/x\njava.nio.file.AccessDeniedException: /d/x",
		"error java.nio.file.AccessDeniedException x1",
	},
	{
		"WARN [ReplicaManager broker=2] Stopping serving replicas in dir /d 1 with uuid Some(x) " +
			"because the log directory has failed.",
		"storage-failure x1 dir-offline /d 1 on [2]",
	},
	{"ERROR Shutdown broker because all log dirs in /d have failed", "storage-failure x1 dir-offline /d"},
	{
		"WARN [LogLoader partition=a-0, dir=/d] Corruption found in segment 0, truncating to offset 7",
		"corrupt-segment a x1 a-0",
	},
	{"INFO Recovering 10 logs from /d since no clean shutdown file was found", "unclean-start x1 /d"},

	{
		"INFO [RaftManager id=100] Did not receive fetch request from the majority of the voters within 3000ms.",
		"quorum-failure x1 majority on [100]",
	},
	{"INFO [ZooKeeperClient Kafka server] Session expired.", "quorum-failure x1 zookeeper-session"},
	{"ERROR Encountered fatal fault: Unexpected error in raft IO thread", "quorum-failure x1 fault"},
	{controller + "Fencing broker 2 because its session has timed out.", "broker-fenced broker 2 x1 on [100]"},

	{
		"INFO [Controller id=1 epoch=1] Changed partition a-0 from OfflinePartition to OnlinePartition " +
			"with state LeaderAndIsr(leader=3, leaderEpoch=3, leaderRecoveryState=RECOVERING)",
		"unclean-election a x1 a-0 3 on [1]",
	},
	{
		"INFO [Controller id=1 epoch=1] Changed partition a-0 from OfflinePartition to OnlinePartition " +
			"with state LeaderAndIsr(leader=3, leaderRecoveryState=RECOVERED)",
		"",
	},
	{
		"INFO [Broker id=3] The topic partition a-0 was marked as RECOVERING. Marking the topic partition as RECOVERED.",
		"leader-recovery a x1 a-0 3 on [3]",
	},
}

func TestMessages(t *testing.T) {
	for _, c := range messageCases {
		t.Run("", func(t *testing.T) {
			t.Log(c.text)
			want(t, read(t, logged(0, "INFO Loaded (kafka.log.LogManager)")+logged(0, c.text)), c.events)
		})
	}
}

// decidedLine and recordedLine elect a leader for a partition that broker 2 led last.
func decidedLine(leader int) string {
	return logged(0, fmt.Sprintf("INFO Setting new leader for topicId C6-Pld, partition 0 to %d "+
		"using an unclean election. Previous partition: "+
		"PartitionRegistration(replicas=[2, 3], isr=[], elr=[], lastKnownElr=[2], leader=-1)", leader))
}

func recordedLine(at time.Duration, leader int) string {
	return changeLine(at, fmt.Sprintf("isr: [] -> [%d], leader: -1 -> %[1]d, "+
		"leaderRecoveryState: RECOVERED -> RECOVERING, leaderEpoch: 1 -> 2, lastKnownElr: [2] -> []", leader))
}

func changeLine(at time.Duration, change string) string {
	return logged(at, controller+"UNCLEAN partition change for clicks-0 with topic ID C6-Pld: "+change+
		", partitionEpoch: 4 -> 5")
}

func startLine(at time.Duration) string {
	return logged(at, controller+"Creating new QuorumController with clusterId x")
}

func TestElections(t *testing.T) {
	const once = "unclean-election clicks x1 clicks-0 3 on [100]"
	running := logged(0, controller+"Replayed ConfigRecord")
	election := running + decidedLine(3) + recordedLine(0, 3)
	for name, c := range map[string]struct{ text, events string }{
		"an out-of-sync replica": {election, once},
		"the last leader": {
			running + decidedLine(2) + recordedLine(0, 2),
			"last-leader-election clicks x1 clicks-0 2 on [100]",
		},
		"an eligible replica": {
			changeLine(0, "isr: [] -> [3], leader: -1 -> 3, leaderEpoch: 1 -> 2, elr: [2, 3] -> [2]"),
			"",
		},
		"the end of a reassignment": {
			changeLine(0, "replicas: [3, 2] -> [3], isr: [2] -> [3], leader: 2 -> 3, leaderEpoch: 1 -> 2"),
			"",
		},
		"a replay":                   {startLine(0) + recordedLine(time.Second, 3), ""},
		"a replay after a long wait": {startLine(0) + recordedLine(time.Hour, 3), ""},
		"an election and its replay": {election + startLine(time.Hour) + recordedLine(time.Hour, 3), once},
		"just after a start":         {startLine(0) + election, once},
		"a standby":                  {startLine(0) + running + recordedLine(time.Hour, 3), once},
		"the active and a standby":   {election + recordedLine(2*time.Minute, 3), once},
		"a record with no context":   {recordedLine(0, 3), "undated-election clicks x1 clicks-0 3 on [100]"},
		"a decision with no record":  {decidedLine(3), "unclean-election C6-Pld x1 C6-Pld-0 3"},
	} {
		t.Run(name, func(t *testing.T) { want(t, read(t, c.text), c.events) })
	}
}

func TestOrderlyRestarts(t *testing.T) {
	const s = time.Second
	granted := logged(0, controller+"Unfenced broker 3 has requested and been granted a controlled shutdown.")
	back := logged(20*s, controller+"The request from broker 3 to unfence has been granted because it has caught up")
	fenced := func(at time.Duration, id int) string {
		return logged(at, fmt.Sprintf("%sFencing broker %d at epoch 16 because its session has timed out.", controller, id))
	}
	stopped := logged(0, "INFO [ControllerServer id=100] shutting down") + startLine(20*s)
	heartbeat := func(at time.Duration) string {
		return logged(at, "INFO [BrokerLifecycleManager id=1] Unable to send a heartbeat "+
			"because the RPC got timed out before it could be sent.")
	}
	elected := func(at time.Duration) string {
		return logged(at, controller+"Becoming the active controller at epoch 2")
	}

	for name, c := range map[string]struct{ restart, trouble, events string }{
		"fenced after its shutdown": {granted, fenced(11*s, 3), ""},
		"fenced after its own word": {
			logged(0, "INFO [BrokerLifecycleManager id=3] Beginning controlled shutdown."), fenced(60*s, 3), "",
		},
		"another broker fenced":       {granted, fenced(11*s, 2), "broker-fenced broker 2 x1 on [100]"},
		"fenced after its return":     {granted + back, fenced(40*s, 3), "broker-fenced broker 3 x1 on [100]"},
		"heartbeats during a restart": {stopped, heartbeat(5*s) + heartbeat(25*s), ""},
		"heartbeats after it":         {stopped, heartbeat(60 * s), "quorum-failure x1 heartbeat on [1]"},
		"heartbeats during a crash":   {startLine(20 * s), heartbeat(5 * s), "quorum-failure x1 heartbeat on [1]"},
		"elections":                   {stopped, elected(s) + elected(time.Hour), "controller-election x1 100 on [100]"},
	} {
		t.Run(name, func(t *testing.T) {
			want(t, readFolder(t, map[string]string{"a": c.restart, "b": c.trouble}), c.events)
			want(t, readFolder(t, map[string]string{"b": c.restart, "a": c.trouble}), c.events)
		})
	}
}
