package metrics

import (
	"io"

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

// AuditLog counts the failures of an audit log. Nil stays nil.
func AuditLog(out io.Writer) io.Writer {
	if out == nil {
		return nil
	}
	return auditLog{out}
}

type auditLog struct{ out io.Writer }

func (a auditLog) Write(line []byte) (int, error) {
	written, err := a.out.Write(line)
	if err != nil {
		auditFailures.Inc()
	}
	return written, err
}
