// Package metrics defines what each replica counts of its own work. No label grows with the fleet.
// The hubs of one process share these metrics, as they share controller-runtime's.
package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

var (
	registry = metrics.Registry
	factory  = promauto.With(registry)
)

// ReleaseCauses are the values of release.Cause.
var ReleaseCauses = []string{
	"RenderFailed", "MissingKind", "RecordTooLarge", install.ReasonConflict, "HookFailed", "ApplyFailed", "TestFailed",
	install.ReasonOwnerActive, install.ReasonStorageVersionChanged, "Interrupted",
}

var operation = Closed("operation", "deploy", "test", "uninstall")

// Releases and drift.
var (
	ReleaseOperations = newCounters("trellis_release_operations_total", "Helm actions that have ended, by operation and result.",
		operation, Open("result", append([]string{"Succeeded"}, ReleaseCauses...)...))

	ReleaseDuration = newHistograms("trellis_release_duration_seconds", "How long Helm actions took, with their hooks and the wait for their turn.",
		[]float64{0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 600, 1800}, operation)

	DriftDetections = factory.NewCounter(prometheus.CounterOpts{
		Name: "trellis_drift_detections_total", Help: "Objects that were found to differ from their release.",
	})

	DriftRepairs = factory.NewCounter(prometheus.CounterOpts{
		Name: "trellis_drift_repairs_total", Help: "Objects that were put back as their release has them.",
	})

	DriftRepairFailures = factory.NewCounter(prometheus.CounterOpts{
		Name: "trellis_drift_repair_failures_total", Help: "Tries to put an object back that failed.",
	})

	DriftReports = factory.NewCounter(prometheus.CounterOpts{
		Name: "trellis_drift_reports_total", Help: "Times that new drift was reported and left, as repair: Report asks.",
	})
)

// Rollouts.
var (
	RolloutStarts = newCounters("trellis_rollout_runs_started_total", "Rollout runs that have begun, by what started them.",
		Closed("trigger", install.TriggerRevision, install.TriggerResources, install.TriggerRetry))

	RolloutEnds = newCounters("trellis_rollout_runs_ended_total", "Rollout runs that have reached a final phase, by that phase.",
		Closed("result", install.PhaseComplete, install.PhaseSuperseded, install.PhaseHalted, install.PhaseRolledBack, install.PhaseUndone))

	RolloutDuration = factory.NewHistogram(prometheus.HistogramOpts{
		Name: "trellis_rollout_duration_seconds", Help: "How long rollout runs took to pass all their waves.",
		Buckets: []float64{10, 30, 60, 300, 900, 1800, 3600, 4 * 3600, 12 * 3600, 24 * 3600, 3 * 24 * 3600, 7 * 24 * 3600},
	})
)

// Access.
var (
	AccessEvents = newCounters("trellis_access_events_total", "Changes of access to shoots, as the audit stream records them.",
		Closed("event", "granted", "changed", "renewed", "revoked", "expired", "abandoned"), Credential)

	auditFailures = factory.NewCounter(prometheus.CounterOpts{
		Name: "trellis_audit_write_failures_total", Help: "Tries to write an audit record that failed.",
	})
)

// Connections and replicas.
var (
	ConnectedShoots = factory.NewGauge(prometheus.GaugeOpts{
		Name: "trellis_connected_shoots", Help: "Shoots that this replica is connected to.",
	})

	OwnedShards = factory.NewGauge(prometheus.GaugeOpts{
		Name: "trellis_owned_shards", Help: "Shards of the fleet that this replica serves, of 64.",
	})

	SpokeTunnels = factory.NewGauge(prometheus.GaugeOpts{
		Name: "trellis_spoke_tunnels", Help: "Spokes whose tunnel is open at this replica.",
	})

	GatewayRefusals = newCounters("trellis_gateway_refusals_total", "Requests that the gateway refused, by reason.",
		Open("reason", "BadRequest", "Unauthorized", "Forbidden", "NotFound", "TooManyRequests", "RequestHeaderFieldsTooLarge",
			"BadGateway", "ServiceUnavailable", "CertificateOutdated", "Handover"))

	OnboardingUp = factory.NewGauge(prometheus.GaugeOpts{
		Name: "trellis_onboarding_up", Help: "Whether this replica leads and the onboarding cluster answers.",
	})
)
