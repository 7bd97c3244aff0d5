package hub

import (
	"context"
	"errors"

	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/trellis-hub/trellis/internal/metrics"
	"github.com/trellis-hub/trellis/internal/metrics/census"
	"github.com/trellis-hub/trellis/internal/ownership"
)

// addMetrics has the leader report on the fleet.
func (m *managers) addMetrics(config Config) error {
	leader := m.fleet.GetLocalManager()
	errs := []error{
		metrics.NameOnlyHosts(config.Platform, config.Onboarding),
		leader.Add(&census.Census{Cache: leader.GetCache(), Logger: config.Logger.WithName("metrics")}),
	}
	if m.share == nil {
		errs = append(errs, leader.Add(manager.RunnableFunc(reportAllShards)))
	}
	return errors.Join(errs...)
}

// reportAllShards is for a hub without Leases, which serves the whole fleet.
func reportAllShards(ctx context.Context) error {
	metrics.OwnedShards.Add(ownership.Shards)
	defer metrics.OwnedShards.Sub(ownership.Shards)
	<-ctx.Done()
	return nil
}
