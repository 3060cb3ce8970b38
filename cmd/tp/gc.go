package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const largeHeap = 32 << 20

// collectSoonerWhenLarge keeps a large heap from doubling between collections. Such a heap is
// mostly the text of results, which holds no pointers and so costs the collector little.
func collectSoonerWhenLarge() {
	if os.Getenv("GOGC") != "" {
		return
	}
	// The cleanup of an object that nothing refers to runs after the next collection.
	runtime.AddCleanup(new(*byte), func(live []metrics.Sample) {
		metrics.Read(live)
		if live[0].Value.Uint64() < largeHeap {
			collectSoonerWhenLarge()
		} else {
			debug.SetGCPercent(30)
		}
	}, []metrics.Sample{{Name: "/gc/heap/live:bytes"}})
}
