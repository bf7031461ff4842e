package serverlog

import (
	"maps"
	"slices"
)

// On KRaft, an unclean election leaves two lines. The active controller logs its decision, with the
// topic's id. Then every controller logs the metadata record, with the topic's name, and logs it
// again whenever it restarts and replays its log.

const (
	// replayTime is how long a controller is assumed to spend replaying its log.
	replayTime   = minute
	maxElections = 1 << 14
)

// replay follows a controller through its start.
type replay struct {
	// starting means that the controller has started and has replayed nothing yet. It may be waiting for the quorum.
	starting bool
	until    millis
}

// pendingElections holds the decisions whose records have not been seen yet, by topic id and partition.
type pendingElections map[string]decision

type decision struct {
	lineEvent
	electsLastLeader bool
}

func (r *reader) readReplayed(context, _ []byte) bool {
	if r.replay.starting && hasPrefix(context, "QuorumController ") {
		r.replay = replay{until: r.at.time + replayTime}
	}
	return false
}

// readElectionDecision reads "ID, partition P to L using an unclean election". Kafka 4.2 adds the
// partition's previous state.
func (r *reader) readElectionDecision(_, rest []byte) bool {
	id, _ := cut(rest, ", ")
	index := between(rest, ", partition ", " to ")
	leader, ok := numberAfter(rest, " to ")
	if !ok || !contains(rest, " using an unclean election") || len(id)+len(index) > 64 {
		return false
	}
	if r.elections == nil {
		r.elections = pendingElections{}
	}
	if len(r.elections) >= maxElections {
		r.flushElections()
	}
	partition := slices.Concat(id, []byte("-"), index)
	r.elections[string(partition)] = decision{
		lineEvent: lineEvent{
			kind: uncleanElection, topic: topicOf(partition), partition: partition, leader: newOptionalNode(leader),
			at: r.at, node: r.node,
		},
		electsLastLeader: listContains(between(rest, " lastKnownElr=[", "]"), leader) ||
			listContains(between(rest, " elr=[", "]"), leader),
	}
	return true
}

// flushElections counts the decisions whose records are not in the file. Their topics are known only by id.
func (r *reader) flushElections() {
	for _, partition := range slices.Sorted(maps.Keys(r.elections)) {
		if d := r.elections[partition]; !d.electsLastLeader {
			r.tally.add(&d.lineEvent)
		}
	}
	clear(r.elections)
}

// readElectionRecord reads "T-P with topic ID X: isr: [] -> [3], leader: -1 -> 3, ...".
// Kafka logs only the fields that changed.
func (r *reader) readElectionRecord(context, rest []byte) bool {
	partition, _ := cut(rest, " ")
	topic, id := topicOf(partition), between(rest, " with topic ID ", ":")
	oldLeader, change := cut(between(rest, " leader: ", ","), " -> ")
	leader, ok := leadingNumber(change)
	if topic == nil || !ok {
		return false
	}
	key := string(id) + string(partition[len(topic):])
	_, decided := r.elections[key]
	delete(r.elections, key)
	r.readReplayed(context, nil)

	epoch := slices.Concat(id, between(rest, " leaderEpoch: ", ","))
	e := lineEvent{
		kind: uncleanElection, topic: topic, partition: partition, leader: newOptionalNode(leader), epoch: epoch,
	}
	recovering := contains(rest, "-> RECOVERING")
	switch eligible := listContains(between(rest, " elr: [", "]"), leader); {
	case !decided && r.at.time <= r.replay.until:
		return true
	case !decided && !recovering && (eligible || !hasPrefix(oldLeader, "-1")):
		// Kafka also says UNCLEAN when it elects an eligible replica, or one that joins the ISR in the same step.
		return true
	case eligible || listContains(between(rest, " lastKnownElr: [", "]"), leader):
		e.kind = lastLeaderElection
	case !decided && r.replay.until == 0 && r.at.time <= r.firstTime+replayTime:
		e.kind = undatedElection // the file may have begun in the middle of a replay
	}
	r.count(e)
	return true
}

// readZooKeeperElection reads "T-P from OfflinePartition to OnlinePartition with state LeaderAndIsr(...)".
// The line never says "unclean"; only the recovery state shows it.
func (r *reader) readZooKeeperElection(_, rest []byte) bool {
	partition, rest := cut(rest, " from ")
	leader, ok := numberAfter(rest, "LeaderAndIsr(leader=")
	if !ok || topicOf(partition) == nil || !contains(rest, "leaderRecoveryState=RECOVERING") {
		return false
	}
	r.count(lineEvent{
		kind: uncleanElection, topic: topicOf(partition), partition: partition, leader: newOptionalNode(leader),
	})
	return true
}

func (r *reader) readLeaderAndISR(_, _ []byte) bool {
	r.onZooKeeper = true
	return true
}

// readLeaderRecovery reads what the new leader logs. On KRaft it logs the same line if it was also the last leader.
func (r *reader) readLeaderRecovery(_, rest []byte) bool {
	partition := between(rest, "", " was marked as RECOVERING")
	if topicOf(partition) == nil {
		return false
	}
	e := lineEvent{kind: leaderRecovery, topic: topicOf(partition), partition: partition, leader: newOptionalNode(r.node)}
	if r.onZooKeeper {
		e.cause = "zookeeper"
	}
	r.count(e)
	return true
}
