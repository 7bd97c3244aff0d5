package heapfloor

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func TestThePaceFollowsTheHeap(t *testing.T) {
	t.Setenv("GOGC", "")
	await := func(want uint64) {
		t.Helper()
		pace := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); runtime.GC() {
			if metrics.Read(pace); pace[0].Value.Uint64() == want {
				return
			}
		}
		t.Fatalf("the pace is %d%%, want %d%%", pace[0].Value.Uint64(), want)
	}
	Keep()
	await(highestPercent)
	large := make([]byte, floorBytes)
	await(defaultPercent)
	runtime.KeepAlive(large)
	await(highestPercent)
}

func TestAHeapBetweenGrowsToTheFloor(t *testing.T) {
	if got := percentFor(floorBytes / 4); got != 300 {
		t.Errorf("a quarter of the floor may grow by %d%%", got)
	}
}
