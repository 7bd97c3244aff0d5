package state

import (
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/rollout"
)

// runResults are the reasons of a stalled registration that hold for one revision only.
var runResults = []string{string(install.PhaseHalted), string(install.PhaseRolledBack), string(install.PhaseUndone), install.ReasonRollbackHalted, install.ReasonShootsFailed, install.ReasonDeploymentInvalid}

// OfInstall judges a registration with its deployment, which is nil if there is none.
// It also says whether the verdict only sums up those of the shoots.
func OfInstall(r *install.ControllerRegistration, d *install.ControllerDeployment) (verdict Verdict, fromShoots bool) {
	if verdict = Of(r); verdict.State == Paused || verdict.State == Deleting {
		return verdict, false
	}
	if d == nil {
		return Verdict{State: Failed, Reason: string(metav1.StatusReasonNotFound), Message: "its ControllerDeployment " + r.Spec.Deployment.DeploymentRef.Name + " does not exist"}, false
	}
	if own := Of(d); own.State != Ready {
		return own, false
	}
	verdict = ofRegistration(r)
	if settled := verdict.State == Ready || verdict.State == Held || slices.Contains(runResults, verdict.Reason); settled && !Same(r.Status.RevisionRef, d.Status.RevisionRef) {
		return Verdict{State: Pending}, false
	}
	return verdict, verdict.State != Pending && !IsStopped(r) && !IsWait(verdict.Reason)
}

// Waits are the reasons of a rollout that stands still, which no shoot's status explains.
var Waits = []string{rollout.WaitApproval, rollout.WaitPaused, rollout.WaitSoak, rollout.WaitHeld, rollout.WaitNoSuccess}

// IsWait reports whether a reason is one of Waits.
func IsWait(reason string) bool { return slices.Contains(Waits, reason) }

// ofRegistration is Of with the states of a rollout.
func ofRegistration(r *install.ControllerRegistration) Verdict {
	verdict := Of(r)
	switch {
	case HasUnseenRequest(r):
		return Verdict{State: Pending}
	case verdict.Reason == install.ReasonRemovalHeld:
		verdict.State = Held
	case verdict.Reason == rollout.WaitPaused:
		verdict.State, verdict.Message = Paused, verdict.Message+"; to go on, run `trellis rollout resume "+r.Name+"`"
	}
	return verdict
}

// HasUnseenRequest reports whether an undo or a retry is newer than the status. An annotation has no generation to tell by.
func HasUnseenRequest(r *install.ControllerRegistration) bool {
	run := r.Status.Rollout
	if run == nil {
		return false
	}
	number := strconv.Itoa(int(run.Run))
	return r.Annotations[install.AnnotationRetry] == number && HasStopped(run.Phase) ||
		r.Annotations[install.AnnotationUndo] == number && !GoesBack(run.Phase)
}

// HasStopped reports whether a run has ended without bringing its revision to the fleet.
func HasStopped(phase install.Phase) bool { return phase == install.PhaseHalted || GoesBack(phase) }

// GoesBack reports whether a run's shoots return to their last healthy revisions.
func GoesBack(phase install.Phase) bool {
	return phase == install.PhaseRolledBack || phase == install.PhaseUndone
}

// IsStopped reports whether a registration's latest run has stopped.
func IsStopped(r *install.ControllerRegistration) bool {
	return r.Status.Rollout != nil && HasStopped(r.Status.Rollout.Phase)
}

// AwaitsApproval reports whether the guard holds one of a registration's installations, and nobody has approved that.
func AwaitsApproval(i *install.ControllerInstallation, r *install.ControllerRegistration) bool {
	return isHeld(i) && !DeletionApproved(i, r)
}

// DeletionApproved reports whether a registration is deleted, and that may take this installation along.
func DeletionApproved(i *install.ControllerInstallation, r *install.ControllerRegistration) bool {
	return r.DeletionTimestamp != nil &&
		(i.Annotations[install.AnnotationApproveRemoval] == install.ApproveDeletion || r.Annotations[install.AnnotationApproveRemoval] == install.ApproveDeletion)
}

func isHeld(i *install.ControllerInstallation) bool {
	return i.Spec.Removal != nil && i.DeletionTimestamp == nil && len(i.Spec.Reasons) > 0 && i.Annotations[install.AnnotationApproveRemoval] != i.Spec.Removal.Token
}
