package kubeconfig

import (
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/util/cert"
)

// The parts of a credential that end.
const (
	PartToken       = "token"
	PartCertificate = "client certificate"
	PartAuthority   = "CA certificate"
)

// Credential is what authenticates a client and its server. Certificates are in PEM.
type Credential struct {
	Token                  string
	Certificate, Authority []byte
}

// Lifetime is when one part of a credential is valid. It holds nothing secret.
type Lifetime struct {
	Part string
	// Start is zero if the credential does not tell.
	Start, End time.Time
}

// CredentialOf returns what a stored kubeconfig holds inline. Unlike Parse, it refuses no field.
func CredentialOf(data []byte) (Credential, error) {
	cluster, user, err := currentEntries(data)
	if err != nil {
		return Credential{}, err
	}
	return Credential{Token: user.Token, Certificate: user.ClientCertificateData, Authority: cluster.CertificateAuthorityData}, nil
}

// Lifetimes returns those of the parts that say when they end.
func (c Credential) Lifetimes() (lifetimes []Lifetime) {
	if token, ends := tokenLifetime(c.Token); ends {
		lifetimes = append(lifetimes, token)
	}
	byEnd := func(a, b *x509.Certificate) int { return a.NotAfter.Compare(b.NotAfter) }
	if chain, err := cert.ParseCertsPEM(c.Certificate); err == nil {
		first := slices.MinFunc(chain, byEnd)
		lifetimes = append(lifetimes, Lifetime{PartCertificate, first.NotBefore, first.NotAfter})
	}
	// After a rotation, a bundle keeps the CA that is on its way out.
	if bundle, err := cert.ParseCertsPEM(c.Authority); err == nil {
		last := slices.MaxFunc(bundle, byEnd)
		lifetimes = append(lifetimes, Lifetime{PartAuthority, last.NotBefore, last.NotAfter})
	}
	return lifetimes
}

// tokenLifetime reads a JWT's claims, and leaves its signature to the server.
func tokenLifetime(token string) (_ Lifetime, ends bool) {
	segments := strings.Split(strings.TrimSpace(token), ".")
	if len(segments) != 3 {
		return Lifetime{}, false
	}
	var claims struct {
		IssuedAt float64 `json:"iat"`
		Expires  float64 `json:"exp"`
	}
	const year9999 = 253402300799
	payload, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(segments[1], "="))
	if err != nil || json.Unmarshal(payload, &claims) != nil || claims.Expires <= 0 || claims.Expires > year9999 {
		return Lifetime{}, false
	}
	lifetime := Lifetime{Part: PartToken, End: time.Unix(int64(claims.Expires), 0)}
	if claims.IssuedAt > 0 && claims.IssuedAt <= claims.Expires {
		lifetime.Start = time.Unix(int64(claims.IssuedAt), 0)
	}
	return lifetime, true
}
