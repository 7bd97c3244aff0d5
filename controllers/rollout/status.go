package rollout

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/incident"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/rollout"
)

const reportedFailures = 5

// sourceOutcome says whether the registration and its deployment are fit to roll out.
func sourceOutcome(offer *demand.Offer) reconciler.Outcome {
	name := offer.Registration.Spec.Deployment.DeploymentRef.Name
	switch deployment := offer.Deployment; {
	case offer.Invalid != nil:
		return reconciler.Stalled("InvalidSelector", "%v; no shoot is changed until it is mended", offer.Invalid)
	case offer.Cycle != nil:
		cycle := offer.CycleObstacle()
		return reconciler.Stalled(cycle.Reason, "%s", cycle.Message)
	case deployment == nil:
		return reconciler.Waiting("DeploymentNotFound", "spec.deployment.deploymentRef: there is no ControllerDeployment %s; create it", name)
	case !deployment.DeletionTimestamp.IsZero():
		return reconciler.Stalled("DeploymentDeleted", "ControllerDeployment %s is being deleted; delete this registration too, or name another", name)
	case reconciler.IsTrue(deployment, common.ConditionStalled):
		return reconciler.Stalled(install.ReasonDeploymentInvalid, "ControllerDeployment %s: %s", name, reconciler.Current(deployment, common.ConditionStalled).Message)
	case !reconciler.IsTrue(deployment, common.ConditionReady) || offer.Revision == nil:
		return reconciler.Waiting("WaitingForDeployment", "ControllerDeployment %s is not ready yet; see its status", name)
	}
	return reconciler.Proceed()
}

// tally is the fleet in numbers, with what its shoots report.
type tally struct {
	counts            install.ShootCounts
	failures, pending []install.ShootFailure
	// working counts what goes on without help.
	working int32
	// returning counts the shoots in reach that are not yet back from a bad revision.
	returning int
}

func (t *tally) addTarget(member target, standing rollout.Standing, revision string) {
	t.counts.Wanted++
	installation := member.Installation
	onGoal := installation != nil && installation.Spec.RevisionRef != nil && installation.Spec.RevisionRef.Name == revision
	if !standing.Away && (standing.State == rollout.Moving || standing.State == rollout.Outdated && onGoal) {
		t.returning++
	}
	switch {
	case member.obstacle != nil && !member.obstacle.Passing:
		t.fail(reportOf(member.Name(), member.obstacle))
	case member.Shoot.IsReadOnly():
		t.counts.ReadOnly++
	case standing.Failure != nil:
		t.fail(*standing.Failure)
	case standing.State == rollout.Excused && installation != nil && reconciler.IsTrue(installation, common.ConditionStalled):
		t.fail(reportsOf(installation)[0])
	case standing.Pinned:
		t.counts.Pinned++
	case standing.State == rollout.Healthy && onGoal:
		t.counts.Ready++
	default:
		t.counts.Progressing++
		t.working++
		switch {
		case member.obstacle != nil:
			t.pending = append(t.pending, reportOf(member.Name(), member.obstacle))
		case installation != nil && installation.Status.Hold != nil:
			t.pending = append(t.pending, install.ShootFailure{Shoot: member.Name(), Message: "it is held " + incident.DescribeHold(installation.Status.Hold)})
		case standing.Away:
			t.pending = append(t.pending, install.ShootFailure{Shoot: member.Name(), Message: "it is unreachable or paused, and catches up later"})
		case standing.State == rollout.Moving:
			t.pending = append(t.pending, reportsOf(installation)...)
		}
	}
}

func (t *tally) fail(failure install.ShootFailure) {
	t.counts.Failed++
	failure.Message = reconciler.Shorten(failure.Message)
	t.failures = append(t.failures, failure)
}

func (t *tally) addDepartures(leaving []departure, held *install.HeldRemovals) {
	t.counts.Removing = int32(len(leaving))
	for _, d := range leaving {
		installation := d.installation
		switch {
		case d.awaitsApproval():
			t.working++
		case d.hold != nil:
			t.working++
			t.pending = append(t.pending, reportOf(index.ShootOf(installation, installation.Spec.ShootRef).String(), d.hold))
		case reconciler.IsTrue(installation, common.ConditionStalled) && !installation.DeletionTimestamp.IsZero():
			t.failures = append(t.failures, reportsOf(installation)...)
		default:
			t.working++
			t.pending = append(t.pending, reportsOf(installation)...)
		}
	}
	if held != nil {
		t.working -= held.Count
	}
	byShoot := func(a, b install.ShootFailure) int {
		return cmp.Or(cmp.Compare(a.Shoot, b.Shoot), cmp.Compare(a.Message, b.Message))
	}
	slices.SortFunc(t.failures, byShoot)
	slices.SortFunc(t.pending, byShoot)
}

// summarize writes the status, and says where the whole fleet stands. The decision is nil for a deleted registration.
func (v fleetView) summarize(registration *install.ControllerRegistration, decision *rollout.Decision, held *install.HeldRemovals) reconciler.Outcome {
	var t tally
	status := &registration.Status
	if decision != nil {
		for _, member := range v.targets {
			t.addTarget(member, decision.Standings[member.Name()], decision.Run.Revision)
		}
		for _, count := range v.settled {
			t.counts.Wanted += int32(count)
			t.counts.Ready += int32(count)
		}
		status.RevisionRef, status.Rollout = &common.Reference{Name: decision.Run.Revision}, &decision.Progress
	}
	t.addDepartures(v.leaving, held)
	outcome, stopped := t.stoppedOutcome(registration.Name, decision)
	if !stopped {
		outcome = t.outcome(registration.Name, decision, held)
	}
	status.Shoots, status.Failures, status.Removals = t.counts, t.failures[:min(len(t.failures), reportedFailures)], held
	return outcome
}

// stoppedOutcome reports on a run that has failed or was undone. It puts the failure that ended it first.
func (t *tally) stoppedOutcome(name string, decision *rollout.Decision) (_ reconciler.Outcome, stopped bool) {
	if decision == nil || decision.Run.Phase == install.PhaseProgressing || decision.Run.Phase == install.PhaseComplete {
		return reconciler.Outcome{}, false
	}
	run := decision.Run
	refusal := slices.IndexFunc(t.failures, func(failure install.ShootFailure) bool { return failure.Reason == install.ReasonStorageVersionChanged })
	refused := t.failures[max(refusal, 0):max(refusal+1, 0)]
	failing := t.failures
	what := fmt.Sprintf("revision %s was undone", run.Revision)
	if run.Failure != nil {
		what = fmt.Sprintf("revision %s failed%s", run.Revision, example([]install.ShootFailure{*run.Failure}))
		others := slices.DeleteFunc(slices.Clone(t.failures), func(failure install.ShootFailure) bool {
			return failure.Shoot == run.Failure.Shoot && failure.Reason == run.Failure.Reason
		})
		t.failures = append([]install.ShootFailure{*run.Failure}, others...)
	}
	next := fmt.Sprintf("change the deployment, or run `trellis rollout retry %s`", name)
	switch {
	case run.Phase == install.PhaseHalted:
		return reconciler.Stalled(string(run.Phase), "%s. The rollout has halted; %s", what, next), true
	case t.returning > 0 && decision.Wait != nil && decision.Wait.Reason == rollout.WaitPaused:
		return reconciler.Waiting(rollout.WaitPaused, "%s. Its shoots go back after `trellis rollout resume %s`", what, name), true
	case t.returning > 0 && len(refused) == 0 && decision.Wait != nil && decision.Wait.Reason == rollout.WaitHeld:
		return reconciler.Stalled(install.ReasonRollbackHalted, "%s. Going back has halted: %s", what, decision.Wait.Message), true
	case t.returning > 0 && (len(refused) == 0 || decision.Wait == nil):
		return reconciler.Waiting(install.ReasonRollingBack, "%s. Its shoots are going back to their last healthy revisions", what), true
	case len(refused) > 0:
		return reconciler.Stalled(install.ReasonRollbackHalted, "%s. It could not be taken back everywhere%s", what, example(refused)), true
	case len(failing) > 0:
		return reconciler.Stalled(string(run.Phase), "%s. Going back has not made every shoot healthy%s; %s", what, example(failing), next), true
	}
	return reconciler.Stalled(string(run.Phase), "%s. Its shoots were returned to their last healthy revisions; %s", what, next), true
}

func (t *tally) outcome(name string, decision *rollout.Decision, held *install.HeldRemovals) reconciler.Outcome {
	progress, reason := fmt.Sprintf("releases still to remove: %d", t.counts.Removing), "Removing"
	var wait *rollout.Wait
	if decision != nil {
		progress, reason, wait = fmt.Sprintf("%d of %d shoots are ready", t.counts.Ready, t.counts.Wanted), "Progressing", decision.Wait
	}
	if t.counts.Pinned > 0 {
		progress += fmt.Sprintf(", and %d pinned", t.counts.Pinned)
	}
	if t.counts.ReadOnly > 0 {
		progress += fmt.Sprintf(", and %d read-only", t.counts.ReadOnly)
	}
	if wait != nil && wait.Reason == rollout.WaitPaused && t.counts.Progressing == 0 {
		wait = nil
	}
	// A wave of read-only shoots stays open, so that it paces them once they are managed. Nobody waits for that.
	if wait != nil && (wait.Reason == rollout.WaitNoSuccess || wait.Reason == rollout.WaitApproval) && t.counts.ReadOnly > 0 && t.counts.Progressing == 0 {
		wait = nil
	}
	switch {
	case wait != nil && len(t.failures) > 0 && (wait.Reason == rollout.WaitNoSuccess || decision.Run.Phase == install.PhaseComplete):
		return reconciler.Stalled(install.ReasonShootsFailed, "%s; %s%s", progress, wait.Message, example(t.failures))
	case wait != nil && wait.Reason == rollout.WaitApproval:
		return reconciler.Waiting(wait.Reason, "%s; %s: run `trellis rollout approve %s`", progress, wait.Message, name)
	case wait != nil:
		return reconciler.Waiting(wait.Reason, "%s; %s", progress, wait.Message)
	case t.working > 0:
		return reconciler.Waiting(reason, "%s%s", progress, example(slices.Concat(t.failures, t.pending)))
	case len(t.failures) > 0:
		return reconciler.Stalled(install.ReasonShootsFailed, "%s%s", progress, example(t.failures))
	case held != nil:
		return reconciler.Stalled(install.ReasonRemovalHeld, "releases that are no longer wanted keep running on %d of the shoots; undo the edit, or run `trellis rollout approve %s`, or annotate %s=%s",
			held.Count, name, install.AnnotationApproveRemoval, held.Token)
	case t.counts.Wanted == 0:
		return reconciler.Done("NoShoots", "no shoot is selected, or none of those needs it")
	case t.counts.Wanted == t.counts.ReadOnly:
		return reconciler.Stalled("ShootsReadOnly", "every selected shoot is read-only; run `trellis register` again without --read-only to install there")
	}
	return reconciler.Done("RolledOut", "%s", progress)
}

func reportOf(shoot string, obstacle *demand.Obstacle) install.ShootFailure {
	return install.ShootFailure{Shoot: shoot, Reason: obstacle.Reason, Message: reconciler.Shorten(obstacle.Message)}
}

// reportsOf returns what keeps an installation from being ready, if it says.
func reportsOf(installation *install.ControllerInstallation) []install.ShootFailure {
	ready := reconciler.Current(installation, common.ConditionReady)
	if ready == nil || reconciler.IsTrue(installation, common.ConditionReady) {
		return nil
	}
	return []install.ShootFailure{{Shoot: index.ShootOf(installation, installation.Spec.ShootRef).String(), Reason: ready.Reason, Message: ready.Message}}
}

func example(reports []install.ShootFailure) string {
	if len(reports) == 0 {
		return ""
	}
	return fmt.Sprintf("; %s: %s", reports[0].Shoot, reports[0].Message)
}
