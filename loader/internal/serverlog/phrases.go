package serverlog

import (
	"bytes"
	"regexp"

	"github.com/cespare/xxhash/v2"
)

// keyPhrase recognises a message by one phrase, however the rest is worded. It counts only from the logger that Kafka
// uses for it, so that a name chosen by a client cannot pass for it in another logger's message.
type keyPhrase struct {
	phrase string
	read   func(r *reader, rec *record) bool
}

// keyPhrases is keyed by the last part of the logger's name, because some layouts print no more than that.
var keyPhrases = map[string][]keyPhrase{
	"Partition":            {{"Shrinking ISR", (*reader).matchShrink}},
	"ReplicaManager":       {{"Shrinking ISR", (*reader).matchShrink}},
	"logger":               {{" is Denied ", (*reader).matchDenial}},
	"GroupCoordinator":     {{" has failed", (*reader).matchFailedMember}},
	"GroupMetadataManager": {{" has failed", (*reader).matchFailedMember}},
	"LogCleaner": {
		{"Error due to", (*reader).matchCleanerDeath},
		{"uncleanable", (*reader).matchUncleanable},
	},
	"KafkaRaftClient":           {{"heartbeat", matchTimeout("voter")}},
	"BrokerLifecycleManager":    {{"heartbeat", matchTimeout("heartbeat")}},
	"ReplicationControlManager": {{"Fencing broker ", (*reader).matchFencing}},
	"QuorumController":          {{"Fencing broker ", (*reader).matchFencing}},
}

func (r *reader) matchKeyPhrase(rec *record) bool {
	for _, p := range keyPhrases[string(className(rec.logger()))] {
		// Passing rec itself would move every record to the heap.
		if contains(rec.message, p.phrase) && p.read(r, new(*rec)) {
			return true
		}
	}
	return false
}

// className returns LogCleaner for kafka.log.LogCleaner$CleanerThread, and for LogCleaner:66.
func className(logger []byte) []byte {
	logger = leadingJavaName(logger)
	class, _ := cut(logger[bytes.LastIndexByte(logger, '.')+1:], "$")
	return class
}

var (
	// Kafka 4 may put the topic's id and a colon before a partition.
	partitionName = regexp.MustCompile(`[Pp]artition[ =(\[]+(?:[\w-]+:)?([\w.-]+)[-,](\d+)\b`)
	isrChange     = regexp.MustCompile(`(?: from [\[(]?(\d[\d, ]*)[\])]?)? to [\[(]?(\d[\d, ]*)`)
	failedMember  = regexp.MustCompile(`^[Mm]ember (.+?) (?:in|of) group (.+?) has failed`)
	fencedBroker  = regexp.MustCompile(`Fencing broker (\d+)`)
	timeoutWords  = regexp.MustCompile(`time(d |-)?out|expired|missed`)
	deniedRequest = regexp.MustCompile(`(?i)^Principal ?= ?(.+?) is Denied operation ?= ?(\w+)` +
		`(?: from host ?= ?(\S+))? (?:on|for) resource ?= ?(\w+):(?:LITERAL:|PREFIXED:)?(\S+)`)
)

// partitionIn returns the first partition that the texts name, as "orders-3".
func partitionIn(texts ...[]byte) []byte {
	for _, text := range texts {
		if m := partitionName.FindSubmatch(text); m != nil {
			return bytes.Join(m[1:], []byte("-"))
		}
	}
	return nil
}

func (r *reader) matchShrink(rec *record) bool {
	partition, change := partitionIn(rec.context, rec.message), isrChange.FindSubmatch(rec.message)
	if change == nil || change[1] == nil { // it does not say who was dropped
		r.count(lineEvent{kind: isrShrink, partition: partition})
	} else {
		r.countDropped(partition, change[1], change[2])
	}
	return true
}

func (r *reader) matchDenial(rec *record) bool {
	m := deniedRequest.FindSubmatch(rec.message)
	if m == nil {
		return false
	}
	r.logs |= authorizerLog
	r.count(lineEvent{
		kind: denied, principal: m[1], operation: m[2], host: m[3], resource: bytes.Join(m[4:], []byte(":LITERAL:")),
		repeat: r.repeats.next(r.at.time, xxhash.Sum64(m[0])),
	})
	return true
}

func (r *reader) matchFailedMember(rec *record) bool {
	m := failedMember.FindSubmatch(rec.message)
	if m == nil {
		return false
	}
	cause := "session"
	if reason := rec.message[len(m[0]):]; contains(reason, "join") || contains(reason, "rebalance") {
		cause = "rebalance"
	}
	return r.countGroupTimeout(m[2], m[1], cause)
}

func (r *reader) matchCleanerDeath(rec *record) bool {
	if rec.level != errorLevel {
		return false
	}
	r.logs |= cleanerLog
	r.count(lineEvent{kind: cleanerDeath})
	return true
}

func (r *reader) matchUncleanable(rec *record) bool {
	partition := partitionIn(rec.message)
	if rec.level < warnLevel || partition == nil {
		return false
	}
	r.logs |= cleanerLog
	r.count(lineEvent{kind: uncleanable, topic: topicOf(partition), partition: partition})
	return true
}

func matchTimeout(cause string) func(*reader, *record) bool {
	return func(r *reader, rec *record) bool {
		return rec.level >= warnLevel && timeoutWords.Match(rec.message) && unlessRestarting(cause)(r, nil, nil)
	}
}

func (r *reader) matchFencing(rec *record) bool {
	m := fencedBroker.FindSubmatch(rec.message)
	if m == nil || !timeoutWords.Match(rec.message) {
		return false
	}
	id, ok := leadingNumber(m[1])
	if ok {
		r.holdForRestarts(lineEvent{kind: brokerFenced, broker: newOptionalNode(id)})
	}
	return ok
}
