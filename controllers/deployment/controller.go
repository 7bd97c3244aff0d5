// Package deployment turns each valid state of a ControllerDeployment into a DeploymentRevision, whose chart is stored once for the whole fleet.
package deployment

import (
	"context"
	"encoding/json"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/chartstore"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/inputs"
	"github.com/trellis-hub/trellis/internal/names"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
)

// revisionFormat must stay as it is, so that an upgrade of the hub makes no revision. New fields are omitted when empty.
const revisionFormat = "revision/v1"

// Options are the controller's dependencies and settings.
type Options struct {
	Charts     *chartstore.Store
	Referenced *referenced.Reader
	Workers    int
}

type handler struct {
	Options
	*reconciler.Controller
}

// Setup adds the controller to the fleet manager.
func Setup(fleetManager mcmanager.Manager, options Options) error {
	c := reconciler.New(fleetManager, "deployment")
	h := &handler{Options: options, Controller: c}
	reconciler.For(c, &install.ControllerDeployment{}, h, nil)
	c.Watch(&install.DeploymentRevision{}, deploymentOfRevision, reconciler.Deleted)
	c.Watch(referenced.Metadata(install.KindSecret), func(ctx context.Context, secret client.Object) []types.NamespacedName {
		if _, isChart := secret.GetLabels()[chartstore.Label]; isChart {
			return index.Keys(ctx, c.Client, &install.ControllerDeploymentList{})
		}
		return index.Keys(ctx, c.Client, &install.ControllerDeploymentList{}, index.ByResource(install.KindSecret, secret))
	})
	c.WatchBatched(&install.ControllerInstallation{}, pruneDelay, h.deploymentOfInstallation, revisionReleased)
	return errors.Join(c.Register(options.Workers), fleetManager.GetLocalManager().Add(manager.RunnableFunc(h.pruneCharts)))
}

func deploymentOfRevision(_ context.Context, revision client.Object) []types.NamespacedName {
	if name := revision.GetLabels()[install.LabelDeployment]; name != "" {
		return []types.NamespacedName{{Name: name}}
	}
	return nil
}

func (h *handler) Reconcile(ctx context.Context, deployment *install.ControllerDeployment) reconciler.Outcome {
	if err := inputs.Validate(deployment.Spec.Helm.HelmSettings, deployment.Spec.Resources); err != nil {
		return reconciler.Stalled("InvalidValues", "%v", err)
	}
	helm := install.HelmRevision{HelmSettings: deployment.Spec.Helm.HelmSettings}
	if source := deployment.Spec.Helm.Chart; source.URL != "" {
		helm.Origin = &install.ChartOrigin{URL: source.URL, Version: source.Version}
	}
	var outcome reconciler.Outcome
	if helm.Chart, outcome = h.pinChart(ctx, deployment, helm.Origin); !outcome.IsDone() {
		return outcome
	}

	revision, err := h.ensureRevision(ctx, deployment, install.DeploymentRevisionSpec{Helm: helm, Resources: deployment.Spec.Resources, Rights: deployment.Spec.Rights})
	if err == nil {
		err = h.pruneRevisions(ctx, deployment, revision)
	}
	if err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	deployment.Status.RevisionRef, deployment.Status.Chart = &common.Reference{Name: revision}, &helm.Chart
	return reconciler.Done("RevisionReady", "revision %s has %s %s", revision, helm.Chart.Name, helm.Chart.Version)
}

func (h *handler) ensureRevision(ctx context.Context, deployment *install.ControllerDeployment, spec install.DeploymentRevisionSpec) (string, error) {
	content, err := json.Marshal(spec)
	if err != nil {
		return "", err
	}
	revision := &install.DeploymentRevision{
		ObjectMeta: metav1.ObjectMeta{
			Name:   names.Suffixed(deployment.Name, revisionFormat, deployment.Name, string(content)),
			Labels: map[string]string{install.LabelDeployment: deployment.Name},
		},
		Spec: *spec.DeepCopy(),
	}
	if h.Client.Get(ctx, client.ObjectKeyFromObject(revision), &install.DeploymentRevision{}, client.UnsafeDisableDeepCopy) == nil {
		return revision.Name, nil
	}
	return revision.Name, client.IgnoreAlreadyExists(h.Client.Create(ctx, revision))
}
