package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"slices"
	"time"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/maintenance"
	"github.com/kafvet/kafvet/internal/quote"
	"github.com/kafvet/kafvet/loader"
)

// waiter polls the gate for --wait.
type waiter struct {
	limit, interval time.Duration
	// safePolls is how many polls in a row must be safe, because a replica that has just caught up may drop out again.
	safePolls int
}

type poller func(context.Context) (*audit.Result, *cluster.Document)

// pollUntilFinal returns the first final result. A run of safe polls that has begun may outlast the time limit.
func (w waiter) pollUntilFinal(ctx context.Context, stderr io.Writer, live *loader.Live, poll poller) *audit.Result {
	deadline := time.Now().Add(w.limit)
	safeInARow, lastStatus := 0, ""
	for {
		result, doc := poll(ctx)
		if result.Verdict == audit.Safe {
			safeInARow++
		} else {
			safeInARow = 0
		}
		// An unknown verdict can only change if a failed read caused it.
		readFailed := doc != nil && doc.Failures() != nil
		hopeless := result.Verdict == audit.Never || result.Verdict == audit.Unsure && !readFailed
		if safeInARow == w.safePolls || hopeless {
			return result
		}
		if safeInARow == 0 && !time.Now().Before(deadline) {
			result.Notes = append(result.Notes, fmt.Sprintf("gave up after %s", w.limit))
			return result
		}
		addFallbackBrokers(live, doc)
		status := fmt.Sprintf("safe, %d of %d polls", safeInARow, w.safePolls)
		if safeInARow == 0 {
			status = "waiting: " + maintenance.Obstacle(result)
		}
		if status != lastStatus {
			fmt.Fprintln(stderr, time.Now().Format(time.TimeOnly), quote.Printable(status))
			lastStatus = status
		}
		select {
		case <-time.After(w.interval):
		case <-ctx.Done():
			result.Verdict = audit.Unsure
			result.AddError("interrupted")
			return result
		}
	}
}

// addFallbackBrokers lets the next poll reach the cluster even if the brokers that -b names are being restarted.
func addFallbackBrokers(live *loader.Live, doc *cluster.Document) {
	for _, node := range doc.Nodes {
		address := net.JoinHostPort(node.Host, fmt.Sprint(node.Port))
		if node.State == cluster.Up && !slices.Contains(live.Fallbacks, address) {
			live.Fallbacks = append(live.Fallbacks, address)
		}
	}
}
