package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/trellis-hub/trellis/api/common"
)

// Annotations of a Shoot in a pool.
const (
	// AnnotationTenantPrefix and a ShootBinding's name mark a Shoot as that binding's. The value is its tenancy.
	AnnotationTenantPrefix = "tenant.trellis.dev/"
	// AnnotationReleased names the claim that a Shoot has had. It is not offered again until an operator removes this.
	AnnotationReleased = "trellis.dev/released"
	// AnnotationReservedFor names the one tenant namespace that may get a Shoot, even a released one.
	AnnotationReservedFor = "trellis.dev/reserved-for"
)

// LabelBinding names the ShootBinding that a platform object exists for.
const LabelBinding = "fleet.trellis.dev/binding"

// ServiceFinalizerPrefix starts the finalizer that a service keeps on a ShootBinding. The service removes its
// things once the binding is deleted and has ConditionAccessRevoked. Meanwhile it says what blocks that,
// in words for the tenant, in a false condition whose type ends with ConditionRemovedSuffix.
const ServiceFinalizerPrefix = "services.trellis.dev/"

// Conditions of a ShootBinding, beside the common ones.
const (
	// ConditionBound is true while the binding's shoot is the tenant's to use.
	ConditionBound = "Bound"
	// ConditionAccessRevoked is true once a deleted binding's tenant has no access left.
	ConditionAccessRevoked = "AccessRevoked"
	// ConditionClaimMissing is present while the onboarding cluster lacks the claim, which changes nothing else.
	ConditionClaimMissing = "ClaimMissing"
	// ConditionRemovedSuffix ends the type of a service's condition.
	ConditionRemovedSuffix = "Removed"
)

// Tenancy says how a tenant has a shoot.
// +kubebuilder:validation:Enum=Exclusive;Shared;Imported;Provisioned
type Tenancy string

const (
	// TenancyExclusive is a whole shoot from a pool.
	TenancyExclusive Tenancy = "Exclusive"
	// TenancyShared is a namespace on a shoot from a pool.
	TenancyShared Tenancy = "Shared"
	// TenancyImported is the tenant's own cluster.
	TenancyImported Tenancy = "Imported"
	// TenancyProvisioned is a cluster that is made for the claim, from a blueprint.
	TenancyProvisioned Tenancy = "Provisioned"
)

// ObjectKey names an object in a namespace.
type ObjectKey struct {
	// namespace of the object.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Namespace string `json:"namespace"`

	common.Reference `json:",inline"`
}

// Key returns it as clients take it.
func (in ObjectKey) Key() types.NamespacedName {
	return types.NamespacedName{Namespace: in.Namespace, Name: in.Name}
}

// ShootBindingSpec is an admitted claim, and the shoot that it has.
type ShootBindingSpec struct {
	// claimRef names the ShootClaim on the onboarding cluster.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="claimRef cannot change"
	ClaimRef ObjectKey `json:"claimRef"`

	// claimUID is that of the claim last seen alive. Only its deletion releases the shoot.
	// +kubebuilder:validation:MaxLength=128
	ClaimUID string `json:"claimUID"`

	// className names the ShootClass.
	// +kubebuilder:validation:MaxLength=63
	ClassName string `json:"className"`

	// extensions are the claim's, as the class had them when they were turned on.
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Extensions []OfferedExtension `json:"extensions,omitempty"`

	// variables are the claim's.
	// +optional
	Variables Variables `json:"variables,omitempty"`

	// expiresAt is when the hub deletes the binding.
	// +optional
	ExpiresAt *metav1.Time `json:"expiresAt,omitempty"`

	// seat is the shoot that the binding has, or is about to ask for.
	// +optional
	Seat *Seat `json:"seat,omitempty"`
}

// Seat is a place on a shoot.
type Seat struct {
	// shootRef names the Shoot.
	ShootRef ObjectKey `json:"shootRef"`

	// tenancy says how the tenant has it.
	Tenancy Tenancy `json:"tenancy"`

	// namespace is the tenant's part of a shared shoot.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// takenAt is set once the Shoot records the binding. Until then the seat is only an intent.
	// +optional
	TakenAt *metav1.Time `json:"takenAt,omitempty"`

	// clusterID tells the cluster apart from a later one whose Shoot has the same name.
	// +kubebuilder:validation:MaxLength=128
	// +optional
	ClusterID string `json:"clusterID,omitempty"`
}

// ShootBindingStatus is what the claim mirrors.
type ShootBindingStatus struct {
	common.Status `json:",inline"`
	ShootView     `json:",inline"`
}

// Taken returns the binding's seat if it has one for certain, else nil.
func (in *ShootBinding) Taken() *Seat {
	if in.Spec.Seat == nil || in.Spec.Seat.TakenAt == nil {
		return nil
	}
	return in.Spec.Seat
}

// ShootBinding is the platform's record of a ShootClaim. The hub writes it, and deleting it releases the shoot.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=trellis,shortName=sbind
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="a name has at most 63 characters"
// +kubebuilder:printcolumn:name=Tenant,type=string,JSONPath=`.spec.claimRef.namespace`
// +kubebuilder:printcolumn:name=Claim,type=string,JSONPath=`.spec.claimRef.name`
// +kubebuilder:printcolumn:name=Class,type=string,JSONPath=`.spec.className`
// +kubebuilder:printcolumn:name=Shoot,type=string,JSONPath=`.spec.seat.shootRef.name`
// +kubebuilder:printcolumn:name=Claim-Missing,type=string,JSONPath=`.status.conditions[?(@.type=="ClaimMissing")].status`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type ShootBinding struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ShootBindingSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration: 0}
	// +optional
	Status ShootBindingStatus `json:"status,omitzero"`
}

// CommonStatus returns the part of status that all kinds share.
func (in *ShootBinding) CommonStatus() *common.Status { return &in.Status.Status }

// ShootBindingList is a list of ShootBindings.
//
// +kubebuilder:object:root=true
type ShootBindingList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ShootBinding `json:"items"`
}
