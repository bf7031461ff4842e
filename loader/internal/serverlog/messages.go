package serverlog

import (
	"bytes"

	"github.com/cespare/xxhash/v2"

	"github.com/kafvet/kafvet/cluster"
)

// message is one of Kafka's log messages. It is recognised by how it starts, whichever logger wrote it. For other
// wordings, see [keyPhrase].
type message struct {
	start string
	read  readFunc
}

// readFunc handles a message, given its context and what follows its start. It reports whether the message is one that
// only a Kafka server logs. Such a record is not opened as a generic error.
type readFunc = func(r *reader, context, rest []byte) bool

var messages = byFirstByte([]message{
	{"Shrinking ISR from ", (*reader).readShrink},
	{"Principal = ", (*reader).readDenial},

	{"Member ", (*reader).readClassicMember},
	{"Group ", (*reader).readAbsentMembers},
	{"[Group ", (*reader).readGroupMember},
	{"[GroupId ", (*reader).readGroupMember},
	{"Preparing to rebalance group ", (*reader).readRebalance},

	{"Setting new leader for topicId ", (*reader).readElectionDecision},
	{"UNCLEAN partition change for ", (*reader).readElectionRecord},
	{"Changed partition ", (*reader).readZooKeeperElection},
	{"The topic partition ", (*reader).readLeaderRecovery},
	{"Handling LeaderAndIsr request ", (*reader).readLeaderAndISR},
	{"Replayed ", (*reader).readReplayed},

	{"Creating new QuorumController ", (*reader).readControllerStart},
	{"shutting down", (*reader).readControllerStop},
	{"Becoming the active controller at epoch ", (*reader).readControllerElected},
	{"Beginning controlled shutdown.", (*reader).readBrokerStop},
	{"Starting controlled shutdown", (*reader).readBrokerStop},
	{"Unfenced broker ", (*reader).readRequestGranted},
	{"The request from broker ", (*reader).readRequestGranted},
	{"Fencing broker ", (*reader).readFencing},
	{"Unable to send a heartbeat because the RPC got timed out", unlessRestarting("heartbeat")},
	{"Did not receive fetch request from the majority of the voters", unlessRestarting("majority")},
	{"Shutting down because we were unable to register with the controller quorum",
		countAs(quorumFailure, "registration")},
	{"Encountered fatal fault: ", (*reader).readFatalFault},
	{"Encountered metadata loading fault: ", countAs(quorumFailure, "fault")},
	{"Encountered metadata publishing fault: ", countAs(quorumFailure, "fault")},
	{"Session expired.", inContext("ZooKeeperClient Kafka server", countAs(quorumFailure, "zookeeper-session"))},

	{"Unexpected exception thrown when cleaning log ", (*reader).readUncleanable},
	{"Error due to", inContext("kafka-log-cleaner-thread-", countAs(cleanerDeath, ""))},

	{"Stopping serving replicas in dir ", countFailedDir(" with uuid ", " (")},
	{"Shutdown broker because all log dirs in ", countFailedDir(" have failed")},
	{"Shutdown broker because none of the specified log dirs from ", countFailedDir(" can be created")},
	{"Corruption found in segment ", (*reader).readCorruption},
	{"Found invalid offset during recovery", (*reader).readCorruption},
	{"Recovering ", (*reader).readUncleanStart},

	{"Registered ", (*reader).readProcessStart},
	{"Starting controller", inContext("ControllerServer ", (*reader).readStarting)},
	{"Transition from SHUTDOWN to STARTING", inContext("BrokerServer ", (*reader).readStarting)},
	{"Kafka Server started", (*reader).readStarted},
	{"started", inContext("KafkaServer ", (*reader).readStarted)},
	{"Fatal error during ", (*reader).readFatalError},
	{"Exiting Kafka due to fatal exception", (*reader).readFailedStart},

	{"Error processing append operation ", (*reader).readAppendFailure},
	{"Error processing create topic request ", (*reader).readCreateFailure},
	{"CreateTopics result(s): ", (*reader).readCreateResults},
	{"Number of alive brokers ", (*reader).readTooFewBrokers},
	{"Auto topic creation failed for ", (*reader).readAutoCreateFailure},
	{"Creating topic ", (*reader).readCreatingTopic},
	{"Created log for partition ", (*reader).readCreatedLog},

	{"Still waiting for ZK brokers ", (*reader).readMigrationWait},
	{"No brokers are known to KRaft", (*reader).readMigrationWait},
	{"No brokers are registered in ZK", (*reader).readMigrationWait},
	{"Zk brokers are registered and ready for migration", (*reader).readMigrationProgress},
	{"Migration is in already progress", (*reader).readMigrationProgress},
	{"Completed migration of metadata from Zoo", (*reader).readMigrationProgress},
})

func byFirstByte(list []message) (index [256][]message) {
	for _, m := range list {
		index[m.start[0]] = append(index[m.start[0]], m)
	}
	return index
}

// match counts the events in a record, and reports whether it is a message that only a Kafka server logs.
func (r *reader) match(rec *record) bool {
	if len(rec.message) == 0 || rec.level == debugLevel { // the authorizer traces denials that only filter a list
		return false
	}
	for _, m := range messages[rec.message[0]] {
		if hasPrefix(rec.message, m.start) && m.read(r, rec.context, rec.message[len(m.start):]) {
			return true
		}
	}
	return r.matchKeyPhrase(rec)
}

// countAs returns a readFunc that counts an event of one kind and cause.
func countAs(kind cluster.LogKind, cause string) readFunc {
	return func(r *reader, _, _ []byte) bool {
		r.count(lineEvent{kind: kind, cause: cause})
		return true
	}
}

// inContext restricts a readFunc to the records whose context has a prefix.
func inContext(start string, read readFunc) readFunc {
	return func(r *reader, context, rest []byte) bool { return hasPrefix(context, start) && read(r, context, rest) }
}

func (r *reader) readShrink(context, rest []byte) bool {
	before, rest := cut(rest, " to ")
	after, _ := cut(rest, " ")
	partition := between(context, "Partition ", " ")
	if topicOf(partition) == nil {
		return false
	}
	// Skip a list that is cut off or has spaces: reading only part of it would count brokers that were not dropped.
	if len(after) == len(rest) || !isDigit(rest[0]) || bytes.HasSuffix(after, []byte(",")) {
		return false
	}
	r.countDropped(partition, before, after)
	return true
}

// countDropped counts each broker that was in the ISR before and is not in it after.
func (r *reader) countDropped(partition, before, after []byte) {
	for item := range bytes.SplitSeq(before, []byte(",")) {
		if id, ok := leadingNumber(bytes.TrimSpace(item)); ok && !listContains(after, id) {
			r.count(lineEvent{kind: isrShrink, broker: newOptionalNode(id), partition: partition})
		}
	}
}

func (r *reader) readDenial(_, text []byte) bool {
	principal, rest := cut(text, " is Denied ")
	if !hasPrefix(rest, "operation = ") && !hasPrefix(rest, "Operation = ") {
		return false
	}
	operation, rest := cut(rest[len("operation = "):], " from host = ")
	host, rest := cut(rest, " on resource = ")
	resource, rest := cut(rest, " for request = ")
	if len(rest) == 0 {
		return false
	}
	r.logs |= authorizerLog
	r.count(lineEvent{
		kind: denied, principal: principal, operation: operation, resource: resource, host: host,
		repeat: r.repeats.next(r.at.time, xxhash.Sum64(text[:len(text)-len(rest)])),
	})
	return true
}

func (r *reader) readUncleanable(_, rest []byte) bool {
	partition := between(rest, "Marking its partition (", ") as uncleanable")
	if topicOf(partition) == nil {
		return false
	}
	r.logs |= cleanerLog
	r.count(lineEvent{kind: uncleanable, topic: topicOf(partition), partition: partition})
	return true
}

// countFailedDir returns a readFunc for a failed log dir, whose name runs up to the first of ends that the line has.
// Kafka logs several lines for one failure.
func countFailedDir(ends ...string) readFunc {
	return func(r *reader, _, rest []byte) bool {
		e := lineEvent{kind: storageFailure, cause: "dir-offline"}
		for _, end := range ends {
			if e.dir == nil {
				e.dir = between(rest, "", end)
			}
		}
		r.count(e)
		return true
	}
}

func (r *reader) readCorruption(context, _ []byte) bool {
	partition := between(context, "partition=", ",")
	if topicOf(partition) == nil {
		return false
	}
	r.count(lineEvent{kind: corruptSegment, topic: topicOf(partition), partition: partition})
	return true
}

func (r *reader) readUncleanStart(_, rest []byte) bool {
	dir := between(rest, " logs from ", " since no clean shutdown file was found")
	if dir != nil {
		r.count(lineEvent{kind: uncleanStart, broker: newOptionalNode(r.node), dir: dir})
	}
	return dir != nil
}
