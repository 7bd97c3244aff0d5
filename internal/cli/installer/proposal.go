package installer

import (
	"context"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// Propose returns what Write would leave on the platform. It stores a local chart, which the hub needs for a plan.
func (c *Change) Propose(ctx context.Context) (install.PlanSpec, error) {
	name := common.Reference{Name: c.deployment.Name}
	return install.PlanSpec{
		Deployments:   []install.ProposedDeployment{{Reference: name, Spec: c.exact().Spec}},
		Registrations: []install.ProposedRegistration{{Reference: name, Spec: c.after.registration.Spec}},
	}, c.storeChart(ctx)
}
