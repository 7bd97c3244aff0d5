package state

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/incident"
)

// OfInstallation is Of for an installation that ought to run the given revision.
func OfInstallation(installation *install.ControllerInstallation, revision *common.Reference) Verdict {
	verdict := Of(installation)
	switch {
	case verdict.State == Paused || verdict.State == Deleting:
		return verdict
	case installation.Spec.Source.Kind == install.KindControllerRegistration && len(installation.Spec.Reasons) == 0:
		// It is on its way out, and so gets no new revision.
		if required := Required(installation); required != nil {
			return Verdict{State: Deleting, Reason: install.ConditionRequired, Message: required.Message}
		}
		return Verdict{State: Deleting, Reason: "Unwanted", Message: "it goes once nothing depends on it, and its controller has nothing to finalize"}
	case isHeld(installation) && installation.Annotations[install.AnnotationApproveRemoval] != install.ApproveDeletion:
		return Verdict{State: Held, Reason: demand.ReasonAwaitingApproval, Message: fmt.Sprintf(
			"%s; the release keeps running until `trellis rollout approve %s`", installation.Spec.Removal.Because, installation.Spec.Source.Name)}
	case installation.Spec.Removal != nil:
		return Verdict{State: Deleting, Reason: "Approved", Message: "its removal is approved"}
	case revision == nil || installation.Spec.Pin != nil || Same(installation.Spec.RevisionRef, revision):
		return verdict
	}
	if hold := installation.Status.Hold; hold != nil {
		return Verdict{State: Progressing, Reason: install.ConditionHeld, Message: "a change waits, since it is held " + incident.DescribeHold(hold)}
	}
	return Verdict{State: Pending}
}

// ReasonNotUpdated marks a release that a rollout has not reached, or has taken back.
const ReasonNotUpdated = "NotUpdated"

// OfRelease is OfInstallation for one of a registration. It also says whether the hub has begun to roll the
// revision out and has left this one behind, in which case the verdict keeps what is wrong with the revision that it has.
func OfRelease(in *install.ControllerInstallation, r *install.ControllerRegistration, revision *common.Reference) (verdict Verdict, isBehind bool) {
	verdict = OfInstallation(in, revision)
	if verdict.State != Pending || r.Status.Rollout == nil || !Same(r.Status.RevisionRef, revision) || Same(in.Spec.RevisionRef, revision) {
		return verdict, false
	}
	if own := Of(in); in.Spec.RevisionRef != nil && (own.State == Failed || own.State == Progressing) {
		return own, true
	}
	return Verdict{State: Pending, Reason: ReasonNotUpdated, Message: "the rollout has not reached it, or has taken it back"}, true
}

// Required returns an installation's condition of that name if it is true, and else nil.
func Required(installation *install.ControllerInstallation) *metav1.Condition {
	if !installation.Status.IsTrue(install.ConditionRequired, installation.Generation) {
		return nil
	}
	return installation.Status.Current(install.ConditionRequired, installation.Generation)
}

// Same reports whether two references are both set, and equal.
func Same(a, b *common.Reference) bool { return a != nil && b != nil && *a == *b }

// ShootOf returns an installation's shoot as namespace/name, as a registration's failures have it.
func ShootOf(installation *install.ControllerInstallation) string {
	return installation.Namespace + "/" + installation.Spec.ShootRef.Name
}

// SelectorText returns a shoot selector in kubectl's syntax, which is empty for every shoot.
func SelectorText(selector *metav1.LabelSelector) string {
	if selector == nil || len(selector.MatchLabels)+len(selector.MatchExpressions) == 0 {
		return ""
	}
	return metav1.FormatLabelSelector(selector)
}
