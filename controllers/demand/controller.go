// Package demand creates, hands over and deletes each shoot's ControllerInstallations.
package demand

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/offers"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/requeue"
)

const workers = 8

// controller works by shoot, but owns no more of a Shoot than one condition, so it has no finalizer there.
type controller struct {
	*reconciler.Controller
}

// Setup adds the controller to the fleet manager.
func Setup(manager mcmanager.Manager) error {
	c := controller{reconciler.New(manager, "demand")}
	c.Handle(c.reconcile)
	c.Watch(&fleet.Shoot{}, reconciler.Itself, reconciler.IntentChanged)
	c.Watch(&install.ControllerRegistration{}, func(ctx context.Context, object client.Object) []types.NamespacedName {
		registration, _ := object.(*install.ControllerRegistration)
		return c.shootsOf(ctx, registration)
	}, reconciler.IntentChanged)
	offers.WatchDeployments(c.Controller, func(ctx context.Context, name string) []types.NamespacedName {
		registration := &install.ControllerRegistration{}
		if err := c.Client.Get(ctx, types.NamespacedName{Name: name}, registration); err != nil {
			return nil
		}
		return c.shootsOf(ctx, registration)
	})
	// The delay lets the cache see all of one pass's installations before the next pass.
	c.WatchBatched(&install.ControllerInstallation{}, time.Second, shootOfInstallation, predicate.Funcs{
		UpdateFunc: func(e event.UpdateEvent) bool { return sourceOf(e.ObjectOld) != sourceOf(e.ObjectNew) },
		DeleteFunc: func(event.DeleteEvent) bool { return false },
	})
	c.Watch(&install.ControllerInstallation{}, shootOfInstallation, reconciler.Deleted)
	return c.Register(workers)
}

func sourceOf(object client.Object) install.Source {
	installation, _ := object.(*install.ControllerInstallation)
	return installation.Spec.Source
}

func shootOfInstallation(_ context.Context, object client.Object) []types.NamespacedName {
	installation, _ := object.(*install.ControllerInstallation)
	return []types.NamespacedName{index.ShootOf(installation, installation.Spec.ShootRef)}
}

// shootsOf returns the shoots that a registration selects or is installed on.
func (c controller) shootsOf(ctx context.Context, registration *install.ControllerRegistration) []types.NamespacedName {
	// An invalid selector is the rollout's to report.
	selector, _ := demand.Selector(registration)
	shoots := index.Keys(ctx, c.Client, &fleet.ShootList{}, client.MatchingLabelsSelector{Selector: selector})
	installations := &install.ControllerInstallationList{}
	if err := c.Client.List(ctx, installations, index.ByRegistration(registration.Name), client.UnsafeDisableDeepCopy); err != nil {
		log.FromContext(ctx).Error(err, "Could not list the installations of a registration")
	}
	for i := range installations.Items {
		shoots = append(shoots, shootOfInstallation(ctx, &installations.Items[i])...)
	}
	return shoots
}

func (c controller) reconcile(ctx context.Context, key types.NamespacedName) (time.Duration, error) {
	shoot := &fleet.Shoot{}
	if err := c.Client.Get(ctx, key, shoot); apierrors.IsNotFound(err) {
		shoot = nil
	} else if err != nil || reconciler.IsPaused(shoot) {
		return 0, err
	}
	existing := &install.ControllerInstallationList{}
	if err := c.Client.List(ctx, existing, index.ByShoot(key)); err != nil {
		return 0, err
	}
	all, err := offers.All(ctx, c.Client)
	if err != nil {
		return 0, err
	}

	decision := demand.Decide(shoot, all, existing.Items)
	if err := c.carryOut(ctx, decision); err != nil || shoot == nil {
		return 0, err
	}
	return requeue.Stable.Longest, client.IgnoreNotFound(c.report(ctx, shoot, decision))
}

func (c controller) carryOut(ctx context.Context, decision demand.Decision) error {
	var errs []error
	for _, installation := range decision.Create {
		errs = append(errs, client.IgnoreAlreadyExists(c.Client.Create(ctx, installation)))
	}
	for _, installation := range decision.Update {
		errs = append(errs, c.Client.Update(ctx, installation))
	}
	for _, installation := range decision.Delete {
		// The decision holds only for the state that it was made from.
		seen := client.Preconditions{UID: &installation.UID, ResourceVersion: &installation.ResourceVersion}
		errs = append(errs, client.IgnoreNotFound(c.Client.Delete(ctx, installation, seen)))
	}
	return errors.Join(errs...)
}

func (c controller) report(ctx context.Context, shoot *fleet.Shoot, decision demand.Decision) error {
	served := reconciler.Done("Served", "every registration that selects the shoot has an installation")
	if len(decision.Conflicts) > 0 {
		served = reconciler.Stalled("Conflict", "%s", decision.Conflicts[0])
	}
	before := shoot.DeepCopy()
	reconciler.Report(shoot, fleet.ConditionDemandServed, served)
	return reconciler.PatchStatus(ctx, c.Client, before, shoot)
}
