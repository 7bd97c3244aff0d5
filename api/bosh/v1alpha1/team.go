package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
)

// AnnotationRotate on a Team replaces its UAA client's secret whenever it gets a new value.
const AnnotationRotate = "bosh.trellis.dev/rotate"

// TeamSpec names a Director.
type TeamSpec struct {
	// director is the one that all objects of this namespace go to.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	Director string `json:"director"`
}

// TeamStatus says who the namespace is on the Director.
type TeamStatus struct {
	common.Status `json:",inline"`

	// teamName is the name of the BOSH team, and of its UAA client.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	TeamName string `json:"teamName,omitempty"`

	// secretSince is when the client's secret was made.
	// +optional
	SecretSince *metav1.Time `json:"secretSince,omitempty"`
}

// Team joins a namespace to a Director. A namespace has one.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:path=teams,shortName=bteam,categories=bosh;trellis;trellis-tenant
// +kubebuilder:printcolumn:name=Director,type=string,JSONPath=`.spec.director`
// +kubebuilder:printcolumn:name=Team,type=string,JSONPath=`.status.teamName`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type Team struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="the spec cannot change: delete the Team, and make another"
	Spec TeamSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration: 0}
	// +optional
	Status TeamStatus `json:"status,omitzero"`
}

// CommonStatus returns the part of status that all kinds share.
func (in *Team) CommonStatus() *common.Status { return &in.Status.Status }

// TeamList is a list of Teams.
//
// +kubebuilder:object:root=true
type TeamList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Team `json:"items"`
}
