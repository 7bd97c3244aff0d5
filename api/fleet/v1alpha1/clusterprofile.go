package v1alpha1

import "github.com/trellis-hub/trellis/api/common"

const (
	// ClusterManagerName is the cluster manager, and the access provider, of the ClusterProfiles that the hub publishes.
	ClusterManagerName = "trellis"
	// ConditionProfilePublished says whether a Shoot has its ClusterProfile, on a hub that publishes them.
	ConditionProfilePublished = "ProfilePublished"
)

// ClusterProfileConnection reaches a cluster as a SIG-Multicluster ClusterProfile says.
type ClusterProfileConnection struct {
	// name of a ClusterProfile in the Shoot's namespace.
	common.Reference `json:",inline"`

	// accessProvider names the profile's access provider that gives the address and the CA.
	// With credentialsRef, it defaults to the profile's first. Without, it defaults to the
	// first in the hub's providers file that the profile offers.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +optional
	AccessProvider string `json:"accessProvider,omitempty"`

	// credentialsRef names a Secret in the Shoot's namespace with the key token, or the keys
	// tls.crt and tls.key. Without it, the hub runs the plugin that its providers file names.
	// +optional
	CredentialsRef *common.Reference `json:"credentialsRef,omitempty"`
}
