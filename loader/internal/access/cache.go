package access

import (
	"context"
	"time"
)

// credentialCache fetches credentials once for all connections, and again when they are about to expire. It also caches
// a refusal, because asking again for every broker could lock the account.
type credentialCache[T any] struct {
	issuer string
	// fetch also returns when the credentials expire, or zero if they do not.
	fetch func(context.Context) (T, time.Time, error)

	lock    chan struct{} // not a mutex, so that a waiter can give up when its context ends
	fetched bool
	value   T
	renewAt time.Time
	err     error
}

func newCredentialCache[T any](issuer string, fetch func(context.Context) (T, time.Time, error)) *credentialCache[T] {
	return &credentialCache[T]{issuer: issuer, fetch: fetch, lock: make(chan struct{}, 1)}
}

func (c *credentialCache[T]) get(ctx context.Context) (T, error) {
	var zero T
	select {
	case c.lock <- struct{}{}:
		defer func() { <-c.lock }()
	case <-ctx.Done():
		return zero, &IssuerError{c.issuer, context.Cause(ctx)}
	}
	if !c.fetched || !c.renewAt.IsZero() && time.Now().After(c.renewAt) {
		value, expiry, err := c.fetch(ctx)
		if err != nil && ctx.Err() != nil {
			return zero, &IssuerError{c.issuer, context.Cause(ctx)}
		}
		c.value, c.err = value, err
		c.fetched = true
		c.renewAt = time.Time{}
		if !expiry.IsZero() {
			c.renewAt = expiry.Add(-time.Until(expiry) / 5)
		}
	}
	if c.err != nil {
		return zero, &IssuerError{c.issuer, c.err}
	}
	return c.value, nil
}
