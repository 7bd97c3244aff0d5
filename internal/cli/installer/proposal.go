package installer

import (
	"context"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/plan"
)

// Propose returns what Write would leave on the platform. It stores a local chart, which the hub needs for a plan.
func (c *Change) Propose(ctx context.Context) (install.PlanSpec, error) {
	name := c.deployment.Name
	return install.PlanSpec{
		Deployments:   []install.ProposedObject{plan.Proposed(name, c.exact().Spec)},
		Registrations: []install.ProposedObject{plan.Proposed(name, c.after.registration.Spec)},
	}, c.storeChart(ctx)
}
