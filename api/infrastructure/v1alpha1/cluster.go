package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
)

// BareMetalClusterSpec describes what the site provides. The provider creates nothing for it.
type BareMetalClusterSpec struct {
	// controlPlaneEndpoint leads to the API servers, through a load balancer or a virtual address of your own.
	// +optional
	ControlPlaneEndpoint Endpoint `json:"controlPlaneEndpoint,omitzero"`

	// failureDomains are the values of the hosts' label infrastructure.cluster.x-k8s.io/failure-domain.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=100
	// +optional
	FailureDomains []FailureDomain `json:"failureDomains,omitempty"`
}

// Endpoint is an address.
type Endpoint struct {
	// host is a DNS name or an IP address.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Host string `json:"host"`

	// port is a TCP port.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port int32 `json:"port"`
}

// FailureDomain is a set of hosts that can fail together, such as a rack.
type FailureDomain struct {
	// name is a label value.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$`
	Name string `json:"name"`

	// controlPlane lets control plane machines go there.
	// +optional
	ControlPlane bool `json:"controlPlane,omitempty"`
}

// BareMetalClusterStatus is what Cluster API reads.
type BareMetalClusterStatus struct {
	common.Status `json:",inline"`

	// initialization says whether machines can be made.
	// +optional
	Initialization Initialization `json:"initialization,omitzero"`

	// failureDomains repeats the spec's.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=100
	// +optional
	FailureDomains []FailureDomain `json:"failureDomains,omitempty"`
}

// BareMetalCluster is the infrastructure of a Cluster API cluster on bare metal.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=trellis;cluster-api,shortName=bmcluster
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta2=v1alpha1"
// +kubebuilder:metadata:labels="clusterctl.cluster.x-k8s.io="
// +kubebuilder:printcolumn:name=Cluster,type=string,JSONPath=`.metadata.labels.cluster\.x-k8s\.io/cluster-name`
// +kubebuilder:printcolumn:name=Endpoint,type=string,JSONPath=`.spec.controlPlaneEndpoint.host`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type BareMetalCluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec BareMetalClusterSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration: 0}
	// +optional
	Status BareMetalClusterStatus `json:"status,omitzero"`
}

// CommonStatus returns the part of status that all kinds share.
func (in *BareMetalCluster) CommonStatus() *common.Status { return &in.Status.Status }

// BareMetalClusterList is a list of BareMetalClusters.
//
// +kubebuilder:object:root=true
type BareMetalClusterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []BareMetalCluster `json:"items"`
}

// BareMetalClusterTemplateSpec holds what each copy starts with.
type BareMetalClusterTemplateSpec struct {
	// template for a ClusterClass.
	Template BareMetalClusterTemplateResource `json:"template"`
}

// BareMetalClusterTemplateResource is a BareMetalCluster without a name.
type BareMetalClusterTemplateResource struct {
	// metadata goes to each copy.
	// +optional
	Metadata TemplateMetadata `json:"metadata,omitzero"`

	// spec of each copy.
	// +optional
	Spec BareMetalClusterSpec `json:"spec,omitzero"`
}

// BareMetalClusterTemplate is what Cluster API makes BareMetalClusters from.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=trellis;cluster-api,shortName=bmclustertpl
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta2=v1alpha1"
// +kubebuilder:metadata:labels="clusterctl.cluster.x-k8s.io="
// +kubebuilder:printcolumn:name=Endpoint,type=string,JSONPath=`.spec.template.spec.controlPlaneEndpoint.host`
// +kubebuilder:printcolumn:name=Port,type=integer,JSONPath=`.spec.template.spec.controlPlaneEndpoint.port`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type BareMetalClusterTemplate struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec BareMetalClusterTemplateSpec `json:"spec"`
}

// BareMetalClusterTemplateList is a list of BareMetalClusterTemplates.
//
// +kubebuilder:object:root=true
type BareMetalClusterTemplateList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []BareMetalClusterTemplate `json:"items"`
}
