package hub

import (
	"context"

	"github.com/trellis-hub/trellis/controllers/shoot"
	"github.com/trellis-hub/trellis/internal/referenced"
)

// addInventories returns nil if Shoots cannot connect through ClusterProfiles.
func (m *managers) addInventories(context.Context, Config, *referenced.Reader) (shoot.Source, error) {
	return nil, nil
}
