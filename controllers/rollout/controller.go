// Package rollout moves a registration's installations to its revision wave by wave, applies its
// approvals and budget to held removals, and sums it all up in its status.
package rollout

import (
	"context"
	"reflect"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/inputs"
	"github.com/trellis-hub/trellis/internal/offers"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
)

// Changes of single shoots are gathered first, since each pass writes status.
const batchDelay = 150 * time.Millisecond

// Options are the controller's dependencies and settings.
type Options struct {
	Inputs  *inputs.Resolver
	Workers int
}

type handler struct {
	Options
	client client.Client
	events events.EventRecorder
	// started is when this replica began to lead. No deadline runs while there is no hub.
	started func() time.Time
	writes  ownWrites
	memory  memory
}

// Setup adds the controller to the fleet manager.
func Setup(manager mcmanager.Manager, options Options) error {
	c := reconciler.New(manager, "rollout")
	h := &handler{Options: options, client: c.Client, events: c.Events, started: sync.OnceValue(time.Now)}
	h.memory.touched, h.memory.recalls = map[string]sets.Set[types.NamespacedName]{}, map[string]*recall{}
	reconciler.For(c, &install.ControllerRegistration{}, h, nil)
	offers.WatchDeployments(c, func(_ context.Context, registration string) []types.NamespacedName {
		return []types.NamespacedName{{Name: registration}}
	})
	c.Watch(&install.Rollout{}, reconciler.Itself, reconciler.CreatedOrDeleted)
	// An edit can close or break a cycle for any registration that has dependencies.
	c.WatchBatched(&install.ControllerRegistration{}, batchDelay, func(ctx context.Context, _ client.Object) []types.NamespacedName {
		return index.Where(ctx, c.Client, &install.ControllerRegistrationList{}, func(registration *install.ControllerRegistration) bool {
			return len(registration.Spec.DependsOn) > 0
		})
	}, reconciler.IntentChanged)
	c.WatchBatched(&fleet.Shoot{}, batchDelay, h.registrationsOfShoot, predicate.Or(reconciler.IntentOrReadyChanged, demandChanged))
	c.WatchBatched(&install.ControllerInstallation{}, batchDelay, func(_ context.Context, object client.Object) []types.NamespacedName {
		if installation, _ := object.(*install.ControllerInstallation); installation.Spec.Source.Kind == install.KindControllerRegistration {
			h.memory.touch(installation.Spec.Source.Name, index.ShootOf(installation, installation.Spec.ShootRef))
			return []types.NamespacedName{{Name: installation.Spec.Source.Name}}
		}
		return nil
	})
	for _, kind := range referenced.Kinds {
		c.Watch(referenced.Metadata(kind), func(ctx context.Context, resource client.Object) (keys []types.NamespacedName) {
			for _, revision := range index.Keys(ctx, c.Client, &install.DeploymentRevisionList{}, index.ByResource(kind, resource)) {
				for _, deployment := range index.Keys(ctx, c.Client, &install.ControllerDeploymentList{}, index.ByRevision(revision.Name)) {
					keys = append(keys, index.Keys(ctx, c.Client, &install.ControllerRegistrationList{}, index.ByDeployment(deployment.Name))...)
				}
			}
			return keys
		})
	}
	return c.Register(options.Workers)
}

// demandChanged lets a registration learn of an obstacle, where it has no installation to learn from.
var demandChanged = reconciler.Changed(func(before, after *fleet.Shoot) bool {
	return !reflect.DeepEqual(reconciler.Current(before, fleet.ConditionDemandServed), reconciler.Current(after, fleet.ConditionDemandServed))
})

func (h *handler) registrationsOfShoot(ctx context.Context, shoot client.Object) (keys []types.NamespacedName) {
	registrations := &install.ControllerRegistrationList{}
	if err := h.client.List(ctx, registrations, client.UnsafeDisableDeepCopy); err != nil {
		log.FromContext(ctx).Error(err, "Could not list the registrations to wake")
	}
	for i := range registrations.Items {
		if selector, _ := demand.Selector(&registrations.Items[i]); selector.Matches(labels.Set(shoot.GetLabels())) {
			h.memory.touch(registrations.Items[i].Name, client.ObjectKeyFromObject(shoot))
			keys = append(keys, types.NamespacedName{Name: registrations.Items[i].Name})
		}
	}
	return keys
}
