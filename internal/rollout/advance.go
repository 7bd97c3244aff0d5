package rollout

import (
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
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
	// Settled counts, for each wave, the members that are left out: their Standing said so, and
	// neither they nor the registration, its goal or its record have changed since.
	Settled []int
	// Held are the shoots whose releases the removal guard holds. Undoing the edit would make them members again.
	Held []*fleet.Shoot
	// Inputs returns a member's inputs digest for a revision, which is empty if
	// an input is missing. It returns false if the revision is gone or for another release.
	Inputs func(member Member, revision string) (digest string, usable bool)
	// Chart returns a member's chart in a revision, and its digest again if that is an override's. Both are empty if the revision is gone.
	Chart           func(member Member, revision string) (chart install.Chart, overridden string)
	Now, HubStarted time.Time
}

// Decision is what to write. The record comes first, so that a restart never finds a move that it does not explain.
type Decision struct {
	Record install.RolloutSpec
	// Moves are edited copies of installations.
	Moves []*install.ControllerInstallation
	// Marks are copies of others, in which only the pin has changed.
	Marks []*install.ControllerInstallation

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
	// Pinned means that it stays on another revision, or on other inputs.
	Pinned bool
	// Failure is set for a member that has failed or is overdue.
	Failure *install.ShootFailure
	// Wave is an index into the policy's.
	Wave int
	// Settled means that the run is complete, and that only a change can give this member anything to do.
	Settled bool
}

// advance is the state of one call.
type advance struct {
	Situation
	ledger    ledger
	seats     []*seat
	expedited bool
}

// seat is a member with the assignment that it should have.
type seat struct {
	Member
	target           Target
	revision, digest string
	moved            bool
	// pin is nil unless it decides the revision.
	pin *install.Pin
	// interim means that the revision is a minor version on the way to the goal.
	interim bool
	// assignedChart is true if the installation has the chart that the revision has for it.
	assignedChart bool
}

// Advance takes a registration's rollout one step on.
func Advance(situation Situation) Decision {
	a := &advance{Situation: situation, ledger: ledger{situation.Record.DeepCopy()}}
	// The order decides who is welcomed first, and must not be the cache's.
	a.Members = slices.SortedFunc(slices.Values(a.Members), func(x, y Member) int { return strings.Compare(x.Name(), y.Name()) })
	a.ledger.follow(a.Goal, a.Registration.Annotations, a.Now)
	a.expedite()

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

// ApprovedWaves names the manual waves that an object's annotation approves for one edition of what is rolled out.
func ApprovedWaves(object metav1.Object, edition string) (waves []string) {
	for token := range strings.SplitSeq(object.GetAnnotations()[install.AnnotationApproveWaves], ",") {
		if wave, found := strings.CutPrefix(strings.TrimSpace(token), edition+"/"); found {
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
	step := Plan(targets, a.Policy, Progress{Passed: passed, Approved: ApprovedWaves(a.Registration, a.Goal.Revision), Paused: a.paused(), Settled: a.Settled}, a.Now)
	for _, name := range step.Move {
		byName[name].moved = true
	}
	return step
}

func (a *advance) decision(step Step) Decision {
	for _, s := range a.seats {
		if s.pin != nil {
			a.keepPin(s, &step)
		}
	}
	run := a.ledger.latest()
	d := Decision{
		Record: *a.ledger.RolloutSpec, Run: *run, Standings: make(map[string]Standing, len(a.seats)), Wait: step.Wait, Next: step.Next,
		Progress: install.RolloutProgress{Run: run.Number, Phase: run.Phase},
	}
	passed := a.ledger.passed(a.Policy)
	for i, wave := range a.Policy.Waves {
		settled := int32(settledIn(a.Settled, i))
		d.Progress.Waves = append(d.Progress.Waves, install.WaveProgress{Name: wave.Name, Passed: i < passed, Shoots: settled, Healthy: settled})
	}
	if step.Wait != nil && step.Wait.Reason == WaitApproval {
		d.Progress.AwaitingApproval = a.Policy.Waves[step.Passed].Name
	}
	for _, s := range a.seats {
		standing := Standing{Wave: s.target.Wave, State: s.target.State, Away: s.target.Away, Pinned: s.pin != nil && s.target.State != Healthy}
		if s.moved {
			standing.State = Moving
			d.Moves = append(d.Moves, a.assigned(s))
		} else if s.target.hasFailed(a.Policy, a.Now) {
			standing.State, standing.Failure = Failed, s.failure(a.Policy.Deadline)
		}
		marked := s.marked()
		if marked != nil && !s.moved {
			d.Marks = append(d.Marks, marked)
		}
		standing.Settled = run.Phase == install.PhaseComplete && standing.State == Healthy && !standing.Away && s.revision == a.Goal.Revision && s.pin == nil && marked == nil
		d.Standings[s.target.Name] = standing
		count(&d.Progress.Waves[s.target.Wave], standing)
	}
	return d
}

func count(wave *install.WaveProgress, standing Standing) {
	wave.Shoots++
	switch {
	case standing.Pinned:
		wave.Pinned++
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
