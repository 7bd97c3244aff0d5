package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// Member is a shoot that should have a registration's release.
type Member struct {
	Shoot *fleet.Shoot
	// Installation is nil until there is one.
	Installation *install.ControllerInstallation
	// Obstructed means that something other than the rollout keeps the installation from being made.
	Obstructed bool
}

// Name is the shoot's namespace/name.
func (m Member) Name() string { return m.Shoot.Namespace + "/" + m.Shoot.Name }

// revision is empty for a shoot that has none yet.
func (m Member) revision() string {
	if m.Installation == nil || m.Installation.Spec.RevisionRef == nil {
		return ""
	}
	return m.Installation.Spec.RevisionRef.Name
}

func (m Member) move() install.Move {
	if m.Installation == nil {
		return install.Move{}
	}
	return *cmp.Or(m.Installation.Spec.Move, &install.Move{})
}

func (m Member) isAway(registration string, now time.Time) bool {
	return IsAway(m.Shoot, registration, now) ||
		m.Installation != nil && (common.HasFlag(m.Installation, common.AnnotationPaused) || m.Installation.Status.Hold != nil)
}

// stalledFor returns the reason for which the installation is stalled at its current spec, if it is.
func (m Member) stalledFor() string {
	if stalled := m.Installation.Status.Current(common.ConditionStalled, m.Installation.Generation); stalled != nil && stalled.Status == metav1.ConditionTrue {
		return stalled.Reason
	}
	return ""
}

// standing describes a member that has a revision, with respect to that revision.
// The deadline does not run while the shoot or the hub is away, or during a hold, so it starts again after that.
func (m Member) standing(hubStarted time.Time) (State, time.Time) {
	installation := m.Installation
	stalledFor := m.stalledFor()
	switch {
	case installation.HasBeenHealthy() && meta.IsStatusConditionTrue(installation.Status.Conditions, common.ConditionReady) &&
		(m.move().At.Time.Before(installation.Status.LastHealthy.Since.Time) || installation.Status.ObservedGeneration == installation.Generation):
		// Stored times have lost their fraction, and a soak must not be cut short.
		since := []time.Time{installation.Status.LastHealthy.Since.Time, meta.FindStatusCondition(installation.Status.Conditions, common.ConditionReady).LastTransitionTime.Time}
		return Healthy, slices.MaxFunc(since, time.Time.Compare).Add(time.Second)
	case stalledFor == install.ReasonMissingInput, stalledFor == install.ReasonOwnerActive, stalledFor == install.ReasonSkippedMinor,
		stalledFor == install.ReasonConflict && installation.Status.Running == nil:
		return Excused, time.Time{}
	case stalledFor != "":
		return Failed, time.Time{}
	}
	starts := []time.Time{hubStarted, m.move().At.Time}
	if ready := meta.FindStatusCondition(m.Shoot.Status.Conditions, common.ConditionReady); ready != nil && ready.Status == metav1.ConditionTrue {
		starts = append(starts, ready.LastTransitionTime.Time)
	}
	if ready := meta.FindStatusCondition(installation.Status.Conditions, common.ConditionReady); ready != nil && installation.HasBeenHealthy() {
		starts = append(starts, ready.LastTransitionTime.Time)
	}
	if held := meta.FindStatusCondition(installation.Status.Conditions, install.ConditionHeld); held != nil && held.Status == metav1.ConditionFalse {
		starts = append(starts, held.LastTransitionTime.Time)
	}
	return Moving, slices.MaxFunc(starts, time.Time.Compare).Add(time.Second)
}

// isArriving reports whether the member has never been healthy, with any revision.
func (m Member) isArriving() bool {
	return m.Installation == nil || m.Installation.Status.LastHealthy == nil
}

// cameByItself reports whether a member has the release for a reason of its own, as a new cluster or
// by its own demand, rather than through an edit of the registration. Its first install concerns no other.
func (m Member) cameByItself(run *install.Run) bool {
	return !m.Shoot.CreationTimestamp.Before(&run.StartedAt) || m.Installation != nil &&
		slices.ContainsFunc(m.Installation.Spec.Reasons, func(reason install.Reason) bool { return reason.Cause == install.CauseDemanded })
}

// failure says why a member has failed.
func (m Member) failure(deadline time.Duration) *install.ShootFailure {
	failure := &install.ShootFailure{Shoot: m.Name(), Reason: m.stalledFor()}
	if ready := m.Installation.Status.Current(common.ConditionReady, m.Installation.Generation); ready != nil {
		failure.Message = ready.Message
	}
	if failure.Reason == "" {
		failure.Reason = "ProgressDeadlineExceeded"
		failure.Message = fmt.Sprintf("it was not healthy within %s: %s", deadline, cmp.Or(failure.Message, "the installer has not reported"))
	}
	return failure
}
