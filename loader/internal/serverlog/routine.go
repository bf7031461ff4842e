package serverlog

import (
	"maps"
	"slices"
)

// Kafka briefly logs certain errors whenever a leader moves or a node restarts. They count only if they persist.

// routinePhrases appear in the errors that Kafka logs when a node restarts or a partition moves.
var routinePhrases = []string{
	" fails to send a request to broker ",
	" failed to change state for partition ",
	" but cannot become follower since the new leader ",
	" to exist, but it was missing. Creating",
	"channel manager timed out before sending the request",
	"Cancelling deferred write event ",
	"Error completing replica leader election (PREFERRED)",
}

// routineExceptions are returned to a request that runs into a leader change or a shutdown. The sender retries.
var routineExceptions = []string{
	"BrokerNotAvailableException", "ControllerMovedException", "CoordinatorLoadInProgressException",
	"FencedLeaderEpochException", "InterruptedException", "LeaderNotAvailableException", "NotControllerException",
	"NotCoordinatorException", "NotLeaderForPartitionException", "NotLeaderOrFollowerException",
	"ReplicaNotAvailableException", "StaleBrokerEpochException", "UnknownLeaderEpochException",
	"UnknownTopicIdException", "UnknownTopicOrPartitionException",
}

const (
	// An error lasts if it is logged in this many different minutes, with no pause longer than maxPause.
	lastingMinutes = 10
	// An error that names no partition needs more minutes, because every leader that moves may add to it.
	lastingMinutesUnnamed = 30
	maxPause              = 2 * hour

	// The bounds leave room for every series to reach lastingMinutes.
	maxSeries  = 1 << 13
	maxMinutes = 1 << 17
)

// routineErrors holds routine errors back until all files are read, because one error may span several files.
type routineErrors struct {
	series  map[uint64]*errorSeries // by party and partition
	minutes int                     // in all the series
	// overflowed means that some records were not tracked, for lack of room.
	overflowed bool
}

// errorSeries is one error about one partition.
type errorSeries struct {
	event   lineEvent
	minutes map[millis]*errorMinute // by the time in whole minutes
}

// errorMinute sums up the records of a series in one minute.
type errorMinute struct {
	first, last place
	node        int32
	// count is the most records that any one file has, so that copies count once.
	count int
	// file is the latest file with such a record, and inFile counts the records in it.
	file   string
	inFile int
}

func (r *reader) addRoutineError(e lineEvent) {
	if e.at.position != inWindow || r.inFailedStart(e.at) {
		return
	}
	if r.routine.isFull() && e.at.time > r.prunedAt+hour {
		r.prunedAt = e.at.time
		r.routine.prune(e.at.time)
	}
	r.routine.add(e)
}

func (re *routineErrors) isFull() bool {
	return len(re.series) >= maxSeries || re.minutes >= maxMinutes
}

func (re *routineErrors) add(e lineEvent) {
	key := hash(e.partyHash(), e.partition)
	series := re.series[key]
	if series == nil {
		if re.isFull() {
			re.overflowed = true
			return
		}
		series = &errorSeries{event: e, minutes: map[millis]*errorMinute{}}
		re.series[key] = series
	}
	m := series.minutes[e.at.time/minute]
	if m == nil {
		if re.minutes >= maxMinutes {
			re.overflowed = true
			return
		}
		m = &errorMinute{first: e.at, last: e.at, node: noNode}
		series.minutes[e.at.time/minute] = m
		re.minutes++
	}
	m.add(&e)
}

func (m *errorMinute) add(e *lineEvent) {
	if m.file != e.at.file {
		m.file, m.inFile = e.at.file, 0
	}
	m.inFile++
	m.count, m.node = max(m.count, m.inFile), max(m.node, e.node)
	if e.at.time < m.first.time {
		m.first = e.at
	}
	if e.at.time > m.last.time {
		m.last = e.at
	}
}

// prune makes room by forgetting the series that did not last and have no record within maxPause of now.
func (re *routineErrors) prune(now millis) {
	isNear := func(m *errorMinute) bool { return max(now-m.last.time, m.first.time-now) <= maxPause }
	for key, series := range re.series {
		if minutes := series.sorted(); !slices.ContainsFunc(minutes, isNear) && series.minutesInLongRuns(minutes) == nil {
			re.minutes -= len(minutes)
			delete(re.series, key)
		}
	}
}

func (s *errorSeries) sorted() []*errorMinute {
	var minutes []*errorMinute
	for _, key := range slices.Sorted(maps.Keys(s.minutes)) {
		minutes = append(minutes, s.minutes[key])
	}
	return minutes
}

// minutesInLongRuns returns the minutes that belong to a long enough run. The minutes must be sorted.
func (s *errorSeries) minutesInLongRuns(minutes []*errorMinute) []*errorMinute {
	enough := lastingMinutes
	if s.event.partition == nil {
		enough = lastingMinutesUnnamed
	}
	var found []*errorMinute
	for start, end := 0, 1; end <= len(minutes); end++ {
		if end < len(minutes) && minutes[end].first.time-minutes[end-1].last.time <= maxPause {
			continue
		}
		if end-start >= enough {
			found = append(found, minutes[start:end]...)
		}
		start = end
	}
	return found
}

// flush counts the errors that lasted, leaving out the minutes that a restart explains. Call it after [restarts.flush],
// which sorts the restarts.
func (re *routineErrors) flush(rs *restarts, t *tally) {
	for _, key := range slices.Sorted(maps.Keys(re.series)) {
		series := re.series[key]
		minutes := slices.DeleteFunc(series.sorted(), func(m *errorMinute) bool {
			return rs.explains(&lineEvent{kind: otherError, at: m.last})
		})
		for _, m := range series.minutesInLongRuns(minutes) {
			e := series.event
			e.at, e.node, e.cause = m.first, m.node, "lasting"
			for e.repeat = range m.count {
				t.add(&e)
				e.at = m.last
			}
		}
	}
}
