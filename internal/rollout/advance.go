package rollout

import (
	"cmp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// Goal is what a registration's deployment asks for.
type Goal struct {
	Revision string
	Chart    install.Chart
	// ResourcesDigest is empty if the values read no resource, or one is missing.
	ResourcesDigest string
}

// Situation is all that Advance looks at.
type Situation struct {
	Registration *install.ControllerRegistration
	Policy       Policy
	Record       install.RolloutSpec
	Goal         Goal
	Members      []Member
	// Inputs returns a member's inputs digest for a revision, which is empty if
	// an input is missing. It returns false if the revision is gone or for another release.
	Inputs          func(member Member, revision string) (digest string, usable bool)
	Now, HubStarted time.Time
}

// Decision is what to write. The record comes first, so that a restart never finds a move that it does not explain.
type Decision struct {
	Record install.RolloutSpec
	// Moves are edited copies of installations.
	Moves []*install.ControllerInstallation

	Run      install.Run
	Progress install.RolloutProgress
	// Standings say where each member is after the moves, by name.
	Standings map[string]Standing
	Wait      *Wait
	Next      time.Time
}

// Standing is where a member is, with respect to the revision that it should have now.
type Standing struct {
	State State
	Away  bool
	// Failure is set for a member that has failed or is overdue.
	Failure *install.ShootFailure
}

// advance is the state of one call.
type advance struct {
	Situation
	ledger ledger
	seats  []*seat
}

// seat is a member with the assignment that it should have.
type seat struct {
	Member
	target           Target
	revision, digest string
	moved            bool
}

// Advance takes a registration's rollout one step on.
func Advance(situation Situation) Decision {
	a := &advance{Situation: situation, ledger: ledger{situation.Record.DeepCopy()}}
	a.ledger.follow(a.Goal, a.Registration.Annotations, a.Now)

	var step Step
	if a.ledger.latest().Phase == install.PhaseProgressing {
		step = a.progress()
	}
	// A run that has just ended is looked at again, in its new phase.
	switch a.ledger.latest().Phase {
	case install.PhaseComplete:
		step = a.catchUp()
	case install.PhaseHalted:
		step = a.standStill()
	case install.PhaseRolledBack, install.PhaseUndone:
		step = a.goBack()
	default:
	}
	return a.decision(step)
}

func (a *advance) paused() bool {
	return common.HasFlag(a.Registration, install.AnnotationRolloutPaused)
}

func (a *advance) approvedWaves() (waves []string) {
	for token := range strings.SplitSeq(a.Registration.Annotations[install.AnnotationApproveWaves], ",") {
		if wave, found := strings.CutPrefix(strings.TrimSpace(token), a.Goal.Revision+"/"); found {
			waves = append(waves, wave)
		}
	}
	return waves
}

// plan runs the planner over the seats, and marks those that it moves.
func (a *advance) plan(passed int) Step {
	targets := make([]Target, len(a.seats))
	byName := make(map[string]*seat, len(a.seats))
	for i, s := range a.seats {
		targets[i], byName[s.target.Name] = s.target, s
	}
	step := Plan(targets, a.Policy, Progress{Passed: passed, Approved: a.approvedWaves(), Paused: a.paused()}, a.Now)
	for _, name := range step.Move {
		byName[name].moved = true
	}
	return step
}

// progress brings the goal to the waves in turn, and ends the run if it has passed them all or has failed.
func (a *advance) progress() Step {
	run := a.ledger.latest()
	a.seat(func(Member) string { return run.Revision })
	step := a.plan(a.ledger.passed(a.Policy))
	if step.Halt {
		a.fail(step.Failures[0])
		return step
	}
	run.PassedWaves = nil
	for _, wave := range a.Policy.Waves[:step.Passed] {
		run.PassedWaves = append(run.PassedWaves, wave.Name)
	}
	if step.Passed == len(a.Policy.Waves) {
		a.ledger.end(install.PhaseComplete, a.Now)
		return step
	}
	waiting := step.Wait != nil && (step.Wait.Reason == WaitApproval || step.Wait.Reason == WaitPaused)
	for _, s := range a.seats {
		if reached := s.target.Wave < step.Passed || s.target.Wave == step.Passed && !waiting; reached && !a.paused() {
			a.showMissingInput(s)
		} else {
			a.welcome(s)
		}
	}
	return step
}

func (a *advance) fail(shoot string) {
	run := a.ledger.latest()
	run.Failure = a.seats[slices.IndexFunc(a.seats, func(s *seat) bool { return s.target.Name == shoot })].failure(a.Policy.Deadline)
	// A revision that the whole fleet has run is not at fault, and old content is never brought back.
	isNew := a.ledger.baseline("") != run.Revision
	if isNew {
		a.ledger.condemn(run.Revision)
	}
	if isNew && a.Policy.Rollback && slices.ContainsFunc(a.Members, func(m Member) bool { return m.revision() == run.Revision && m.move().Previous != "" }) {
		a.ledger.end(install.PhaseRolledBack, a.Now)
	} else {
		a.ledger.end(install.PhaseHalted, a.Now)
	}
}

// catchUp serves the shoots that were away, have joined, or whose own inputs have changed.
func (a *advance) catchUp() Step {
	a.seat(func(Member) string { return a.Goal.Revision })
	step := a.trickle()
	for _, s := range a.seats {
		if a.paused() {
			a.welcome(s)
		} else {
			a.showMissingInput(s)
		}
	}
	return step
}

// trickle moves within the waves' limits. Failed upgrades stop further ones for as long as they last, but no first install.
func (a *advance) trickle() Step {
	for _, s := range a.seats {
		wasRunning := s.Installation != nil && s.Installation.Status.LastHealthy != nil
		s.target.Blameless = s.target.Blameless || !wasRunning || s.Installation.HasBeenHealthy()
	}
	step := a.plan(len(a.Policy.Waves))
	if !step.Halt {
		return step
	}
	failed := step.Failures[0]
	for _, s := range a.seats {
		if s.target.Blameless = true; s.Member.revision() != "" && !s.target.Urgent {
			s.target.Held = "halted"
		}
	}
	step = a.plan(len(a.Policy.Waves))
	step.Wait = cmp.Or(step.Wait, &Wait{WaitHeld, "no further shoot is changed while " + failed + " is failing"})
	return step
}

// standStill changes only what has failed, if its own inputs have changed, and serves the shoots that join.
func (a *advance) standStill() Step {
	a.seat(func(Member) string { return a.Goal.Revision })
	if len(a.seats) > 0 && !slices.ContainsFunc(a.seats, func(s *seat) bool { return s.target.State != Healthy }) {
		// What failed has healed by itself, and nothing is left to hold back.
		a.ledger.forgive(a.Goal.Revision)
		a.ledger.end(install.PhaseComplete, a.Now)
	}
	for _, s := range a.seats {
		s.moved = s.target.State == Outdated && s.target.Urgent && s.Member.revision() == s.revision && !a.paused()
		a.welcome(s)
	}
	return Step{}
}

// goBack returns each shoot from the bad revision to its own last healthy one, whatever its maintenance window.
func (a *advance) goBack() Step {
	bad := a.ledger.latest().Revision
	a.seat(func(m Member) string {
		if m.revision() != bad {
			return cmp.Or(m.revision(), a.baselineOf(m))
		}
		for _, earlier := range []string{m.move().Previous, a.baselineOf(m)} {
			if _, usable := a.Inputs(m, earlier); usable {
				return earlier
			}
		}
		return bad
	})
	for _, s := range a.seats {
		if returning := s.Member.revision() == bad && s.revision != bad; returning {
			s.target.Held = ""
			// What is broken or out of reach goes back at once, and the healthy within the limits.
			if (s.target.Urgent || s.target.Away || s.target.State == Excused) && !a.paused() {
				s.moved, s.target.State, s.target.Since = true, Moving, a.Now
			}
		}
		s.target.Blameless = s.target.Blameless || s.moved || s.move().Rollback && s.move().Run == a.ledger.latest().Number || s.Member.revision() == bad
	}
	return a.trickle()
}

func (a *advance) baselineOf(m Member) string {
	return a.ledger.baseline(a.Policy.Waves[a.Policy.WaveOf(m.Shoot.Labels)].Name)
}

// welcome gives a shoot that has nothing the revision that its wave has.
func (a *advance) welcome(s *seat) {
	if s.Installation == nil || s.Member.revision() != "" || s.moved {
		return
	}
	baseline := a.baselineOf(s.Member)
	if digest, usable := a.Inputs(s.Member, baseline); usable {
		s.revision, s.digest, s.moved = baseline, digest, true
	}
}

// showMissingInput assigns a revision that cannot render, and so changes nothing, for the installer to say what is missing.
func (a *advance) showMissingInput(s *seat) {
	s.moved = s.moved || s.Installation != nil && s.digest == "" && s.revision != "" && s.Member.revision() != s.revision
}

func (a *advance) decision(step Step) Decision {
	run := a.ledger.latest()
	d := Decision{
		Record: *a.ledger.RolloutSpec, Run: *run, Standings: make(map[string]Standing, len(a.seats)), Wait: step.Wait, Next: step.Next,
		Progress: install.RolloutProgress{Run: run.Number, Phase: run.Phase},
	}
	passed := a.ledger.passed(a.Policy)
	for i, wave := range a.Policy.Waves {
		d.Progress.Waves = append(d.Progress.Waves, install.WaveProgress{Name: wave.Name, Passed: i < passed})
	}
	if step.Wait != nil && step.Wait.Reason == WaitApproval {
		d.Progress.AwaitingApproval = a.Policy.Waves[passed].Name
	}
	for _, s := range a.seats {
		standing := Standing{State: s.target.State, Away: s.target.Away}
		if s.moved {
			standing.State = Moving
			d.Moves = append(d.Moves, a.assigned(s))
		} else if s.target.HasFailed(a.Policy, a.Now) {
			standing.State, standing.Failure = Failed, s.failure(a.Policy.Deadline)
		}
		d.Standings[s.target.Name] = standing
		count(&d.Progress.Waves[s.target.Wave], standing)
	}
	return d
}

func count(wave *install.WaveProgress, standing Standing) {
	wave.Shoots++
	switch {
	case standing.Away:
		wave.Away++
	case standing.State == Healthy:
		wave.Healthy++
	case standing.State == Moving:
		wave.Moving++
	case standing.State == Failed, standing.State == Excused:
		wave.Failed++
	}
}

// assigned returns a copy of the seat's installation with its new assignment.
func (a *advance) assigned(s *seat) *install.ControllerInstallation {
	run, last := a.ledger.latest(), s.move()
	move := &install.Move{Run: run.Number, At: metav1.NewTime(a.Now), Previous: last.Previous, WasUnhealthy: a.isUnhealthyAlready(s)}
	switch from := s.Member.revision(); {
	case from == s.revision:
		move.Rollback = last.Rollback
	case from != "" && from == run.Revision && goesBack(run):
		move.Previous, move.Rollback = "", true
	default:
		if healthy := s.Installation.Status.LastHealthy; healthy != nil && healthy.Revision != s.revision && !a.ledger.isBad(healthy.Revision) {
			move.Previous = healthy.Revision
		}
	}
	if move.Previous == s.revision {
		move.Previous = ""
	}
	installation := s.Installation.DeepCopy()
	installation.Spec.RevisionRef, installation.Spec.InputsDigest, installation.Spec.Move = &common.Reference{Name: s.revision}, s.digest, move
	return installation
}

// isUnhealthyAlready is false for a shoot that this very revision broke, or that is merely in mid-move: its failure still counts.
func (a *advance) isUnhealthyAlready(s *seat) bool {
	if s.Member.revision() == "" {
		return false
	}
	now := Target{}
	now.State, now.Since = s.standing(a.HubStarted)
	switch {
	case now.State == Healthy, now.State == Excused:
		return false
	case s.Installation.HasBeenHealthy():
		return true
	case now.HasFailed(a.Policy, a.Now) && s.Member.revision() != s.revision:
		return true
	}
	return s.move().WasUnhealthy
}
