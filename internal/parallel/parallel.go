// Package parallel spreads work over the machine's cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// extraWorkers counts the goroutines that are working in all calls to Each, minus one for the first caller.
var extraWorkers atomic.Int64

// Each calls do for each index below n, and returns when all the calls have returned. It only uses cores that are free,
// so calls to it may nest.
//
// Each goroutine handles many indexes, whereas errgroup would start one per index. Evaluating Rego needs a deep stack,
// and growing a new one for every rule took a fifth of the time.
func Each(n int, do func(i int)) {
	var next atomic.Int64
	var helpers sync.WaitGroup
	var work func()
	work = func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			if i+1 < n && takeCore() {
				helpers.Go(func() {
					defer extraWorkers.Add(-1)
					work()
				})
			}
			do(i)
		}
	}
	work()

	extraWorkers.Add(-1) // this core is free while it waits
	helpers.Wait()
	extraWorkers.Add(1)
}

var cores = int64(runtime.GOMAXPROCS(0))

func takeCore() bool {
	extra := extraWorkers.Load()
	return extra+1 < cores && extraWorkers.CompareAndSwap(extra, extra+1)
}

// Map converts the items in parallel, and returns the results in the same order.
func Map[T, R any](items []T, convert func(T) R) []R {
	results := make([]R, len(items))
	Each(len(items), func(i int) { results[i] = convert(items[i]) })
	return results
}
