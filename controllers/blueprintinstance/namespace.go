package blueprintinstance

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/blueprint"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

// keepNamespace takes a slot by making the namespace with that slot's label, and then records its values for good.
func (p *pass) keepNamespace(ctx context.Context) reconciler.Outcome {
	if blueprint.IsBegun(p.instance) {
		return reconciler.Proceed()
	}
	class := &fleet.ShootClass{}
	if err := p.Client.Get(ctx, client.ObjectKey{Name: p.instance.Spec.ClassName}, class); client.IgnoreNotFound(err) != nil {
		return failed(err)
	}
	if class.Spec.Source.Blueprint == nil {
		return reconciler.Waiting(blueprint.ReasonNoFreeSlot, "class %s has no blueprint any more", p.instance.Spec.ClassName)
	}
	slots, namespace := class.Spec.Source.Blueprint.Slots, &corev1.Namespace{}
	switch err := p.Live.Get(ctx, client.ObjectKey{Name: p.instance.Name}, namespace); {
	case apierrors.IsNotFound(err) && (reconciler.IsPaused(class) || !class.DeletionTimestamp.IsZero()):
		return reconciler.Waiting(blueprint.ReasonNoFreeSlot, "class %s is paused or being deleted, and gives no slot out", class.Name)
	case apierrors.IsNotFound(err):
		if outcome := p.createNamespace(ctx, namespace, slots); !outcome.IsDone() {
			return outcome
		}
	case err != nil:
		return failed(err)
	case namespace.Labels[fleet.LabelInstance] != p.instance.Name:
		return reconciler.Stalled("NamespaceTaken", "namespace %s exists, and the hub has not made it", namespace.Name)
	}
	name := namespace.Labels[fleet.LabelSlot]
	if name == "" || p.instance.Spec.Slot != nil {
		return reconciler.Proceed()
	}
	i := slices.IndexFunc(slots, func(slot fleet.Slot) bool { return slot.Name == name })
	if i < 0 {
		return reconciler.Stalled("SlotGone", "class %s no longer lists the slot %s; put it back, or delete namespace %s", class.Name, name, namespace.Name)
	}
	if err := p.record(ctx, func(spec *fleet.BlueprintInstanceSpec) { spec.Slot = &slots[i] }); err != nil {
		return failed(err)
	}
	return reconciler.Proceed()
}

func (p *pass) createNamespace(ctx context.Context, namespace *corev1.Namespace, slots []fleet.Slot) reconciler.Outcome {
	// A namespace that was deleted before it held anything has given its slot up.
	if p.instance.Spec.Slot != nil {
		if err := p.record(ctx, func(spec *fleet.BlueprintInstanceSpec) { spec.Slot = nil }); err != nil {
			return failed(err)
		}
	}
	namespace.ObjectMeta = metav1.ObjectMeta{Name: p.instance.Name, Labels: map[string]string{fleet.LabelInstance: p.instance.Name, tenancy.LabelClass: p.instance.Spec.ClassName}}
	if len(slots) > 0 {
		p.allotting.Lock()
		defer p.allotting.Unlock()
		free, err := blueprint.FreeSlots(ctx, p.Live, slots)
		if err != nil {
			return failed(err)
		}
		if len(free) == 0 {
			return reconciler.Waiting(blueprint.ReasonNoFreeSlot, "all %d slots of class %s are taken; add one, or destroy a retained cluster", len(slots), p.instance.Spec.ClassName)
		}
		namespace.Labels[fleet.LabelSlot] = free[0].Name
	}
	if err := p.Client.Create(ctx, namespace); err != nil {
		return failed(err)
	}
	return reconciler.Proceed()
}
