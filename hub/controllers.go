package hub

import (
	"context"
	"errors"

	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/controllers/accessrequest"
	"github.com/trellis-hub/trellis/controllers/demand"
	"github.com/trellis-hub/trellis/controllers/deployment"
	"github.com/trellis-hub/trellis/controllers/installation"
	"github.com/trellis-hub/trellis/controllers/rollout"
	"github.com/trellis-hub/trellis/controllers/shoot"
	"github.com/trellis-hub/trellis/internal/chartstore"
	"github.com/trellis-hub/trellis/internal/inputs"
	"github.com/trellis-hub/trellis/internal/referenced"
)

func (m *managers) addControllers(ctx context.Context, config Config) error {
	platform := m.shoot.GetLocalManager()
	references, err := referenced.NewReader(ctx, platform.GetCache(), platform.GetAPIReader())
	if err != nil {
		return err
	}
	charts := chartstore.New(platform.GetClient(), common.HubNamespace)
	resolver := inputs.NewResolver(references)

	return errors.Join(
		shoot.Setup(m.shoot, shoot.Options{Registry: m.registry, Referenced: references, AllowedExecCommands: config.AllowedExecCommands}),
		accessrequest.Setup(m.shoot, accessrequest.Options{Registry: m.registry, Referenced: references}),
		installation.Setup(m.shoot, installation.Options{Registry: m.registry, Inputs: resolver, Charts: charts}),

		deployment.Setup(m.fleet, deployment.Options{Charts: charts, Referenced: references}),
		demand.Setup(m.fleet),
		rollout.Setup(m.fleet, rollout.Options{Inputs: resolver}),
	)
}
