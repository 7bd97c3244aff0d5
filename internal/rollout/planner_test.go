package rollout

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"
)

var epoch = time.Date(2026, 1, 5, 12, 0, 0, 0, time.UTC)

const tick = time.Minute

// fate is what becomes of a simulated target once it is moved.
type fate struct {
	ends  State
	after time.Duration
	// away and held are how long it is so, from the start.
	away, held time.Duration
}

type trial struct {
	policy   Policy
	targets  []Target
	fates    []fate
	progress Progress
	now      time.Time
}

func randomTrial(random *rand.Rand) *trial {
	tr := &trial{now: epoch, policy: Policy{Deadline: time.Duration(3+random.IntN(5)) * tick, Tolerated: random.IntN(4)}}
	for i := range 1 + random.IntN(4) {
		limits := []*intstr.IntOrString{nil, new(intstr.FromInt32(1 + random.Int32N(4))), new(intstr.FromString(fmt.Sprint(1+random.IntN(100), "%")))}
		tr.policy.Waves = append(tr.policy.Waves, Wave{
			Name: fmt.Sprint("wave-", i), MaxUnavailable: limits[random.IntN(3)], Soak: time.Duration(random.IntN(3)) * tick, Manual: random.IntN(4) == 0,
		})
	}
	sometimes := func(oneIn int) time.Duration {
		if random.IntN(oneIn) == 0 {
			return time.Duration(random.IntN(40)) * tick
		}
		return 0
	}
	for i := range 1 + random.IntN(30) {
		target := Target{Name: fmt.Sprintf("t%02d", i), Wave: random.IntN(len(tr.policy.Waves)), Blameless: random.IntN(10) == 0}
		if target.Urgent = target.Blameless; random.IntN(15) == 0 {
			target.State = Excused
		}
		ends := []State{Failed, Moving}[random.IntN(2)]
		if random.IntN(12) > 0 {
			ends = Healthy
		}
		tr.targets = append(tr.targets, target)
		tr.fates = append(tr.fates, fate{ends: ends, after: time.Duration(1+random.IntN(2)) * tick, away: sometimes(8), held: sometimes(8)})
	}
	return tr
}

func (tr *trial) members(wave int) []Target {
	return slices.DeleteFunc(slices.Clone(tr.targets), func(t Target) bool { return t.Wave != wave })
}

func (tr *trial) count(wave int, test func(Target) bool) int {
	return len(slices.DeleteFunc(tr.members(wave), func(t Target) bool { return !test(t) }))
}

func (tr *trial) live() {
	for i := range tr.targets {
		t, f := &tr.targets[i], tr.fates[i]
		t.Away, t.Held = tr.now.Sub(epoch) < f.away, ""
		if tr.now.Sub(epoch) < f.held {
			t.Held = "its window is closed"
		}
		if t.State == Moving && f.ends != Moving && tr.now.Sub(t.Since) >= f.after {
			t.State, t.Since = f.ends, tr.now
		}
	}
}

// checkPassing restates, from the targets alone, when a wave may be left behind.
func (tr *trial) checkPassing(t *testing.T, wave int) {
	t.Helper()
	if !slices.ContainsFunc(tr.targets, func(target Target) bool { return target.Wave >= wave }) {
		return
	}
	healthy := func(target Target) bool { return target.State == Healthy }
	unfinished := func(target Target) bool {
		return target.State == Outdated && !target.Away || target.State == Moving && tr.now.Sub(target.Since) < tr.policy.Deadline ||
			healthy(target) && tr.now.Sub(target.Since) < tr.policy.Waves[wave].Soak
	}
	if tr.count(wave, healthy) == 0 || tr.count(wave, unfinished) > 0 {
		t.Fatalf("wave %d passed early: %+v", wave, tr.members(wave))
	}
}

func (tr *trial) move(t *testing.T, step Step) {
	t.Helper()
	proven := slices.ContainsFunc(tr.targets, func(target Target) bool { return target.State == Healthy })
	for _, name := range step.Move {
		target := &tr.targets[slices.IndexFunc(tr.targets, func(target Target) bool { return target.Name == name })]
		wave := tr.policy.Waves[target.Wave]
		unapproved := wave.Manual && target.Wave == step.Passed && !slices.Contains(tr.progress.Approved, wave.Name)
		if target.State != Outdated || target.Away || target.Held != "" || target.Wave > step.Passed || unapproved || tr.progress.Paused || step.Halt {
			t.Fatalf("%+v was moved with %d waves passed", *target, step.Passed)
		}
		target.State, target.Since = Moving, tr.now
	}
	for i, wave := range tr.policy.Waves {
		size := len(tr.members(i))
		allowed := map[bool]int{false: 1, true: size / 4}[proven]
		if limit := wave.MaxUnavailable; limit != nil && limit.Type == intstr.Int {
			allowed = int(limit.IntVal)
		} else if limit != nil {
			_, _ = fmt.Sscanf(limit.StrVal, "%d%%", &allowed)
			allowed = allowed * size / 100
		}
		if moving := tr.count(i, func(t Target) bool { return t.State == Moving && tr.now.Sub(t.Since) < tr.policy.Deadline }); moving > max(allowed, 1) {
			t.Fatalf("%d of wave %d's %d are moving, and %d may", moving, i, size, allowed)
		}
	}
}

// TestPlanProperties shows that no more than maxUnavailable move, that no wave begins early, and that every rollout ends.
func TestPlanProperties(t *testing.T) {
	ends := map[string]int{}
	for seed := range uint64(1500) {
		random := rand.New(rand.NewPCG(seed, 0))
		tr := randomTrial(random)
		if !t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { ends[tr.run(t, random)]++ }) {
			return
		}
	}
	for _, end := range []string{"complete", "halted", WaitNoSuccess} {
		if ends[end] < 20 {
			t.Errorf("only %d trials end %s, so the others prove little: %v", ends[end], end, ends)
		}
	}
}

func (tr *trial) run(t *testing.T, random *rand.Rand) string {
	const longestFate = 40 * tick
	for ; tr.now.Sub(epoch) < 1000*tick; tr.now = tr.now.Add(tick) {
		tr.live()
		tr.progress.Paused = tr.now.Sub(epoch) < longestFate && random.IntN(10) == 0
		step := Plan(tr.targets, tr.policy, tr.progress, tr.now)
		blamed := 0
		for _, target := range tr.targets {
			if !target.Away && !target.Blameless && (target.State == Failed || target.State == Moving && tr.now.Sub(target.Since) >= tr.policy.Deadline) {
				blamed++
			}
		}
		if step.Halt != (blamed > tr.policy.Tolerated) || step.Passed < tr.progress.Passed {
			t.Fatalf("%d failures, %d tolerated, and %+v", blamed, tr.policy.Tolerated, step)
		}
		for wave := tr.progress.Passed; wave < step.Passed; wave++ {
			tr.checkPassing(t, wave)
		}
		tr.move(t, step)
		tr.progress.Passed = step.Passed

		allMoved := !slices.ContainsFunc(tr.targets, func(target Target) bool { return target.State == Outdated })
		switch {
		case step.Halt:
			return "halted"
		case step.Passed == len(tr.policy.Waves) && allMoved:
			return "complete"
		case step.Wait == nil:
		case step.Wait.Reason == WaitApproval && random.IntN(3) == 0:
			tr.progress.Approved = append(tr.progress.Approved, tr.policy.Waves[step.Passed].Name)
		case step.Wait.Reason == WaitNoSuccess && tr.now.Sub(epoch) > longestFate:
			return WaitNoSuccess
		}
	}
	t.Fatalf("it never ends: %+v", tr.targets)
	return ""
}

func TestImminentTargetKeepsItsTurn(t *testing.T) {
	targets := []Target{{Name: "a"}, {Name: "b", Held: "being made", Imminent: true}, {Name: "c"}, {Name: "d"}}
	for limit, want := range map[int32][]string{1: {"a"}, 2: {"a"}, 3: {"a", "c"}} {
		policy := Policy{Deadline: tick, Waves: []Wave{{MaxUnavailable: new(intstr.FromInt32(limit))}}}
		if step := Plan(targets, policy, Progress{}, epoch); !slices.Equal(step.Move, want) || step.Passed != 0 {
			t.Errorf("with %d places: got %+v, want the moves %v", limit, step, want)
		}
	}
}

func TestPlanWakesForTheClock(t *testing.T) {
	policy := Policy{Deadline: 10 * tick, Waves: []Wave{{Name: "a", Soak: 5 * tick}, {Name: "b"}}}
	later := Target{Name: "later", Wave: 1}
	for _, tc := range []struct {
		why    string
		first  Target
		reason string
		after  time.Duration
	}{
		{"a deadline", Target{State: Moving, Since: epoch}, "", 10 * tick},
		{"the end of a soak", Target{State: Healthy, Since: epoch}, WaitSoak, 5 * tick},
		{"a window", Target{Held: "closed", HeldUntil: epoch.Add(time.Hour)}, WaitHeld, time.Hour},
	} {
		step := Plan([]Target{tc.first, later}, policy, Progress{}, epoch)
		if step.Wait == nil {
			step.Wait = &Wait{}
		}
		if len(step.Move) > 0 || step.Wait.Reason != tc.reason || step.Next.Sub(epoch) != tc.after {
			t.Errorf("%s: got %+v, waiting for %+v", tc.why, step, step.Wait)
		}
	}
}
