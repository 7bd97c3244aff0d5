// Package tenancy holds what the controllers of claims and of services share, and their pure decisions.
package tenancy

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/names"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

// Platform is how a controller of the onboarding cluster reaches the other one.
type Platform struct {
	// Client reads from Cache, and Live from the API server.
	Client client.Client
	Live   client.Reader
	Cache  cache.Cache
}

// BindingKey names the ShootBinding of a claim. No other claim can have that name.
func BindingKey(claim types.NamespacedName) types.NamespacedName {
	return types.NamespacedName{Name: names.Join(claim.Namespace, claim.Name)}
}

// Binding returns a claim's ShootBinding, or nil.
func Binding(ctx context.Context, platform client.Reader, claim types.NamespacedName) (*fleet.ShootBinding, error) {
	binding := &fleet.ShootBinding{}
	if err := platform.Get(ctx, BindingKey(claim), binding); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	if binding.Spec.ClaimRef.Key() != claim {
		return nil, errors.New("ShootBinding " + binding.Name + " is another claim's")
	}
	return binding, nil
}

// Usable reports whether access and services may be given on a binding's shoot.
func Usable(binding *fleet.ShootBinding) bool {
	return binding != nil && binding.DeletionTimestamp.IsZero() && binding.Taken() != nil && meta.IsStatusConditionTrue(binding.Status.Conditions, fleet.ConditionBound)
}

// ClaimOf wakes what is named after the claim of a ShootBinding.
func ClaimOf(_ context.Context, object client.Object) []types.NamespacedName {
	if binding, ok := object.(*fleet.ShootBinding); ok {
		return []types.NamespacedName{binding.Spec.ClaimRef.Key()}
	}
	return nil
}

// ReasonPlatformError is that of a failure whose cause is not for tenants.
const ReasonPlatformError = "PlatformError"

// ErrHidden stands in for such a cause.
var ErrHidden = errors.New("the hub has a fault, and keeps trying; its operators can see the cause")

// Hide logs an error, which may name the platform's addresses and objects, and returns a failure that does not.
func Hide(ctx context.Context, err error) reconciler.Outcome {
	if apierrors.IsConflict(err) {
		return reconciler.Failed(ReasonPlatformError, err)
	}
	if ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "A tenant's object cannot be served")
	}
	return reconciler.Failed(ReasonPlatformError, ErrHidden)
}
