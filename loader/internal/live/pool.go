package live

import (
	"context"
	"errors"
	"net"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/internal/dial"
	"github.com/kafvet/kafvet/loader/internal/access"
)

// pool holds a client for each endpoint. Every request in this package must reach one particular node, which may be a
// controller. So none goes through kgo's own routing, which would also retry, cache, and ask nodes that hang.
type pool struct {
	timeout time.Duration
	access  *access.Config
	dial    dial.Func // nil for the real network

	mu      sync.Mutex
	clients map[endpoint]*kgo.Client

	// These are sets of addresses.
	userGiven     sync.Map // came from the user
	advertised    sync.Map // came from a broker
	authenticated sync.Map // have answered a request that needs a login
	throttling    sync.Map // have throttled this client
}

func newPool(ctx context.Context, timeout time.Duration, config *access.Config) *pool {
	return &pool{timeout: timeout, access: config, dial: dial.From(ctx), clients: map[endpoint]*kgo.Client{}}
}

// certificateExpiry returns when the certificate that an address presented expires, or nil.
func (p *pool) certificateExpiry(address string) *time.Time {
	return p.access.CertificateExpiry(address)
}

func (p *pool) client(e endpoint) (*kgo.Client, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if client, ok := p.clients[e]; ok {
		return client, nil
	}
	opts := append(p.access.Options(),
		kgo.SeedBrokers(e.address),
		kgo.ClientID("kafvet"),
		kgo.RequestRetries(0),      // only the retry function retries, for kadm's requests too
		kgo.DisableClientMetrics(), // they would be pushed to the cluster
		kgo.RequestTimeoutOverhead(min(max(p.timeout, time.Second), 15*time.Minute)),
		kgo.BrokerMaxReadBytes(1<<30), // a large cluster's Metadata outgrows the default
		kgo.WithHooks(p),
	)
	if p.dial != nil {
		opts = append(opts, kgo.Dialer(p.dial))
	}
	client, err := kgo.NewClient(opts...)
	if err != nil {
		return nil, err
	}
	p.clients[e] = client
	return client, nil
}

// OnBrokerThrottle is a [kgo.HookBrokerThrottle]. It only takes note; the client itself does the waiting.
func (p *pool) OnBrokerThrottle(broker kgo.BrokerMetadata, _ time.Duration, _ bool) {
	p.throttling.Store(hostPort(broker.Host, broker.Port), nil)
}

func (p *pool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, client := range p.clients {
		go client.Close() // it waits for handshakes that may never end
	}
	p.access.Close()
}

// endpoint is one node's listener, as a [kmsg.Requestor].
type endpoint struct {
	pool    *pool
	address string
	lane    lane
}

// lane separates the connections to one address. A broker answers a connection's requests in order, so a request that
// it must forward to a dead controller would hold up all those behind it.
type lane int

const (
	mainLane lane = iota
	quorumLane
	reassignmentsLane
	probeLane
	usersLane // the broker may have to ask ZooKeeper
	configsLane
)

var errBrokenConn = errors.New("the connection broke")

// Request sends a request.
func (e endpoint) Request(ctx context.Context, req kmsg.Request) (kmsg.Response, error) {
	needsLogin := req.Key() != kmsg.ApiVersions.Int16()
	return call(ctx, e, needsLogin, func(client *kgo.Client) (kmsg.Response, error) {
		return client.SeedBrokers()[0].Request(ctx, req)
	})
}

// call makes a request with an endpoint's client. Until a login to the address has succeeded,
// it also diagnoses failures.
func call[T any](
	ctx context.Context, e endpoint, needsLogin bool, request func(*kgo.Client) (T, error),
) (resp T, err error) {
	p := e.pool
	if inSet(&p.authenticated, e.address) {
		if resp, err = send(ctx, e, request); isBrokenConn(err) {
			err = errBrokenConn
		}
		return resp, err
	}
	if err := p.access.Prepare(ctx, e.address); err != nil {
		return resp, err
	}
	resp, err = send(ctx, e, request)
	switch {
	case err == nil && needsLogin:
		p.authenticated.Store(e.address, nil)
	case err == nil:
	case p.access.HasConnected(e.address):
		err = p.access.Diagnose(ctx, e.address, err)
	case inSet(&p.advertised, e.address) && !inSet(&p.userGiven, e.address):
		err = hintedError{err, "the broker advertises this address (advertised.listeners), " +
			"and is down or cannot be reached at it from here"}
	}
	return resp, err
}

func inSet(set *sync.Map, address string) bool {
	_, ok := set.Load(address)
	return ok
}

func send[T any](ctx context.Context, e endpoint, request func(*kgo.Client) (T, error)) (T, error) {
	var zero T
	if ctx.Err() != nil {
		return zero, contextError(ctx)
	}
	client, err := e.pool.client(e)
	if err != nil {
		return zero, err
	}
	type reply struct {
		resp T
		err  error
	}
	replied := make(chan reply, 1)
	go func() {
		resp, err := request(client)
		replied <- reply{resp, err}
	}()
	select {
	case r := <-replied:
		if r.err == nil || ctx.Err() == nil {
			return r.resp, r.err
		}
	case <-ctx.Done(): // a request queued behind a silent handshake does not watch ctx
	}
	err = contextError(ctx)
	if inSet(&e.pool.throttling, e.address) && isTimeout(err) {
		err = hintedError{err, "the broker throttles this client (a request quota)"}
	}
	return zero, err
}

// splitAddresses splits a list of addresses. Like Kafka's tools, it allows a listener's name in front of each.
func splitAddresses(list string) []string {
	var addresses []string
	for item := range strings.SplitSeq(list, ",") {
		if _, rest, ok := strings.Cut(item, "://"); ok {
			item = rest
		}
		if item = strings.TrimSpace(item); item != "" {
			addresses = append(addresses, item)
		}
	}
	return addresses
}

// noteAdvertised remembers that an address came from a broker, and returns it as host:port.
func (p *pool) noteAdvertised(host string, port int32) string {
	address := hostPort(host, port)
	p.advertised.Store(address, nil)
	return address
}

func hostPort(host string, port int32) string { return net.JoinHostPort(host, strconv.Itoa(int(port))) }
