// Package deployment turns each valid state of a ControllerDeployment into a DeploymentRevision, whose chart is stored once for the whole fleet.
package deployment

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/chartstore"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
	"github.com/trellis-hub/trellis/internal/revisions"
)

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
	builder := revisions.Builder{Client: h.Client, Live: h.Live, Charts: h.Charts, Referenced: h.Referenced}
	revision, outcome := builder.Build(ctx, deployment)
	if !outcome.IsDone() {
		return outcome
	}
	chart := revision.Spec.Helm.Chart
	err := h.ensureRevision(ctx, revision)
	if err == nil {
		err = h.pruneRevisions(ctx, deployment, revision.Name)
	}
	if err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	deployment.Status.RevisionRef, deployment.Status.Chart = &common.Reference{Name: revision.Name}, &chart
	return reconciler.Done("RevisionReady", "revision %s has %s %s", revision.Name, chart.Name, chart.Version)
}

func (h *handler) ensureRevision(ctx context.Context, revision *install.DeploymentRevision) error {
	if h.Client.Get(ctx, client.ObjectKeyFromObject(revision), &install.DeploymentRevision{}, client.UnsafeDisableDeepCopy) == nil {
		return nil
	}
	return client.IgnoreAlreadyExists(h.Client.Create(ctx, revision))
}
