// Package crossplanebinding removes Crossplane from the shoot of a deleted ShootBinding. It needs only the platform.
package crossplanebinding

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	xp "github.com/trellis-hub/trellis/internal/crossplane"
	"github.com/trellis-hub/trellis/internal/lookup"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

// Options are the controller's settings.
type Options struct {
	Workers int
}

// controller owns one finalizer and one condition of a binding.
type controller struct{ *reconciler.Controller }

// Setup adds the controller to the fleet manager.
func Setup(fleetManager mcmanager.Manager, options Options) error {
	c := controller{reconciler.New(fleetManager, "crossplane-binding")}
	c.Handle(func(ctx context.Context, key types.NamespacedName) (time.Duration, error) {
		return 0, client.IgnoreNotFound(c.reconcile(ctx, key))
	})
	c.Watch(&fleet.ShootBinding{}, reconciler.Itself)
	// An instance has its binding's name.
	c.Watch(&services.CrossplaneInstance{}, reconciler.Itself, reconciler.IntentOrReadyChanged)
	return c.Register(options.Workers)
}

func (c controller) reconcile(ctx context.Context, key types.NamespacedName) error {
	binding := &fleet.ShootBinding{}
	if err := c.Client.Get(ctx, key, binding); err != nil {
		return err
	}
	if binding.DeletionTimestamp.IsZero() {
		// A restore may have brought the binding back without its finalizers.
		if err := c.Client.Get(ctx, key, &services.CrossplaneInstance{}, client.UnsafeDisableDeepCopy); err != nil {
			return err
		}
		return xp.Hold(ctx, c.Client, binding)
	}
	if xp.IsRevoking(binding) {
		return nil
	}
	// The cache could miss a record that was just made.
	instance, err := lookup.Find[services.CrossplaneInstance](ctx, c.Live, key)
	if err != nil {
		return err
	}
	if instance == nil {
		return c.release(ctx, binding)
	}
	if err := xp.Remove(ctx, c.Client, instance); err != nil {
		return err
	}
	verdict := xp.RemovalVerdict(instance)
	if verdict.IsSilent() {
		return nil
	}
	before := binding.DeepCopy()
	reconciler.Report(binding, services.ConditionRemoved, verdict)
	return reconciler.PatchStatus(ctx, c.Client, before, binding)
}

// release first takes back the condition, since other services may hold the binding for longer.
func (c controller) release(ctx context.Context, binding *fleet.ShootBinding) error {
	before := binding.DeepCopy()
	meta.RemoveStatusCondition(&binding.Status.Conditions, services.ConditionRemoved)
	if err := reconciler.PatchStatus(ctx, c.Client, before, binding); err != nil {
		return err
	}
	return xp.LetGo(ctx, c.Client, binding)
}
