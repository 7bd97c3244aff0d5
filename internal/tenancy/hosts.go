package tenancy

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/index"
)

// BindingsAt returns the bindings that have a seat on a Shoot, or intend to. They must not be changed.
func BindingsAt(ctx context.Context, cache client.Reader, shoot *fleet.Shoot) ([]fleet.ShootBinding, error) {
	bindings := &fleet.ShootBindingList{}
	err := cache.List(ctx, bindings, index.ByShoot(client.ObjectKeyFromObject(shoot)), client.UnsafeDisableDeepCopy)
	return bindings.Items, err
}

// Hosts returns a pool's Shoots, which must not be changed. An intent counts as a tenant, so that claims spread out.
func (p Pool) Hosts(ctx context.Context, cache client.Reader) ([]Host, error) {
	shoots := &fleet.ShootList{}
	if err := cache.List(ctx, shoots, client.MatchingLabelsSelector{Selector: p.Selector}, client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	hosts := make([]Host, len(shoots.Items))
	for i := range shoots.Items {
		bindings, err := BindingsAt(ctx, cache, &shoots.Items[i])
		if err != nil {
			return nil, err
		}
		hosts[i] = NewHost(&shoots.Items[i], bindings)
		for j := range bindings {
			if binding := &bindings[j]; binding.Taken() == nil {
				hosts[i].Tenants[binding.Name] = binding.Spec.Seat.Tenancy
			}
		}
	}
	return hosts, nil
}
