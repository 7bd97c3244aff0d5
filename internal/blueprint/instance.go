package blueprint

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/names"
)

// Reasons of an instance's Ready that a tenant is told of.
const (
	ReasonNoFreeSlot   = "NoFreeSlot"
	ReasonProvisioning = "Provisioning"
	ReasonRefused      = "Refused"
)

// maxNameLength leaves room in a label for what templates and Cluster API add to a cluster's name.
const maxNameLength = 40

// InstanceName differs for a later claim of the same name, which must not get a retained cluster.
func InstanceName(binding *fleet.ShootBinding) string {
	claim := binding.Spec.ClaimRef
	return names.Short(maxNameLength, "shoot-"+claim.Namespace+"-"+claim.Name, claim.Namespace, claim.Name, string(binding.UID))
}

// IsSeatOf tells an instance's binding from that of a later claim with the same name.
func IsSeatOf(instance *fleet.BlueprintInstance, binding *fleet.ShootBinding) bool {
	return binding.Spec.Seat != nil && binding.Spec.Seat.ShootRef.Name == instance.Name
}

// IsBegun reports whether the hub may have written any of an instance's objects.
func IsBegun(instance *fleet.BlueprintInstance) bool { return len(instance.Spec.Objects) > 0 }

// IsDoomed reports whether an instance's cluster is to be destroyed. One that was never begun has nothing to retain.
func IsDoomed(instance *fleet.BlueprintInstance) bool {
	spec := instance.Spec
	return spec.ReleasedAt != nil && (spec.Recipe.ReclaimPolicy == fleet.ReclaimDelete || !IsBegun(instance))
}

// FreeSlots returns those that no namespace has.
func FreeSlots(ctx context.Context, live client.Reader, slots []fleet.Slot) ([]fleet.Slot, error) {
	holders, taken := &corev1.NamespaceList{}, map[string]bool{}
	if err := live.List(ctx, holders, client.HasLabels{fleet.LabelSlot}); err != nil {
		return nil, err
	}
	for i := range holders.Items {
		taken[holders.Items[i].Labels[fleet.LabelSlot]] = true
	}
	return slices.DeleteFunc(slices.Clone(slots), func(slot fleet.Slot) bool { return taken[slot.Name] }), nil
}
