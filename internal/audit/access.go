package audit

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

// CredentialOIDC stands for a request whose rights are for people.
const CredentialOIDC fleet.Credential = "OIDC"

// Access is who holds which rights.
type Access struct {
	// ID is the same in all records of one request, also after a restore.
	ID             string                `json:"id"`
	Credential     fleet.Credential      `json:"credential"`
	Account        string                `json:"account,omitempty"`
	Users          []string              `json:"users,omitempty"`
	Groups         []string              `json:"groups,omitempty"`
	Claim          string                `json:"claim,omitempty"`
	Controller     string                `json:"controller,omitempty"`
	RoleRefs       []fleet.RoleReference `json:"roleRefs,omitempty"`
	Permissions    []fleet.Permission    `json:"permissions,omitempty"`
	TokenExpiresAt *metav1.Time          `json:"tokenExpiresAt,omitempty"`
}

// AccessOf describes what a request gives to the account of that name, or to its people.
func AccessOf(request *fleet.AccessRequest, account string) *Access {
	access := &Access{
		ID:         cmp.Or(request.Annotations[fleet.AnnotationAccountID], string(request.UID)),
		Credential: request.Spec.Credential, Account: account,
		Claim: request.Annotations[fleet.AnnotationAccessClaim], Controller: request.Labels[fleet.LabelController],
		RoleRefs: request.Spec.RoleRefs, Permissions: request.Spec.Permissions, TokenExpiresAt: request.Status.TokenExpiresAt,
	}
	if oidc := request.Spec.OIDC; oidc != nil {
		access.Credential, access.Account, access.Users, access.Groups = CredentialOIDC, "", oidc.Users, oidc.Groups
	}
	return access
}
