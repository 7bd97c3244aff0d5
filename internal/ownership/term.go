package ownership

import (
	"sync/atomic"
	"time"
)

// Term is the time for which a renewed Lease lets this process work. It ends by the
// clock alone, so a process that wakes from a freeze knows so before any timer fires.
type Term struct{ end atomic.Pointer[time.Time] }

// Extend lets the term last for a length from when the renewal was sent.
func (t *Term) Extend(sent time.Time, length time.Duration) { t.end.Store(new(sent.Add(length))) }

// Began reports whether there ever was a term.
func (t *Term) Began() bool { return t.end.Load() != nil }

// Left is not positive once the term is over.
func (t *Term) Left() time.Duration {
	end, now := t.end.Load(), time.Now()
	if end == nil {
		return 0
	}
	// The monotonic clock stands still while a machine is suspended.
	return min(end.Sub(now), end.Round(0).Sub(now))
}
