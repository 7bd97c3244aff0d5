package state

import (
	"strconv"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/rollout"
)

// OfRegistration is Of with the states of a rollout.
func OfRegistration(r *install.ControllerRegistration) Verdict {
	verdict := Of(r)
	switch {
	case verdict.State == Paused || verdict.State == Deleting:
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
