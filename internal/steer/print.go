package steer

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/rollout"
	"github.com/trellis-hub/trellis/internal/view/state"
)

// Print writes a report for people.
func (r *Report) Print(out io.Writer) {
	display.Say(out, "%s", r.Headline())
	display.Say(out, "%s", state.WithoutFailures(r.Standing(), r.Failures))
	if r.Paused && r.State != state.Paused {
		display.Say(out, "The rollout is paused. To go on: trellis rollout resume %s", r.Name)
	}
	if r.Run != nil && r.Run.Expedited != "" {
		display.Say(out, "It is expedited: %s", r.Run.Expedited)
	}
	if r.Shoots.Pinned > 0 {
		display.Say(out, "It passes %s by; `trellis status -A` lists them.", display.Count(int(r.Shoots.Pinned), "pinned shoot"))
	}
	if r.Shoots.ReadOnly > 0 {
		display.Say(out, "It passes %s by; `trellis status -A` lists them.", display.Count(int(r.Shoots.ReadOnly), "read-only shoot"))
	}
	if len(r.Waves) > 0 {
		rows := [][]string{{"WAVE", "STATE", "SHOOTS", "HEALTHY", "MOVING", "FAILED", "AWAY", "WAITING"}}
		for i, wave := range r.Waves {
			row := []string{wave.Name, r.WaveState(i)}
			for _, count := range []int32{wave.Shoots, wave.Healthy, wave.Moving, wave.Failed, wave.Away, Waiting(wave)} {
				row = append(row, strconv.Itoa(int(count)))
			}
			rows = append(rows, row)
		}
		display.Say(out, "")
		display.Table(out, rows)
	}
	if len(r.Failures) > 0 {
		display.Say(out, "")
		display.Say(out, "Failures:")
		for _, failure := range r.Failures {
			display.Say(out, "  %s", describe(failure))
		}
	}
	if len(r.Removals) > 0 {
		display.Say(out, "")
		r.PrintRemovals(out)
		display.Say(out, "To uninstall them: trellis rollout approve %s --removals", r.Name)
	}
}

// PrintRemovals lists every held removal, however many, since an approval covers what was shown.
func (r *Report) PrintRemovals(out io.Writer) {
	display.Say(out, "%s holds the removal of %s:", r.Name, display.Count(len(r.Removals), "release"))
	rows := [][]string{{"  SHOOT", "RELEASE", "BECAUSE"}}
	for _, removal := range r.Removals {
		rows = append(rows, []string{"  " + removal.Shoot, removal.Release.String(), removal.Because})
	}
	display.Table(out, rows)
	if r.RemovalToken != "" {
		display.Say(out, "With GitOps, annotate the ControllerRegistration:  %s", Annotation{install.AnnotationApproveRemoval, r.RemovalToken})
	} else {
		display.Say(out, "With GitOps, annotate each ControllerInstallation with its spec.removal.token, as %s.", install.AnnotationApproveRemoval)
	}
}

// Headline names the run and its phase.
func (r *Report) Headline() string {
	if r.Run == nil {
		return r.Name + " has no run yet."
	}
	return fmt.Sprintf("Run %d of %s is %s: revision %s (%s %s).", r.Run.Number, r.Name, r.Run.Phase, r.Run.Revision, r.Run.Chart.Name, r.Run.Chart.Version)
}

// Standing says what the rollout waits for, or why it has stopped.
func (r *Report) Standing() string {
	switch r.State {
	case state.Pending:
		return "Pending: the hub has yet to report on the latest change"
	case state.Ready:
		return fmt.Sprintf("Ready: %d of %s ready", r.Shoots.Ready, display.Count(int(r.Shoots.Wanted), "shoot"))
	default:
		return r.String()
	}
}

// WaveState is one word for a wave. Once a run goes back, the counts refer to the earlier revisions.
func (r *Report) WaveState(i int) string {
	wave, active := r.Waves[i], i == slices.IndexFunc(r.Waves, func(w install.WaveProgress) bool { return !w.Passed })
	phase := cmp.Or(r.Run, &install.Run{}).Phase
	switch {
	case state.GoesBack(phase) && !wave.Passed && !active:
		return "NotReached"
	case state.GoesBack(phase) && wave.Moving+Waiting(wave) > 0:
		return "GoingBack"
	case state.GoesBack(phase):
		return string(phase)
	case wave.Passed:
		return "Passed"
	case phase == install.PhaseHalted && active:
		return string(phase)
	case phase == install.PhaseHalted:
		return "NotReached"
	case !active:
		return "Queued"
	case r.Paused:
		return "Paused"
	case wave.Name == r.AwaitingApproval:
		return "AwaitingApproval"
	case wave.Moving > 0:
		return "Moving"
	case r.State == state.Held:
		return install.ReasonRemovalHeld
	case r.Reason == rollout.WaitSoak:
		return "Soaking"
	}
	return "Waiting"
}

// Waiting counts the shoots that are yet to move.
func Waiting(wave install.WaveProgress) int32 {
	return wave.Shoots - wave.Healthy - wave.Moving - wave.Failed - wave.Away - wave.Pinned
}

func describe(failure install.ShootFailure) string {
	return failure.Shoot + ": " + cmp.Or(failure.Message, failure.Reason)
}

// Print writes a history for people.
func (h *History) Print(out io.Writer) {
	if len(h.Runs) == 0 {
		display.Say(out, "%s has no run yet.", h.Name)
		return
	}
	rows := [][]string{{"RUN", "REVISION", "CHART", "TRIGGER", "PHASE", "STARTED", "FAILURE"}}
	for _, run := range h.Runs {
		failure := ""
		if run.Failure != nil {
			failure = describe(*run.Failure)
		}
		trigger := string(run.Trigger)
		if run.Expedited != "" {
			trigger += " (expedited)"
		}
		rows = append(rows, []string{
			strconv.Itoa(int(run.Number)), run.Revision, run.Chart.Name + " " + run.Chart.Version,
			trigger, string(run.Phase), run.StartedAt.UTC().Format(time.RFC3339), failure,
		})
	}
	display.Table(out, rows)
	if len(h.BadRevisions) > 0 {
		display.Say(out, "")
		display.Say(out, "Not rolled out again without a retry: %s", display.Some(h.BadRevisions))
	}
}
