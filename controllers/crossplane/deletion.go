package crossplane

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	xp "github.com/trellis-hub/trellis/internal/crossplane"
	"github.com/trellis-hub/trellis/internal/lookup"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

// Finalize reads live, since a cache could miss a record that was just made.
func (h *handler) Finalize(ctx context.Context, object *services.Crossplane) reconciler.Outcome {
	p, err := h.begin(ctx, object, h.Platform.Live)
	if err != nil {
		return tenancy.Hide(ctx, err)
	}
	// A backup can bring back the deletion of an earlier object, which must not take a later one's Crossplane.
	if p.instance == nil || p.instance.Spec.Seen.UID != string(object.UID) {
		return reconciler.Proceed()
	}
	p.mirror()
	if p.instance.Spec.DeletionPolicy != fleet.DeletionPolicyUninstall {
		if leaving, err := p.claimIsLeaving(ctx); err != nil {
			return tenancy.Hide(ctx, err)
		} else if leaving || xp.IsRevoking(p.binding) {
			return xp.AwaitRevocation()
		}
	}
	if err := xp.Remove(ctx, h.Platform.Client, p.instance); err != nil {
		return tenancy.Hide(ctx, err)
	}
	return xp.RemovalVerdict(p.instance)
}

// claimIsLeaving reports whether the binding is about to be deleted. A namespace's deletion takes its objects in no set order.
func (p *pass) claimIsLeaving(ctx context.Context) (bool, error) {
	if p.binding == nil || !p.binding.DeletionTimestamp.IsZero() {
		return false, nil
	}
	claim, err := lookup.Find[fleet.ShootClaim](ctx, p.Live, client.ObjectKeyFromObject(p.object))
	if err != nil || claim == nil {
		return false, err
	}
	namespace := &corev1.Namespace{}
	err = p.Live.Get(ctx, types.NamespacedName{Name: p.object.Namespace}, namespace)
	return !claim.DeletionTimestamp.IsZero() || !namespace.DeletionTimestamp.IsZero(), err
}
