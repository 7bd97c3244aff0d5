package hub

import (
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	"github.com/trellis-hub/trellis/internal/tenancy"
)

// addCrossplane adds the service's controllers of the platform, and returns its part for the onboarding cluster.
func (m *managers) addCrossplane(shared) (tenancy.Service, error) {
	return tenancy.Service{Setup: func(mcmanager.Manager, tenancy.Platform) error { return nil }}, nil
}
