package hub

import (
	"context"
	"fmt"

	"github.com/trellis-hub/trellis/controllers/clusterprofile"
	"github.com/trellis-hub/trellis/controllers/shoot"
	"github.com/trellis-hub/trellis/internal/accessproviders"
	"github.com/trellis-hub/trellis/internal/referenced"
)

// addInventories returns nil if Shoots cannot connect through ClusterProfiles.
func (m *managers) addInventories(ctx context.Context, config Config, references *referenced.Reader) (shoot.Source, error) {
	options := clusterprofile.Options{
		Registry:   m.registry,
		Referenced: references,
		Connect:    config.enabled(featureClusterProfiles),
		Publish:    config.enabled(featureProfilePublishing),
	}
	if path := config.ClusterProfileProviders; path != "" {
		if !options.Connect {
			return nil, fmt.Errorf("clusterprofile-provider-file: it has no effect without --enable %s", featureClusterProfiles)
		}
		var err error
		if options.Providers, err = accessproviders.Load(path); err != nil {
			return nil, fmt.Errorf("clusterprofile-provider-file: %w", err)
		}
	}
	if !options.Connect && !options.Publish {
		return nil, nil
	}
	source, err := clusterprofile.Setup(ctx, m.shoot, options)
	if source == nil {
		return nil, err
	}
	return source, err
}
