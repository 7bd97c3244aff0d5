// Package binding finds a shoot for each ShootBinding, keeps it the tenant's, and gives it up in order.
// It needs only the platform, so claims expire and deletions finish while the onboarding cluster is down.
//
// Claims mirror a binding's messages, so they name nothing of the platform or of another tenant.
package binding

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/clusteraccess"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/pershoot"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/registry"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

const accessHolder = "tenancy"

// Options are the controller's dependencies and settings.
type Options struct {
	Registry *registry.Registry
	// HasClusterAPI means that the platform has the kind BlueprintInstance.
	HasClusterAPI bool
	Workers       int
}

type handler struct {
	Options
	*reconciler.Controller
	access  *clusteraccess.Manager
	clients *pershoot.Sessions[client.Client]
}

// Setup adds the controller to the shoot manager.
func Setup(manager mcmanager.Manager, options Options) error {
	c := reconciler.New(manager, "binding")
	access, err := clusteraccess.New(c.Client, clusteraccess.Options{Controller: accessHolder, Registry: options.Registry})
	if err != nil {
		return err
	}
	h := &handler{Options: options, Controller: c, access: access, clients: newClients(c.Client.Scheme())}
	reconciler.For(c, &fleet.ShootBinding{}, h, pershoot.Gate(c, options.Registry, shootOrSelf))

	waiting := func(ctx context.Context, _ client.Object) []types.NamespacedName {
		return h.bindings(ctx, index.Waiting())
	}
	c.Watch(&fleet.Shoot{}, waiting, reconciler.IntentOrReadyChanged)
	c.Watch(&fleet.ShootBinding{}, waiting, reconciler.IntentChanged)
	// A service's finalizer or condition has changed.
	c.Watch(&fleet.ShootBinding{}, reconciler.Itself, reconciler.Changed(func(_, after *fleet.ShootBinding) bool { return !after.DeletionTimestamp.IsZero() }))
	c.Watch(&fleet.ShootClass{}, func(ctx context.Context, class client.Object) []types.NamespacedName {
		return h.bindings(ctx, index.ByClass(class.GetName()))
	}, reconciler.IntentChanged)
	c.Watch(&fleet.Shoot{}, func(ctx context.Context, shoot client.Object) []types.NamespacedName {
		return h.bindings(ctx, index.ByShoot(client.ObjectKeyFromObject(shoot)))
	}, reconciler.Changed(shootDiffers))
	options.Registry.OnObservation(func(shoot types.NamespacedName) { c.Wake(h.bindings(context.Background(), index.ByShoot(shoot))...) })
	c.Watch(&install.ControllerInstallation{}, h.wholeTenantOf)
	c.Watch(&fleet.AccessRequest{}, h.awaitingRequest)
	if options.HasClusterAPI {
		c.Watch(&fleet.BlueprintInstance{}, func(_ context.Context, object client.Object) []types.NamespacedName {
			instance, _ := object.(*fleet.BlueprintInstance)
			return []types.NamespacedName{{Name: instance.Spec.BindingName}}
		})
	}
	return c.Register(options.Workers)
}

// shootOrSelf gives a binding without a shoot exactly one owner among the replicas, too.
func shootOrSelf(binding *fleet.ShootBinding) types.NamespacedName {
	if seat := binding.Spec.Seat; seat != nil {
		return seat.ShootRef.Key()
	}
	return client.ObjectKeyFromObject(binding)
}

func (h *handler) Reconcile(ctx context.Context, binding *fleet.ShootBinding) reconciler.Outcome {
	if reconciler.HasPassed(binding.Spec.ExpiresAt) {
		// The claim may have been extended a moment ago.
		if err := h.Client.Delete(ctx, binding.DeepCopy(), client.Preconditions{ResourceVersion: &binding.ResourceVersion}); client.IgnoreNotFound(err) != nil {
			return tenancy.Hide(ctx, err)
		}
		return reconciler.Silent()
	}
	outcome := reconciler.Proceed()
	if binding.Taken() == nil {
		outcome = h.bind(ctx, binding)
	}
	if outcome.IsDone() {
		outcome = h.serve(ctx, binding)
	}
	return outcome.By(binding.Spec.ExpiresAt)
}

// serve keeps a taken seat as it should be, and reports on it.
func (h *handler) serve(ctx context.Context, binding *fleet.ShootBinding) reconciler.Outcome {
	target, err := h.target(ctx, binding)
	if err != nil {
		return tenancy.Hide(ctx, err)
	}
	if !tenancy.Holds(binding, target.Shoot) || target.Terminating() {
		return h.lose(ctx, binding, target)
	}
	if err := h.record(ctx, binding, target.Shoot); err != nil {
		return tenancy.Hide(ctx, err)
	}
	if err := h.view(ctx, binding, target.Shoot); err != nil {
		return tenancy.Hide(ctx, err)
	}
	if binding.Spec.Seat.Tenancy == fleet.TenancyShared {
		if outcome := h.furnish(ctx, binding, target); !outcome.IsDone() {
			return outcome
		}
	}
	reconciler.SetCondition(binding, fleet.ConditionBound, metav1.ConditionTrue, "Bound", "the claim has its shoot")
	ready := readiness(binding, target.Shoot)
	if binding.Spec.Seat.Tenancy == fleet.TenancyProvisioned {
		if outcome := h.follow(ctx, binding); !outcome.IsDone() {
			return outcome
		}
	}
	return ready
}

// target asks the API server before it believes that a binding's Shoot is not there, or not its own.
func (h *handler) target(ctx context.Context, binding *fleet.ShootBinding) (pershoot.Target, error) {
	key := binding.Spec.Seat.ShootRef.Key()
	target, err := pershoot.Find(ctx, h.Client, h.Registry, key)
	if err != nil || target.Shoot != nil && target.Shoot.Annotations[tenancy.Mark(binding.Name)] != "" {
		return target, err
	}
	return pershoot.Find(ctx, h.Live, h.Registry, key)
}

var shootGone = reconciler.Stalled("ShootGone", "an operator has removed the claim's shoot; delete the claim, and make a new one")

// lose never finds another shoot: the tenant's things were on this one, and a restore may yet bring it back.
func (h *handler) lose(ctx context.Context, binding *fleet.ShootBinding, target pershoot.Target) reconciler.Outcome {
	reconciler.Report(binding, fleet.ConditionBound, shootGone)
	binding.Status.ShootView = fleet.ShootView{}
	if target.Shoot != nil {
		// The name may lead to another cluster now.
		if _, err := h.revoke(ctx, binding); err != nil {
			return tenancy.Hide(ctx, err)
		}
	}
	return shootGone
}
