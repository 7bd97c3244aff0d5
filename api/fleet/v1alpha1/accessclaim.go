package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
)

// AccessClaimSpec asks for a role on a claimed shoot.
// +kubebuilder:validation:XValidation:rule="has(self.ttl) == has(oldSelf.ttl) && (!has(self.ttl) || duration(self.ttl) == duration(oldSelf.ttl))",message="ttl cannot change: make a new claim"
// +kubebuilder:validation:XValidation:rule="has(self.oidc) == has(oldSelf.oidc)",message="oidc cannot be added or removed: make a new claim"
type AccessClaimSpec struct {
	// shootClaimRef names a ShootClaim in this namespace.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="shootClaimRef cannot change: make a new claim"
	ShootClaimRef common.Reference `json:"shootClaimRef"`

	// clusterRole is one that the claim's class offers. On a shared shoot it holds in the claim's namespace alone.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[^/%]+$`
	ClusterRole string `json:"clusterRole"`

	// ttl is how long access lasts, from creation. The default is the longest that the class allows.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$`
	// +kubebuilder:validation:XValidation:rule="duration(self) > duration('0s')",message="it must be positive, such as 8h"
	// +optional
	TTL *metav1.Duration `json:"ttl,omitempty"`

	// oidc gives the role to people, as their identity provider names them, and not to a token.
	// +optional
	OIDC *People `json:"oidc,omitempty"`
}

// AccessClaimStatus says what was granted.
type AccessClaimStatus struct {
	common.Status `json:",inline"`

	// admittedGeneration is the latest generation that the class has allowed.
	// +optional
	AdmittedGeneration int64 `json:"admittedGeneration,omitempty"`

	// secretRef names a Secret in this namespace whose key "kubeconfig" gives the access.
	// +optional
	SecretRef *common.Reference `json:"secretRef,omitempty"`

	// expiresAt is when the ttl ends.
	// +optional
	ExpiresAt *metav1.Time `json:"expiresAt,omitempty"`

	// tokenExpiresAt is when the token now in the Secret ends. If access lasts
	// longer, the hub replaces the token well before then.
	// +optional
	TokenExpiresAt *metav1.Time `json:"tokenExpiresAt,omitempty"`
}

// AccessClaim yields a kubeconfig for a claimed shoot.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=trellis;trellis-tenant,shortName=aclaim
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="a name has at most 63 characters"
// +kubebuilder:printcolumn:name=Claim,type=string,JSONPath=`.spec.shootClaimRef.name`
// +kubebuilder:printcolumn:name=Role,type=string,JSONPath=`.spec.clusterRole`
// +kubebuilder:printcolumn:name=Expires,type=string,JSONPath=`.status.expiresAt`
// +kubebuilder:printcolumn:name=Secret,type=string,priority=1,JSONPath=`.status.secretRef.name`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type AccessClaim struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec AccessClaimSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration: 0}
	// +optional
	Status AccessClaimStatus `json:"status,omitzero"`
}

// CommonStatus returns the part of status that all kinds share.
func (in *AccessClaim) CommonStatus() *common.Status { return &in.Status.Status }

// AccessClaimList is a list of AccessClaims.
//
// +kubebuilder:object:root=true
type AccessClaimList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []AccessClaim `json:"items"`
}
