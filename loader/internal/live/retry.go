package live

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kafvet/kafvet/loader/internal/access"
)

const (
	minTries   = 3
	firstPause = 100 * time.Millisecond
	maxPause   = time.Second
)

// retryClass says whether a failed request is worth retrying.
type retryClass int

const (
	noRetry retryClass = iota
	// retryFewTimes is for failures that clear at once or not for a long time, such as a broken connection, or a topic
	// that only some brokers know.
	retryFewTimes
	// retryPersistently is for the errors that Kafka marks as retriable.
	retryPersistently
)

func retryClassOf(err error) retryClass {
	_, isIssuer := errors.AsType[*access.IssuerError](err)
	switch {
	case err == nil, isIssuer:
		return noRetry
	case errors.Is(err, kerr.UnknownTopicOrPartition), errors.Is(err, kerr.GroupIDNotFound),
		errors.Is(err, errBrokerStarting), errors.Is(err, syscall.ECONNREFUSED), errors.Is(err, errOverdue),
		isBrokenConn(err):
		return retryFewTimes
	case kerr.IsRetriable(err):
		return retryPersistently
	}
	return noRetry
}

// isBrokenConn reports whether the connection closed during this request, or during one queued ahead of it.
func isBrokenConn(err error) bool {
	return access.HungUp(err) || errors.Is(err, errBrokenConn) || !isTimeout(err) && kgo.IsRetryableBrokerErr(err)
}

// moreRetriable returns the error that a retry is more likely to clear. On a tie it returns the first that is not nil.
func moreRetriable(a, b error) error {
	if a == nil || retryClassOf(b) > retryClassOf(a) {
		return b
	}
	return a
}

// retry is the only place where anything is retried. It makes up to minTries attempts, and for retriable Kafka errors
// goes on for a third of the time left. It returns the result of the last attempt that ctx did not cut short.
func retry[T any](ctx context.Context, attempt func() (T, error)) (T, error) {
	giveUpAt := time.Now().Add(timeLeft(ctx) / 3)
	value, err := attempt()
	for tries, pause := 1, firstPause; ; tries, pause = tries+1, min(2*pause, maxPause) {
		class := retryClassOf(err)
		exhausted := tries >= minTries && (class == retryFewTimes || time.Now().After(giveUpAt))
		if class == noRetry || exhausted || sleep(ctx, pause) != nil {
			return value, err
		}
		next, nextErr := attempt()
		if nextErr != nil && ctx.Err() != nil {
			return value, err
		}
		value, err = next, nextErr
	}
}

// timeLeft returns the time until ctx's deadline. The context of every request has one.
func timeLeft(ctx context.Context) time.Duration {
	deadline, _ := ctx.Deadline()
	return time.Until(deadline)
}

// errOverdue means that a wait was cut short to leave time for the other reads.
var errOverdue = errors.New("no answer")

// withHalfTimeLeft returns a context that expires after half of ctx's time, which saves the rest for later reads.
func withHalfTimeLeft(ctx context.Context) (context.Context, context.CancelFunc) {
	half := timeLeft(ctx) / 2
	return context.WithTimeoutCause(ctx, half, fmt.Errorf("%w within half the remaining timeout", errOverdue))
}

// withPatience returns the context for a request that a healthy node answers at once.
func (r *reader) withPatience(ctx context.Context) (context.Context, context.CancelFunc) {
	if r.Patience == 0 {
		return withHalfTimeLeft(ctx)
	}
	return context.WithTimeoutCause(ctx, r.Patience, fmt.Errorf("%w within %s", errOverdue, r.Patience))
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return contextError(ctx)
	}
}

// contextError returns the timeout that ended a context. Any other cause counts as an interruption.
func contextError(ctx context.Context) error {
	if cause := context.Cause(ctx); isTimeout(cause) {
		return cause
	}
	return context.Canceled
}

func isTimeout(err error) bool {
	return errors.Is(err, errOverdue) || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, os.ErrDeadlineExceeded)
}
