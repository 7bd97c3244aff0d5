package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
)

// CompilationSpec describes the VMs on which a Director compiles packages.
type CompilationSpec struct {
	// replicas is the most VMs that compile at once.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=256
	Replicas int32 `json:"replicas"`

	// cpu is the number of cores of each.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1024
	CPU int32 `json:"cpu"`

	// ram of each, in MB.
	// +kubebuilder:validation:Minimum=1
	RAM int32 `json:"ram"`

	// ephemeralDiskSize of each, in MB.
	// +kubebuilder:validation:Minimum=1
	EphemeralDiskSize int32 `json:"ephemeralDiskSize"`

	// cloudProperties of the VMs.
	// +kubebuilder:validation:Type=object
	// +optional
	CloudProperties *apiextensionsv1.JSON `json:"cloudProperties,omitempty"`

	// azCloudProperties are those of the VMs' own AZ.
	// +kubebuilder:validation:Type=object
	// +optional
	AZCloudProperties *apiextensionsv1.JSON `json:"azCloudProperties,omitempty"`

	// networkType is that of the VMs' own network.
	// +kubebuilder:default=manual
	// +kubebuilder:validation:XValidation:rule="self != 'vip'",message="VMs cannot compile on a vip network"
	// +optional
	NetworkType NetworkType `json:"networkType,omitempty"`

	// subnet is the only one of that network.
	// +kubebuilder:default={}
	// +optional
	Subnet Addresses `json:"subnet,omitzero"`
}

// Compilation gives the Director of the same name its compilation VMs, which all teams share.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,path=compilations,shortName=bcomp,categories=trellis
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="a name has at most 63 characters"
// +kubebuilder:printcolumn:name=Replicas,type=integer,JSONPath=`.spec.replicas`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type Compilation struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec CompilationSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration: 0}
	// +optional
	Status ConfigStatus `json:"status,omitzero"`
}

// CommonStatus returns the part of status that all kinds share.
func (in *Compilation) CommonStatus() *common.Status { return &in.Status.Status }

// CompilationList is a list of Compilations.
//
// +kubebuilder:object:root=true
type CompilationList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Compilation `json:"items"`
}
