// Package dial lets a context carry a replacement for the network dialer. Fault tests use an in-memory network, where a
// broker can hang for a minute without slowing the test.
package dial

import (
	"context"
	"net"
)

// Func opens a connection, as [net.Dialer.DialContext] does.
type Func = func(ctx context.Context, network, address string) (net.Conn, error)

type contextKey struct{}

// With returns a context under which brokers are reached through f, with no TLS.
func With(ctx context.Context, f Func) context.Context {
	return context.WithValue(ctx, contextKey{}, f)
}

// From returns the dialer that [With] put in ctx, or nil.
func From(ctx context.Context) Func {
	f, _ := ctx.Value(contextKey{}).(Func)
	return f
}
