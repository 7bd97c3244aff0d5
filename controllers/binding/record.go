package binding

import (
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

// annotationExtensions lists those of a Shoot's extensions that are there for its tenant. The others are the operators'.
const annotationExtensions = "trellis.dev/tenant-extensions"

// record keeps each of the two objects able to say that they belong together, and gives the Shoot the claim's extensions.
func (h *handler) record(ctx context.Context, binding *fleet.ShootBinding, shoot *fleet.Shoot) error {
	if id := shoot.AcceptedClusterID(); id != "" && id != binding.Spec.Seat.ClusterID {
		binding.Spec.Seat.ClusterID = id
		if err := h.Client.Update(ctx, binding); err != nil {
			return err
		}
	}
	seat := binding.Spec.Seat
	return reconciler.Patch(ctx, h.Client, shoot, func() {
		metav1.SetMetaDataAnnotation(&shoot.ObjectMeta, tenancy.Mark(binding.Name), string(seat.Tenancy))
		if seat.Tenancy != fleet.TenancyShared {
			setExtensions(shoot, binding.Spec.Extensions)
		}
	})
}

// setExtensions replaces the tenant's entries. One that an operator has written, or disabled, stands.
func setExtensions(shoot *fleet.Shoot, wanted []fleet.OfferedExtension) {
	earlier := strings.Split(shoot.Annotations[annotationExtensions], ",")
	shoot.Spec.Extensions = slices.DeleteFunc(shoot.Spec.Extensions, func(entry fleet.Extension) bool {
		return !entry.Disabled && slices.Contains(earlier, entry.Type) && !slices.ContainsFunc(wanted, func(offer fleet.OfferedExtension) bool { return offer.Type == entry.Type })
	})
	var own []string
	for _, offer := range wanted {
		present := slices.ContainsFunc(shoot.Spec.Extensions, func(entry fleet.Extension) bool { return entry.Type == offer.Type })
		if !present {
			shoot.Spec.Extensions = append(shoot.Spec.Extensions, fleet.Extension{Type: offer.Type, ProviderConfig: offer.ProviderConfig.DeepCopy()})
		}
		if !present || slices.Contains(earlier, offer.Type) {
			own = append(own, offer.Type)
		}
	}
	if delete(shoot.Annotations, annotationExtensions); len(own) > 0 {
		metav1.SetMetaDataAnnotation(&shoot.ObjectMeta, annotationExtensions, strings.Join(own, ","))
	}
}
