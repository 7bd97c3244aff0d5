package rollout

import (
	"cmp"
	"slices"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// progress brings the goal to the waves in turn, and ends the run if it has passed them all or has failed.
func (a *advance) progress() Step {
	a.seat(func(Member) string { return a.Goal.Revision })
	before := a.ledger.passed(a.Policy)
	step := a.plan(before)
	if step.Halt {
		a.fail(step.Failures[0])
		return step
	}
	// A wave is not behind for good while undoing an edit would put shoots back into it, past its approval.
	passed := step.Passed
	for _, shoot := range a.Held {
		passed = min(passed, max(a.Policy.WaveOf(shoot.Labels), before))
	}
	if a.ledger.pass(a.Policy.Waves[:passed]); passed == len(a.Policy.Waves) {
		a.ledger.end(install.PhaseComplete, a.Now)
		return step
	}
	a.serveTheRest(step)
	return step
}

func (a *advance) fail(shoot string) {
	run := a.ledger.latest()
	run.Failure = a.seats[slices.IndexFunc(a.seats, func(s *seat) bool { return s.target.Name == shoot })].failure(a.Policy.Deadline)
	// A revision that has worked with other content is not at fault, and old content is never brought back.
	blameless := a.ledger.baseline("") == run.Revision || run.Trigger == install.TriggerResources && slices.ContainsFunc(a.Members, func(m Member) bool {
		return !m.isArriving() && m.Installation.Status.LastHealthy.Revision == run.Revision
	})
	if !blameless {
		a.ledger.condemn(run.Revision)
	}
	if !blameless && a.Policy.Rollback && slices.ContainsFunc(a.Members, func(m Member) bool { return m.revision() == run.Revision && m.move().Previous != "" }) {
		a.ledger.end(install.PhaseRolledBack, a.Now)
	} else {
		a.ledger.end(install.PhaseHalted, a.Now)
	}
}

// catchUp serves the shoots that were away, have joined, or whose own inputs have changed.
func (a *advance) catchUp() Step {
	a.seat(func(Member) string { return a.Goal.Revision })
	step := a.trickle(len(a.Policy.Waves))
	a.serveTheRest(step)
	return step
}

// trickle moves within the waves' limits, outside a run that could be ended. Failures stop
// further moves for as long as they last, except those of shoots that fail too or that came by themselves.
func (a *advance) trickle(passed int) Step {
	run := a.ledger.latest()
	for _, s := range a.seats {
		s.target.Blameless = s.target.Blameless || s.isArriving() && s.cameByItself(run) || s.Installation != nil && s.Installation.HasBeenHealthy()
	}
	step := a.plan(passed)
	if !step.Halt {
		return step
	}
	failed := step.Failures[0]
	for _, s := range a.seats {
		if s.target.Blameless = true; !a.hasOwnFailure(s) && (s.Member.revision() != "" || !s.cameByItself(run)) {
			s.target.Held = "halted"
		}
	}
	if step = a.plan(passed); !a.paused() {
		step.Passed, step.Wait = passed, &Wait{WaitHeld, "no further shoot is changed while " + failed + " is failing"}
	}
	return step
}

// hasOwnFailure reports whether a seat has really been given something, and has failed with it. A further change can do it no harm.
func (a *advance) hasOwnFailure(s *seat) bool {
	if s.Member.revision() == "" || s.Installation.Spec.InputsDigest == "" {
		return false
	}
	now := Target{Away: s.target.Away}
	now.State, now.Since = s.standing(a.HubStarted)
	return now.hasFailed(a.Policy, a.Now)
}

// standStill changes only what the run has broken, if its own inputs have changed, and serves the shoots that join.
func (a *advance) standStill() Step {
	a.seat(func(Member) string { return a.Goal.Revision })
	if len(a.seats) > 0 && !slices.ContainsFunc(a.seats, func(s *seat) bool { return s.target.State != Healthy && s.pin == nil }) {
		// What failed has healed by itself, and nothing is left to hold back.
		a.ledger.forgive(a.Goal.Revision)
		a.ledger.end(install.PhaseComplete, a.Now)
	}
	for _, s := range a.seats {
		s.moved = s.target.State == Outdated && s.move().Run == a.ledger.latest().Number && s.Member.revision() == s.revision && a.hasOwnFailure(s) && !a.paused()
	}
	a.welcome(a.seats)
	return Step{}
}

// goBack returns each shoot from the bad revision to its own last healthy one, whatever its maintenance window.
func (a *advance) goBack() Step {
	run := a.ledger.latest()
	a.seat(func(m Member) string {
		if m.revision() != run.Revision {
			return cmp.Or(m.revision(), a.baselineOf(m))
		}
		for _, earlier := range []string{m.move().Previous, a.baselineOf(m)} {
			if _, usable := a.Inputs(m, earlier); usable {
				return earlier
			}
		}
		return run.Revision
	})
	isReturning := func(s *seat) bool { return s.Member.revision() == run.Revision && s.revision != run.Revision }
	anyReturning := slices.ContainsFunc(a.seats, isReturning)
	for _, s := range a.seats {
		switch {
		case isReturning(s):
			s.target.Held = ""
			// What is broken or out of reach goes back at once, and the healthy within the limits.
			if (s.target.Urgent || s.target.Away || s.target.State == Excused) && !a.paused() {
				s.moved, s.target.State, s.target.Since = true, Moving, a.Now
			}
		case anyReturning && s.Member.revision() != "":
			s.target.Held = "other shoots are going back"
		}
		s.target.Blameless = s.target.Blameless || s.Member.revision() == run.Revision
	}

	// New content reaches the revisions that the shoots went back to by the usual waves.
	inWaves, passed := run.Trigger == install.TriggerResources && !anyReturning, len(a.Policy.Waves)
	if inWaves {
		passed = a.ledger.passed(a.Policy)
	}
	step := a.trickle(passed)
	if inWaves {
		a.ledger.pass(a.Policy.Waves[:step.Passed])
	}
	a.serveTheRest(step)
	return step
}
