package hub

import (
	"context"
	"errors"
	"fmt"

	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	"github.com/trellis-hub/trellis/controllers/crossplane"
	"github.com/trellis-hub/trellis/controllers/crossplanebinding"
	"github.com/trellis-hub/trellis/controllers/crossplaneinstance"
	"github.com/trellis-hub/trellis/controllers/providerconfig"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

// addCrossplane adds the service's controllers of the platform, and returns its part for the onboarding cluster.
func (m *managers) addCrossplane(s shared) (tenancy.Service, error) {
	// The cache has not started, so this does not wait.
	if err := index.SetupCrossplane(context.Background(), m.shoot.GetLocalManager().GetCache()); err != nil {
		return tenancy.Service{}, fmt.Errorf("the part %s needs the CRDs of %s on the platform cluster: %w", featureCrossplane, services.GroupVersion.Group, err)
	}
	workers := s.config.Workers["crossplane"]
	service := tenancy.Service{
		Setup: func(onboarding mcmanager.Manager, platform tenancy.Platform) error {
			return crossplane.Setup(onboarding, crossplane.Options{Platform: platform, Workers: workers})
		},
		Offers: crossplane.Offers, OfferedBy: &services.ProviderConfig{},
	}
	return service, errors.Join(
		crossplaneinstance.Setup(m.shoot, crossplaneinstance.Options{Registry: m.registry, Inputs: s.resolver, Referenced: s.references, Workers: workers}),
		providerconfig.Setup(m.fleet, providerconfig.Options{Charts: s.charts, Referenced: s.references}),
		crossplanebinding.Setup(m.fleet, crossplanebinding.Options{Workers: workers}),
	)
}
