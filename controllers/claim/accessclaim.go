package claim

import (
	"cmp"
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/accounts"
	"github.com/trellis-hub/trellis/internal/audit"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/kubeconfig"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

type accessClaims struct {
	Options
	*reconciler.Controller
	kubeconfigs secrets
}

func setupAccessClaims(manager mcmanager.Manager, options Options) error {
	c := reconciler.New(manager, "accessclaim")
	reconciler.For(c, &fleet.AccessClaim{}, &accessClaims{Options: options, Controller: c, kubeconfigs: newSecrets(c, "-kubeconfig")}, nil)
	platform := options.Platform
	ofBinding := func(ctx context.Context, binding client.Object) []types.NamespacedName {
		return index.Keys(ctx, c.Client, &fleet.AccessClaimList{}, index.ByShootClaim(tenancy.ClaimOf(ctx, binding)[0]))
	}
	c.WatchIn(platform.Cache, &fleet.ShootBinding{}, ofBinding, reconciler.IntentOrReadyChanged)
	c.WatchIn(platform.Cache, &fleet.ShootClass{}, func(ctx context.Context, class client.Object) []types.NamespacedName {
		return index.Map(ctx, platform.Client, &fleet.ShootBindingList{}, ofBinding, index.ByClass(class.GetName()))
	}, reconciler.IntentChanged)
	c.WatchIn(platform.Cache, &fleet.AccessRequest{}, claimOfRequest)
	// A new address changes a request's Secret, and perhaps nothing else.
	c.WatchIn(platform.Cache, referenced.Metadata(install.KindSecret), func(ctx context.Context, secret client.Object) []types.NamespacedName {
		request := &fleet.AccessRequest{}
		key := types.NamespacedName{Namespace: secret.GetNamespace(), Name: secret.GetAnnotations()[fleet.AnnotationAccessRequest]}
		if key.Name == "" || platform.Client.Get(ctx, key, request) != nil {
			return nil
		}
		return claimOfRequest(ctx, request)
	})
	return c.Register(options.Workers)
}

// HandlesPause ignores it: a tenant's pause must not keep access that the class has taken away.
func (*accessClaims) HandlesPause() {}

func (h *accessClaims) Reconcile(ctx context.Context, claim *fleet.AccessClaim) reconciler.Outcome {
	return keepingDenial(claim, h.serve(ctx, claim))
}

func (h *accessClaims) serve(ctx context.Context, claim *fleet.AccessClaim) reconciler.Outcome {
	name := claim.Spec.ShootClaimRef.Name
	binding, err := tenancy.Binding(ctx, h.Platform.Client, types.NamespacedName{Namespace: claim.Namespace, Name: name})
	if err == nil {
		err = reconciler.AnnotateAll(ctx, h.Client, claim, map[string]string{
			fleet.AnnotationCreatedAt: reconciler.Stamp(reconciler.CreatedAt(claim)), common.AnnotationAudit: audit.Mark(claim),
		})
	}
	denied, final := earlierDenial(claim)
	switch {
	case err != nil:
		return tenancy.Hide(ctx, err)
	case final:
		return h.end(ctx, claim, h.cachedRequests, denied)
	case reconciler.HasPassed(claim.Status.ExpiresAt):
		return h.end(ctx, claim, h.cachedRequests, expired(claim.Status.ExpiresAt))
	case binding == nil || !binding.DeletionTimestamp.IsZero() || binding.Taken() == nil:
		return h.end(ctx, claim, h.cachedRequests, reconciler.Waiting("NoShoot", "there is no ShootClaim %s that has a shoot; see `kubectl get shootclaims`", name))
	}

	wanted, outcome := h.judge(ctx, claim, binding)
	switch {
	case outcome.IsStalled():
		return h.end(ctx, claim, h.cachedRequests, outcome)
	case !outcome.IsDone():
		return outcome
	case meta.IsStatusConditionFalse(binding.Status.Conditions, fleet.ConditionBound):
		return h.lose(ctx, claim).By(claim.Status.ExpiresAt)
	case !tenancy.Usable(binding):
		return reconciler.Waiting("ShootNotReady", "ShootClaim %s is not ready; see its status", name).By(claim.Status.ExpiresAt)
	}
	return h.grant(ctx, claim, binding, wanted).By(claim.Status.ExpiresAt)
}

// judge returns the request that the class allows. What it forbids at first is denied for good. What it forbids
// later is revoked only for as long as it does, so that undoing a slip in a class gives tenants their access back.
func (h *accessClaims) judge(ctx context.Context, claim *fleet.AccessClaim, binding *fleet.ShootBinding) (*fleet.AccessRequest, reconciler.Outcome) {
	class, err := h.class(ctx, binding.Spec.ClassName)
	if err != nil {
		return nil, tenancy.Hide(ctx, err)
	}
	if class == nil {
		return nil, reconciler.Waiting("ClassNotFound", "class %s is gone; ask its operators", binding.Spec.ClassName)
	}
	spec, rightsErr := tenancy.Rights(class, binding.Spec.Seat, claim)
	ends, ttlErr := tenancy.Expiry(class, reconciler.CreatedAt(claim), claim.Spec.TTL, class.Spec.Access.MaxTTL)
	switch err := cmp.Or(rightsErr, ttlErr); {
	case err != nil && claim.Status.AdmittedGeneration == claim.Generation:
		return nil, reconciler.Stalled("Revoked", "the class has changed: %v", err)
	case err != nil:
		return nil, refused(ctx, err)
	}
	claim.Status.AdmittedGeneration, claim.Status.ExpiresAt = claim.Generation, cmp.Or(claim.Status.ExpiresAt, ends)
	if ends.Before(claim.Status.ExpiresAt) {
		claim.Status.ExpiresAt = ends
	}
	if reconciler.HasPassed(claim.Status.ExpiresAt) {
		return nil, expired(claim.Status.ExpiresAt)
	}
	return newRequest(claim, binding, spec), reconciler.Proceed()
}

func (h *accessClaims) grant(ctx context.Context, claim *fleet.AccessClaim, binding *fleet.ShootBinding, wanted *fleet.AccessRequest) reconciler.Outcome {
	request, err := h.ensureRequest(ctx, claim, wanted)
	if err != nil {
		return tenancy.Hide(ctx, err)
	}
	switch ready := reconciler.Current(request, common.ConditionReady); {
	case ready == nil:
		return pending
	case ready.Reason == accounts.ReasonMissing:
		return reconciler.Stalled(ready.Reason, "the shoot lacks the ClusterRole %q, or your namespace; ask the operators", claim.Spec.ClusterRole)
	case !reconciler.IsTrue(request, common.ConditionReady) || request.Status.SecretRef == nil:
		return reconciler.Waiting("NotGranted", "the shoot has not granted the access (%s); see the status of ShootClaim %s", ready.Reason, claim.Spec.ShootClaimRef.Name)
	}
	stored, err := h.Referenced.Get(ctx, install.KindSecret, index.ShootOf(request, *request.Status.SecretRef))
	if errors.Is(err, referenced.ErrMissing) {
		return pending
	} else if err != nil {
		return tenancy.Hide(ctx, err)
	}
	content, err := kubeconfig.Renamed(stored.Data[fleet.KubeconfigKey], claim.Namespace+"/"+claim.Spec.ShootClaimRef.Name, binding.Spec.Seat.Namespace)
	if err != nil {
		return tenancy.Hide(ctx, err)
	}
	secret, err := h.kubeconfigs.get(ctx, claim)
	var ref *common.Reference
	if err == nil {
		ref, err = h.kubeconfigs.put(ctx, secret, map[string][]byte{fleet.KubeconfigKey: content})
	}
	if err != nil {
		return secretFault(ctx, err)
	}
	claim.Status.SecretRef, claim.Status.TokenExpiresAt = ref, request.Status.TokenExpiresAt
	return reconciler.Done("Granted", "Secret %s has a kubeconfig with the role %s", ref.Name, claim.Spec.ClusterRole)
}

// lose leaves the revocation to the binding. A request that went while its Shoot awaits a restore would leave its account behind.
func (h *accessClaims) lose(ctx context.Context, claim *fleet.AccessClaim) reconciler.Outcome {
	if err := h.kubeconfigs.remove(ctx, claim); err != nil {
		return tenancy.Hide(ctx, err)
	}
	claim.Status.SecretRef, claim.Status.TokenExpiresAt = nil, nil
	return reconciler.Stalled("ShootGone", "ShootClaim %s has lost its shoot; see its status", claim.Spec.ShootClaimRef.Name)
}

func (h *accessClaims) Finalize(ctx context.Context, claim *fleet.AccessClaim) reconciler.Outcome {
	return h.end(ctx, claim, h.liveRequests, reconciler.Proceed())
}

// end revokes a claim's access, and returns ended once that is certain.
func (h *accessClaims) end(ctx context.Context, claim *fleet.AccessClaim, find requestFinder, ended reconciler.Outcome) reconciler.Outcome {
	left, err := find(ctx, client.ObjectKeyFromObject(claim))
	if err == nil {
		err = errors.Join(h.deleteRequests(ctx, left), h.kubeconfigs.remove(ctx, claim))
	}
	if err != nil {
		return tenancy.Hide(ctx, err)
	}
	claim.Status.SecretRef, claim.Status.TokenExpiresAt = nil, nil
	for i := range left {
		if ready := reconciler.Current(&left[i], common.ConditionReady); ready != nil && ready.Reason == accounts.ReasonRevocationPending {
			return reconciler.Waiting(ready.Reason, "the shoot is unreachable, so access is not revoked there yet; that happens when it is back")
		}
	}
	if len(left) > 0 {
		return reconciler.Waiting("RevokingAccess", "revoking access to the shoot")
	}
	return ended
}
