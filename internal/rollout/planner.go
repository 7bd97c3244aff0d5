package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// State is how a target stands to the change.
type State int

const (
	// Outdated has not been given the change.
	Outdated State = iota
	// Moving has been given it, and is not healthy yet.
	Moving
	// Healthy runs it.
	Healthy
	// Failed has been given it, and will not be healthy without help.
	Failed
	// Excused cannot take it for a reason of its own. It is neither moved, awaited nor counted.
	Excused
)

// Target is anything that a change is rolled out to.
type Target struct {
	Name string
	// Wave is an index into the policy's.
	Wave  int
	State State
	// Since is when a Moving target's deadline began to run, or a Healthy one became so.
	Since time.Time
	// Away is an unreachable target. It is not moved, does not fail, and is not awaited beyond its deadline.
	Away bool
	// Held says why an Outdated target cannot be moved now, and until when if that is known. Its wave waits for it.
	Held      string
	HeldUntil time.Time
	// Imminent is a Held target that will be free in a moment. It keeps its turn, so that the order does not depend on timing.
	Imminent bool
	// Urgent is an Outdated target that is not healthy. It has the least to lose, so it goes first.
	Urgent bool
	// Pinned is an Excused target that is meant to stay behind.
	Pinned bool
	// Blameless is a target whose failure is not the change's.
	Blameless bool
}

// Progress is what must be remembered between plans.
type Progress struct {
	// Passed counts the waves that are behind. Their stragglers still catch up, within their limits.
	Passed int
	// Approved names manual waves that may begin.
	Approved []string
	Paused   bool
	// Settled counts, for each wave, the healthy targets that are left out. It is nil unless all waves are passed.
	Settled []int
}

// Step is what to do now.
type Step struct {
	Move []string
	// Failures are the change's own. If Halt is set they are past the tolerance, and nothing moves.
	Failures []string
	Halt     bool
	// Passed is the new value for Progress. The rollout is complete when it is the number of waves.
	Passed int
	// Wait says what the first unpassed wave needs, if that is more than its moving targets.
	Wait *Wait
	// Next is when the plan may change by the clock alone, or zero.
	Next time.Time
}

// Wait is why a rollout stands still.
type Wait struct{ Reason, Message string }

// The reasons of a Wait.
const (
	WaitPaused    = "RolloutPaused"
	WaitApproval  = "AwaitingApproval"
	WaitHeld      = "Held"
	WaitSoak      = "Soaking"
	WaitNoSuccess = "NoHealthySuccess"
)

// Plan decides who moves next.
func Plan(targets []Target, policy Policy, progress Progress, now time.Time) Step {
	step := Step{Passed: progress.Passed}
	waves := make([][]Target, len(policy.Waves))
	proven := progress.Passed > 0
	for _, t := range slices.SortedFunc(slices.Values(targets), inOrderOfMoving) {
		if t.State == Moving && !t.isOverdue(policy, now) {
			step.wakeAt(t.Since.Add(policy.Deadline))
		}
		if t.hasFailed(policy, now) && !t.Blameless {
			step.Failures = append(step.Failures, t.Name)
		}
		proven = proven || t.State == Healthy
		waves[t.Wave] = append(waves[t.Wave], t)
	}
	if step.Halt = len(step.Failures) > policy.Tolerated; step.Halt {
		return step
	}
	if progress.Paused {
		step.Wait = &Wait{WaitPaused, "the rollout is paused"}
		return step
	}

	for i := 0; i <= step.Passed && i < len(waves) && len(targets) > 0; i++ {
		wave, members := policy.Waves[i], waves[i]
		active := i == step.Passed
		if active && wave.Manual && !slices.Contains(progress.Approved, wave.Name) && slices.ContainsFunc(members, func(t Target) bool { return t.State == Outdated }) {
			step.Wait = &Wait{WaitApproval, fmt.Sprintf("wave %s waits for approval", wave.Name)}
			break
		}
		busy := step.fill(members, wave.Limit(len(members)+settledIn(progress.Settled, i), proven), policy, now)
		nothingLeft := !slices.ContainsFunc(waves[i:], func(later []Target) bool {
			return slices.ContainsFunc(later, func(t Target) bool { return !t.Pinned || !proven })
		})
		if active && !busy {
			if step.Wait = step.judge(wave, members, now); step.Wait == nil || nothingLeft {
				step.Passed, step.Wait = step.Passed+1, nil
			}
		}
	}
	return step
}

func settledIn(settled []int, wave int) int {
	if wave >= len(settled) {
		return 0
	}
	return settled[wave]
}

func inOrderOfMoving(a, b Target) int {
	rank := func(t Target) int {
		if t.Urgent {
			return 0
		}
		return 1
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Name, b.Name))
}

// isOverdue reports whether a moving target is past its deadline.
func (t Target) isOverdue(policy Policy, now time.Time) bool {
	return t.State == Moving && !now.Before(t.Since.Add(policy.Deadline))
}

// hasFailed reports whether the target has failed or is overdue, whoever is to blame.
func (t Target) hasFailed(policy Policy, now time.Time) bool {
	return !t.Away && (t.State == Failed || t.isOverdue(policy, now))
}

// fill moves targets into a wave's free places, and reports whether any is moving.
// One that went away in mid-move keeps its place until its deadline, since the change may be why.
func (s *Step) fill(members []Target, limit int, policy Policy, now time.Time) (busy bool) {
	moving := 0
	for _, t := range members {
		if t.State == Moving && !t.isOverdue(policy, now) {
			moving++
		}
	}
	for _, t := range members {
		switch {
		case t.State != Outdated || t.Away:
		case t.Imminent:
			moving++
		case t.Held != "":
			s.wakeAt(t.HeldUntil)
		case moving < limit:
			s.Move = append(s.Move, t.Name)
			moving++
		}
	}
	return moving > 0
}

// judge returns what keeps a wave in which nothing moves from passing, or nil.
func (s *Step) judge(wave Wave, members []Target, now time.Time) *Wait {
	var lastSuccess time.Time
	succeeded := false
	for _, t := range members {
		if t.State == Outdated && !t.Away {
			return &Wait{WaitHeld, fmt.Sprintf("wave %s waits for %s: %s", wave.Name, t.Name, t.Held)}
		}
		if t.State == Healthy {
			if succeeded = true; t.Since.After(lastSuccess) {
				lastSuccess = t.Since
			}
		}
	}
	switch soaked := lastSuccess.Add(wave.Soak); {
	case len(members) == 0:
		return &Wait{WaitNoSuccess, fmt.Sprintf("wave %s has no shoots, and a wave passes only with a healthy one; label a shoot for it, or change spec.rollout.waves", wave.Name)}
	case !succeeded:
		return &Wait{WaitNoSuccess, fmt.Sprintf("no shoot of wave %s is healthy with the change, as each is unreachable, read-only, paused, held, pinned or failing", wave.Name)}
	case wave.Soak > 0 && now.Before(soaked):
		s.wakeAt(soaked)
		return &Wait{WaitSoak, fmt.Sprintf("wave %s soaks until %s", wave.Name, soaked.UTC().Format(time.RFC3339))}
	}
	return nil
}

func (s *Step) wakeAt(at time.Time) {
	if !at.IsZero() && (s.Next.IsZero() || at.Before(s.Next)) {
		s.Next = at
	}
}
