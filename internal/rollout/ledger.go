package rollout

import (
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/minors"
)

const (
	keptRuns         = 20
	keptBadRevisions = 64
)

// ledger is a Rollout's spec, with the rules for changing it.
type ledger struct{ *install.RolloutSpec }

// latest is nil before the first run.
func (l ledger) latest() *install.Run {
	if len(l.Runs) == 0 {
		return nil
	}
	return &l.Runs[len(l.Runs)-1]
}

func (l ledger) isBad(revision string) bool { return slices.Contains(l.BadRevisions, revision) }

func (l ledger) forgive(revision string) {
	l.BadRevisions = slices.DeleteFunc(l.BadRevisions, func(bad string) bool { return bad == revision })
}

func (l ledger) condemn(revision string) {
	l.forgive(revision)
	l.BadRevisions = append(l.BadRevisions, revision)
	l.BadRevisions = l.BadRevisions[max(len(l.BadRevisions)-keptBadRevisions, 0):]
}

// baseline returns the newest good revision that a wave has passed with, or "". Without a wave, it is the newest that all have.
func (l ledger) baseline(wave string) string {
	for _, run := range slices.Backward(l.Runs) {
		if l.hasPassed(run, wave) {
			return run.Revision
		}
	}
	return ""
}

func (l ledger) hasPassed(run install.Run, wave string) bool {
	return !l.isBad(run.Revision) && (run.Phase == install.PhaseComplete || slices.Contains(run.PassedWaves, wave))
}

func (l ledger) end(phase install.Phase, now time.Time) {
	run := l.latest()
	run.Phase, run.EndedAt = phase, new(metav1.NewTime(now))
}

// hasStopped reports whether a run ended without bringing its revision to the fleet.
func hasStopped(run *install.Run) bool { return run.Phase == install.PhaseHalted || goesBack(run) }

func goesBack(run *install.Run) bool {
	return run.Phase == install.PhaseRolledBack || run.Phase == install.PhaseUndone
}

// follow starts the run that a new goal or an operator's request calls for.
func (l ledger) follow(goal Goal, annotations map[string]string, now time.Time) {
	run := l.latest()
	asks := func(annotation string) bool { return annotations[annotation] == strconv.Itoa(int(run.Number)) }
	switch {
	case run == nil || run.Revision != goal.Revision:
		l.start(goal, install.TriggerRevision, now)
	case hasStopped(run) && asks(install.AnnotationRetry):
		l.forgive(goal.Revision)
		l.start(goal, install.TriggerRetry, now)
	case !goesBack(run) && asks(install.AnnotationUndo):
		l.condemn(run.Revision)
		l.end(install.PhaseUndone, now)
	case goal.ResourcesDigest != "" && run.ResourcesDigest != goal.ResourcesDigest:
		if !goesBack(run) {
			// New content may be just what a halted run lacked.
			l.forgive(goal.Revision)
		}
		l.start(goal, install.TriggerResources, now)
	}
}

func (l ledger) start(goal Goal, trigger install.Trigger, now time.Time) {
	next := install.Run{
		Number: 1, Revision: goal.Revision, Chart: goal.Chart, ResourcesDigest: goal.ResourcesDigest,
		Trigger: trigger, Phase: install.PhaseProgressing, StartedAt: metav1.NewTime(now),
	}
	if last := l.latest(); last != nil {
		if next.Number = last.Number + 1; last.Phase == install.PhaseProgressing {
			l.end(install.PhaseSuperseded, now)
		}
	}
	if l.isBad(goal.Revision) {
		next.Phase, next.EndedAt = install.PhaseRolledBack, &next.StartedAt
		for _, earlier := range l.Runs {
			if earlier.Revision == goal.Revision && hasStopped(&earlier) {
				next.Failure = earlier.Failure.DeepCopy()
			}
		}
	}
	if len(l.Runs) >= keptRuns {
		// The last complete run stays, since it is what joining shoots get.
		oldest := 0
		if l.Runs[0].Phase == install.PhaseComplete && !slices.ContainsFunc(l.Runs[1:], func(run install.Run) bool { return run.Phase == install.PhaseComplete }) {
			oldest = 1
		}
		l.Runs = slices.Delete(l.Runs, oldest, oldest+1)
	}
	l.Runs = append(l.Runs, next)
}

// passed counts the policy's leading waves that the latest run has behind it. Names keep this right when waves are edited.
func (l ledger) passed(policy Policy) int {
	if l.latest().Phase == install.PhaseComplete {
		return len(policy.Waves)
	}
	count := 0
	for count < len(policy.Waves) && slices.Contains(l.latest().PassedWaves, policy.Waves[count].Name) {
		count++
	}
	return count
}

func (l ledger) pass(waves []Wave) {
	run := l.latest()
	run.PassedWaves = nil
	for _, wave := range waves {
		run.PassedWaves = append(run.PassedWaves, wave.Name)
	}
}

// Revisions returns those that a Rollout may still hand to a shoot that joins or returns: the newest good one of each minor version.
func Revisions(spec *install.RolloutSpec) (revisions []string) {
	seen := map[minors.Line]bool{}
	for _, run := range slices.Backward(spec.Runs) {
		if line := minors.Of(run.Chart.Version); !seen[line] && (ledger{spec}).hasPassed(run, "") {
			seen[line], revisions = true, append(revisions, run.Revision)
		}
	}
	return revisions
}
