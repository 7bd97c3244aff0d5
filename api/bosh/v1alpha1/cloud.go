package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
)

// NetworkType says who assigns addresses.
// +kubebuilder:validation:Enum=manual;dynamic;vip
type NetworkType string

const (
	// NetworkManual has the Director assign addresses from the subnets.
	NetworkManual NetworkType = "manual"
	// NetworkDynamic leaves that to the cloud.
	NetworkDynamic NetworkType = "dynamic"
	// NetworkVIP holds addresses that the cloud has already allocated.
	NetworkVIP NetworkType = "vip"
)

// ConfigStatus says whether the Director has the cloud config that this object becomes.
type ConfigStatus struct {
	common.Status `json:",inline"`

	// configName is the name of the cloud config on the Director, and of its entry.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	ConfigName string `json:"configName,omitempty"`
}

// AZSpec describes an availability zone.
type AZSpec struct {
	// cloudProperties go to the Director's CPI as they are.
	// +kubebuilder:validation:Type=object
	// +optional
	CloudProperties *apiextensionsv1.JSON `json:"cloudProperties,omitempty"`
}

// AZ is an availability zone of a Team.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:path=azs,shortName=baz,categories=bosh;trellis;trellis-tenant
// +kubebuilder:printcolumn:name=Config,type=string,JSONPath=`.status.configName`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type AZ struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="the spec cannot change: make an object with another name, and use that"
	// +kubebuilder:default={}
	// +optional
	Spec AZSpec `json:"spec,omitzero"`
	// +kubebuilder:default={observedGeneration: 0}
	// +optional
	Status ConfigStatus `json:"status,omitzero"`
}

// CommonStatus returns the part of status that all kinds share.
func (in *AZ) CommonStatus() *common.Status { return &in.Status.Status }

// AZList is a list of AZs.
//
// +kubebuilder:object:root=true
type AZList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []AZ `json:"items"`
}

// ExtensionSpec describes what is added to a VM.
type ExtensionSpec struct {
	// cloudProperties go to the Director's CPI as they are.
	// +kubebuilder:validation:Type=object
	CloudProperties *apiextensionsv1.JSON `json:"cloudProperties"`
}

// Extension is a VM extension of a Team, such as a security group or a load balancer.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:path=extensions,shortName=bext,categories=bosh;trellis;trellis-tenant
// +kubebuilder:printcolumn:name=Config,type=string,JSONPath=`.status.configName`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type Extension struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="the spec cannot change: make an object with another name, and use that"
	Spec ExtensionSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration: 0}
	// +optional
	Status ConfigStatus `json:"status,omitzero"`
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

// Addresses are those of a subnet.
type Addresses struct {
	// range is a CIDR. Only a manual network has one, and must.
	// +kubebuilder:validation:MaxLength=96
	// +optional
	Range string `json:"range,omitempty"`

	// gateway lies in the range.
	// +kubebuilder:validation:MaxLength=96
	// +optional
	Gateway string `json:"gateway,omitempty"`

	// dns lists name servers.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=8
	// +kubebuilder:validation:items:MaxLength=96
	// +optional
	DNS []string `json:"dns,omitempty"`

	// reserved are never assigned. Each is an address, a CIDR, or "FIRST - LAST".
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=96
	// +optional
	Reserved []string `json:"reserved,omitempty"`

	// cloudProperties go to the Director's CPI as they are.
	// +kubebuilder:validation:Type=object
	// +optional
	CloudProperties *apiextensionsv1.JSON `json:"cloudProperties,omitempty"`
}

// Subnet is a part of a network, in some AZs.
type Subnet struct {
	Addresses `json:",inline"`

	// azs names AZs of this namespace.
	// +kubebuilder:validation:MinItems=1
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=253
	AZs []string `json:"azs"`

	// static are assigned only as a Deployment's staticIPs. They are written like reserved.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=96
	// +optional
	Static []string `json:"static,omitempty"`
}

// NetworkSpec describes a network.
type NetworkSpec struct {
	// type of the network.
	// +kubebuilder:default=manual
	// +optional
	Type NetworkType `json:"type,omitempty"`

	// subnets of the network.
	// +kubebuilder:validation:MinItems=1
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	Subnets []Subnet `json:"subnets"`
}

// Network is a network of a Team.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:path=networks,shortName=bnet,categories=bosh;trellis;trellis-tenant
// +kubebuilder:printcolumn:name=Type,type=string,JSONPath=`.spec.type`
// +kubebuilder:printcolumn:name=Config,type=string,JSONPath=`.status.configName`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type Network struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="the spec cannot change: make an object with another name, and use that"
	Spec NetworkSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration: 0}
	// +optional
	Status ConfigStatus `json:"status,omitzero"`
}

// CommonStatus returns the part of status that all kinds share.
func (in *Network) CommonStatus() *common.Status { return &in.Status.Status }

// NetworkList is a list of Networks.
//
// +kubebuilder:object:root=true
type NetworkList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Network `json:"items"`
}
