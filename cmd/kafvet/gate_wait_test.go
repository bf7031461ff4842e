package main

import (
	"context"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader"
)

func TestWait(t *testing.T) {
	for _, c := range []struct {
		name  string
		limit time.Duration
		polls string // each is a verdict, or "unreadable"; all must be used
		want  audit.Verdict
	}{
		{"three in a row", time.Minute, "safe safe safe", audit.Safe},
		{"a relapse starts the count again", time.Minute, "wait safe safe wait safe safe safe", audit.Safe},
		{"a failed read is outlived", time.Minute, "safe unreadable safe safe safe", audit.Safe},
		{"never ends it at once", time.Minute, "wait never", audit.Never},
		{"so does what no read can mend", time.Minute, "unknown", audit.Unsure},
		{"the limit", 12 * time.Second, "wait wait wait wait", audit.Wait},
		{"a run of safe polls may pass the limit", time.Second, "wait safe safe safe", audit.Safe},
		{"but gets no second chance", time.Second, "wait safe wait", audit.Wait},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				polls, start := strings.Fields(c.polls), time.Now()
				var stderr strings.Builder
				var live loader.Live
				poll := func(context.Context) (*audit.Result, *cluster.Document) {
					result := &audit.Result{Verdict: audit.Verdict(polls[0]), Errors: []string{"the reason"}}
					doc := &cluster.Document{Nodes: []cluster.Node{{Host: "kafka-2", Port: 9092, State: cluster.Up}}}
					if polls[0] == "unreadable" {
						result.Verdict, doc.Gaps = audit.Unsure, []cluster.Gap{{Cause: cluster.Unreadable}}
					}
					polls = polls[1:]
					return result, doc
				}
				w := waiter{limit: c.limit, interval: 5 * time.Second, safePolls: 3}
				got := w.pollUntilFinal(t.Context(), &stderr, &live, poll)
				pauses := strings.Count(c.polls, " ")
				if got.Verdict != c.want || len(polls) > 0 || time.Since(start) != time.Duration(pauses)*5*time.Second {
					t.Errorf("got %s after %s, with the polls %q left", got.Verdict, time.Since(start), polls)
				}
				if pauses > 0 && !slices.Equal(live.Fallbacks, []string{"kafka-2:9092"}) {
					t.Errorf("it learnt of the brokers %q", live.Fallbacks)
				}
				if strings.HasPrefix(c.polls, "wait") {
					wantPhrases(t, stderr.String(), "waiting: the reason")
				}
			})
		})
	}
}
