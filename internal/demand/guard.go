package demand

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/names"
)

// ReasonAwaitingApproval is the hold of the removal guard.
const ReasonAwaitingApproval = "AwaitingApproval"

const maxBecauseLength = 500

// guard holds an installation that an edit has made unwanted, and reports whether it does.
// Its reasons stay, so that nothing else takes the edit for the end of the shoot's demand.
func (d *Decision) guard(installation *install.ControllerInstallation) bool {
	because := d.editBehind(installation)
	if because == "" || d.isApproved(installation) {
		return false
	}
	held := d.relieved(installation)
	if held.Spec.Removal == nil {
		since := d.state.Now.Truncate(time.Microsecond)
		held.Spec.Removal = &install.Removal{
			Since: metav1.NewMicroTime(since),
			Token: names.Digest(installation.Namespace, installation.Name, since.UTC().Format(time.RFC3339Nano))[:16],
		}
	}
	held.Spec.Removal.Because = fmt.Sprintf("%.*s", maxBecauseLength, because)
	d.update(installation, held)
	d.Holds[installation.Name] = obstacle(ReasonAwaitingApproval, "%s; the release keeps running until `trellis rollout approve %s`", because, installation.Spec.Source.Name)
	return true
}

func (d *Decision) isApproved(installation *install.ControllerInstallation) bool {
	approval, holder := installation.Annotations[install.AnnotationApproveRemoval], d.offers.sourceOf(installation)
	if removal := installation.Spec.Removal; removal != nil && approval == removal.Token {
		return true
	}
	return holder != nil && holder.deleted() &&
		(approval == install.ApproveDeletion || holder.Registration.Annotations[install.AnnotationApproveRemoval] == install.ApproveDeletion)
}

// editBehind names the edit that has made an installation unwanted. It is empty if the
// shoot's own demand has ended, or if the installation is past the guard already.
func (d *Decision) editBehind(installation *install.ControllerInstallation) string {
	holder := d.offers.sourceOf(installation)
	switch {
	case len(installation.Spec.Reasons) == 0, !d.state.Shoot.DeletionTimestamp.IsZero():
		return ""
	case !holder.Covers(d.state.Shoot):
		return d.whyNotCovered(holder)
	case holder.Release != installation.Spec.Release:
		return fmt.Sprintf("the release is now %s", holder.Release)
	}
	for _, reason := range installation.Spec.Reasons {
		if !d.hasLapsed(reason, holder.Name()) {
			return "it was there because " + Describe(reason) + ", and a registration has changed"
		}
	}
	return ""
}

// hasLapsed reports whether a reason has ended through the shoot, rather than through a registration.
func (d *Decision) hasLapsed(reason install.Reason, holder string) bool {
	switch {
	case reason.Cause == install.CauseDependency:
		// The dependent has been through the guard itself, and is being uninstalled.
		dependent := d.offers.Get(reason.Dependent)
		return dependent != nil && d.Wants[reason.Dependent] == nil && !dependent.orphans() &&
			slices.Contains(dependent.Registration.Spec.DependsOn, common.Reference{Name: holder})
	case reason.Resource == nil:
		return false
	case reason.Cause == install.CauseAutoEnabled:
		return disables(d.state.Shoot, *reason.Resource)
	}
	return !d.needs(*reason.Resource)
}
