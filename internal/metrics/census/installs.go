package census

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/view/state"
)

// source is a registration, and the revision that its releases ought to run, if there is one.
type source struct {
	registration *install.ControllerRegistration
	revision     *common.Reference
}

// addInstalls returns the sources by name.
func (t tally) addInstalls(o *objects) map[string]source {
	deployments := make(map[string]*install.ControllerDeployment, len(o.deployments.Items))
	for i := range o.deployments.Items {
		deployments[o.deployments.Items[i].Name] = &o.deployments.Items[i]
	}
	sources := make(map[string]source, len(o.registrations.Items))
	for i := range o.registrations.Items {
		from := source{registration: &o.registrations.Items[i]}
		deployment := deployments[from.registration.Spec.Deployment.DeploymentRef.Name]
		if deployment != nil {
			from.revision = deployment.Status.RevisionRef
		}
		sources[from.registration.Name] = from
		t.addInstall(from.registration, deployment)
	}
	return sources
}

func (t tally) addInstall(registration *install.ControllerRegistration, deployment *install.ControllerDeployment) {
	verdict, _ := state.OfInstall(registration, deployment)
	t.count(installs, string(verdict.State))
	if verdict.State == state.Failed {
		t.count(installsFailed, verdict.Reason)
	}
	if state.IsWait(verdict.Reason) {
		t.count(rolloutsWaiting, verdict.Reason)
	}
	if run := registration.Status.Rollout; run != nil {
		t.count(rollouts, string(run.Phase))
	}
}

func (t tally) addRelease(installation *install.ControllerInstallation, sources map[string]source) {
	verdict := state.OfInstallation(installation, nil)
	if installation.Spec.Source.Kind == install.KindControllerRegistration {
		from, found := sources[installation.Spec.Source.Name]
		if !found {
			return
		}
		if verdict, _ = state.OfRelease(installation, from.registration, from.revision); state.AwaitsApproval(installation, from.registration) {
			t.count(removalsWaiting)
		}
	}
	t.count(releases, string(verdict.State))
	if verdict.State == state.Failed {
		t.count(releasesFailed, verdict.Reason)
	}
	if drifted := meta.FindStatusCondition(installation.Status.Conditions, install.ConditionDrifted); drifted != nil && drifted.Status == metav1.ConditionTrue {
		t.count(releasesDrifted, drifted.Reason)
	}
}
