package harness

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/trellis-hub/trellis/internal/pki"
)

// OIDCClientID is the audience of an Issuer's tokens.
const OIDCClientID = "kubelogin"

// Issuer is as much of an OIDC provider as an API server needs.
type Issuer struct {
	URL string
	// Flags make an API server trust it, with the prefix "sso:" for users and groups.
	Flags []string

	key *rsa.PrivateKey
}

// NewIssuer serves until the test ends.
func NewIssuer(t testing.TB) *Issuer {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	Check(t, err)
	issuer, mux := &Issuer{key: key}, http.NewServeMux()
	mux.HandleFunc("/.well-known/openid-configuration", func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, `{"issuer": "https://%s", "jwks_uri": "https://%[1]s/keys"}`, r.Host)
	})
	mux.HandleFunc("/keys", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `{"keys": [{"kty": "RSA", "alg": "RS256", "use": "sig", "e": "AQAB", "n": %q}]}`, base64.RawURLEncoding.EncodeToString(key.N.Bytes()))
	})
	server := httptest.NewTLSServer(mux)
	t.Cleanup(server.Close)
	issuer.URL = server.URL
	issuer.Flags = []string{
		"--oidc-issuer-url=" + server.URL, "--oidc-client-id=" + OIDCClientID, "--oidc-ca-file=" + WriteFile(t, "ca.crt", string(pki.EncodeCertificates(server.Certificate()))),
		"--oidc-username-prefix=sso:", "--oidc-groups-claim=groups", "--oidc-groups-prefix=sso:",
	}
	return issuer
}

// Token returns an ID token for an hour.
func (i *Issuer) Token(t testing.TB, user string, groups ...string) string {
	t.Helper()
	claims, err := json.Marshal(struct {
		Issuer   string   `json:"iss"`
		Audience string   `json:"aud"`
		Subject  string   `json:"sub"`
		Groups   []string `json:"groups,omitempty"`
		Expiry   int64    `json:"exp"`
	}{i.URL, OIDCClientID, user, groups, time.Now().Add(time.Hour).Unix()})
	Check(t, err)
	encode := base64.RawURLEncoding.EncodeToString
	signed := encode([]byte(`{"alg":"RS256"}`)) + "." + encode(claims)
	digest := sha256.Sum256([]byte(signed))
	signature, err := rsa.SignPKCS1v15(nil, i.key, crypto.SHA256, digest[:])
	Check(t, err)
	return signed + "." + encode(signature)
}
