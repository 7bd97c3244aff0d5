// Package requeue decides how long each object waits for its next reconcile.
// Watches bring most changes, so these waits are the safety net.
package requeue

import (
	"math/rand/v2"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// Pace is a wait that doubles from First up to Longest.
type Pace struct {
	First, Longest time.Duration
}

// The paces of a reconciled object.
var (
	Progressing = Pace{First: 2 * time.Second, Longest: 30 * time.Second}
	Failing     = Pace{First: 250 * time.Millisecond, Longest: 2 * time.Minute}
	Stable      = Pace{First: time.Minute, Longest: 30 * time.Minute}
	// Resting is for finished objects of which every shoot has some.
	Resting = Pace{First: 15 * time.Minute, Longest: 30 * time.Minute}
)

const jitter = 0.2

// Wait returns the wait after the given number of earlier ones, with jitter
// so that objects made together do not stay in step.
func (p Pace) Wait(earlier int) time.Duration {
	wait := p.First
	for ; earlier > 0 && wait < p.Longest; earlier-- {
		wait *= 2
	}
	return time.Duration(float64(min(wait, p.Longest)) * (1 - jitter*rand.Float64()))
}

// Schedule remembers each object's pace. The zero value is ready to use.
type Schedule struct {
	mu      sync.Mutex
	streaks map[types.NamespacedName]streak
}

type streak struct {
	pace       Pace
	generation int64
	length     int
	// since is when the generation was first scheduled.
	since time.Time
}

// Next returns an object's wait. A new generation or another pace starts again from the shortest.
func (s *Schedule) Next(key types.NamespacedName, generation int64, pace Pace) time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.streaks == nil {
		s.streaks = map[types.NamespacedName]streak{}
	}
	next := streak{pace: pace, generation: generation, since: time.Now()}
	if last, known := s.streaks[key]; known && last.generation == generation {
		next.since = last.since
		if last.pace == pace {
			next.length = last.length + 1
		}
	}
	s.streaks[key] = next
	return pace.Wait(next.length)
}

// Age returns how long ago Next first saw the object's latest generation.
func (s *Schedule) Age(key types.NamespacedName) time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Since(s.streaks[key].since)
}

// Forget drops a deleted object.
func (s *Schedule) Forget(key types.NamespacedName) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.streaks, key)
}
