package v1alpha1

import "github.com/trellis-hub/trellis/api/common"

// LabelRegister set to true on a Cluster API Cluster makes the hub keep a Shoot of the same name beside it.
const LabelRegister = "trellis.dev/register"

// ClusterAPIConnection reaches a cluster that Cluster API manages. The hub uses
// Cluster API's kubeconfig only to create an account of its own there.
type ClusterAPIConnection struct {
	// clusterRef names a Cluster in the Shoot's namespace.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="clusterRef cannot change: make another Shoot"
	ClusterRef common.Reference `json:"clusterRef"`
}
