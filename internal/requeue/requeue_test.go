package requeue

import (
	"math"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

func checkWait(t *testing.T, why string, have, want time.Duration) {
	t.Helper()
	if have > want || float64(have) < float64(want)*(1-jitter) {
		t.Errorf("%s: the wait is %s, want %s less jitter", why, have, want)
	}
}

func TestPace(t *testing.T) {
	pace := Pace{First: time.Second, Longest: 10 * time.Second}
	for _, row := range []struct {
		why     string
		earlier int
		want    time.Duration
	}{
		{"it starts short", 0, time.Second},
		{"it doubles", 3, 8 * time.Second},
		{"the limit need not be a doubling", 4, 10 * time.Second},
		{"a long outage does not overflow", math.MaxInt, 10 * time.Second},
	} {
		seen := map[time.Duration]bool{}
		for range 50 {
			wait := pace.Wait(row.earlier)
			checkWait(t, row.why, wait, row.want)
			seen[wait] = true
		}
		if len(seen) == 1 {
			t.Errorf("%s: there is no jitter", row.why)
		}
	}
}

func TestSchedule(t *testing.T) {
	var schedule Schedule
	a, b := types.NamespacedName{Name: "a"}, types.NamespacedName{Name: "b"}
	for _, step := range []struct {
		why        string
		key        types.NamespacedName
		generation int64
		pace       Pace
		want       time.Duration
	}{
		{"progress is followed closely", a, 1, Progressing, 2 * time.Second},
		{"a new pace starts at its shortest", a, 1, Stable, time.Minute},
		{"a stable object is looked at less and less", a, 1, Stable, 2 * time.Minute},
		{"each object has its own streak", b, 1, Stable, time.Minute},
		{"which another does not disturb", a, 1, Stable, 4 * time.Minute},
		{"a new generation resets it", a, 2, Stable, time.Minute},
	} {
		checkWait(t, step.why, schedule.Next(step.key, step.generation, step.pace), step.want)
	}
	schedule.Forget(a)
	schedule.Forget(b)
	if len(schedule.streaks) != 0 {
		t.Errorf("deleted objects are remembered: %v", schedule.streaks)
	}
}
