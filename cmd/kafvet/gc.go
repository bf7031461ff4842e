package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// tuneGC lets the heap grow by 32 MB between collections, or by 40% if that is more.
// Go's default is to let it double. That would interrupt a small check several times, and waste memory in a large one.
func tuneGC() {
	const headroom, minHeap, minPercent = 32 << 20, 4 << 20, 40
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := 100 * headroom / max(live[0].Value.Uint64(), minHeap) // Go treats a smaller heap as one of minHeap
	debug.SetGCPercent(max(int(percent), minPercent))

	// The next collection frees this object, which calls tuneGC again with the new heap size.
	runtime.AddCleanup(new(*byte), func(struct{}) { tuneGC() }, struct{}{})
}
