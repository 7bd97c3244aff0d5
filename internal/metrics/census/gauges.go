package census

import (
	"slices"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/metrics"
	"github.com/trellis-hub/trellis/internal/view/state"
)

var (
	states      = []state.State{state.Ready, state.Pending, state.Progressing, state.Failed, state.Paused, state.Deleting}
	withHeld    = metrics.Closed("state", append(slices.Clone(states), state.Held)...)
	deletedKind = metrics.Closed("kind", kindShoot, kindRegistration, kindInstallation, kindRequest, kindBinding, kindBucket, kindEntry)
)

// Shoots.
var (
	shoots = newGauge("trellis_shoots", "Shoots by state and type of connection.",
		metrics.Closed("state", states...), metrics.Closed("connection", "kubeconfig", "spoke", "clusterAPI", "clusterProfile"))

	shootsNotReady = newGauge("trellis_shoots_not_ready", "Shoots that are Progressing or Failed, by the reason of Ready.",
		metrics.Open("reason", "Connecting", "AwaitingJoin", "NotJoined", "JoinTokenExpired", "WaitingForControlPlane",
			"Unreachable", "Unauthorized", "KubeconfigNotFound", "InvalidKubeconfig", "DuplicateCluster", "ClusterChanged"))

	holds        = newGauge("trellis_holds", "Holds in force, on Shoots and on objects in shoots.")
	refusedHolds = newGauge("trellis_refused_holds", "Annotations that are meant as holds, but hold nothing.")
	pins         = newGauge("trellis_pins", "Pins in force.")
)

// Installs, their rollouts and their releases.
var (
	installs = newGauge("trellis_installs", "Installs, which are registrations with their deployments, by state.", withHeld)

	installsFailed = newGauge("trellis_installs_failed", "Failed installs by reason.",
		metrics.Open("reason", string(install.PhaseHalted), string(install.PhaseRolledBack), install.ReasonRollbackHalted, string(install.PhaseUndone),
			install.ReasonShootsFailed, "ShootsReadOnly", "FetchFailed", "CredentialsInvalid", "DigestMismatch", "ChartNotFound",
			"InvalidChart", "InvalidValues", "InvalidManifests", "InvalidRollout", "DependencyCycle"))

	rollouts = newGauge("trellis_rollouts", "Installs by the phase of their latest run.",
		metrics.Closed("phase", install.PhaseProgressing, install.PhaseComplete, install.PhaseHalted, install.PhaseRolledBack, install.PhaseUndone))

	rolloutsWaiting = newGauge("trellis_rollouts_waiting", "Rollouts that stand still, by reason.",
		metrics.Closed("reason", state.Waits...))

	removalsWaiting = newGauge("trellis_removals_waiting", "Releases that keep running until their removal is approved.")

	releases = newGauge("trellis_releases", "Releases, which are installs and services on single shoots, by state.", withHeld)

	releasesFailed = newGauge("trellis_releases_failed", "Failed releases by reason.",
		metrics.Open("reason", append([]string{"Unhealthy", "Contested", install.ReasonMissingInput, install.ReasonSkippedMinor}, metrics.ReleaseCauses...)...))

	releasesDrifted = newGauge("trellis_releases_drifted", "Releases with drift that the hub may not repair, by why it may not.",
		metrics.Closed("reason", "ReportOnly", "Held"))
)

// Access and deletions.
var (
	accessRequests = newGauge("trellis_access_requests", "AccessRequests by state and credential.",
		metrics.Closed("state", append(slices.Clone(states), fleet.ReasonExpired)...), metrics.Credential)

	renewalsFailing    = newGauge("trellis_access_renewals_failing", "Tokens that end before their access does, and that the hub cannot renew now.")
	revocationsPending = newGauge("trellis_access_revocations_pending", "Access of people and programs that has expired or was deleted, and is not revoked yet.")

	deletions      = newGauge("trellis_deletions", "Objects whose deletion is under way, by kind.", deletedKind)
	oldestDeletion = newGauge("trellis_oldest_deletion_age_seconds", "For how long the oldest of those deletions has been under way, by kind.", deletedKind)
)
