package hub

import (
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	"github.com/trellis-hub/trellis/controllers/boshdirector"
	"github.com/trellis-hub/trellis/controllers/boshtenant"
	"github.com/trellis-hub/trellis/internal/bosh/directors"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

// addBOSH adds the service's controllers of the platform, and returns its part for the onboarding cluster.
func (m *managers) addBOSH(s shared) (tenancy.Service, error) {
	pool, workers := directors.NewPool(s.references), s.config.Workers["bosh"]
	service := tenancy.Service{Setup: func(onboarding mcmanager.Manager, platform tenancy.Platform) error {
		return boshtenant.Setup(onboarding, boshtenant.Options{Platform: platform, Pool: pool, Workers: workers})
	}}
	return service, boshdirector.Setup(m.fleet, boshdirector.Options{Pool: pool, Workers: workers})
}
