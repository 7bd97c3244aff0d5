package crossplane

import (
	"slices"
	"strings"

	"github.com/trellis-hub/trellis/api/common"
	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

// The reasons whose messages are written for tenants. Any other's may name the platform's addresses and objects.
const (
	ReasonReady            = "Ready"
	ReasonPending          = "Pending"
	ReasonNotOffered       = "NotOffered"
	ReasonUnavailable      = "VersionUnavailable"
	ReasonSkippedMinor     = "SkippedMinorVersion"
	ReasonDowngrade        = "MinorDowngrade"
	ReasonUpgradeWaiting   = "UpgradeWaiting"
	ReasonInstalling       = "Installing"
	ReasonInstallFailed    = "InstallFailed"
	ReasonWaitingForCore   = "WaitingForCrossplane"
	ReasonUnhealthy        = "Unhealthy"
	ReasonNameTaken        = "NameTaken"
	ReasonRemoving         = "Removing"
	ReasonResourcesExist   = "ManagedResourcesExist"
	ReasonResourcesUnknown = "ManagedResourcesUnknown"
	ReasonRevokingAccess   = "RevokingAccess"
	ReasonClusterGone      = "ClusterGone"
	ReasonNotBound         = "ClaimNotBound"
)

var publicReasons = []string{
	ReasonReady, ReasonPending, ReasonNotOffered, ReasonUnavailable, ReasonSkippedMinor, ReasonDowngrade, ReasonUpgradeWaiting,
	ReasonInstalling, ReasonInstallFailed, ReasonWaitingForCore, ReasonUnhealthy, ReasonNameTaken, ReasonRemoving,
	ReasonResourcesExist, ReasonResourcesUnknown, ReasonRevokingAccess, ReasonClusterGone, ReasonNotBound,
}

// Public returns a reason and a message that a tenant may see.
func Public(reason, message string) (string, string) {
	switch {
	case slices.Contains(publicReasons, reason):
		return reason, message
	case reason == "ShootNotReady", reason == "ShootNotFound":
		return "ClusterUnreachable", "the hub cannot reach the cluster, and goes on when it can"
	case reason == "Paused", reason == "ShootPaused":
		return "Paused", "the operators have paused work on this cluster"
	case reason == "WaitingForAccess":
		return ReasonPending, "the hub is setting up its own access to the cluster"
	}
	return tenancy.ReasonPlatformError, tenancy.ErrHidden.Error()
}

// Verdict is an instance's Ready condition for its tenant. It is silent while there is none for the current spec.
func Verdict(instance *services.CrossplaneInstance) reconciler.Outcome {
	ready := reconciler.Current(instance, common.ConditionReady)
	if ready == nil {
		return reconciler.Silent()
	}
	reason, message := Public(ready.Reason, ready.Message)
	switch {
	case reconciler.IsTrue(instance, common.ConditionReady):
		return reconciler.Done(reason, "%s", message)
	case reconciler.IsTrue(instance, common.ConditionStalled):
		return reconciler.Stalled(reason, "%s", message)
	}
	return reconciler.Waiting(reason, "%s", message)
}

// RemovalVerdict is Verdict for an instance that has been told to go.
func RemovalVerdict(instance *services.CrossplaneInstance) reconciler.Outcome {
	if verdict := Verdict(instance); !instance.DeletionTimestamp.IsZero() && !verdict.IsDone() {
		return verdict
	}
	return reconciler.Waiting(ReasonRemoving, "Crossplane is being removed")
}

// AwaitRevocation is the outcome of a removal that must not begin while the tenant has access.
func AwaitRevocation() reconciler.Outcome {
	return reconciler.Waiting(ReasonRevokingAccess, "Crossplane is removed once the claim's access has been revoked")
}

// NotTrusted is the outcome for a shoot whose trust the catalogue does not list.
func NotTrusted() reconciler.Outcome {
	return reconciler.Stalled(ReasonNotOffered, "the operators do not offer Crossplane for this kind of cluster; what runs there is left as it is")
}

func listed(words []string) string {
	if len(words) == 0 {
		return "nothing"
	}
	return strings.Join(words, ", ")
}
