package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
)

const (
	// AnnotationClusterID on a Shoot is the cluster identity that the hub
	// accepts. The hub sets it at first contact; an operator overwrites it to
	// accept another cluster.
	AnnotationClusterID = "trellis.dev/cluster-id"
	// AnnotationAbandon on a Shoot releases every finalizer that needs the shoot.
	AnnotationAbandon = "trellis.dev/abandon"
	// LabelCredentialFor marks a kubeconfig Secret that is deleted with the Shoot it names.
	LabelCredentialFor = "trellis.dev/credential-for"
	// AnnotationReadOnly marks a kubeconfig Secret whose account can only read.
	AnnotationReadOnly = "trellis.dev/read-only"
)

// Conditions of a Shoot, beside the common ones. Neither has a part in Ready.
const (
	// ConditionDemandServed is false when something that the shoot should get is kept from it.
	ConditionDemandServed = "DemandServed"
	// ConditionExtensionsReady is true when the controller of every extension has done its work. A shoot without extensions lacks it.
	ConditionExtensionsReady = "ExtensionsReady"
)

// DeletionPolicy says what becomes of a shoot's releases when its Shoot is deleted.
// +kubebuilder:validation:Enum=Orphan;Uninstall
type DeletionPolicy string

const (
	// DeletionPolicyOrphan leaves releases running.
	DeletionPolicyOrphan DeletionPolicy = "Orphan"
	// DeletionPolicyUninstall removes releases first.
	DeletionPolicyUninstall DeletionPolicy = "Uninstall"
)

// Trust says who controls a cluster.
// +kubebuilder:validation:Enum=Operator;Tenant
type Trust string

const (
	// TrustOperator is a cluster that only operators control.
	TrustOperator Trust = "Operator"
	// TrustTenant is a cluster whose tenant can read whatever is installed on it.
	TrustTenant Trust = "Tenant"
)

// ShootSpec says how to reach a cluster and what it is like.
// +kubebuilder:validation:XValidation:rule="!has(self.mode) || self.mode != 'ReadOnly' || !has(self.connection.clusterAPI)",message="a clusterAPI connection cannot be ReadOnly, since the hub makes its own account there"
type ShootSpec struct {
	// connection says how the hub reaches the cluster.
	Connection Connection `json:"connection"`

	// provider is the infrastructure that the cluster runs on.
	// +optional
	Provider *Component `json:"provider,omitempty"`

	// networking is the cluster's pod network.
	// +optional
	Networking *Component `json:"networking,omitempty"`

	// extensions that the cluster asks for.
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Extensions []Extension `json:"extensions,omitempty"`

	// vars are any JSON, which values read as ${shoot.vars.NAME}.
	// +kubebuilder:validation:Type=object
	// +optional
	Vars *apiextensionsv1.JSON `json:"vars,omitempty"`

	// maintenanceWindows are the only times at which a rollout starts to change this
	// shoot. They hold back neither a rollback nor drift repair.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	// +optional
	MaintenanceWindows []MaintenanceWindow `json:"maintenanceWindows,omitempty"`

	// deletionPolicy says whether deleting this Shoot leaves its releases
	// running (Orphan) or removes them (Uninstall).
	// +kubebuilder:default=Orphan
	// +optional
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`

	// trust says who controls the cluster. A registration reaches it only if
	// its deployment.trust lists this value.
	// +kubebuilder:default=Operator
	// +optional
	Trust Trust `json:"trust,omitempty"`

	// mode ReadOnly is for a cluster that the hub may only look at. The default is Managed.
	// +optional
	Mode Mode `json:"mode,omitempty"`
}

// Mode says whether the hub writes to a cluster.
// +kubebuilder:validation:Enum=Managed;ReadOnly
type Mode string

// The modes of a Shoot.
const (
	ModeManaged  Mode = "Managed"
	ModeReadOnly Mode = "ReadOnly"
)

// Weekday is a day of the week.
// +kubebuilder:validation:Enum=Monday;Tuesday;Wednesday;Thursday;Friday;Saturday;Sunday
type Weekday string

// MaintenanceWindow is a time that comes back every week.
type MaintenanceWindow struct {
	// days on which the window opens. Without them, it opens every day.
	// +listType=set
	// +kubebuilder:validation:MaxItems=7
	// +optional
	Days []Weekday `json:"days,omitempty"`

	// start is the local time at which it opens, such as "22:00".
	// +kubebuilder:validation:MaxLength=5
	// +kubebuilder:validation:Pattern=`^([01][0-9]|2[0-3]):[0-5][0-9]$`
	Start string `json:"start"`

	// duration is how long it stays open.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$`
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1m') && duration(self) <= duration('168h')",message="duration is between 1m and 168h"
	Duration metav1.Duration `json:"duration"`

	// timeZone is an IANA name, such as Europe/Berlin. The default is UTC.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	TimeZone string `json:"timeZone,omitempty"`
}

// Connection holds exactly one way to reach a cluster.
// +kubebuilder:validation:MinProperties=1
// +kubebuilder:validation:MaxProperties=1
type Connection struct {
	// kubeconfig connects directly, with a kubeconfig from a Secret.
	// +optional
	Kubeconfig *KubeconfigConnection `json:"kubeconfig,omitempty"`

	// spoke connects through an agent in the cluster, which dials the hub's gateway.
	// The hub then stores no credential for the cluster. See `trellis join-token`.
	// +optional
	Spoke *SpokeConnection `json:"spoke,omitempty"`

	// clusterAPI connects directly to a cluster that Cluster API manages on the platform.
	// +optional
	ClusterAPI *ClusterAPIConnection `json:"clusterAPI,omitempty"`

	// clusterProfile connects as a SIG-Multicluster ClusterProfile says.
	// +optional
	ClusterProfile *ClusterProfileConnection `json:"clusterProfile,omitempty"`
}

// KubeconfigConnection is a direct connection.
type KubeconfigConnection struct {
	// secretRef names a Secret in the Shoot's namespace.
	SecretRef SecretKeyReference `json:"secretRef"`
}

// KubeconfigKey is where Secrets hold a kubeconfig unless a reference says otherwise.
const KubeconfigKey = "kubeconfig"

// SecretKeyReference names one key of a Secret.
type SecretKeyReference struct {
	common.Reference `json:",inline"`

	// key in the Secret's data.
	// +kubebuilder:default=kubeconfig
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Key string `json:"key,omitempty"`
}

// Component is a part of a cluster that comes in several types.
type Component struct {
	// type, such as aws or cilium.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Type string `json:"type"`
}

// Extension is an optional capability of a cluster.
type Extension struct {
	// type, such as dns.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Type string `json:"type"`

	// providerConfig is any JSON. The extension's controller gets it, and the values
	// of its registration read it as ${extension.providerConfig.NAME}.
	// +kubebuilder:validation:Type=object
	// +optional
	ProviderConfig *apiextensionsv1.JSON `json:"providerConfig,omitempty"`

	// credentialsRef names a Secret in the Shoot's namespace, which is copied to the shoot.
	// +optional
	CredentialsRef *common.Reference `json:"credentialsRef,omitempty"`

	// disabled turns the extension off for this shoot, even if its registration enables it everywhere.
	// +optional
	Disabled bool `json:"disabled,omitempty"`
}

// ShootStatus is what the hub last saw of the cluster.
type ShootStatus struct {
	common.Status `json:",inline"`

	// kubernetesVersion of the API server.
	// +kubebuilder:validation:MaxLength=128
	// +optional
	KubernetesVersion string `json:"kubernetesVersion,omitempty"`

	// clusterID is the accepted cluster's identity: the UID of its kube-system namespace.
	// +kubebuilder:validation:MaxLength=128
	// +optional
	ClusterID string `json:"clusterID,omitempty"`

	// spokeKey is the hash of the public key of the cluster's spoke, if it has one.
	// +kubebuilder:validation:MaxLength=128
	// +optional
	SpokeKey string `json:"spokeKey,omitempty"`

	// extensions holds the results of their controllers.
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=128
	// +optional
	Extensions []ExtensionStatus `json:"extensions,omitempty"`
}

// ExtensionStatus is the result of one extension's controller.
type ExtensionStatus struct {
	// type of the extension.
	// +kubebuilder:validation:MaxLength=63
	Type string `json:"type"`

	// ready is true when the controller has done what the current spec asks.
	Ready bool `json:"ready"`

	// reason, as in a condition.
	// +kubebuilder:validation:MaxLength=1024
	Reason string `json:"reason"`

	// message names the cause.
	// +kubebuilder:validation:MaxLength=2048
	// +optional
	Message string `json:"message,omitempty"`

	common.ProviderResult `json:",inline"`
}

// Shoot is a cluster that the hub manages.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=trellis,shortName=sht
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="a name has at most 63 characters"
// +kubebuilder:printcolumn:name=Version,type=string,JSONPath=`.status.kubernetesVersion`
// +kubebuilder:printcolumn:name=Provider,type=string,JSONPath=`.spec.provider.type`
// +kubebuilder:printcolumn:name=Networking,type=string,priority=1,JSONPath=`.spec.networking.type`
// +kubebuilder:printcolumn:name=Trust,type=string,priority=1,JSONPath=`.spec.trust`
// +kubebuilder:printcolumn:name=Mode,type=string,priority=1,JSONPath=`.spec.mode`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type Shoot struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ShootSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration: 0}
	// +optional
	Status ShootStatus `json:"status,omitzero"`
}

// CommonStatus returns the part of status that all kinds share.
func (in *Shoot) CommonStatus() *common.Status { return &in.Status.Status }

// IsReadOnly reports whether the hub may only look at the cluster.
func (in *Shoot) IsReadOnly() bool { return in.Spec.Mode == ModeReadOnly }

// AcceptedClusterID returns the identity that the cluster must have, or "" before first contact.
// Status stands in where a tool has replaced the annotations.
func (in *Shoot) AcceptedClusterID() string {
	if accepted := in.Annotations[AnnotationClusterID]; accepted != "" {
		return accepted
	}
	return in.Status.ClusterID
}

// ShootList is a list of Shoots.
//
// +kubebuilder:object:root=true
type ShootList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Shoot `json:"items"`
}
