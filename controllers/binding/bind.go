package binding

import (
	"context"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/blueprint"
	"github.com/trellis-hub/trellis/internal/lookup"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

// bind takes three conditional writes: the intent on the binding, the mark on the Shoot, and then the binding again.
// So no two bindings get one seat, and a hub that dies in between leaves no binding with two.
func (h *handler) bind(ctx context.Context, binding *fleet.ShootBinding) reconciler.Outcome {
	class, err := h.class(ctx, binding)
	if err != nil {
		return tenancy.Hide(ctx, err)
	}
	if binding.Spec.Seat == nil {
		if outcome := h.intend(ctx, binding, class); !outcome.IsDone() {
			return outcome
		}
	}
	if binding.Spec.Seat.Tenancy == fleet.TenancyProvisioned {
		if outcome := h.provision(ctx, binding, class); !outcome.IsDone() {
			return outcome
		}
	}
	shoot, err := h.take(ctx, binding, class)
	if err != nil {
		return tenancy.Hide(ctx, err)
	}
	if shoot == nil {
		binding.Spec.Seat = nil
	} else {
		binding.Spec.Seat.TakenAt, binding.Spec.Seat.ClusterID = new(metav1.Now()), shoot.AcceptedClusterID()
	}
	if err := h.Client.Update(ctx, binding); err != nil {
		return tenancy.Hide(ctx, err)
	}
	if shoot == nil {
		// The update brings the next pass.
		return reconciler.Silent()
	}
	return reconciler.Proceed()
}

// class returns nil if the binding's class is gone.
func (h *handler) class(ctx context.Context, binding *fleet.ShootBinding) (*fleet.ShootClass, error) {
	return lookup.Find[fleet.ShootClass](ctx, h.Client, client.ObjectKey{Name: binding.Spec.ClassName})
}

func isOpen(class *fleet.ShootClass) bool {
	return class != nil && class.DeletionTimestamp.IsZero() && !reconciler.IsPaused(class) && !reconciler.IsTrue(class, common.ConditionStalled)
}

func (h *handler) intend(ctx context.Context, binding *fleet.ShootBinding, class *fleet.ShootClass) reconciler.Outcome {
	closed := reconciler.Waiting("ClassClosed", "class %s binds no claims now; ask its operators", binding.Spec.ClassName)
	switch {
	case !isOpen(class):
		return closed
	case class.Spec.Source.Blueprint != nil:
		name := blueprint.InstanceName(binding)
		binding.Spec.Seat = &fleet.Seat{ShootRef: fleet.ObjectKey{Namespace: name, Reference: common.Reference{Name: name}}, Tenancy: fleet.TenancyProvisioned}
	case class.Spec.Source.Pool == nil:
		binding.Spec.Seat = &fleet.Seat{ShootRef: fleet.ObjectKey{Namespace: tenancy.Namespace, Reference: common.Reference{Name: binding.Name}}, Tenancy: fleet.TenancyImported}
	default:
		pool, err := tenancy.NewPool(class.Spec.Source.Pool)
		if err != nil {
			return closed
		}
		hosts, err := pool.Hosts(ctx, h.Client)
		if err != nil {
			return tenancy.Hide(ctx, err)
		}
		if binding.Spec.Seat = pool.Choose(hosts, binding.Spec.ClaimRef); binding.Spec.Seat == nil {
			return reconciler.Waiting("NoFreeShoot", "class %s has no free shoot; the claim gets the next one", class.Name)
		}
	}
	if err := h.Client.Update(ctx, binding); err != nil {
		return tenancy.Hide(ctx, err)
	}
	return reconciler.Proceed()
}

// take returns the Shoot of the intended seat once it has the binding's mark, or nil if the seat is not to be had.
func (h *handler) take(ctx context.Context, binding *fleet.ShootBinding, class *fleet.ShootClass) (*fleet.Shoot, error) {
	seat, shoot := binding.Spec.Seat, &fleet.Shoot{}
	err := h.Live.Get(ctx, seat.ShootRef.Key(), shoot)
	switch {
	case client.IgnoreNotFound(err) != nil:
		return nil, err
	case tenancy.Holds(binding, shoot):
		return shoot, nil
	case seat.Tenancy == fleet.TenancyProvisioned && err == nil:
		return nil, fmt.Errorf("the Shoot %s was not made for this claim", seat.ShootRef.Key())
	case !isOpen(class) || tenancy.Of(class) != seat.Tenancy || seat.Tenancy == fleet.TenancyProvisioned:
		return nil, nil
	case seat.Tenancy == fleet.TenancyImported:
		return h.createShoot(ctx, binding, class.Spec.Source.Import)
	}
	others, err := tenancy.BindingsAt(ctx, h.Client, shoot)
	if err != nil {
		return nil, err
	}
	pool, invalid := tenancy.NewPool(class.Spec.Source.Pool)
	if invalid != nil || pool.Room(tenancy.NewHost(shoot, others), binding.Spec.ClaimRef.Namespace) == 0 {
		return nil, nil
	}
	hosts, err := pool.Hosts(ctx, h.Client)
	if err != nil {
		return nil, err
	}
	// An intent from an older backup gives way to the shoot that the binding went on to get.
	if marked := pool.Marked(hosts, binding.Spec.ClaimRef); marked != nil && marked.ShootRef != seat.ShootRef {
		return nil, nil
	}
	return shoot, reconciler.Patch(ctx, h.Client, shoot, func() {
		metav1.SetMetaDataAnnotation(&shoot.ObjectMeta, tenancy.Mark(binding.Name), string(seat.Tenancy))
		if seat.Tenancy == fleet.TenancyExclusive {
			delete(shoot.Annotations, fleet.AnnotationReleased)
			delete(shoot.Annotations, fleet.AnnotationReservedFor)
		}
	})
}

func (h *handler) createShoot(ctx context.Context, binding *fleet.ShootBinding, source *fleet.Import) (*fleet.Shoot, error) {
	ref := binding.Spec.Seat.ShootRef
	shoot := &fleet.Shoot{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: ref.Namespace, Name: ref.Name, Labels: maps.Clone(source.Labels),
			Annotations: map[string]string{tenancy.Mark(binding.Name): string(fleet.TenancyImported)},
		},
		Spec: fleet.ShootSpec{Connection: fleet.Connection{Spoke: &fleet.SpokeConnection{}}, Trust: fleet.TrustTenant},
	}
	if err := h.Client.Create(ctx, shoot); !apierrors.IsNotFound(err) {
		return shoot, err
	}
	if err := h.Client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: ref.Namespace}}); client.IgnoreAlreadyExists(err) != nil {
		return nil, err
	}
	return shoot, h.Client.Create(ctx, shoot)
}
