// Package extension writes a Shoot's extensions into the shoot, and reports their results in its status.
package extension

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/delivery"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/pershoot"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
	"github.com/trellis-hub/trellis/internal/registry"
	"github.com/trellis-hub/trellis/internal/requeue"
)

// Options are the controller's dependencies and settings.
type Options struct {
	Registry *registry.Registry
	Courier  *delivery.Courier
	Workers  int
}

// controller owns only part of a Shoot's status. It needs no finalizer: installations stay until their objects are gone.
type controller struct {
	Options
	*reconciler.Controller
	gate     reconciler.Gate[*fleet.Shoot]
	schedule requeue.Schedule
}

// Setup adds the controller to the shoot manager.
func Setup(manager mcmanager.Manager, options Options) error {
	c := &controller{Options: options, Controller: reconciler.New(manager, "extension")}
	c.gate = pershoot.Gate(c.Controller, options.Registry, func(shoot *fleet.Shoot) types.NamespacedName { return client.ObjectKeyFromObject(shoot) })
	c.Handle(c.reconcile)
	c.Watch(&fleet.Shoot{}, reconciler.Itself, reconciler.IntentOrReadyChanged)
	c.Watch(&install.ControllerInstallation{}, func(_ context.Context, object client.Object) []types.NamespacedName {
		if installation, _ := object.(*install.ControllerInstallation); demand.ServesObjects(installation) {
			return []types.NamespacedName{index.ShootOf(installation, installation.Spec.ShootRef)}
		}
		return nil
	}, reconciler.IntentChanged)
	c.Watch(referenced.Metadata(install.KindSecret), func(ctx context.Context, secret client.Object) []types.NamespacedName {
		return append(index.Keys(ctx, c.Client, &fleet.ShootList{}, index.ByResource(install.KindSecret, secret)), delivery.HolderOf(extensions.KindExtension, secret)...)
	})
	pershoot.FollowAccess(c.Controller, func(account string) bool { return account == delivery.Account },
		func(_ context.Context, shoot types.NamespacedName) []types.NamespacedName {
			return []types.NamespacedName{shoot}
		})
	options.Registry.OnObservation(func(shoot types.NamespacedName) { c.Wake(shoot) })
	options.Courier.OnChange(func(change delivery.Change) {
		if change.Kind == extensions.KindExtension {
			c.Wake(change.Shoot)
		}
	})
	return c.Register(options.Workers)
}

func (c *controller) reconcile(ctx context.Context, key types.NamespacedName) (time.Duration, error) {
	target, err := pershoot.Find(ctx, c.Client, c.Registry, key)
	if err != nil || target.Shoot == nil {
		c.schedule.Forget(key)
		return 0, err
	}
	shoot := target.Shoot
	if reconciler.IsPaused(shoot) || target.Terminating() && (target.GivenUp() || shoot.Spec.DeletionPolicy != fleet.DeletionPolicyUninstall) {
		return 0, nil
	}
	ctx, leave, admitted := c.gate(ctx, shoot)
	if !admitted {
		return 0, nil
	}
	defer leave()
	installations := &install.ControllerInstallationList{}
	if err := c.Client.List(ctx, installations, index.ByShoot(key)); err != nil {
		return 0, err
	}

	p := &pass{controller: c, target: target, installations: installations.Items}
	// A controller needs the CRDs before it has any object. Other shoots get neither them nor an account.
	if slices.ContainsFunc(p.installations, func(installation install.ControllerInstallation) bool { return demand.ServesObjects(&installation) }) {
		p.shoot, p.awaited = c.Courier.Open(ctx, target)
	} else {
		p.awaited = reconciler.Proceed()
	}
	before := shoot.DeepCopy()
	pace := p.run(ctx)
	if ctx.Err() != nil {
		return requeue.Failing.First, nil
	}
	return c.schedule.Next(key, shoot.Generation, pace), client.IgnoreNotFound(reconciler.PatchStatus(ctx, c.Client, before, shoot))
}
