// Package shootclass checks ShootClasses, counts their claims and shoots, and keeps a class that is in use.
package shootclass

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

const (
	workers     = 2
	countDelay  = 500 * time.Millisecond
	maxVersions = 16
)

// Options are the controller's settings.
type Options struct {
	HasGateway, HasClusterAPI bool
}

type handler struct {
	Options
	*reconciler.Controller
}

// Setup adds the controller to the fleet manager.
func Setup(manager mcmanager.Manager, options Options) error {
	c := reconciler.New(manager, "shootclass")
	reconciler.For(c, &fleet.ShootClass{}, &handler{options, c}, nil)
	all := func(ctx context.Context, _ client.Object) []types.NamespacedName {
		return index.Keys(ctx, c.Client, &fleet.ShootClassList{})
	}
	// Pools can overlap, so a binding of one class changes the counts of another.
	c.WatchBatched(&fleet.Shoot{}, countDelay, all)
	c.WatchBatched(&fleet.ShootBinding{}, countDelay, all, reconciler.IntentChanged)
	if options.HasClusterAPI {
		c.WatchBatched(&fleet.BlueprintInstance{}, countDelay, all, reconciler.IntentOrReadyChanged)
	}
	return c.Register(workers)
}

func (h *handler) Reconcile(ctx context.Context, class *fleet.ShootClass) reconciler.Outcome {
	if _, err := h.countClaims(ctx, class); err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	class.Status.Free, class.Status.Released, class.Status.KubernetesVersions, class.Status.Blueprint = 0, 0, nil, nil
	if _, err := tenancy.IsOpenTo(class, &metav1.ObjectMeta{}); err != nil {
		return reconciler.Stalled("InvalidSpec", "%v", err)
	}
	if class.Spec.Source.Blueprint != nil {
		return h.reconcileBlueprint(ctx, class)
	}
	if imported := class.Spec.Source.Import; imported != nil {
		if err := checkLabels(imported.Labels, "import"); err != nil {
			return reconciler.Stalled("InvalidSpec", "%v", err)
		}
		if !h.HasGateway {
			return reconciler.Stalled("NoGateway", "imported clusters join through a spoke: start the hub with --gateway-addr and --gateway-url")
		}
		return reconciler.Done("Open", "tenants can import clusters")
	}
	pool, err := tenancy.NewPool(class.Spec.Source.Pool)
	if err != nil {
		return reconciler.Stalled("InvalidSpec", "%v", err)
	}
	hosts, err := pool.Hosts(ctx, h.Client)
	if err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	countShoots(&class.Status, pool, hosts)
	return reconciler.Done("Open", "the pool has %d shoots", len(hosts))
}

func checkLabels(labels map[string]string, inSource ...string) error {
	problems := metav1validation.ValidateLabels(labels, field.NewPath("spec.source", inSource...).Child("labels"))
	if len(problems) == 0 {
		return nil
	}
	return slices.MinFunc(problems, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) })
}

// countClaims also returns how many have a shoot, or a cluster that is being made.
func (h *handler) countClaims(ctx context.Context, class *fleet.ShootClass) (served int, err error) {
	bindings := &fleet.ShootBindingList{}
	if err := h.Client.List(ctx, bindings, index.ByClass(class.Name), client.UnsafeDisableDeepCopy); err != nil {
		return 0, err
	}
	class.Status.Bound, class.Status.Waiting = 0, 0
	for i := range bindings.Items {
		if bindings.Items[i].Taken() != nil {
			class.Status.Bound++
		} else {
			class.Status.Waiting++
		}
		if seat := bindings.Items[i].Spec.Seat; seat != nil && (seat.TakenAt != nil || h.isBeingMade(ctx, seat)) {
			served++
		}
	}
	return served, nil
}

func countShoots(status *fleet.ShootClassStatus, pool tenancy.Pool, hosts []tenancy.Host) {
	versions := map[string]bool{}
	for _, host := range hosts {
		status.Free += int32(pool.Room(host, ""))
		if _, released := host.Shoot.Annotations[fleet.AnnotationReleased]; released {
			status.Released++
		}
		// Every Catalog shows these, and what a tenant's own cluster reports is that tenant's text.
		imported := slices.Contains(slices.Collect(maps.Values(host.Tenants)), fleet.TenancyImported)
		if version := host.Shoot.Status.KubernetesVersion; version != "" && !imported {
			versions[version] = true
		}
	}
	status.KubernetesVersions = slices.Sorted(maps.Keys(versions))[:min(len(versions), maxVersions)]
}

// Finalize waits for the bound claims, whose access the class still governs. It takes no new ones meanwhile.
func (h *handler) Finalize(ctx context.Context, class *fleet.ShootClass) reconciler.Outcome {
	served, err := h.countClaims(ctx, class)
	if err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	if class.Status.Free = 0; served > 0 {
		return reconciler.Waiting("InUse", "%d claims have a shoot of this class; see `kubectl get shootbindings -l %s=%s`", served, tenancy.LabelClass, class.Name)
	}
	return reconciler.Proceed()
}
