package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

const (
	// BindingFinalizer holds a ShootBinding until Crossplane has left its shoot.
	BindingFinalizer = fleet.ServiceFinalizerPrefix + "crossplane"
	// ConditionRemoved on a deleted ShootBinding says what that waits for.
	ConditionRemoved = "Crossplane" + fleet.ConditionRemovedSuffix
	// LabelPackage on a package in a shoot holds its name in the catalogue.
	LabelPackage = "services.trellis.dev/package"
)

// AnnotationRemoval on a CrossplaneInstance is the operators' way past the guard of managed resources.
const AnnotationRemoval = "services.trellis.dev/removal"

// The values of AnnotationRemoval.
const (
	// RemovalOrphan leaves in the shoot, running, what would be removed.
	RemovalOrphan = "Orphan"
	// RemovalForce removes it without counting, which can destroy what the managed resources stand for.
	RemovalForce = "Force"
)

// Item is a component in one version.
type Item struct {
	Component `json:",inline"`

	// version of the component.
	// +kubebuilder:validation:MaxLength=63
	Version string `json:"version"`
}

// String returns the item as messages name it.
func (in Item) String() string { return in.Component.String() + " " + in.Version }

// CrossplaneInstanceSpec is a record, not a wish. It is in spec so that it survives a restore without status.
type CrossplaneInstanceSpec struct {
	// claimRef names the ShootClaim, and so the Crossplane, on the onboarding cluster.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="claimRef cannot change"
	ClaimRef fleet.ObjectKey `json:"claimRef"`

	// shootRef names the Shoot.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="shootRef cannot change"
	ShootRef fleet.ObjectKey `json:"shootRef"`

	// seen is the tenant's object as it was last read. It tells an edit from a restore.
	Seen Seen `json:"seen"`

	// order is what the tenant wants: what was seen, and what only a restore has taken from it.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	Order []Item `json:"order"`

	// assigned is what the shoot is to run. A package that is not in order is being removed.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=512
	// +optional
	Assigned []Assignment `json:"assigned,omitempty"`

	// refusals are the items of order that have not been assigned.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	// +optional
	Refusals []Refusal `json:"refusals,omitempty"`

	// move is set from when an edit of the catalogue reaches this instance until its rollout ends.
	// +optional
	Move *Move `json:"move,omitempty"`

	// rejected is the digest of an edit that failed here and was taken back. It halts that edit's rollout.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Rejected string `json:"rejected,omitempty"`

	// deletionPolicy is set to Uninstall just before the hub deletes this object, so a deletion by hand removes nothing.
	// +optional
	DeletionPolicy fleet.DeletionPolicy `json:"deletionPolicy,omitempty"`
}

// Seen is one state of a tenant's Crossplane.
type Seen struct {
	// uid of the object.
	// +kubebuilder:validation:MaxLength=128
	UID string `json:"uid"`

	// generation of the object.
	Generation int64 `json:"generation"`

	// items of its spec.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=256
	Items []Item `json:"items"`
}

// Assignment is an item as the catalogue had it when it was given to an instance.
type Assignment struct {
	Item `json:",inline"`

	// source is a package's reference or, for Crossplane itself, the name of a DeploymentRevision.
	// +kubebuilder:validation:MaxLength=512
	Source string `json:"source"`

	// pullSecretRefs name Secrets in the hub's namespace.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=8
	// +optional
	PullSecretRefs []common.Reference `json:"pullSecretRefs,omitempty"`

	// caBundleRef is set only for Crossplane itself, and holds for its packages too.
	// +optional
	CABundleRef *ConfigMapKeyReference `json:"caBundleRef,omitempty"`
}

// Refusal says why an item is not installed, in words for the tenant.
type Refusal struct {
	Item `json:",inline"`

	// reason, as in a condition.
	// +kubebuilder:validation:MaxLength=128
	Reason string `json:"reason"`

	// message names the cause and the next step.
	// +kubebuilder:validation:MaxLength=1024
	Message string `json:"message"`
}

// Move records what an edit of the catalogue has changed.
type Move struct {
	// at is when it did.
	At metav1.Time `json:"at"`

	// previous holds what the changed components had, which is where a rollback goes.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=512
	Previous []Assignment `json:"previous"`

	// wasUnhealthy means that they were failing already, so that a failure now is not the edit's.
	// +optional
	WasUnhealthy bool `json:"wasUnhealthy,omitempty"`
}

// Health says how an assignment is doing.
// +kubebuilder:validation:Enum=Healthy;Progressing;Failed;Unknown
type Health string

// The states of health.
const (
	Healthy       Health = "Healthy"
	Progressing   Health = "Progressing"
	Failed        Health = "Failed"
	HealthUnknown Health = "Unknown"
)

// InstanceComponent is a component as the rollout sees it.
type InstanceComponent struct {
	ComponentStatus `json:",inline"`

	// health is that of what is assigned, which may not be what is wanted.
	Health Health `json:"health"`

	// since is when health last changed.
	Since metav1.Time `json:"since"`
}

// CrossplaneInstanceStatus is what the hub last saw of the shoot.
type CrossplaneInstanceStatus struct {
	common.Status `json:",inline"`

	// installedVersion is the last that the shoot was given, whether or not it came up. Upgrades are judged from it.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	InstalledVersion string `json:"installedVersion,omitempty"`

	// components are Crossplane and each package, in words for the tenant.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=512
	// +optional
	Components []InstanceComponent `json:"components,omitempty"`
}

// CrossplaneInstance is the platform's record of a tenant's Crossplane, named after its ShootBinding. The hub writes it.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=trellis,shortName=xpinst
// +kubebuilder:printcolumn:name=Tenant,type=string,JSONPath=`.spec.claimRef.namespace`
// +kubebuilder:printcolumn:name=Claim,type=string,JSONPath=`.spec.claimRef.name`
// +kubebuilder:printcolumn:name=Shoot,type=string,JSONPath=`.spec.shootRef.name`
// +kubebuilder:printcolumn:name=Version,type=string,JSONPath=`.status.installedVersion`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type CrossplaneInstance struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec CrossplaneInstanceSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration: 0}
	// +optional
	Status CrossplaneInstanceStatus `json:"status,omitzero"`
}

// CommonStatus returns the part of status that all kinds share.
func (in *CrossplaneInstance) CommonStatus() *common.Status { return &in.Status.Status }

// CrossplaneInstanceList is a list of CrossplaneInstances.
//
// +kubebuilder:object:root=true
type CrossplaneInstanceList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []CrossplaneInstance `json:"items"`
}
