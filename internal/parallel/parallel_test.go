package parallel

import (
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
)

func TestMapTakesEachItemOnceAndKeepsTheOrder(t *testing.T) {
	for _, n := range []int{0, 1, 2, 1000} {
		items, want := make([]int, n), make([]int, n)
		for i := range items {
			items[i], want[i] = i, 2*i
		}
		var calls atomic.Int64
		got := Map(items, func(item int) int {
			calls.Add(1)
			return 2 * item
		})
		if !slices.Equal(got, want) || calls.Load() != int64(n) {
			t.Errorf("%d items: %d calls gave %v", n, calls.Load(), got)
		}
	}
}

func TestNestedCallsShareTheCores(t *testing.T) {
	defer func(n int64) { cores = n }(cores)
	cores = 8
	var running, calls atomic.Int64
	Each(50, func(int) {
		Each(50, func(int) {
			// A caller resumes after its wait without checking for a free core, so the bound is not tight.
			if n := running.Add(1); n > 2*cores {
				t.Errorf("%d calls run at once on %d cores", n, cores)
			}
			runtime.Gosched()
			calls.Add(1)
			running.Add(-1)
		})
	})
	if calls.Load() != 2500 || extraWorkers.Load() != 0 {
		t.Errorf("%d calls, and %d cores were not given back", calls.Load(), extraWorkers.Load())
	}
}
