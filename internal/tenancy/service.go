package tenancy

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

// Service is the tenants' side of an optional part.
type Service struct {
	// Setup adds controllers to the onboarding manager, which is made anew after each outage.
	Setup func(onboarding mcmanager.Manager, platform Platform) error
	// Offers returns the service's items for every Catalog, from the platform's cache. It may be nil.
	Offers func(ctx context.Context, platform client.Reader) ([]fleet.CatalogItem, error)
	// OfferedBy is the platform's kind whose changes can change those items.
	OfferedBy client.Object
}
