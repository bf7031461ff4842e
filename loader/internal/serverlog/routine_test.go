package serverlog

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func fetchError(partition int) string {
	return fmt.Sprintf("ERROR Error for partition a-%d at offset 5 (kafka.server.ReplicaFetcherThread)\n", partition) +
		kafkaErrors + "UnknownTopicOrPartitionException: no"
}

// logEvery logs a record some number of times, a step apart.
func logEvery(step time.Duration, times int, from time.Duration, text string) string {
	var lines strings.Builder
	for i := range times {
		lines.WriteString(logged(from+time.Duration(i)*step, text))
	}
	return lines.String()
}

func TestRoutineErrorsCountIfTheyLast(t *testing.T) {
	const (
		s, m, h = time.Second, time.Minute, time.Hour
		offline = "ERROR Controller 1 epoch 3 failed to change state for partition a-0 from OfflinePartition " +
			"(state.change.logger)"
		unnamed  = "ERROR Cancelling deferred write event x (kafka.server.ControllerApis)"
		fetching = "error kafka.server.ReplicaFetcherThread " + kafkaErrors + "UnknownTopicOrPartitionException "
	)
	fetch := fetchError(0)
	var stops, roll, moves, crowd strings.Builder
	for i := range 12 {
		at := time.Duration(i) * 10 * m
		stops.WriteString(logged(at, fmt.Sprintf("INFO [KafkaServer id=%d] Starting controlled shutdown", i)))
		stops.WriteString(logged(at+2*m, fmt.Sprintf("INFO [KafkaServer id=%d] started", i)))
		roll.WriteString(logEvery(10*s, 12, at+s, fetch))
		moves.WriteString(logged(at, fetchError(i)))
	}
	for i := range maxSeries {
		crowd.WriteString(logged(0, fetchError(i+1)))
	}
	for name, c := range map[string]struct{ a, b, events string }{
		"a burst":                   {logEvery(s, 300, 0, fetch), "", ""},
		"without a break":           {logEvery(s, 600, 0, fetch), "", fetching + "x600 lasting a-0"},
		"each hour":                 {logEvery(h, 10, 0, offline), "", "error state.change.logger x10 lasting a-0"},
		"each day":                  {logEvery(24*h, 20, 0, offline), "", ""},
		"across rotated files":      {logEvery(m, 5, 5*m, fetch), logEvery(m, 5, 0, fetch), fetching + "x10 lasting a-0"},
		"in two copies":             {logEvery(s, 600, 0, fetch), logEvery(s, 600, 0, fetch), fetching + "x600 lasting a-0"},
		"after a short one":         {logged(0, fetch), logEvery(m, 10, 5*h, fetch), fetching + "x10 lasting a-0"},
		"a new partition each time": {moves.String(), "", ""},
		"a rolling restart":         {roll.String(), stops.String(), ""},
		"the same with no restart":  {roll.String(), "", fetching + "x144 lasting a-0"},
		"no partition, briefly":     {logEvery(m, 29, 0, unnamed), "", ""},
		"no partition, for long":    {logEvery(m, 30, 0, unnamed), "", "error kafka.server.ControllerApis x30 lasting"},
		"after many short ones":     {crowd.String() + logEvery(m, 10, 5*h, fetch), "", fetching + "x10 lasting a-0"},
	} {
		t.Run(name, func(t *testing.T) { want(t, readFolder(t, map[string]string{"a": c.a, "b": c.b}), c.events) })
	}
}

func TestTooManyRoutineErrorsAreNoted(t *testing.T) {
	var crowd strings.Builder
	for i := range maxSeries {
		crowd.WriteString(logged(0, fetchError(i)))
	}
	if assumed := read(t, crowd.String()).Assumed; assumed != nil {
		t.Errorf("at the limit: assumed %q", assumed)
	}
	assumed := read(t, crowd.String()+logged(0, fetchError(maxSeries))).Assumed
	if len(assumed) != 1 || !strings.Contains(assumed[0], "too many to track") {
		t.Errorf("past the limit: assumed %q", assumed)
	}
}
