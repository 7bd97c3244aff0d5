package binding

import (
	"context"
	"errors"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/pershoot"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

// Finalize takes away the tenant's access, then lets the services go, and gives the seat up last.
func (h *handler) Finalize(ctx context.Context, binding *fleet.ShootBinding) reconciler.Outcome {
	if binding.Spec.Seat == nil {
		return reconciler.Proceed()
	}
	reconciler.SetCondition(binding, fleet.ConditionBound, metav1.ConditionFalse, "Releasing", "the shoot is being given up")
	target, err := pershoot.Find(ctx, h.Live, h.Registry, binding.Spec.Seat.ShootRef.Key())
	if err != nil {
		return tenancy.Hide(ctx, err)
	}
	revoked := h.awaitRevocation(ctx, binding, target)
	if revoked.IsSilent() {
		return revoked
	}
	if reconciler.Report(binding, fleet.ConditionAccessRevoked, revoked); !revoked.IsDone() {
		return revoked
	}
	if outcome := awaitServices(binding); !outcome.IsDone() {
		return outcome
	}
	if tenancy.Holds(binding, target.Shoot) {
		if outcome := h.leave(ctx, binding, target); !outcome.IsDone() {
			return outcome
		}
	}
	if binding.Spec.Seat.Tenancy == fleet.TenancyProvisioned {
		return h.reclaim(ctx, binding)
	}
	return reconciler.Proceed()
}

// revoke deletes the tenant's AccessRequests, and counts those that are still there. It trusts no cache.
func (h *handler) revoke(ctx context.Context, binding *fleet.ShootBinding) (left int, err error) {
	requests := &fleet.AccessRequestList{}
	if err := h.Live.List(ctx, requests, client.InNamespace(binding.Spec.Seat.ShootRef.Namespace), client.MatchingLabels{fleet.LabelBinding: binding.Name}); err != nil {
		return 0, err
	}
	for i := range requests.Items {
		request := &requests.Items[i]
		// A service may label its own request, and needs that for longer.
		if request.Labels[fleet.LabelController] != "" {
			continue
		}
		if left++; request.DeletionTimestamp.IsZero() {
			err = errors.Join(err, client.IgnoreNotFound(h.Client.Delete(ctx, request)))
		}
	}
	return left, err
}

func (h *handler) awaitRevocation(ctx context.Context, binding *fleet.ShootBinding, target pershoot.Target) reconciler.Outcome {
	switch left, err := h.revoke(ctx, binding); {
	case err != nil:
		return tenancy.Hide(ctx, err)
	case left == 0:
		return reconciler.Done("Revoked", "the tenant has no access left")
	case target.Connection != nil:
		return reconciler.Waiting("RevokingAccess", "revoking access to the shoot")
	case binding.Spec.Seat.Tenancy == fleet.TenancyImported:
		return reconciler.Waiting("RevocationPending", "your cluster is not connected, so access is not revoked there yet; if it is gone for good, annotate the claim with %s=true", fleet.AnnotationAbandon)
	}
	return reconciler.Waiting("RevocationPending", "the shoot is unreachable, so access is not revoked yet; that happens when it is back, or its operators abandon it")
}

func awaitServices(binding *fleet.ShootBinding) reconciler.Outcome {
	i := slices.IndexFunc(binding.Finalizers, func(finalizer string) bool { return strings.HasPrefix(finalizer, fleet.ServiceFinalizerPrefix) })
	if i < 0 {
		return reconciler.Proceed()
	}
	for _, condition := range binding.Status.Conditions {
		if service, found := strings.CutSuffix(condition.Type, fleet.ConditionRemovedSuffix); found && condition.Status == metav1.ConditionFalse {
			return reconciler.Waiting("RemovingServices", "access is revoked; removing %s: %s", service, condition.Message)
		}
	}
	return reconciler.Waiting("RemovingServices", "access is revoked; removing %s", strings.TrimPrefix(binding.Finalizers[i], fleet.ServiceFinalizerPrefix))
}

func (h *handler) leave(ctx context.Context, binding *fleet.ShootBinding, target pershoot.Target) reconciler.Outcome {
	shoot, seat := target.Shoot, binding.Spec.Seat
	switch {
	case seat.Tenancy == fleet.TenancyImported:
		if !target.Terminating() {
			if err := h.Client.Delete(ctx, shoot, client.Preconditions{UID: &shoot.UID}); client.IgnoreNotFound(err) != nil {
				return tenancy.Hide(ctx, err)
			}
		}
		if target.Connection == nil && shoot.AcceptedClusterID() != "" && !target.GivenUp() {
			return reconciler.Waiting("Disconnecting", "your cluster is not connected, so the hub's accounts are still there; if it is gone for good, annotate the claim with %s=true", fleet.AnnotationAbandon)
		}
		return reconciler.Waiting("Disconnecting", "removing the hub's accounts from your cluster")
	case seat.Tenancy == fleet.TenancyShared && seat.TakenAt != nil && !target.GivenUp() && !target.Terminating():
		if outcome := h.vacate(ctx, binding, target); !outcome.IsDone() {
			return outcome
		}
	}
	err := reconciler.Patch(ctx, h.Client, shoot, func() {
		delete(shoot.Annotations, tenancy.Mark(binding.Name))
		// If this is a repeat, the shoot may have its next tenant already.
		if seat.Tenancy != fleet.TenancyShared && len(tenancy.Marks(shoot)) == 0 {
			setExtensions(shoot, nil)
			// Also for a seat that was only marked: the mark has replaced an earlier release or reservation.
			metav1.SetMetaDataAnnotation(&shoot.ObjectMeta, fleet.AnnotationReleased, binding.Spec.ClaimRef.Key().String())
		}
	})
	if client.IgnoreNotFound(err) != nil {
		return tenancy.Hide(ctx, err)
	}
	return reconciler.Proceed()
}
