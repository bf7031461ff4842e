package live

import (
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// requestFunc sends a request, and turns the error codes in the response into an error. It may run against several
// nodes at once, so it must build a new request each time and must not change shared state.
type requestFunc[T any] = func(context.Context, kmsg.Requestor) (T, error)

// endpointRequestFunc is a requestFunc that needs the endpoint itself, for instance to use its client.
type endpointRequestFunc[T any] = func(context.Context, endpoint) (T, error)

var errLeftOut = errors.New("the broker left it out of its answer")

func kafkaError(code int16) error { return kerr.ErrorForCode(code) }

// gotAnswer reports whether a node replied, even if it replied with an error.
func gotAnswer(err error) bool {
	_, isKafka := errors.AsType[*kerr.Error](err)
	return err == nil || isKafka || isDenial(err) || errors.Is(err, errLeftOut)
}

// ask sends a request to one particular node, with retries.
func ask[T any](ctx context.Context, node kmsg.Requestor, send requestFunc[T]) (T, error) {
	return retry(ctx, func() (T, error) { return send(ctx, node) })
}

// askAny sends a request that any broker can answer.
func askAny[T any](ctx context.Context, r *reader, lane lane, send requestFunc[T]) (T, error) {
	return askInTurn(ctx, r, lane, func(ctx context.Context, e endpoint) (T, error) { return send(ctx, e) })
}

// askAdmin is askAny for a kadm call. The call must not be one that kadm routes to a particular node.
func askAdmin[T any](
	ctx context.Context, r *reader, lane lane, send func(context.Context, *kadm.Client) (T, error),
) (T, error) {
	return askInTurn(ctx, r, lane, func(ctx context.Context, e endpoint) (T, error) {
		return call(ctx, e, true, func(client *kgo.Client) (T, error) { return send(ctx, kadm.NewClient(client)) })
	})
}

// askInTurn asks the seed. If the seed fails or is slow, it asks the other brokers in turn, and the first
// to answer becomes the seed.
func askInTurn[T any](ctx context.Context, r *reader, lane lane, send endpointRequestFunc[T]) (T, error) {
	return retry(ctx, func() (T, error) {
		candidates := r.candidates(lane)
		var seedAnswer answer[T]
		for a := range askStaggered(ctx, candidates, timeLeft(ctx)/4, send) {
			if gotAnswer(a.err) {
				r.promoteSeed(candidates[a.index], candidates[0])
				return a.value, a.err
			}
			if a.index == 0 {
				seedAnswer = a
			}
		}
		return seedAnswer.value, seedAnswer.err
	})
}

// candidates returns the seed, and then the other brokers. Those that have hung come last.
func (r *reader) candidates(lane lane) []endpoint {
	r.mu.Lock()
	defer r.mu.Unlock()
	var healthy, hung []endpoint
	for _, address := range r.seeds {
		e := endpoint{r.pool, address, lane}
		if r.hung[address] == nil {
			healthy = append(healthy, e)
		} else {
			hung = append(hung, e)
		}
	}
	return append(healthy, hung...)
}

// promoteSeed makes a broker the seed if it answered in place of the old one.
func (r *reader) promoteSeed(e, oldSeed endpoint) {
	if e == oldSeed {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	others := slices.DeleteFunc(r.seeds, func(address string) bool { return address == e.address })
	r.seeds = slices.Insert(others, 0, e.address)
}

// addSeed adds a broker to those that are asked when the seed fails.
func (r *reader) addSeed(address string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Contains(r.seeds, address) {
		r.seeds = append(r.seeds, address)
	}
}

// askFirst sends a request to all of the user's addresses at once. It returns the first successful answer, and
// the address that gave it.
func askFirst[T any](
	ctx context.Context, p *pool, addresses []string, send requestFunc[T],
) (address string, value T, err error) {
	endpoints, failures := make([]endpoint, len(addresses)), make([]string, len(addresses))
	for i, address := range addresses {
		p.userGiven.Store(address, nil)
		endpoints[i] = endpoint{pool: p, address: address}
	}
	withRetries := func(ctx context.Context, e endpoint) (T, error) { return ask(ctx, e, send) }
	for a := range askStaggered(ctx, endpoints, 0, withRetries) {
		if a.err == nil {
			return addresses[a.index], a.value, nil
		}
		failures[a.index] = p.explain(a.err)
	}
	return "", value, joinFailures(addresses, failures)
}

type answer[T any] struct {
	index int // of the node that answered
	value T
	err   error
}

// askStaggered asks the nodes one after another, and yields their answers as they arrive. It asks the next node when
// the caller wants another answer, or when none has arrived within delay.
func askStaggered[T any](
	ctx context.Context, nodes []endpoint, delay time.Duration, send endpointRequestFunc[T],
) iter.Seq[answer[T]] {
	return func(yield func(answer[T]) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		answers := make(chan answer[T], len(nodes))
		for asked, received := 0, 0; received < len(nodes); {
			var overdue <-chan time.Time
			if asked < len(nodes) {
				i := asked
				asked++
				overdue = time.After(delay)
				go func() {
					value, err := send(ctx, nodes[i])
					answers <- answer[T]{i, value, err}
				}()
			}
			select {
			case <-overdue:
			case a := <-answers:
				received++
				if !yield(a) {
					return
				}
			}
		}
	}
}

// deadlineBroker is a [kmsg.Requestor] that gives a broker only half of the time left, so that there is time for the
// others. It does not ask a broker again once that has hung.
type deadlineBroker struct {
	r       *reader
	address string
}

func (b deadlineBroker) Request(ctx context.Context, req kmsg.Request) (kmsg.Response, error) {
	r := b.r
	r.mu.Lock()
	err := r.hung[b.address]
	r.mu.Unlock()
	if err != nil {
		return nil, err
	}
	if !r.singleBroker {
		var cancel context.CancelFunc
		ctx, cancel = withHalfTimeLeft(ctx)
		defer cancel()
	}
	resp, err := endpoint{pool: r.pool, address: b.address}.Request(ctx, req)
	if errors.Is(err, errOverdue) {
		r.noteHung(b.address, err)
	}
	return resp, err
}

func (r *reader) noteHung(address string, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.hung[address] = err
}

// forgetHung gives every broker another chance, as it may be back.
func (r *reader) forgetHung() {
	r.mu.Lock()
	defer r.mu.Unlock()
	clear(r.hung)
}
