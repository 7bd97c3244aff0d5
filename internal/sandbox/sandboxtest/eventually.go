package sandboxtest

import (
	"testing"
	"time"
)

const (
	// patience is generous because it costs time only when a test fails.
	patience      = 2 * time.Minute
	firstInterval = 10 * time.Millisecond
	lastInterval  = 200 * time.Millisecond
)

// Eventually polls check until it returns nil. After two minutes it fails the
// test with the last error.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for interval := firstInterval; ; interval = min(2*interval, lastInterval) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("still failing after %s: %v", patience, err)
		}
		time.Sleep(interval)
	}
}
