package claim

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

// strays sees to the platform's records of claims that have vanished unseen, as with a finalizer
// removed or a cluster emptied. Access is revoked, which a restored claim undoes. A shoot is kept.
type strays struct {
	Options
	*reconciler.Controller
}

func setupStrays(manager mcmanager.Manager, options Options) error {
	s := strays{options, reconciler.New(manager, "strays")}
	s.Handle(func(ctx context.Context, key types.NamespacedName) (time.Duration, error) {
		return 0, errors.Join(s.revokeAccess(ctx, key), s.markBinding(ctx, key))
	})
	s.Watch(&fleet.AccessClaim{}, reconciler.Itself, reconciler.Deleted)
	s.Watch(&fleet.ShootClaim{}, reconciler.Itself, reconciler.CreatedOrDeleted)
	s.WatchIn(options.Platform.Cache, &fleet.AccessRequest{}, claimOfRequest, reconciler.CreatedOrDeleted)
	s.WatchIn(options.Platform.Cache, &fleet.ShootBinding{}, tenancy.ClaimOf, reconciler.Changed(func(before, after *fleet.ShootBinding) bool {
		return isMarked(before) != isMarked(after)
	}))
	return s.Register(1)
}

// isMissing believes the cache only when it has the object.
func (s strays) isMissing(ctx context.Context, key types.NamespacedName, claim client.Object) (bool, error) {
	if s.Client.Get(ctx, key, claim) == nil {
		return false, nil
	}
	err := s.Live.Get(ctx, key, claim)
	return apierrors.IsNotFound(err), client.IgnoreNotFound(err)
}

func (s strays) revokeAccess(ctx context.Context, key types.NamespacedName) error {
	requests, err := s.cachedRequests(ctx, key)
	if err != nil || len(requests) == 0 {
		return err
	}
	if missing, err := s.isMissing(ctx, key, &fleet.AccessClaim{}); !missing {
		return err
	}
	return s.deleteRequests(ctx, requests)
}

func isMarked(binding *fleet.ShootBinding) bool {
	return meta.FindStatusCondition(binding.Status.Conditions, fleet.ConditionClaimMissing) != nil
}

func (s strays) markBinding(ctx context.Context, key types.NamespacedName) error {
	binding, err := tenancy.Binding(ctx, s.Platform.Client, key)
	if binding == nil {
		return err
	}
	missing, err := s.isMissing(ctx, key, &fleet.ShootClaim{})
	if err != nil || missing == isMarked(binding) {
		return err
	}
	before := binding.DeepCopy()
	if meta.RemoveStatusCondition(&binding.Status.Conditions, fleet.ConditionClaimMissing); missing {
		reconciler.SetCondition(binding, fleet.ConditionClaimMissing, metav1.ConditionTrue, "NotOnOnboarding",
			"the shoot is kept for a claim of that name and class to come back; to release it, delete this ShootBinding")
	}
	return client.IgnoreNotFound(reconciler.PatchStatus(ctx, s.Platform.Client, before, binding))
}
