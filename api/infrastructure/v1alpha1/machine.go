package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
)

// AnnotationHostsFor on a namespace is a label selector for the other namespaces whose machines may take its hosts.
const AnnotationHostsFor = "trellis.dev/hosts-for"

// BareMetalMachineSpec says which hosts will do, and what they run. It also records the host,
// because status is lost when a cluster is moved or restored.
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.providerID) || has(self.providerID) && self.providerID == oldSelf.providerID",message="providerID cannot change"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.host) || !has(oldSelf.host.claimedAt) || has(self.host) && self.host == oldSelf.host",message="a host that is claimed cannot change: delete the Machine"
type BareMetalMachineSpec struct {
	// hostNamespace holds the BareMetalHosts, and is the machine's own by default. Another one must
	// offer them with the annotation trellis.dev/hosts-for.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +optional
	HostNamespace string `json:"hostNamespace,omitempty"`

	// hostSelector selects among them. Without it, any will do.
	// +optional
	HostSelector *metav1.LabelSelector `json:"hostSelector,omitempty"`

	// image is written to the host once. A later change re-images nothing.
	Image Image `json:"image"`

	// host is the one chosen. The hub writes it.
	// +optional
	Host *HostChoice `json:"host,omitempty"`

	// providerID is also the Node's. The hub writes it.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	// +optional
	ProviderID string `json:"providerID,omitempty"`
}

// Image is an operating system, as Metal3 takes it.
// +kubebuilder:validation:XValidation:rule="has(self.checksum) || has(self.format) && self.format == 'live-iso' || self.url.startsWith('oci://')",message="the image needs a checksum"
type Image struct {
	// url from which the host downloads it.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=2048
	URL string `json:"url"`

	// checksum, or the URL of a file that has it.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=2048
	// +optional
	Checksum string `json:"checksum,omitempty"`

	// checksumType is its algorithm.
	// +kubebuilder:validation:Enum=auto;md5;sha256;sha512
	// +kubebuilder:default=auto
	// +optional
	ChecksumType string `json:"checksumType,omitempty"`

	// format of the image.
	// +kubebuilder:validation:Enum=raw;qcow2;vdi;vmdk;live-iso
	// +optional
	Format string `json:"format,omitempty"`
}

// HostChoice names a BareMetalHost in the machine's hostNamespace.
type HostChoice struct {
	common.Reference `json:",inline"`

	// claimedAt is set once the host names the machine as its consumer. Until then the choice is only an intent.
	// +optional
	ClaimedAt *metav1.Time `json:"claimedAt,omitempty"`
}

// BareMetalMachineStatus mirrors the host.
type BareMetalMachineStatus struct {
	common.Status `json:",inline"`

	// initialization says whether the host has come up as a Node.
	// +optional
	Initialization Initialization `json:"initialization,omitzero"`

	// hostState is the host's provisioning state.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	HostState string `json:"hostState,omitempty"`

	// addresses of the host.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Addresses []Address `json:"addresses,omitempty"`

	// failureDomain of the host.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	FailureDomain string `json:"failureDomain,omitempty"`
}

// Address is one of a host's.
type Address struct {
	// type of the address.
	// +kubebuilder:validation:Enum=Hostname;InternalIP;InternalDNS
	Type string `json:"type"`

	// address is an IP address or a host name, as type says.
	// +kubebuilder:validation:MaxLength=256
	Address string `json:"address"`
}

// BareMetalMachine is a Cluster API Machine's host.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=trellis;cluster-api,shortName=bmmachine
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta2=v1alpha1"
// +kubebuilder:metadata:labels="clusterctl.cluster.x-k8s.io="
// +kubebuilder:printcolumn:name=Cluster,type=string,JSONPath=`.metadata.labels.cluster\.x-k8s\.io/cluster-name`
// +kubebuilder:printcolumn:name=Host,type=string,JSONPath=`.spec.host.name`
// +kubebuilder:printcolumn:name=State,type=string,JSONPath=`.status.hostState`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type BareMetalMachine struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +kubebuilder:validation:XValidation:rule="has(self.hostNamespace) == has(oldSelf.hostNamespace) && (!has(self.hostNamespace) || self.hostNamespace == oldSelf.hostNamespace)",message="hostNamespace cannot change"
	Spec BareMetalMachineSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration: 0}
	// +optional
	Status BareMetalMachineStatus `json:"status,omitzero"`
}

// CommonStatus returns the part of status that all kinds share.
func (in *BareMetalMachine) CommonStatus() *common.Status { return &in.Status.Status }

// BareMetalMachineList is a list of BareMetalMachines.
//
// +kubebuilder:object:root=true
type BareMetalMachineList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []BareMetalMachine `json:"items"`
}

// BareMetalMachineTemplateSpec holds what each copy starts with.
type BareMetalMachineTemplateSpec struct {
	// template for new machines. An edit rolls none: to roll them, refer to another template.
	Template BareMetalMachineTemplateResource `json:"template"`
}

// BareMetalMachineTemplateResource is a BareMetalMachine without a name.
type BareMetalMachineTemplateResource struct {
	// metadata goes to each copy.
	// +optional
	Metadata TemplateMetadata `json:"metadata,omitzero"`

	// spec of each copy.
	// +kubebuilder:validation:XValidation:rule="!has(self.host) && !has(self.providerID)",message="the hub writes host and providerID, for each machine"
	Spec BareMetalMachineSpec `json:"spec"`
}

// BareMetalMachineTemplate is what Cluster API makes BareMetalMachines from.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=trellis;cluster-api,shortName=bmmachinetpl
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta2=v1alpha1"
// +kubebuilder:metadata:labels="clusterctl.cluster.x-k8s.io="
// +kubebuilder:printcolumn:name=Image,type=string,JSONPath=`.spec.template.spec.image.url`
// +kubebuilder:printcolumn:name=Host-Namespace,type=string,JSONPath=`.spec.template.spec.hostNamespace`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type BareMetalMachineTemplate struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec BareMetalMachineTemplateSpec `json:"spec"`
}

// BareMetalMachineTemplateList is a list of BareMetalMachineTemplates.
//
// +kubebuilder:object:root=true
type BareMetalMachineTemplateList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []BareMetalMachineTemplate `json:"items"`
}
