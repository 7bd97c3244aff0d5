// Package providerconfig checks the catalogue, keeps its DeploymentRevisions, and decides what each CrossplaneInstance runs.
package providerconfig

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	"github.com/trellis-hub/trellis/internal/chartstore"
	xp "github.com/trellis-hub/trellis/internal/crossplane"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

// batchDelay lets a burst of reports from instances cost one pass.
const batchDelay = 100 * time.Millisecond

// Options are the controller's dependencies.
type Options struct {
	Charts     *chartstore.Store
	Referenced *referenced.Reader
}

// handler needs no lock: there is one ProviderConfig, and so one pass at a time.
type handler struct {
	Options
	*reconciler.Controller
	builds  map[string]*build
	written map[types.UID]write
	// wereUsed holds the revisions that have been seen in use.
	wereUsed sets.Set[types.UID]
	// started is when this replica began to lead.
	started time.Time
}

func theConfig(context.Context, client.Object) []types.NamespacedName {
	return []types.NamespacedName{{Name: services.ProviderConfigName}}
}

// Setup adds the controller to the fleet manager.
func Setup(fleetManager mcmanager.Manager, options Options) error {
	c := reconciler.New(fleetManager, "providerconfig")
	h := &handler{Options: options, Controller: c, written: map[types.UID]write{}, wereUsed: sets.New[types.UID]()}
	reconciler.For(c, &services.ProviderConfig{}, h, nil)
	c.WatchBatched(&services.CrossplaneInstance{}, batchDelay, theConfig)
	c.WatchBatched(&fleet.Shoot{}, batchDelay, func(ctx context.Context, shoot client.Object) []types.NamespacedName {
		return index.Map(ctx, c.Client, &services.CrossplaneInstanceList{}, theConfig, index.ByShoot(client.ObjectKeyFromObject(shoot)))
	}, reconciler.IntentOrReadyChanged)
	c.Watch(&install.DeploymentRevision{}, theConfig, predicate.NewPredicateFuncs(func(revision client.Object) bool {
		return revision.GetLabels()[install.LabelDeployment] == xp.RevisionOwner
	}))
	for _, kind := range referenced.Kinds {
		c.WatchBatched(referenced.Metadata(kind), batchDelay, theConfig, predicate.NewPredicateFuncs(func(object client.Object) bool {
			return object.GetNamespace() == common.HubNamespace
		}))
	}
	options.Charts.Protect(h.chartsNamed)
	return c.Register(1)
}

// chartsNamed covers the stored charts of entries that are too faulty to have a revision.
func (h *handler) chartsNamed(ctx context.Context) ([]string, error) {
	config, err := xp.Config(ctx, h.Client)
	if err != nil || config == nil {
		return nil, err
	}
	var digests []string
	for _, version := range config.Spec.Versions {
		digests = append(digests, version.Chart.Digest)
	}
	return digests, nil
}

// pass is one reconcile of the catalogue.
type pass struct {
	*handler
	config    *services.ProviderConfig
	catalogue *xp.Catalogue
	instances []services.CrossplaneInstance
	problems  []string
	// fetching names the versions whose charts are on their way.
	fetching []string
}

func (h *handler) Reconcile(ctx context.Context, config *services.ProviderConfig) reconciler.Outcome {
	if h.started.IsZero() {
		h.started = time.Now()
	}
	instances := &services.CrossplaneInstanceList{}
	if err := h.Client.List(ctx, instances); err != nil {
		return reconciler.Failed(tenancy.ReasonPlatformError, err)
	}
	if h.isBehind(instances.Items) {
		return reconciler.Silent().Within(batchDelay)
	}
	slices.SortFunc(instances.Items, func(a, b services.CrossplaneInstance) int { return cmp.Compare(a.Name, b.Name) })
	p := &pass{handler: h, config: config, catalogue: xp.NewCatalogue(&config.Spec), instances: instances.Items}
	if err := errors.Join(p.buildRevisions(ctx), p.checkEntries(ctx)); err != nil {
		return reconciler.Failed(tenancy.ReasonPlatformError, err)
	}
	progress, err := p.assign(ctx)
	if err == nil {
		err = p.pruneRevisions(ctx, restoreGrace)
	}
	if err != nil {
		return reconciler.Failed(tenancy.ReasonPlatformError, err)
	}
	p.countUsage(progress)
	return p.summarize(progress)
}

// Finalize goes on serving the instances for as long as there are any. New ones are not admitted.
func (h *handler) Finalize(ctx context.Context, config *services.ProviderConfig) reconciler.Outcome {
	instances := &services.CrossplaneInstanceList{}
	if err := h.Live.List(ctx, instances, client.Limit(1)); err != nil {
		return reconciler.Failed(tenancy.ReasonPlatformError, err)
	}
	if len(instances.Items) > 0 {
		served := h.Reconcile(ctx, config)
		if served.IsSilent() {
			return served
		}
		return reconciler.Waiting("InUse", "%d CrossplaneInstances use this catalogue, such as that of claim %s; it goes once their Crossplanes or claims are deleted",
			config.Status.Instances, instances.Items[0].Spec.ClaimRef.Key()).AndRetry(served)
	}
	unused := &pass{handler: h, catalogue: xp.NewCatalogue(&services.ProviderConfigSpec{})}
	if err := unused.pruneRevisions(ctx, 0); err != nil {
		return reconciler.Failed(tenancy.ReasonPlatformError, err)
	}
	h.builds = nil
	return reconciler.Proceed()
}
