package binding

import (
	"context"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

func (h *handler) bindings(ctx context.Context, by client.ListOption) []types.NamespacedName {
	return index.Keys(ctx, h.Client, &fleet.ShootBindingList{}, by)
}

// shootDiffers leaves out the arrival of a tenant, which is nothing to the others on a shared shoot.
func shootDiffers(before, after *fleet.Shoot) bool {
	if before.Generation != after.Generation || !equality.Semantic.DeepEqual(before.Status, after.Status) {
		return true
	}
	for key, value := range before.Annotations {
		if after.Annotations[key] != value {
			return true
		}
	}
	return len(after.Annotations)-len(before.Annotations) != len(tenancy.Marks(after))-len(tenancy.Marks(before))
}

// wholeTenantOf wakes the binding that shows an installation to its tenant. Those that share a shoot show none.
func (h *handler) wholeTenantOf(ctx context.Context, object client.Object) []types.NamespacedName {
	installation, _ := object.(*install.ControllerInstallation)
	return index.Where(ctx, h.Client, &fleet.ShootBindingList{}, func(binding *fleet.ShootBinding) bool {
		return binding.Spec.Seat.Tenancy != fleet.TenancyShared
	}, index.ByShoot(index.ShootOf(installation, installation.Spec.ShootRef)))
}

// awaitingRequest wakes the bindings that may wait for an AccessRequest: the controller's own to come, or a tenant's to go.
func (h *handler) awaitingRequest(ctx context.Context, object client.Object) []types.NamespacedName {
	switch request, _ := object.(*fleet.AccessRequest); {
	case request.Labels[fleet.LabelController] == accessHolder:
		return h.bindings(ctx, index.ByShoot(index.ShootOf(request, request.Spec.ShootRef)))
	case request.Labels[fleet.LabelBinding] != "":
		return []types.NamespacedName{{Name: request.Labels[fleet.LabelBinding]}}
	}
	return nil
}
