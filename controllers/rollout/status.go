package rollout

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/reconciler"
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

// summarize writes the counts and failures, and says where the whole fleet stands. The revision is nil for a deleted registration.
func (v fleetView) summarize(registration *install.ControllerRegistration, revision *install.DeploymentRevision) reconciler.Outcome {
	counts := install.ShootCounts{Wanted: int32(len(v.targets)), Removing: int32(len(v.leaving))}
	var failures, pending []install.ShootFailure
	for _, t := range v.targets {
		switch {
		case t.obstacle != nil && t.obstacle.Passing:
			counts.Progressing++
			pending = append(pending, reportOf(t.shoot, t.obstacle))
		case t.obstacle != nil:
			counts.Failed++
			failures = append(failures, reportOf(t.shoot, t.obstacle))
		case t.installation == nil || !t.isAssigned(revision):
			counts.Progressing++
		case reconciler.IsTrue(t.installation, common.ConditionReady):
			counts.Ready++
		case reconciler.IsTrue(t.installation, common.ConditionStalled):
			counts.Failed++
			failures = appendReport(failures, t.installation)
		default:
			counts.Progressing++
			pending = appendReport(pending, t.installation)
		}
	}
	working := counts.Progressing
	for _, leaving := range v.leaving {
		installation := leaving.installation
		switch {
		case leaving.hold != nil:
			working++
			pending = append(pending, reportOf(index.ShootOf(installation, installation.Spec.ShootRef), leaving.hold))
		case reconciler.IsTrue(installation, common.ConditionStalled) && !installation.DeletionTimestamp.IsZero():
			failures = appendReport(failures, installation)
		default:
			working++
			pending = appendReport(pending, installation)
		}
	}
	byShoot := func(a, b install.ShootFailure) int {
		return cmp.Or(cmp.Compare(a.Shoot, b.Shoot), cmp.Compare(a.Message, b.Message))
	}
	slices.SortFunc(failures, byShoot)
	slices.SortFunc(pending, byShoot)

	status := &registration.Status
	status.Shoots, status.Failures = counts, failures[:min(len(failures), reportedFailures)]
	progress := fmt.Sprintf("%d of %d shoots are ready", counts.Ready, counts.Wanted)
	reason := "Progressing"
	if revision == nil {
		progress, reason = fmt.Sprintf("releases still to remove: %d", counts.Removing), "Removing"
	} else {
		status.RevisionRef = &common.Reference{Name: revision.Name}
	}
	switch {
	case working > 0:
		return reconciler.Waiting(reason, "%s%s", progress, example(slices.Concat(failures, pending)))
	case len(failures) > 0:
		return reconciler.Stalled("ShootsFailed", "%s%s", progress, example(failures))
	case counts.Wanted == 0:
		return reconciler.Done("NoShoots", "no shoot is selected, or none of those needs it")
	}
	return reconciler.Done("RolledOut", "%s", progress)
}

func reportOf(shoot types.NamespacedName, obstacle *demand.Obstacle) install.ShootFailure {
	return install.ShootFailure{Shoot: shoot.String(), Reason: obstacle.Reason, Message: reconciler.Shorten(obstacle.Message)}
}

func appendReport(reports []install.ShootFailure, installation *install.ControllerInstallation) []install.ShootFailure {
	ready := reconciler.Current(installation, common.ConditionReady)
	if ready == nil || ready.Status == metav1.ConditionTrue {
		return reports
	}
	return append(reports, install.ShootFailure{Shoot: index.ShootOf(installation, installation.Spec.ShootRef).String(), Reason: ready.Reason, Message: ready.Message})
}

func example(reports []install.ShootFailure) string {
	if len(reports) == 0 {
		return ""
	}
	return fmt.Sprintf("; %s: %s", reports[0].Shoot, reports[0].Message)
}
