package serverlog

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// openRecord is a record whose meaning depends on the stack trace below it. The stream's next record closes it.
type openRecord struct {
	// kind is empty if no record is open. Unlike other line events, this one owns its byte slices.
	lineEvent
	level level
	// explained means that the record has already been counted as a more specific event.
	explained bool
	// routine means that its message has one of the routinePhrases.
	routine bool
}

// keepOpen makes the current record wait for its stack trace.
func (r *reader) keepOpen(e lineEvent) {
	e.at, e.node = r.at, r.node
	r.open = openRecord{lineEvent: e}
}

// openError opens a record at ERROR or FATAL. It counts as a generic error unless it turns out to be
// something more specific.
func (r *reader) openError(rec *record, matched bool) {
	if r.open.kind == "" {
		if matched {
			return
		}
		head := rec.message[:min(len(rec.message), 512)]
		r.keepOpen(lineEvent{kind: otherError, partition: partitionIn(rec.context, head)})
		r.open.routine = slices.ContainsFunc(routinePhrases, func(p string) bool { return contains(rec.message, p) })
	}
	r.open.level = errorLevel
	r.open.logger = safeName(leadingJavaName(rec.logger()))
	r.open.shape = shapeOf(rec.message)
}

func (r *reader) closeRecord() {
	if r.open.kind == "" {
		return
	}
	rec := r.open
	r.open = openRecord{}
	class := rec.exception[strings.LastIndexByte(rec.exception, '.')+1:]
	switch cause := refusalCauses[class]; {
	case rec.kind == failedStart:
		r.addFailedStart(rec.lineEvent)
	case rec.kind != otherError && cause != "":
		r.tally.add(&lineEvent{
			kind: rec.kind, at: rec.at, node: rec.node, topic: rec.topic, partition: rec.partition, cause: cause,
		})
	case rec.level == errorLevel && !rec.explained:
		e := lineEvent{
			kind: otherError, at: rec.at, node: rec.node,
			logger: rec.logger, shape: rec.shape, exception: rec.exception,
		}
		if rec.routine || slices.Contains(routineExceptions, class) {
			e.partition = rec.partition
			r.addRoutineError(e)
		} else {
			r.addError(e)
		}
	}
}

// peerLoggers are substrings of the names of loggers that report on traffic between nodes.
var peerLoggers = []string{
	"Fetcher", "Raft", "Controller", "controller", "state.change", "Coordinator", "coordinator", "Lifecycle",
	"AlterPartition", "AssignmentsManager", "NetworkClient",
}

// mayFollowRestart reports whether another node's restart could be the cause of an error.
func mayFollowRestart(e *lineEvent) bool {
	isKafkaLogger := isServerLogger([]byte(e.logger)) || strings.HasPrefix(e.logger, "org.apache.kafka.") ||
		!strings.Contains(e.logger, ".")
	return isKafkaLogger && !strings.HasSuffix(e.exception, "Error") &&
		slices.ContainsFunc(peerLoggers, func(part string) bool { return strings.Contains(e.logger, part) })
}

func (r *reader) countError(e lineEvent) {
	if len(r.restarts.errors) < maxHeld && e.at.position == inWindow && mayFollowRestart(&e) {
		r.restarts.errors = append(r.restarts.errors, e)
	} else {
		r.tally.add(&e)
	}
}

// shapeOf returns a digest of a message's first plain words. Messages that differ only in numbers, or in most kinds of
// name, get the same digest. Any word may be a secret, so the digest is too short to give one away.
func shapeOf(message []byte) string {
	const enough, most = 3, 6
	var sum uint64
	words := 0
	for word := range bytes.FieldsSeq(message[:min(len(message), maxName)]) {
		word = bytes.TrimRight(word, ".,:;")
		plain := !bytes.ContainsFunc(word, func(c rune) bool { return c|0x20 < 'a' || c|0x20 > 'z' })
		if words == most || !plain && words >= enough {
			break
		}
		if plain {
			sum = mix(sum, xxhash.Sum64(word))
			words++
		}
	}
	return fmt.Sprintf("%04x", sum&0xffff)
}
