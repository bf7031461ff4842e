package serverlog

import (
	"bytes"

	"github.com/kafvet/kafvet/cluster"
)

const tooFewBrokers = "too-few-brokers"

// refusalCauses are the causes of refused requests, by the exception's class.
var refusalCauses = map[string]string{
	"NotEnoughReplicasException":            "too-few-in-sync",
	"NotEnoughReplicasAfterAppendException": "too-few-in-sync",
	"RecordTooLargeException":               "too-large",
	"RecordBatchTooLargeException":          "too-large",
	"InvalidReplicationFactorException":     tooFewBrokers,
}

// readAppendFailure reads "on partition orders-0". The exception says why.
func (r *reader) readAppendFailure(_, rest []byte) bool {
	partition := partitionIn(rest)
	r.keepOpen(lineEvent{kind: refusedWrite, topic: topicOf(partition), partition: partition})
	return true
}

const topicStart = "CreatableTopic(name='"

// readCreateFailure reads a ZooKeeper-mode broker's refusal to create a topic. The exception says why.
func (r *reader) readCreateFailure(_, rest []byte) bool {
	r.keepOpen(lineEvent{kind: refusedTopic, topic: bytes.Clone(between(rest, topicStart, "'"))})
	return true
}

// readCreateResults reads a KRaft controller's list of results:
// "CreatableTopic(name='a', ...): SUCCESS, CreatableTopic(...): ERROR (why)".
func (r *reader) readCreateResults(_, rest []byte) bool {
	for result := range bytes.SplitSeq(rest, []byte(topicStart)) {
		switch topic, rest := cut(result, "'"); {
		case contains(rest, "): INVALID_REPLICATION_FACTOR (Unable to replicate"):
			r.count(lineEvent{kind: refusedTopic, topic: topic, cause: tooFewBrokers})
		case contains(rest, "): SUCCESS"):
			r.created.add(topic, r.at)
		}
	}
	return true
}

// readAutoCreateFailure reads "T with error 'E': why", which is a broker's side of a KRaft controller's refusal.
func (r *reader) readAutoCreateFailure(_, rest []byte) bool {
	topic := between(rest, "", " with error 'INVALID_REPLICATION_FACTOR': Unable to replicate")
	if topic != nil {
		r.count(lineEvent{kind: refusedTopic, topic: topic, cause: tooFewBrokers})
	}
	return topic != nil
}

// readTooFewBrokers reads "'1' does not meet the required replication factor '3' for the offsets topic".
func (r *reader) readTooFewBrokers(_, rest []byte) bool {
	topic := "__consumer_offsets"
	if contains(rest, "transaction") {
		topic = "__transaction_state"
	}
	r.count(lineEvent{kind: refusedTopic, topic: []byte(topic), cause: tooFewBrokers})
	return true
}

// readCreatingTopic reads "T with configuration ...", which a ZooKeeper-mode broker logs once it has
// assigned the replicas.
func (r *reader) readCreatingTopic(_, rest []byte) bool {
	if topic := between(rest, "", " with configuration "); topic != nil {
		r.created.add(topic, r.at)
	}
	return false
}

// readCreatedLog reads "orders-0 in /data". Without a controller's log, this is the only sign that a topic was created.
func (r *reader) readCreatedLog(_, rest []byte) bool {
	if topic := topicOf(between(rest, "", " in ")); topic != nil {
		r.createdLogs.add(topic, r.at)
	}
	return false
}

// createdTopics holds the last creation of each topic, up to maxHeld of them.
type createdTopics map[string]place

func (c createdTopics) add(topic []byte, at place) {
	name := clip(topic)
	if last, known := c[name]; (known || len(c) < maxHeld) && at.time > last.time {
		c[name] = at
	}
}

// markResolved resolves the refusals of topics that were created afterwards, as happens when clients
// reach a new cluster early.
func (c createdTopics) markResolved(events []cluster.LogEvent) {
	for i, e := range events {
		if at, ok := c[e.Topic]; ok && e.Kind == refusedTopic && at.time.String() >= e.Last.Time {
			events[i].Resolved = new(at.logLine())
		}
	}
}
