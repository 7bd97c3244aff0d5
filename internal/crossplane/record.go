package crossplane

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	"github.com/trellis-hub/trellis/internal/lookup"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

// Config returns the catalogue, or nil.
func Config(ctx context.Context, platform client.Reader) (*services.ProviderConfig, error) {
	return lookup.Find[services.ProviderConfig](ctx, platform, types.NamespacedName{Name: services.ProviderConfigName})
}

// Hold puts the service's finalizer on a binding.
func Hold(ctx context.Context, platform client.Client, binding *fleet.ShootBinding) error {
	return reconciler.Patch(ctx, platform, binding, func() { controllerutil.AddFinalizer(binding, services.BindingFinalizer) })
}

// LetGo takes it off.
func LetGo(ctx context.Context, platform client.Client, binding *fleet.ShootBinding) error {
	return reconciler.Patch(ctx, platform, binding, func() { controllerutil.RemoveFinalizer(binding, services.BindingFinalizer) })
}

// IsRevoking reports whether a binding is being deleted while its tenant may still have access.
func IsRevoking(binding *fleet.ShootBinding) bool {
	return binding != nil && !binding.DeletionTimestamp.IsZero() && !meta.IsStatusConditionTrue(binding.Status.Conditions, fleet.ConditionAccessRevoked)
}

// Save writes what differs between two states of an instance's spec, unless it has changed meanwhile.
func Save(ctx context.Context, platform client.Client, before, after *services.CrossplaneInstance) error {
	return platform.Patch(ctx, after, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

// Remove deletes an instance so that Crossplane leaves its shoot.
func Remove(ctx context.Context, platform client.Client, instance *services.CrossplaneInstance) error {
	if err := reconciler.Patch(ctx, platform, instance, func() { instance.Spec.DeletionPolicy = fleet.DeletionPolicyUninstall }); err != nil {
		return client.IgnoreNotFound(err)
	}
	if !instance.DeletionTimestamp.IsZero() {
		return nil
	}
	return client.IgnoreNotFound(platform.Delete(ctx, instance, client.Preconditions{UID: &instance.UID}))
}
