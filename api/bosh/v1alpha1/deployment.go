package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
)

// AnnotationRedeploy on a Deployment deploys it again whenever it gets a new value.
const AnnotationRedeploy = "bosh.trellis.dev/redeploy"

// Export names a link that a job provides.
type Export struct {
	// internalLink is the link's name in the job's spec.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_][-A-Za-z0-9_.+]*$`
	InternalLink string `json:"internalLink"`

	// exported lets other Deployments of this namespace import it.
	// +optional
	Exported bool `json:"exported,omitempty"`
}

// Import says where a link that a job consumes comes from.
type Import struct {
	// internalLink is the link's name in the job's spec.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_][-A-Za-z0-9_.+]*$`
	InternalLink string `json:"internalLink"`

	// importedFrom names another Deployment of this namespace. Without it, the link is one of this Deployment.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +optional
	ImportedFrom string `json:"importedFrom,omitempty"`
}

// Resources are what a job needs. Those of all containers are added up.
type Resources struct {
	// cpu is a number of cores.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1024
	// +optional
	CPU int32 `json:"cpu,omitempty"`

	// ram is the memory that the job needs, in MB.
	// +kubebuilder:validation:Minimum=0
	// +optional
	RAM int32 `json:"ram,omitempty"`

	// ephemeralDiskSize is the space that it needs on the disk that goes with the VM, in MB.
	// +kubebuilder:validation:Minimum=0
	// +optional
	EphemeralDiskSize int32 `json:"ephemeralDiskSize,omitempty"`

	// persistentDiskSize is the space that it needs on the disk that outlives the VM, in MB.
	// +kubebuilder:validation:Minimum=0
	// +optional
	PersistentDiskSize int32 `json:"persistentDiskSize,omitempty"`
}

// Container is a job on each VM.
type Container struct {
	// role names a Role of this namespace.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Role string `json:"role"`

	// exportedConfiguration holds the links that the job provides, by the names that they get.
	// +kubebuilder:validation:MaxProperties=32
	// +optional
	ExportedConfiguration map[string]Export `json:"exportedConfiguration,omitempty"`

	// importedConfiguration holds the links that the job consumes, by the names that their providers give them.
	// +kubebuilder:validation:MaxProperties=32
	// +optional
	ImportedConfiguration map[string]Import `json:"importedConfiguration,omitempty"`

	// resources of the job.
	// +optional
	Resources Resources `json:"resources,omitzero"`
}

// VMStrategy says how a VM is replaced.
// +kubebuilder:validation:Enum=delete-create;create-swap-delete
type VMStrategy string

// UpdateStrategy says how a change reaches the VMs.
//
// +kubebuilder:validation:XValidation:rule="!has(self.maxUnavailableReplicas) || !has(self.maxUnavailablePercent)",message="set maxUnavailableReplicas or maxUnavailablePercent, not both"
// +kubebuilder:validation:XValidation:rule="!has(self.minReadySeconds) || !has(self.maxReadySeconds) || self.minReadySeconds <= self.maxReadySeconds",message="minReadySeconds is more than maxReadySeconds"
type UpdateStrategy struct {
	// type says how a VM is replaced. The default is delete-create.
	// +optional
	Type VMStrategy `json:"type,omitempty"`

	// canaries is the number of instances that are updated first.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000
	// +optional
	Canaries int32 `json:"canaries,omitempty"`

	// maxUnavailableReplicas is the number that are updated at once. The default is 1.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000
	// +optional
	MaxUnavailableReplicas int32 `json:"maxUnavailableReplicas,omitempty"`

	// maxUnavailablePercent is the same, as a share of replicas.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	// +optional
	MaxUnavailablePercent int32 `json:"maxUnavailablePercent,omitempty"`

	// minReadySeconds is how long the Director waits before it looks at an instance's jobs. The default is 5.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=86400
	// +optional
	MinReadySeconds int32 `json:"minReadySeconds,omitempty"`

	// maxReadySeconds is how long it keeps looking. The default is minReadySeconds, or 300 if that is not set either.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=86400
	// +optional
	MaxReadySeconds int32 `json:"maxReadySeconds,omitempty"`
}

// VariableType is a kind of credential.
// +kubebuilder:validation:Enum=password;certificate;rsa;ssh
type VariableType string

// VariableCertificate is the only type that has options.
const VariableCertificate VariableType = "certificate"

// CertificateOptions describe a certificate.
type CertificateOptions struct {
	// commonName of its subject.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	CommonName string `json:"commonName,omitempty"`

	// alternativeNames are host names and addresses.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=253
	// +optional
	AlternativeNames []string `json:"alternativeNames,omitempty"`

	// isCA makes it a CA.
	// +optional
	IsCA bool `json:"isCA,omitempty"`

	// ca names the earlier variable that signs it.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_][-A-Za-z0-9_]*$`
	// +optional
	CA string `json:"ca,omitempty"`

	// extendedKeyUsage says what it is for.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=2
	// +kubebuilder:validation:items:Enum=client_auth;server_auth
	// +optional
	ExtendedKeyUsage []string `json:"extendedKeyUsage,omitempty"`
}

// Variable is a credential that the Director's config server generates and keeps.
//
// +kubebuilder:validation:XValidation:rule="has(self.options) == (self.type == 'certificate')",message="a certificate needs options, and no other type has any"
type Variable struct {
	// name by which properties use it.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_][-A-Za-z0-9_]*$`
	Name string `json:"name"`

	// type of the credential.
	Type VariableType `json:"type"`

	// options of a certificate.
	// +optional
	Options *CertificateOptions `json:"options,omitempty"`
}

// DeploymentSpec describes a group of equal VMs.
type DeploymentSpec struct {
	// replicas is the number of VMs.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000
	Replicas int32 `json:"replicas"`

	// azs names the AZs over which they are spread.
	// +listType=set
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=253
	AZs []string `json:"azs"`

	// baseImage names their BaseImage.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	BaseImage string `json:"baseImage"`

	// network names their Network.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Network string `json:"network"`

	// staticIPs gives each VM one of the network's static addresses.
	// +listType=set
	// +kubebuilder:validation:MaxItems=1000
	// +kubebuilder:validation:items:MaxLength=45
	// +optional
	StaticIPs []string `json:"staticIPs,omitempty"`

	// extensions names the Extensions, in this namespace, that each VM gets.
	// +listType=set
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=253
	// +optional
	Extensions []string `json:"extensions,omitempty"`

	// containers are the jobs on each VM.
	// +listType=map
	// +listMapKey=role
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	Containers []Container `json:"containers"`

	// updateStrategy says how a change reaches the VMs.
	// +optional
	UpdateStrategy UpdateStrategy `json:"updateStrategy,omitzero"`

	// variables are generated credentials.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=128
	// +optional
	Variables []Variable `json:"variables,omitempty"`
}

// Deployment is a BOSH deployment with one instance group.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:path=deployments,shortName=bdeploy,categories=bosh;trellis;trellis-tenant
// +kubebuilder:printcolumn:name=Replicas,type=integer,JSONPath=`.spec.replicas`
// +kubebuilder:printcolumn:name=Task,type=integer,JSONPath=`.status.task.id`
// +kubebuilder:printcolumn:name=Stage,type=string,JSONPath=`.status.task.stage`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type Deployment struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec DeploymentSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration: 0}
	// +optional
	Status DeploymentStatus `json:"status,omitzero"`
}

// CommonStatus returns the part of status that all kinds share.
func (in *Deployment) CommonStatus() *common.Status { return &in.Status.Status }

// DeploymentList is a list of Deployments.
//
// +kubebuilder:object:root=true
type DeploymentList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Deployment `json:"items"`
}
