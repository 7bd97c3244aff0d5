package pershoot

import (
	"k8s.io/apimachinery/pkg/types"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

// ReasonDuplicate is that of a Shoot whose cluster is another's.
const ReasonDuplicate = "DuplicateCluster"

// Duplicate is the outcome for a Shoot whose cluster the holder has.
func Duplicate(clusterID string, holder types.NamespacedName) reconciler.Outcome {
	return reconciler.Stalled(ReasonDuplicate, "cluster %s is already registered as Shoot %s; delete one of the two", clusterID, holder)
}

// ClusterChanged is the outcome for a Shoot that leads to a cluster other than the accepted one.
func ClusterChanged(shoot *fleet.Shoot, found string) reconciler.Outcome {
	return reconciler.Stalled("ClusterChanged",
		"the endpoint leads to cluster %s, not %s, so all work is stopped. To accept that: kubectl annotate --overwrite -n %s shoots.%s %s %s=%s",
		found, shoot.AcceptedClusterID(), shoot.Namespace, fleet.GroupVersion.Group, shoot.Name, fleet.AnnotationClusterID, found)
}
