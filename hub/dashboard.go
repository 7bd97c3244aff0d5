package hub

import (
	"context"
	"fmt"

	"github.com/trellis-hub/trellis/internal/dashboard"
)

func (m *managers) addDashboard(ctx context.Context, config Config) error {
	if config.DashboardAddr == "" || config.DashboardAddr == off {
		return nil
	}
	platform := m.shoot.GetLocalManager()
	d, err := dashboard.New(ctx, dashboard.Options{
		Addr: config.DashboardAddr, RequireToken: config.DashboardRequireToken, CertFile: config.DashboardCertFile, KeyFile: config.DashboardKeyFile,
		Platform: platform, HasCrossplane: config.enabled(featureCrossplane), HasClusterAPI: config.enabled(featureClusterAPI),
		Logger: config.Logger.WithName("dashboard"),
	})
	if err != nil {
		return fmt.Errorf("the dashboard: %w", err)
	}
	// The hub may fail before it has started the dashboard.
	context.AfterFunc(ctx, func() { _ = d.Close() })
	return platform.Add(d)
}
