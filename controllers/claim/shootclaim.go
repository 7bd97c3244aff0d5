package claim

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

type shootClaims struct {
	Options
	*reconciler.Controller
	joinSecrets secrets
	// admitting makes counting a namespace's claims and adding one a single step.
	admitting sync.Mutex
}

func setupShootClaims(manager mcmanager.Manager, options Options) error {
	c := reconciler.New(manager, "shootclaim")
	reconciler.For(c, &fleet.ShootClaim{}, &shootClaims{Options: options, Controller: c, joinSecrets: newSecrets(c, "-join")}, nil)
	c.WatchIn(options.Platform.Cache, &fleet.ShootBinding{}, tenancy.ClaimOf)
	c.WatchIn(options.Platform.Cache, &fleet.ShootClass{}, func(ctx context.Context, class client.Object) []types.NamespacedName {
		return index.Keys(ctx, c.Client, &fleet.ShootClaimList{}, index.ByClass(class.GetName()))
	}, reconciler.IntentOrReadyChanged)
	return c.Register(options.Workers)
}

var pending = reconciler.Waiting("Pending", "waiting for the hub")

func (h *shootClaims) Reconcile(ctx context.Context, claim *fleet.ShootClaim) reconciler.Outcome {
	return keepingDenial(claim, h.serve(ctx, claim))
}

func (h *shootClaims) serve(ctx context.Context, claim *fleet.ShootClaim) reconciler.Outcome {
	binding, err := h.binding(ctx, claim)
	if err == nil {
		err = recordCreation(ctx, h.Client, claim)
	}
	switch {
	case err != nil:
		return tenancy.Hide(ctx, err)
	case binding == nil:
		return h.unbound(ctx, claim)
	case !binding.DeletionTimestamp.IsZero() && binding.Spec.ClaimUID != string(claim.UID):
		return reconciler.Waiting("NameInUse", "an earlier claim of this name is still giving up its shoot")
	case !binding.DeletionTimestamp.IsZero():
		return h.releasing(ctx, claim, binding)
	case binding.Spec.ClassName != claim.Spec.ClassName:
		return reconciler.Stalled("NameInUse", "the hub still holds a shoot of class %s for an earlier claim of this name; claim that class to get it back, or choose another name", binding.Spec.ClassName)
	}

	amended := h.amend(ctx, claim, binding)
	if !amended.IsDone() && !amended.IsStalled() {
		return amended
	}
	claim.Status.ShootView, claim.Status.ExpiresAt = binding.Status.ShootView, binding.Spec.ExpiresAt
	invited := reconciler.Proceed()
	if seat := binding.Taken(); seat != nil {
		if claim.Status.BoundAt = seat.TakenAt; seat.Tenancy == fleet.TenancyImported {
			invited = h.invite(ctx, claim, binding)
		}
	}
	switch {
	case !amended.IsDone():
		return amended
	case !invited.IsDone():
		return invited
	case reconciler.Current(claim, common.ConditionReady) != nil:
		// The binding has a new generation that is none of the tenant's doing.
		return mirrored(binding, reconciler.Silent()).AndRetry(invited)
	}
	return mirrored(binding, pending).AndRetry(invited)
}

// binding asks the platform itself before it believes that there is none.
func (h *shootClaims) binding(ctx context.Context, claim *fleet.ShootClaim) (*fleet.ShootBinding, error) {
	key := client.ObjectKeyFromObject(claim)
	if binding, err := tenancy.Binding(ctx, h.Platform.Client, key); binding != nil || err != nil {
		return binding, err
	}
	return tenancy.Binding(ctx, h.Platform.Live, key)
}

// unbound never finds a second shoot for a claim that has had one.
func (h *shootClaims) unbound(ctx context.Context, claim *fleet.ShootClaim) reconciler.Outcome {
	claim.Status.ShootView = fleet.ShootView{}
	if err := h.withdrawInvitation(ctx, claim); err != nil {
		return tenancy.Hide(ctx, err)
	}
	if denied, final := earlierDenial(claim); final && claim.Status.BoundAt == nil {
		return denied
	}
	switch {
	case reconciler.HasPassed(claim.Status.ExpiresAt):
		return expired(claim.Status.ExpiresAt)
	case claim.Status.BoundAt != nil:
		return reconciler.Stalled("Released", "an operator has taken the claim's shoot away; delete the claim, and make a new one")
	}
	return h.admit(ctx, claim)
}

func expired(at *metav1.Time) reconciler.Outcome {
	return reconciler.Stalled(fleet.ReasonExpired, "it ended at %s; make a new claim", reconciler.Stamp(at.Time))
}

// amend carries an edit of the claim to its binding. A claim with a new UID, as from a backup, takes the binding over.
func (h *shootClaims) amend(ctx context.Context, claim *fleet.ShootClaim, binding *fleet.ShootBinding) reconciler.Outcome {
	class, err := h.class(ctx, binding.Spec.ClassName)
	if err != nil {
		return tenancy.Hide(ctx, err)
	}
	before := binding.Spec.DeepCopy()
	binding.Spec.ClaimUID = string(claim.UID)
	outcome, final := earlierDenial(claim)
	if !final {
		outcome = reconciler.Proceed()
		if err := amendSpec(class, claim, binding); err != nil {
			outcome = refused(ctx, err)
		}
	}
	if !equality.Semantic.DeepEqual(before, &binding.Spec) {
		if err := h.Platform.Client.Update(ctx, binding); err != nil {
			return tenancy.Hide(ctx, err)
		}
	}
	return outcome
}

// amendSpec only ever moves the expiry later, and counts from the binding's own start, so that
// neither an older backup can end a claim, nor making the claim again prolong it.
func amendSpec(class *fleet.ShootClass, claim *fleet.ShootClaim, binding *fleet.ShootBinding) error {
	if class == nil {
		return nil
	}
	extensions, err := tenancy.Extensions(class, claim, binding.Spec.Extensions)
	if err != nil {
		return err
	}
	variables, err := amendedVariables(class, claim, binding)
	if err != nil {
		return err
	}
	start, ends := reconciler.CreatedAt(binding), binding.Spec.ExpiresAt
	if ttl := claim.Spec.TTL; ttl != nil && ends != nil && start.Add(ttl.Duration).Unix() > ends.Unix() {
		if ends, err = tenancy.Expiry(class, start, ttl, class.Spec.MaxClaimTTL); err != nil {
			return err
		}
	}
	binding.Spec.Extensions, binding.Spec.Variables, binding.Spec.ExpiresAt = extensions, variables, ends
	return nil
}

// amendedVariables leaves those of a cluster that exists to the platform, which knows the recipe that it was made with.
func amendedVariables(class *fleet.ShootClass, claim *fleet.ShootClaim, binding *fleet.ShootBinding) (fleet.Variables, error) {
	switch seat := binding.Spec.Seat; {
	case equality.Semantic.DeepEqual(claim.Spec.Variables, binding.Spec.Variables):
		return binding.Spec.Variables, nil
	case seat != nil && seat.Tenancy == fleet.TenancyProvisioned:
		return claim.Spec.Variables, tenancy.CheckVariableSizes(claim.Spec.Variables)
	}
	return tenancy.Variables(class, claim)
}

func (h *shootClaims) Finalize(ctx context.Context, claim *fleet.ShootClaim) reconciler.Outcome {
	binding, err := tenancy.Binding(ctx, h.Platform.Live, client.ObjectKeyFromObject(claim))
	if err != nil {
		return tenancy.Hide(ctx, err)
	}
	// A backup can bring back the deletion of an earlier claim, which must not take a later one's shoot.
	if binding == nil || binding.Spec.ClaimUID != string(claim.UID) {
		if err := h.withdrawInvitation(ctx, claim); err != nil {
			return tenancy.Hide(ctx, err)
		}
		return reconciler.Proceed()
	}
	if binding.DeletionTimestamp.IsZero() {
		if err := h.Platform.Client.Delete(ctx, binding, client.Preconditions{UID: &binding.UID}); client.IgnoreNotFound(err) != nil {
			return tenancy.Hide(ctx, err)
		}
	}
	return h.releasing(ctx, claim, binding)
}

func (h *shootClaims) releasing(ctx context.Context, claim *fleet.ShootClaim, binding *fleet.ShootBinding) reconciler.Outcome {
	err := h.withdrawInvitation(ctx, claim)
	if err == nil && common.HasFlag(claim, fleet.AnnotationAbandon) {
		err = h.abandonImport(ctx, binding)
	}
	if err != nil {
		return tenancy.Hide(ctx, err)
	}
	begun := reconciler.Waiting("Releasing", "giving up the shoot")
	if outcome := mirrored(binding, begun); !binding.DeletionTimestamp.IsZero() && !outcome.IsDone() {
		return outcome
	}
	return begun
}
