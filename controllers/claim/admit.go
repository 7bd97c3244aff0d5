package claim

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

// admit judges a new claim, and records it on the platform. A denial is for good, so it rests on no cache.
func (h *shootClaims) admit(ctx context.Context, claim *fleet.ShootClaim) reconciler.Outcome {
	class, namespace := &fleet.ShootClass{}, &corev1.Namespace{}
	if err := h.Platform.Live.Get(ctx, client.ObjectKey{Name: claim.Spec.ClassName}, class); client.IgnoreNotFound(err) != nil {
		return tenancy.Hide(ctx, err)
	}
	if class.UID == "" || !class.DeletionTimestamp.IsZero() {
		return reconciler.Waiting("ClassNotFound", "there is no class %s; `trellis catalog` lists those that are open to this namespace", claim.Spec.ClassName)
	}
	if err := h.Live.Get(ctx, client.ObjectKey{Name: claim.Namespace}, namespace); err != nil {
		return tenancy.Hide(ctx, err)
	}
	switch open, err := tenancy.IsOpenTo(class, namespace); {
	case err != nil:
		return reconciler.Waiting("ClassClosed", "class %s binds no claims now; ask its operators", class.Name)
	case !open:
		return reconciler.Stalled(fleet.ReasonDenied, "class %s is not open to namespace %s; `trellis catalog` lists those that are", class.Name, claim.Namespace)
	}
	binding, err := newBinding(class, claim)
	if err != nil {
		return refused(ctx, err)
	}
	if ends := binding.Spec.ExpiresAt; reconciler.HasPassed(ends) {
		claim.Status.ExpiresAt = ends
		return expired(ends)
	}

	h.admitting.Lock()
	defer h.admitting.Unlock()
	if outcome := h.checkCount(ctx, class, binding); !outcome.IsDone() {
		return outcome
	}
	if err := h.Platform.Client.Create(ctx, binding); err != nil {
		return tenancy.Hide(ctx, err)
	}
	return pending
}

func newBinding(class *fleet.ShootClass, claim *fleet.ShootClaim) (*fleet.ShootBinding, error) {
	created := reconciler.CreatedAt(claim)
	binding := &fleet.ShootBinding{
		ObjectMeta: metav1.ObjectMeta{
			Name:        tenancy.BindingKey(client.ObjectKeyFromObject(claim)).Name,
			Labels:      map[string]string{tenancy.LabelTenant: claim.Namespace, tenancy.LabelClass: class.Name},
			Annotations: map[string]string{fleet.AnnotationCreatedAt: reconciler.Stamp(created)},
			Finalizers:  []string{common.Finalizer},
		},
		Spec: fleet.ShootBindingSpec{
			ClaimRef: fleet.ObjectKey{Namespace: claim.Namespace, Reference: common.Reference{Name: claim.Name}},
			ClaimUID: string(claim.UID), ClassName: class.Name,
		},
	}
	var err error
	if binding.Spec.Variables, err = tenancy.Variables(class, claim); err != nil {
		return nil, err
	}
	if binding.Spec.Extensions, err = tenancy.Extensions(class, claim, nil); err != nil {
		return nil, err
	}
	binding.Spec.ExpiresAt, err = tenancy.Expiry(class, created, claim.Spec.TTL, class.Spec.MaxClaimTTL)
	return binding, err
}

// checkCount counts bindings and not claims, since a tenant can make a claim vanish and keep its shoot.
func (h *shootClaims) checkCount(ctx context.Context, class *fleet.ShootClass, binding *fleet.ShootBinding) reconciler.Outcome {
	limit := class.Spec.MaxClaimsPerNamespace
	if limit == nil {
		return reconciler.Proceed()
	}
	others := &fleet.ShootBindingList{}
	if err := h.Platform.Live.List(ctx, others, client.MatchingLabels(binding.Labels)); err != nil {
		return tenancy.Hide(ctx, err)
	}
	var staying []string
	for i := range others.Items {
		other, claim := &others.Items[i], &fleet.ShootClaim{}
		if err := h.Live.Get(ctx, other.Spec.ClaimRef.Key(), claim); client.IgnoreNotFound(err) != nil {
			return tenancy.Hide(ctx, err)
		}
		if other.DeletionTimestamp.IsZero() && claim.DeletionTimestamp.IsZero() {
			staying = append(staying, other.Spec.ClaimRef.Name)
		}
	}
	switch {
	case len(staying) >= int(*limit):
		return reconciler.Stalled(fleet.ReasonDenied, "class %s allows a namespace %d claims, and this one has %q", class.Name, *limit, staying)
	case len(others.Items) >= int(*limit):
		return reconciler.Waiting("LimitReached", "waiting for an earlier claim of class %s to give up its shoot", class.Name)
	}
	return reconciler.Proceed()
}
