package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
)

// AnnotationRejoin on an imported cluster's ShootClaim revokes its spoke's key, and yields a
// new join command, each time that its value changes.
const AnnotationRejoin = "trellis.dev/rejoin"

// ReasonDenied is the reason of Ready for a claim that its class forbids. Only an edit of the claim is judged again.
const ReasonDenied = "Denied"

// Keys of the Secret that joins an imported cluster.
const (
	JoinCommandKey = "command"
	JoinTokenKey   = "token"
)

// ShootClaimSpec asks for a shoot.
type ShootClaimSpec struct {
	// className names a ShootClass. The Catalog in this namespace lists those that are open to it.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="className cannot change: make a new claim"
	ClassName string `json:"className"`

	// extensions to turn on, of those that the class offers.
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Extensions []ExtensionChoice `json:"extensions,omitempty"`

	// variables set the parameters of a class that makes clusters, which the Catalog lists. A change updates the cluster.
	// +optional
	Variables Variables `json:"variables,omitempty"`

	// ttl is how long the claim lasts, from creation. The shoot is then given up as on deletion, and the claim stays, as Expired.
	// It can only grow, unless the claim is Denied. The expiry of an admitted claim never moves earlier.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$`
	// +kubebuilder:validation:XValidation:rule="duration(self) > duration('0s')",message="it must be positive, such as 8h"
	// +optional
	TTL *metav1.Duration `json:"ttl,omitempty"`
}

// ShootView is what a tenant may know of a shoot.
type ShootView struct {
	// kubernetesVersion of the API server.
	// +kubebuilder:validation:MaxLength=128
	// +optional
	KubernetesVersion string `json:"kubernetesVersion,omitempty"`

	// namespace is the tenant's part of a shared shoot.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// installed lists the releases that the hub keeps on the shoot.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Installed []Installed `json:"installed,omitempty"`
}

// Installed is one release.
type Installed struct {
	// name of the release.
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`

	// version of the chart that runs.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Version string `json:"version,omitempty"`

	// ready is true if it runs as it should.
	Ready bool `json:"ready"`

	// reason says why it is not ready. Operators can see more.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Reason string `json:"reason,omitempty"`
}

// ShootClaimStatus mirrors what the tenant may know.
type ShootClaimStatus struct {
	common.Status `json:",inline"`
	ShootView     `json:",inline"`

	// boundAt is when the claim got its shoot.
	// +optional
	BoundAt *metav1.Time `json:"boundAt,omitempty"`

	// expiresAt is when the ttl ends.
	// +optional
	ExpiresAt *metav1.Time `json:"expiresAt,omitempty"`

	// joinSecretRef names a Secret in this namespace whose key "command" joins the tenant's cluster. It goes once that is done.
	// +optional
	JoinSecretRef *common.Reference `json:"joinSecretRef,omitempty"`
}

// ShootClaim is a tenant's wish for a cluster.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=trellis;trellis-tenant,shortName=claim;sclaim
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="a name has at most 63 characters"
// +kubebuilder:validation:XValidation:rule="has(self.spec.ttl) == has(oldSelf.spec.ttl) && (!has(self.spec.ttl) || duration(self.spec.ttl) >= duration(oldSelf.spec.ttl)) || has(oldSelf.status) && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c, c.reason == 'Denied')",fieldPath=".spec.ttl",message="ttl can only grow; to end a claim sooner, delete it"
// +kubebuilder:printcolumn:name=Class,type=string,JSONPath=`.spec.className`
// +kubebuilder:printcolumn:name=Version,type=string,JSONPath=`.status.kubernetesVersion`
// +kubebuilder:printcolumn:name=Expires,type=string,JSONPath=`.status.expiresAt`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type ShootClaim struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ShootClaimSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration: 0}
	// +optional
	Status ShootClaimStatus `json:"status,omitzero"`
}

// CommonStatus returns the part of status that all kinds share.
func (in *ShootClaim) CommonStatus() *common.Status { return &in.Status.Status }

// ShootClaimList is a list of ShootClaims.
//
// +kubebuilder:object:root=true
type ShootClaimList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ShootClaim `json:"items"`
}
