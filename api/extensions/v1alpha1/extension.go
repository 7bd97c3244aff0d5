package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
)

// ExtensionSpec is one entry of a Shoot's extensions.
type ExtensionSpec struct {
	Request `json:",inline"`
}

// Extension asks a controller to provide a capability in this cluster. It is named after its type.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=trellis,shortName=shootext
// +kubebuilder:printcolumn:name=Type,type=string,JSONPath=`.spec.type`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type Extension struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ExtensionSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration: 0}
	// +optional
	Status Result `json:"status,omitzero"`
}

// CommonStatus returns the part of status that all kinds share.
func (in *Extension) CommonStatus() *common.Status { return &in.Status.Status }

// ExtensionList is a list of Extensions.
//
// +kubebuilder:object:root=true
type ExtensionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Extension `json:"items"`
}

// Request returns the part of the spec that all kinds share.
func (in *Extension) Request() *Request { return &in.Spec.Request }

// Result returns the status.
func (in *Extension) Result() *Result { return &in.Status }
