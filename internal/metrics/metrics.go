// Package metrics defines the hub's own Prometheus metrics. No label grows with the fleet.
package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

var factory = promauto.With(metrics.Registry)

var (
	// ReleaseOperations counts Helm actions by operation (deploy, uninstall) and result (Succeeded, or a cause).
	ReleaseOperations = factory.NewCounterVec(prometheus.CounterOpts{
		Name: "trellis_release_operations_total", Help: "Helm actions that have ended, by operation and result.",
	}, []string{"operation", "result"})

	// DriftRepairs counts objects that were put back.
	DriftRepairs = factory.NewCounter(prometheus.CounterOpts{
		Name: "trellis_drift_repairs_total", Help: "Objects that were put back as their release has them.",
	})

	// ConnectedShoots counts the shoots that this replica's controllers can use.
	ConnectedShoots = factory.NewGauge(prometheus.GaugeOpts{
		Name: "trellis_connected_shoots", Help: "Shoots that this replica is connected to.",
	})

	// OwnedShards counts this replica's shards. All replicas together have 64.
	OwnedShards = factory.NewGauge(prometheus.GaugeOpts{
		Name: "trellis_owned_shards", Help: "Shards of the fleet that this replica serves, of 64.",
	})

	// SpokeTunnels counts the tunnels that are open at this replica's gateway.
	SpokeTunnels = factory.NewGauge(prometheus.GaugeOpts{
		Name: "trellis_spoke_tunnels", Help: "Spokes whose tunnel is open at this replica.",
	})

	// GatewayRefusals counts the requests that the gateway itself turned away.
	GatewayRefusals = factory.NewCounterVec(prometheus.CounterOpts{
		Name: "trellis_gateway_refusals_total", Help: "Requests that the gateway refused, by reason.",
	}, []string{"reason"})

	// OnboardingUp is 1 while the leader can work with the onboarding cluster.
	OnboardingUp = factory.NewGauge(prometheus.GaugeOpts{
		Name: "trellis_onboarding_up", Help: "Whether this replica leads and the onboarding cluster answers.",
	})
)
