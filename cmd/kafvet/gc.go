package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector lets the heap grow by 32 MB between collections, or by 40% if that is more.
// Go's default is to let it double. That would interrupt a small check several times, and waste memory in a large one.
func paceCollector() {
	const headroom, smallestHeap, leastPercent = 32 << 20, 4 << 20, 40
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := 100 * headroom / max(live[0].Value.Uint64(), smallestHeap) // Go takes a smaller heap for one of that size
	debug.SetGCPercent(max(int(percent), leastPercent))

	// The next collection frees this object, and the pace is then set again.
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}
