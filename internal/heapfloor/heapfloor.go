// Package heapfloor spares a small heap most garbage collections, and leaves a large one to Go's default.
package heapfloor

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	floorBytes     = 96 << 20
	defaultPercent = 100
	highestPercent = 800
)

// Keep sets the collector's pace after each collection, for the rest of the process. GOGC overrules it.
func Keep() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(percentFor(live[0].Value.Uint64()))
	// An object with a pointer is allocated alone, so the next collection frees it.
	runtime.AddCleanup(new(*byte), func(struct{}) { Keep() }, struct{}{})
}

func percentFor(live uint64) int {
	if live >= floorBytes/2 {
		return defaultPercent
	}
	return int(min(highestPercent, 100*(floorBytes-live)/max(live, 1)))
}
