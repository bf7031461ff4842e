package serverlog

import (
	"cmp"
	"slices"
)

// An orderly restart leaves lines that look like trouble. Kafka 4 lets a broker shut down, and then
// fences it some seconds later because its heartbeats have stopped. While a controller restarts,
// heartbeats fail and another controller is elected.

const (
	// maxOutage is how long an orderly stop can explain the trouble that follows it.
	maxOutage = 5 * minute
	// warmUpTime is how long a node may take to serve requests after it has started.
	warmUpTime = 30 * second
	// An election within electionWindow of a controller's start is put down to that restart.
	electionWindow = 2 * minute
	// maxHeld bounds each list. Once a list is full, trouble counts even if a restart would explain it.
	maxHeld = 1 << 14
)

// restarts holds back such lines until all files are read, because the restart may be logged in any of them.
type restarts struct {
	brokers, controllers []transition
	held, errors         []lineEvent
}

// transition is a node's stop or start.
type transition struct {
	time   millis
	node   int32
	isStop bool
}

func addTransition(transitions *[]transition, t transition) {
	if len(*transitions) < maxHeld {
		*transitions = append(*transitions, t)
	}
}

// holdForRestarts keeps an event back until it is known whether a restart explains it.
func (r *reader) holdForRestarts(e lineEvent) {
	if r.at.position != inWindow || e.kind == quorumFailure && r.inFailedStart(r.at) {
		return
	}
	e.at, e.node = r.at, r.node
	if len(r.restarts.held) < maxHeld {
		r.restarts.held = append(r.restarts.held, e)
	} else {
		r.tally.add(&e)
	}
}

func (r *reader) readControllerStart(_, _ []byte) bool {
	r.replay = replay{starting: true}
	addTransition(&r.restarts.controllers, transition{r.at.time, r.node, false})
	return true
}

func (r *reader) readControllerStop(context, _ []byte) bool {
	if hasPrefix(context, "ControllerServer ") {
		addTransition(&r.restarts.controllers, transition{r.at.time, r.node, true})
	}
	return false
}

func (r *reader) readControllerElected(_, _ []byte) bool {
	r.replay = replay{until: r.at.time - 1} // it takes over only once it has caught up
	r.holdForRestarts(lineEvent{kind: controllerElection, leader: newOptionalNode(r.node)})
	return true
}

// readBrokerStop matters when a whole cluster stops, and no controller is left to grant the shutdown.
func (r *reader) readBrokerStop(_, _ []byte) bool {
	addTransition(&r.restarts.brokers, transition{r.at.time, r.node, true})
	return false
}

// readRequestGranted reads the controller's answer to a broker that asks to stop, or to serve again.
func (r *reader) readRequestGranted(_, rest []byte) bool {
	id, ok := leadingNumber(rest)
	stop := contains(rest, " to shut down has been granted") ||
		contains(rest, "been granted a") && contains(rest, " shutdown.")
	if !ok || !stop && !contains(rest, " to unfence has been granted") {
		return false
	}
	addTransition(&r.restarts.brokers, transition{r.at.time, id, stop})
	return true
}

func (r *reader) readFencing(_, rest []byte) bool {
	id, ok := leadingNumber(rest)
	if !ok || !contains(rest, " because its session has timed out") {
		return false
	}
	r.holdForRestarts(lineEvent{kind: brokerFenced, broker: newOptionalNode(id)})
	return true
}

// unlessRestarting returns a readFunc that counts a quorum failure, unless a restart explains it.
func unlessRestarting(cause string) readFunc {
	return func(r *reader, _, _ []byte) bool {
		r.holdForRestarts(lineEvent{kind: quorumFailure, cause: cause})
		return true
	}
}

// flush counts the held events that no restart explains.
func (rs *restarts) flush(t *tally) {
	for _, transitions := range [][]transition{rs.brokers, rs.controllers} {
		slices.SortStableFunc(transitions, func(a, b transition) int { return cmp.Compare(a.time, b.time) })
	}
	for _, e := range slices.Concat(rs.held, rs.errors) {
		if !rs.explains(&e) {
			t.add(&e)
		}
	}
}

func (rs *restarts) explains(e *lineEvent) bool {
	now := e.at.time
	switch e.kind {
	case brokerFenced:
		isFenced := func(id int32) bool { return newOptionalNode(id) == e.broker }
		return anyDown(during(rs.brokers, now-maxOutage, now), now, isFenced)
	case otherError:
		if anyDown(during(rs.brokers, now-maxOutage, now), now-warmUpTime, anyNode) {
			return true
		}
	case controllerElection:
		isStart := func(t transition) bool { return !t.isStop }
		if slices.ContainsFunc(during(rs.controllers, now-electionWindow, now+electionWindow), isStart) {
			return true
		}
	}
	return anyDown(during(rs.controllers, now-maxOutage, now), now-warmUpTime, anyNode)
}

func anyNode(int32) bool { return true }

// anyDown reports whether a node that matters has stopped, and had not started again by the given time.
func anyDown(transitions []transition, by millis, matters func(node int32) bool) bool {
	down := map[int32]bool{}
	for _, t := range transitions {
		switch {
		case t.isStop && matters(t.node):
			down[t.node] = true
		case !t.isStop && t.time <= by:
			delete(down, t.node)
		}
	}
	return len(down) > 0
}

func during(transitions []transition, from, to millis) []transition {
	at := func(time millis) int {
		i, _ := slices.BinarySearchFunc(transitions, time, func(t transition, time millis) int {
			return cmp.Compare(t.time, time)
		})
		return i
	}
	return transitions[at(from):at(to+1)]
}
