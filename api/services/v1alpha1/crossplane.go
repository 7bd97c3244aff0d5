package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
)

// Kind is a sort of component.
// +kubebuilder:validation:Enum=Crossplane;Provider;Function;Configuration
type Kind string

// The kinds of component: Crossplane itself, and its packages.
const (
	KindCrossplane    Kind = "Crossplane"
	KindProvider      Kind = "Provider"
	KindFunction      Kind = "Function"
	KindConfiguration Kind = "Configuration"
)

// Component names Crossplane itself or one of its packages.
type Component struct {
	// kind of the component.
	Kind Kind `json:"kind"`

	// name in the catalogue.
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
}

// Core is Crossplane itself.
func Core() Component { return Component{Kind: KindCrossplane, Name: "crossplane"} }

// ID returns the component, also from a type that embeds it.
func (in Component) ID() Component { return in }

// String returns the component as messages name it.
func (in Component) String() string {
	if in.Kind == KindCrossplane {
		return string(in.Kind)
	}
	return string(in.Kind) + " " + in.Name
}

// CrossplaneSpec orders Crossplane and its packages. The Catalog in this namespace lists what is on offer.
type CrossplaneSpec struct {
	// version of Crossplane, such as 2.1.4. It can rise by one minor version at a time, and never go to a lower one.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9][-._A-Za-z0-9]*$`
	Version string `json:"version"`

	// providers to install. One that is taken off this list stays for as long as it has managed resources.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Providers []Package `json:"providers,omitempty"`

	// functions are the composition functions to install.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Functions []Package `json:"functions,omitempty"`

	// configurations to install. One that is taken off this list stays for as long as it has composite resources.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Configurations []Package `json:"configurations,omitempty"`
}

// Package is an entry of the catalogue, in one version.
type Package struct {
	// name in the catalogue.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`

	// version, exactly as the catalogue has it.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9][-._A-Za-z0-9]*$`
	Version string `json:"version"`
}

// ComponentStatus compares what is wanted with what runs.
type ComponentStatus struct {
	Component `json:",inline"`

	// wantedVersion is absent for a package that is being removed.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	WantedVersion string `json:"wantedVersion,omitempty"`

	// runningVersion is the one that last came up.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	RunningVersion string `json:"runningVersion,omitempty"`

	// ready is true if the wanted version runs, and is healthy.
	Ready bool `json:"ready"`

	// reason, as in a condition.
	// +kubebuilder:validation:MaxLength=128
	// +optional
	Reason string `json:"reason,omitempty"`

	// message names the cause and the next step.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Message string `json:"message,omitempty"`
}

// OrderedStatus is a component as its tenant sees it.
type OrderedStatus struct {
	ComponentStatus `json:",inline"`

	// availability of the running version. One that is Deprecated or Withdrawn keeps running.
	// +optional
	Availability Availability `json:"availability,omitempty"`
}

// CrossplaneStatus says what runs.
type CrossplaneStatus struct {
	common.Status `json:",inline"`

	// runningVersion is the version of Crossplane that the shoot runs.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	RunningVersion string `json:"runningVersion,omitempty"`

	// components are Crossplane and each package.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=512
	// +optional
	Components []OrderedStatus `json:"components,omitempty"`
}

// Crossplane orders Crossplane for the shoot of the ShootClaim that has the same name.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=trellis;trellis-tenant,shortName=xplane
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="a name has at most 63 characters, as its ShootClaim's does"
// +kubebuilder:printcolumn:name=Wanted,type=string,JSONPath=`.spec.version`
// +kubebuilder:printcolumn:name=Running,type=string,JSONPath=`.status.runningVersion`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type Crossplane struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec CrossplaneSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration: 0}
	// +optional
	Status CrossplaneStatus `json:"status,omitzero"`
}

// CommonStatus returns the part of status that all kinds share.
func (in *Crossplane) CommonStatus() *common.Status { return &in.Status.Status }

// CrossplaneList is a list of Crossplanes.
//
// +kubebuilder:object:root=true
type CrossplaneList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Crossplane `json:"items"`
}
