package v1alpha1

import (
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
)

const (
	// AnnotationCreatedAt keeps the creation time of an AccessRequest or a claim, so that a
	// restore from a backup does not start its ttl again.
	AnnotationCreatedAt = "trellis.dev/created-at"
	// AnnotationAccountID on an AccessRequest is the UID that it first had. It names the account, so a
	// restored request keeps its tokens, and a later request of the same name brings none back to life.
	AnnotationAccountID = "trellis.dev/account-id"
	// AnnotationAccessRequest on a Secret names the AccessRequest whose kubeconfig it holds.
	AnnotationAccessRequest = "trellis.dev/access-request"
	// AnnotationRenewAt on an AccessRequest's Secret is when its token is replaced.
	AnnotationRenewAt = "trellis.dev/renew-at"
	// AnnotationAccessClaim on an AccessRequest is the namespace/name of the tenant's AccessClaim that it serves.
	AnnotationAccessClaim = "fleet.trellis.dev/access-claim"
	// AnnotationClaimRequester on such a request holds the tenant's Requester, as JSON. Only the hub may set it.
	AnnotationClaimRequester = "fleet.trellis.dev/claim-requester"
	// LabelController marks the AccessRequests that a controller keeps for itself.
	LabelController = "trellis.dev/controller"
)

// ReasonExpired is the reason of Ready once an AccessRequest's ttl has ended and its account is gone.
const ReasonExpired = "Expired"

// Credential says how the holder of an AccessRequest acts as its account.
// +kubebuilder:validation:Enum=Token;Impersonation
type Credential string

const (
	// CredentialToken yields a kubeconfig Secret with an expiring token.
	CredentialToken Credential = "Token"
	// CredentialImpersonation yields no token. The hub's own controllers use it.
	CredentialImpersonation Credential = "Impersonation"
)

// AccessRequestSpec asks for rights on a shoot.
// +kubebuilder:validation:XValidation:rule="(has(self.roleRefs) && size(self.roleRefs) > 0) || (has(self.permissions) && size(self.permissions) > 0)",message="ask for something: set roleRefs or permissions"
// +kubebuilder:validation:XValidation:rule="has(self.ttl) == has(oldSelf.ttl) && (!has(self.ttl) || duration(self.ttl) == duration(oldSelf.ttl))",message="ttl cannot change: make a new request"
// +kubebuilder:validation:XValidation:rule="has(self.oidc) == has(oldSelf.oidc)",message="oidc cannot be added or removed: make a new request"
// +kubebuilder:validation:XValidation:rule="!has(self.oidc) || self.credential != 'Impersonation'",message="oidc names people, who cannot be impersonated"
type AccessRequestSpec struct {
	// shootRef names a Shoot in this namespace.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="shootRef cannot change: make a new request"
	ShootRef common.Reference `json:"shootRef"`

	// roleRefs are roles that exist in the shoot.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +optional
	RoleRefs []RoleReference `json:"roleRefs,omitempty"`

	// permissions are rules for which the hub creates roles.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Permissions []Permission `json:"permissions,omitempty"`

	// createNamespaces lists those namespaces of roleRefs and permissions that
	// the hub makes if the shoot lacks them. It never deletes them.
	// +listType=set
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=63
	// +kubebuilder:validation:items:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +optional
	CreateNamespaces []string `json:"createNamespaces,omitempty"`

	// ttl is how long access lasts, from creation. The request then stays, as
	// Expired. Without it, access lasts until the request is deleted.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$`
	// +kubebuilder:validation:XValidation:rule="duration(self) > duration('0s')",message="ttl must be positive, such as 8h"
	// +optional
	TTL *metav1.Duration `json:"ttl,omitempty"`

	// credential is Token for a kubeconfig Secret, or Impersonation for an account alone.
	// +kubebuilder:default=Token
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="credential cannot change: make a new request"
	// +optional
	Credential Credential `json:"credential,omitempty"`

	// oidc gives the rights to people, and not to an account. The kubeconfig then holds no token, and runs kubelogin.
	// +optional
	OIDC *OIDCAccess `json:"oidc,omitempty"`
}

// RoleReference names a role in the shoot.
// +kubebuilder:validation:XValidation:rule="self.kind != 'Role' || has(self.__namespace__)",message="a Role needs its namespace"
type RoleReference struct {
	// kind is ClusterRole or Role.
	// +kubebuilder:validation:Enum=ClusterRole;Role
	Kind string `json:"kind"`

	// name of the role.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[^/%]+$`
	Name string `json:"name"`

	// namespace in which the role is bound. Without it, a ClusterRole is bound everywhere.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +optional
	Namespace string `json:"namespace,omitempty"`
}

// Permission is a set of RBAC rules.
type Permission struct {
	// namespace in which the rules hold. Without it, they hold everywhere.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// rules, as in a Role.
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=128
	Rules []rbacv1.PolicyRule `json:"rules"`
}

// AccessRequestStatus says what was granted.
type AccessRequestStatus struct {
	common.Status `json:",inline"`

	// username of the ServiceAccount, as the shoot's audit log shows it. A request with oidc has none.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Username string `json:"username,omitempty"`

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

	// audit is what the audit stream has been told.
	// +optional
	Audit AccessAudit `json:"audit,omitzero"`
}

// AccessAudit lets a restarted hub go on with the audit stream where the last one stopped.
type AccessAudit struct {
	// records counts the request's records.
	// +optional
	Records int64 `json:"records,omitempty"`

	// since is when the access began. It is absent while there is none.
	// +optional
	Since *metav1.Time `json:"since,omitempty"`

	// digest covers the rights, the requester and the Shoot's labels, as last recorded.
	// +kubebuilder:validation:MaxLength=32
	// +optional
	Digest string `json:"digest,omitempty"`

	// requester is who asked for the present rights.
	// +optional
	Requester common.Requester `json:"requester,omitzero"`
}

// AccessRequest yields an account in a shoot with exactly the rights asked for.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=trellis,shortName=areq
// +kubebuilder:printcolumn:name=Shoot,type=string,JSONPath=`.spec.shootRef.name`
// +kubebuilder:printcolumn:name=Expires,type=string,JSONPath=`.status.expiresAt`
// +kubebuilder:printcolumn:name=Secret,type=string,priority=1,JSONPath=`.status.secretRef.name`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type AccessRequest struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec AccessRequestSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration: 0}
	// +optional
	Status AccessRequestStatus `json:"status,omitzero"`
}

// CommonStatus returns the part of status that all kinds share.
func (in *AccessRequest) CommonStatus() *common.Status { return &in.Status.Status }

// AccessRequestList is a list of AccessRequests.
//
// +kubebuilder:object:root=true
type AccessRequestList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []AccessRequest `json:"items"`
}
