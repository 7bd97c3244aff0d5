package metrics

import (
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

const credentialOIDC = "OIDC"

// Credential tells people and programs from the hub's own controllers, which impersonate.
var Credential = Closed("credential", fleet.CredentialToken, credentialOIDC, fleet.CredentialImpersonation)

// CredentialOf returns a request's value of Credential.
func CredentialOf(request *fleet.AccessRequest) string {
	if request.Spec.OIDC != nil {
		return credentialOIDC
	}
	return string(request.Spec.Credential)
}
