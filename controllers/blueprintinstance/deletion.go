package blueprintinstance

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/blueprint"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

// No watch reports a namespace's end, so it is polled for as long as that usually takes.
const (
	namespacePoll     = 2 * time.Second
	namespaceDeletion = time.Minute
)

// Finalize destroys a cluster only after its claim, and by its policy. Deleting the instance alone destroys nothing.
func (h *handler) Finalize(ctx context.Context, instance *fleet.BlueprintInstance) reconciler.Outcome {
	if !blueprint.IsDoomed(instance) {
		return h.forget(ctx, instance)
	}
	p := &pass{handler: h, instance: instance}
	if blueprint.IsBegun(instance) {
		for _, phase := range []func(context.Context) reconciler.Outcome{p.readCluster, p.heedPause, p.deleteShoot, p.deleteCluster} {
			if outcome := phase(ctx); !outcome.IsDone() {
				return outcome
			}
		}
	}
	return p.deleteNamespace(ctx)
}

// forget keeps a deleted instance at work for as long as its claim has the cluster.
func (h *handler) forget(ctx context.Context, instance *fleet.BlueprintInstance) reconciler.Outcome {
	binding := &fleet.ShootBinding{}
	if err := h.Live.Get(ctx, client.ObjectKey{Name: instance.Spec.BindingName}, binding); client.IgnoreNotFound(err) != nil {
		return failed(err)
	}
	if instance.Spec.ReleasedAt != nil || !blueprint.IsSeatOf(instance, binding) {
		return reconciler.Proceed()
	}
	return h.Reconcile(ctx, instance).Holding()
}

func (p *pass) deleteShoot(ctx context.Context) reconciler.Outcome {
	shoot := &fleet.Shoot{}
	switch err := p.Live.Get(ctx, p.key(), shoot); {
	case client.IgnoreNotFound(err) != nil:
		return failed(err)
	case err != nil:
		return reconciler.Proceed()
	}
	for _, held := range tenancy.Marks(shoot) {
		// Only the claim that has ended can have it in that way.
		if held != fleet.TenancyProvisioned {
			return reconciler.Waiting("InUse", "Shoot %s has been given to another claim", p.key())
		}
	}
	return p.remove(ctx, shoot, "RemovingShoot", "Shoot")
}

// deleteCluster comes before the namespace, whose deletion would take away what the machines need in order to go.
func (p *pass) deleteCluster(ctx context.Context) reconciler.Outcome {
	if p.cluster == nil {
		return reconciler.Proceed()
	}
	return p.remove(ctx, p.cluster, "RemovingCluster", "Cluster")
}

func (p *pass) deleteNamespace(ctx context.Context) reconciler.Outcome {
	namespace := &corev1.Namespace{}
	if err := p.Live.Get(ctx, client.ObjectKey{Name: p.instance.Name}, namespace); client.IgnoreNotFound(err) != nil {
		return failed(err)
	}
	if namespace.Labels[fleet.LabelInstance] != p.instance.Name {
		return reconciler.Proceed()
	}
	outcome := p.remove(ctx, namespace, "RemovingNamespace", "Namespace")
	if since := namespace.DeletionTimestamp; since == nil || time.Since(since.Time) < namespaceDeletion {
		return outcome.Within(namespacePoll)
	}
	return outcome
}

func (p *pass) remove(ctx context.Context, object client.Object, reason, kind string) reconciler.Outcome {
	if object.GetDeletionTimestamp().IsZero() {
		if err := p.Client.Delete(ctx, object, client.Preconditions{UID: new(object.GetUID())}); client.IgnoreNotFound(err) != nil {
			return failed(err)
		}
	}
	return reconciler.Waiting(reason, "waiting for %s %s to go; its conditions say what holds it", kind, object.GetName())
}
