package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
)

// ShootClassSpec says who may claim a shoot, where it comes from, and what its tenant may do.
// +kubebuilder:validation:XValidation:rule="!has(self.source.pool) || !has(self.source.pool.shared) || !has(self.extensions) || size(self.extensions) == 0",message="extensions serve a whole cluster, so a shared pool offers none"
// +kubebuilder:validation:XValidation:rule="!has(self.source.pool) || !has(self.source.pool.shared) || !has(self.access) || !has(self.access.clusterRoles) || !('cluster-admin' in self.access.clusterRoles)",message="cluster-admin could lift a shared namespace's quota and pod security: offer admin"
type ShootClassSpec struct {
	// description is shown to tenants.
	// +kubebuilder:validation:MaxLength=512
	// +optional
	Description string `json:"description,omitempty"`

	// source says where shoots come from. A change leaves bound claims on their shoots, but a new quota reaches them.
	Source ShootSource `json:"source"`

	// namespaceSelector selects the namespaces of the onboarding cluster that may claim. Without it, all may.
	// +optional
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector,omitempty"`

	// maxClaimsPerNamespace is how many claims of this class one namespace may have. Without it, there is no limit.
	// +kubebuilder:validation:Minimum=0
	// +optional
	MaxClaimsPerNamespace *int32 `json:"maxClaimsPerNamespace,omitempty"`

	// maxClaimTTL is the longest ttl of a ShootClaim, and that of one that names none.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$`
	// +kubebuilder:validation:XValidation:rule="duration(self) > duration('0s')",message="it must be positive, such as 8h"
	// +optional
	MaxClaimTTL *metav1.Duration `json:"maxClaimTTL,omitempty"`

	// extensions are those that a claim may turn on.
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Extensions []OfferedExtension `json:"extensions,omitempty"`

	// access says what an AccessClaim may ask for.
	// +optional
	Access AccessPolicy `json:"access,omitzero"`
}

// ShootSource holds exactly one origin of shoots.
// +kubebuilder:validation:MinProperties=1
// +kubebuilder:validation:MaxProperties=1
type ShootSource struct {
	// pool hands out Shoots that are registered already.
	// +optional
	Pool *Pool `json:"pool,omitempty"`

	// blueprint makes a cluster for each claim, through Cluster API.
	// +optional
	Blueprint *Blueprint `json:"blueprint,omitempty"`

	// import lets a tenant bring a cluster of their own, through a spoke.
	// +optional
	Import *Import `json:"import,omitempty"`
}

// Pool is a set of registered Shoots.
type Pool struct {
	// shootSelector selects Shoots by label, in all namespaces.
	// +kubebuilder:validation:XValidation:rule="has(self.matchLabels) && size(self.matchLabels) > 0 || has(self.matchExpressions) && size(self.matchExpressions) > 0",message="an empty selector would hand out the whole fleet"
	ShootSelector metav1.LabelSelector `json:"shootSelector"`

	// shared gives each claim a namespace, and not a whole shoot.
	// +optional
	Shared *Sharing `json:"shared,omitempty"`
}

// Sharing says how tenants share a shoot.
type Sharing struct {
	// capacity is how many claims one shoot takes.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=500
	Capacity int32 `json:"capacity"`

	// quota is the ResourceQuota of each claim's namespace.
	// +kubebuilder:validation:XValidation:rule="size(self) > 0",message="set a quota, such as pods: 20"
	Quota corev1.ResourceList `json:"quota"`

	// containerLimits are given to containers that set none, without which a quota on cpu or memory refuses them.
	// +optional
	ContainerLimits corev1.ResourceList `json:"containerLimits,omitempty"`
}

// Import describes the Shoots of tenants' own clusters. Their trust is always Tenant.
type Import struct {
	// labels are put on each Shoot.
	// +kubebuilder:validation:MaxProperties=32
	// +optional
	Labels map[string]string `json:"labels,omitempty"`
}

// OfferedExtension is an extension as the class's operator has set it up.
type OfferedExtension struct {
	ExtensionChoice `json:",inline"`

	// providerConfig is as in a Shoot.
	// +kubebuilder:validation:Type=object
	// +optional
	ProviderConfig *apiextensionsv1.JSON `json:"providerConfig,omitempty"`
}

// ExtensionChoice names an extension.
type ExtensionChoice struct {
	// type, such as dns.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Type string `json:"type"`
}

// AccessPolicy bounds the AccessClaims of a class. Narrowing it revokes those that no longer fit.
type AccessPolicy struct {
	// clusterRoles are the shoot's ClusterRoles that a tenant may have.
	// +listType=set
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=253
	// +optional
	ClusterRoles []string `json:"clusterRoles,omitempty"`

	// maxTTL is the longest ttl of an AccessClaim, and that of one that names none.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$`
	// +kubebuilder:validation:XValidation:rule="duration(self) > duration('0s')",message="it must be positive, such as 8h"
	// +optional
	MaxTTL *metav1.Duration `json:"maxTTL,omitempty"`

	// oidc lets an AccessClaim name users and groups of the provider that the shoots trust.
	// +optional
	OIDC *OIDCPolicy `json:"oidc,omitempty"`
}

// TokenPolicy says whether tokens are given beside OIDC.
// +kubebuilder:validation:Enum=Allowed;Forbidden
type TokenPolicy string

const (
	// TokensAllowed lets a tenant choose.
	TokensAllowed TokenPolicy = "Allowed"
	// TokensForbidden requires OIDC.
	TokensForbidden TokenPolicy = "Forbidden"
)

// OIDCPolicy describes how a class's shoots know people.
type OIDCPolicy struct {
	OIDCProvider `json:",inline"`

	// usernamePrefix is the API servers' own, and is put before each user that a tenant names.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	UsernamePrefix string `json:"usernamePrefix,omitempty"`

	// groupsPrefix is the same for groups.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	GroupsPrefix string `json:"groupsPrefix,omitempty"`

	// tokens is Forbidden to require OIDC of every AccessClaim.
	// +kubebuilder:default=Allowed
	// +optional
	Tokens TokenPolicy `json:"tokens,omitempty"`
}

// ShootClassStatus counts a class's claims and shoots.
type ShootClassStatus struct {
	common.Status `json:",inline"`

	// bound is the number of claims that have a shoot.
	// +optional
	Bound int32 `json:"bound"`

	// waiting is the number of claims that wait for one.
	// +optional
	Waiting int32 `json:"waiting"`

	// free is how many more claims the pool can bind now, without its reserved shoots, or how many of a blueprint's slots are free.
	// +optional
	Free int32 `json:"free"`

	// released is the number of its shoots that wait for an operator, having had a tenant.
	// +optional
	Released int32 `json:"released"`

	// blueprint is there for a class that has a valid one.
	// +optional
	Blueprint *BlueprintStatus `json:"blueprint,omitempty"`

	// kubernetesVersions are those of the pool's shoots.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=128
	// +optional
	KubernetesVersions []string `json:"kubernetesVersions,omitempty"`
}

// ShootClass is a kind of shoot that tenants can claim.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=trellis,shortName=sclass
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="a name has at most 63 characters"
// +kubebuilder:printcolumn:name=Bound,type=integer,JSONPath=`.status.bound`
// +kubebuilder:printcolumn:name=Waiting,type=integer,JSONPath=`.status.waiting`
// +kubebuilder:printcolumn:name=Free,type=integer,JSONPath=`.status.free`
// +kubebuilder:printcolumn:name=Released,type=integer,JSONPath=`.status.released`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Description,type=string,priority=1,JSONPath=`.spec.description`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type ShootClass struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ShootClassSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration: 0}
	// +optional
	Status ShootClassStatus `json:"status,omitzero"`
}

// CommonStatus returns the part of status that all kinds share.
func (in *ShootClass) CommonStatus() *common.Status { return &in.Status.Status }

// ShootClassList is a list of ShootClasses.
//
// +kubebuilder:object:root=true
type ShootClassList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ShootClass `json:"items"`
}
