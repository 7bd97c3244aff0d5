// Package blueprintinstance keeps the Cluster API objects of each BlueprintInstance, and destroys a cluster when its policy says so.
package blueprintinstance

import (
	"context"
	"errors"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/annotations"
	"sigs.k8s.io/controller-runtime/pkg/client"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/blueprint"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/optionalkind"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
)

// Options are the controller's dependencies and settings.
type Options struct {
	Clusters   *optionalkind.Watch
	Referenced *referenced.Reader
	Workers    int
}

type handler struct {
	Options
	*reconciler.Controller
	// allotting makes finding a free slot and taking it a single step.
	allotting sync.Mutex
}

// Setup adds the controller to the fleet manager.
func Setup(manager mcmanager.Manager, options Options) error {
	c := reconciler.New(manager, "blueprint")
	h := &handler{Options: options, Controller: c}
	reconciler.For(c, &fleet.BlueprintInstance{}, h, nil)

	ofNamespace := func(key types.NamespacedName) types.NamespacedName { return types.NamespacedName{Name: key.Namespace} }
	options.Clusters.OnObject(func(cluster types.NamespacedName) { c.Wake(ofNamespace(cluster)) })
	options.Clusters.OnState(func() { c.Wake(index.Keys(context.Background(), c.Client, &fleet.BlueprintInstanceList{})...) })
	c.Watch(&fleet.Shoot{}, func(_ context.Context, shoot client.Object) []types.NamespacedName {
		return []types.NamespacedName{ofNamespace(client.ObjectKeyFromObject(shoot))}
	}, reconciler.Deleted)
	unstarted := func(ctx context.Context, _ client.Object) []types.NamespacedName {
		return index.Where(ctx, c.Client, &fleet.BlueprintInstanceList{}, func(instance *fleet.BlueprintInstance) bool { return !blueprint.IsBegun(instance) })
	}
	c.Watch(&fleet.BlueprintInstance{}, unstarted, reconciler.Deleted)
	c.Watch(&fleet.ShootClass{}, unstarted, reconciler.IntentChanged)
	c.Watch(referenced.Metadata(install.KindSecret), func(ctx context.Context, secret client.Object) []types.NamespacedName {
		if secret.GetNamespace() != common.HubNamespace {
			return nil
		}
		return index.Where(ctx, c.Client, &fleet.BlueprintInstanceList{}, func(instance *fleet.BlueprintInstance) bool {
			return slices.Contains(instance.Spec.Recipe.SecretRefs, common.Reference{Name: secret.GetName()})
		})
	})
	return c.Register(options.Workers)
}

// pass is one reconcile of one instance.
type pass struct {
	*handler
	instance *fleet.BlueprintInstance
	// cluster is nil if it does not exist.
	cluster *clusterv1.Cluster
}

func (h *handler) Reconcile(ctx context.Context, instance *fleet.BlueprintInstance) reconciler.Outcome {
	if blueprint.IsDoomed(instance) {
		if err := h.Client.Delete(ctx, instance.DeepCopy(), client.Preconditions{ResourceVersion: &instance.ResourceVersion}); client.IgnoreNotFound(err) != nil {
			return failed(err)
		}
		return reconciler.Silent()
	}
	p := &pass{handler: h, instance: instance}
	for _, phase := range []func(context.Context) reconciler.Outcome{p.readCluster, p.checkCluster, p.keepNamespace, p.converge} {
		if outcome := phase(ctx); !outcome.IsDone() {
			return outcome
		}
	}
	if instance.Spec.ReleasedAt != nil {
		return reconciler.Done("Retained", "its claim has ended; to destroy the cluster, run `trellis blueprint destroy %s`", instance.Name)
	}
	return reconciler.Done("Running", "the cluster runs as its blueprint says")
}

func failed(err error) reconciler.Outcome { return reconciler.Failed("PlatformError", err) }

func (p *pass) key() types.NamespacedName {
	return types.NamespacedName{Namespace: p.instance.Name, Name: p.instance.Name}
}

func (p *pass) readCluster(ctx context.Context) reconciler.Outcome {
	if _, err := p.Clusters.Client(); errors.Is(err, optionalkind.ErrStarting) || errors.Is(err, optionalkind.ErrNotServed) {
		return optionalkind.Unreadable(optionalkind.ClusterAPI, err)
	}
	cluster := &clusterv1.Cluster{}
	if err := p.Live.Get(ctx, p.key(), cluster); client.IgnoreNotFound(err) != nil {
		return failed(err)
	}
	if p.cluster = nil; cluster.UID != "" {
		p.cluster = cluster
	}
	return reconciler.Proceed()
}

func (p *pass) checkCluster(ctx context.Context) reconciler.Outcome {
	exists := p.cluster != nil && p.cluster.DeletionTimestamp.IsZero()
	up := reconciler.Waiting("NotInitialized", "the control plane is not up")
	if exists && ptr.Deref(p.cluster.Status.Initialization.ControlPlaneInitialized, false) {
		up = reconciler.Done("Initialized", "the control plane is up")
	}
	reconciler.Report(p.instance, fleet.ConditionControlPlaneUp, up)
	p.instance.Status.Revision = blueprint.Revision(p.instance.Spec.Recipe)
	if !exists && (p.cluster != nil || p.instance.Spec.CreatedAt != nil) {
		return p.reportGone(ctx)
	}
	return p.heedPause(ctx)
}

func (p *pass) heedPause(context.Context) reconciler.Outcome {
	if p.cluster != nil && annotations.IsPaused(p.cluster, p.cluster) {
		return reconciler.Waiting("Paused", "Cluster %s is paused", p.key())
	}
	return reconciler.Proceed()
}

// record writes a change of the spec, and keeps the status that this pass has made so far.
func (p *pass) record(ctx context.Context, edit func(*fleet.BlueprintInstanceSpec)) error {
	status := p.instance.Status.DeepCopy()
	err := reconciler.Patch(ctx, p.Client, p.instance, func() { edit(&p.instance.Spec) })
	p.instance.Status = *status
	return err
}
