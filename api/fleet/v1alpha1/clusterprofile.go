package v1alpha1

import "github.com/trellis-hub/trellis/api/common"

// ClusterProfileConnection reaches a cluster as a SIG-Multicluster ClusterProfile says.
type ClusterProfileConnection struct {
	// name of a ClusterProfile in the Shoot's namespace.
	common.Reference `json:",inline"`
}
