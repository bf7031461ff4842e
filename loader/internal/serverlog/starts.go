package serverlog

import (
	"path"
	"strings"
)

// A node that fails to start logs the same exception several times, and then more errors as it shuts down half built.

// maxStartErrors is how many errors of one start are held back. Any more count whether or not it fails.
const maxStartErrors = 100

// startup follows a process through its start.
type startup struct {
	underWay bool
	// errors were logged during the current start. If it fails, they are part of that failure.
	errors []lineEvent
	// failedAt is when the last start failed, or 0.
	failedAt   millis
	failedNode int32
}

// starts holds the outcomes of starts until all files are read, because the good start that resolves
// a failure may be in any of them.
type starts struct{ failed, succeeded []startOutcome }

type startOutcome struct {
	lineEvent
	source string
}

func (o *startOutcome) isSameNode(other *startOutcome) bool {
	if o.node == noNode {
		return o.source == other.source
	}
	return o.node == other.node
}

func (r *reader) readStarting(_, _ []byte) bool {
	r.startup.underWay, r.startup.failedAt = true, 0
	return false
}

// readProcessStart reads the first line that Kafka logs.
func (r *reader) readProcessStart(_, rest []byte) bool {
	return contains(rest, "kafka:type=kafka.Log4jController") && r.readStarting(nil, nil)
}

func (r *reader) readStarted(_, _ []byte) bool {
	r.releaseStartErrors()
	r.startup = startup{}
	addTransition(&r.restarts.brokers, transition{r.at.time, r.node, false})
	if len(r.starts.succeeded) < maxHeld {
		good := startOutcome{lineEvent{at: r.at, node: r.node}, r.logSource()}
		r.starts.succeeded = append(r.starts.succeeded, good)
	}
	return true
}

func (r *reader) readFailedStart(_, _ []byte) bool {
	if !r.inFailedStart(r.at) {
		r.startup = startup{failedAt: r.at.time, failedNode: r.node}
		r.keepOpen(lineEvent{kind: failedStart})
	}
	r.logs |= serverLog
	return true
}

// readFatalError reads "broker startup", "KafkaServer startup" and the like. A fatal error during a
// shutdown counts as an ordinary error.
func (r *reader) readFatalError(_, rest []byte) bool {
	return contains(rest, " startup") && r.readFailedStart(nil, nil)
}

// readFatalFault reads a fault that can kill a node at any time. Only a starting controller words it
// as "caught exception".
func (r *reader) readFatalFault(_, rest []byte) bool {
	if r.startup.underWay || hasPrefix(rest, "caught exception") {
		return r.readFailedStart(nil, nil)
	}
	r.count(lineEvent{kind: quorumFailure, cause: "fault"})
	return true
}

// inFailedStart reports whether a record is from a process that has failed to start, and is shutting down.
func (s *stream) inFailedStart(at place) bool {
	since := at.time - s.startup.failedAt
	sameNode := s.startup.failedNode == noNode || s.startup.failedNode == s.node
	return 0 <= since && since <= maxOutage && sameNode
}

func (r *reader) addError(e lineEvent) {
	switch {
	case r.inFailedStart(e.at):
	case r.startup.underWay && len(r.startup.errors) < maxStartErrors:
		r.startup.errors = append(r.startup.errors, e)
	default:
		r.countError(e)
	}
}

func (r *reader) releaseStartErrors() {
	for _, e := range r.startup.errors {
		r.countError(e)
	}
	r.startup.errors = nil
}

func (r *reader) addFailedStart(e lineEvent) {
	e.logger, e.shape, e.broker = "", "", newOptionalNode(e.node)
	if len(r.starts.failed) < maxHeld {
		r.starts.failed = append(r.starts.failed, startOutcome{e, r.logSource()})
	} else {
		r.tally.add(&e)
	}
}

// logSource returns a name that a log shares with its rotated files. It identifies a node that failed
// before it logged its id.
func (r *reader) logSource() string {
	log, _, _ := strings.Cut(path.Base(r.path), ".log")
	unit := r.label
	if pid := strings.LastIndexByte(unit, '['); pid > 0 {
		unit = unit[:pid]
	}
	return path.Join(path.Dir(r.path), log) + " " + unit
}

// flush counts the failed starts. Each is resolved by the node's next good start, if there is one.
func (st *starts) flush(t *tally) {
	for _, failure := range st.failed {
		var next *startOutcome
		for i := range st.succeeded {
			good := &st.succeeded[i]
			isLater := good.at.time > failure.at.time
			if isLater && failure.isSameNode(good) && (next == nil || good.at.time < next.at.time) {
				next = good
			}
		}
		if next != nil {
			failure.node, failure.broker = next.node, newOptionalNode(next.node)
			failure.resolved = next.at
		}
		t.add(&failure.lineEvent)
	}
}
