// Package interrupt lets Ctrl-C end a wait for work that cannot be cancelled, such as a read from a pipe.
package interrupt

import (
	"context"
	"errors"
)

// Wait returns what work returns, or an error as soon as ctx ends. In that case the work keeps running in the
// background, so it must not write to anything that the caller still uses.
func Wait[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var result, zero T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return zero, errors.New("interrupted")
	}
}
