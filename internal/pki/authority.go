package pki

import (
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

const (
	day = 24 * time.Hour

	authorityLifetime = 3650 * day
	// RotationAge is how long an authority signs before the next takes over.
	RotationAge     = 365 * day
	servingLifetime = 90 * day
	spokeLifetime   = 30 * day
	// backdating forgives a clock that is behind.
	backdating = day
	// maxLineage bounds the chain that every handshake carries.
	maxLineage = 32
)

// Keys of the data that holds an authority.
const (
	keyKey     = "ca.key"
	rootKey    = "ca.crt"
	lineageKey = "lineage.crt"
)

// Authority is the gateway's CA. Each signs its successor's key, so whoever
// trusts an earlier one can verify the present one, however long it was away.
type Authority struct {
	key  *ecdsa.PrivateKey
	root *x509.Certificate
	// lineage has one certificate for each authority, newest first, signed by the one before it.
	lineage []*x509.Certificate
}

// NewAuthority returns a CA without a predecessor.
func NewAuthority(now time.Time) (*Authority, error) {
	key, err := NewKey()
	if err != nil {
		return nil, err
	}
	template := authorityTemplate("Trellis gateway CA " + rand.Text()[:8])
	root, err := (&Authority{key: key, root: template}).sign(template, &key.PublicKey, now, authorityLifetime)
	return &Authority{key: key, root: root, lineage: []*x509.Certificate{root}}, err
}

func authorityTemplate(name string) *x509.Certificate {
	return &x509.Certificate{Subject: pkix.Name{CommonName: name}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign}
}

// Successor returns the next authority. This one's key is not needed after that.
func (a *Authority) Successor(now time.Time) (*Authority, error) {
	next, err := NewAuthority(now)
	if err != nil {
		return nil, err
	}
	endorsed, err := a.sign(authorityTemplate(next.root.Subject.CommonName), &next.key.PublicKey, now, authorityLifetime)
	if err != nil {
		return nil, err
	}
	next.lineage = slices.DeleteFunc(append([]*x509.Certificate{endorsed}, a.lineage...), func(c *x509.Certificate) bool { return now.After(c.NotAfter) })
	next.lineage = next.lineage[:min(len(next.lineage), maxLineage)]
	return next, nil
}

func (a *Authority) sign(template *x509.Certificate, key *ecdsa.PublicKey, now time.Time, lifetime time.Duration) (*x509.Certificate, error) {
	template.NotBefore, template.NotAfter = now.Add(-backdating), now.Add(lifetime)
	der, err := x509.CreateCertificate(rand.Reader, template, a.root, key, a.key)
	if err != nil {
		return nil, err
	}
	return x509.ParseCertificate(der)
}

// Root is the self-signed certificate, for clients that want one.
func (a *Authority) Root() *x509.Certificate { return a.root }

// Issued returns when a certificate of this package was made.
func Issued(certificate *x509.Certificate) time.Time { return certificate.NotBefore.Add(backdating) }

// HalfLife returns when a certificate should be replaced.
func HalfLife(certificate *x509.Certificate) time.Time {
	return Issued(certificate).Add(certificate.NotAfter.Sub(Issued(certificate)) / 2)
}

// Serving returns a new key and chain for the gateway at a host.
func (a *Authority) Serving(host string, now time.Time) (*tls.Certificate, error) {
	key, err := NewKey()
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Trellis gateway"}, KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	if ip := net.ParseIP(host); ip != nil {
		template.IPAddresses = []net.IP{ip}
	} else {
		template.DNSNames = []string{host}
	}
	leaf, err := a.sign(template, &key.PublicKey, now, servingLifetime)
	if err != nil {
		return nil, err
	}
	serving := &tls.Certificate{PrivateKey: key, Leaf: leaf, Certificate: [][]byte{leaf.Raw}}
	for _, ancestor := range a.lineage {
		serving.Certificate = append(serving.Certificate, ancestor.Raw)
	}
	return serving, nil
}

func spokeURI(shoot types.NamespacedName) *url.URL {
	return &url.URL{Scheme: "trellis", Host: "shoot", Path: "/" + shoot.String()}
}

// Certify returns a client certificate for one Shoot's spoke.
func (a *Authority) Certify(request Request, shoot types.NamespacedName, now time.Time) (*x509.Certificate, error) {
	return a.sign(&x509.Certificate{
		Subject: pkix.Name{CommonName: shoot.Name, OrganizationalUnit: []string{shoot.Namespace}}, URIs: []*url.URL{spokeURI(shoot)},
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}, request.key, now, spokeLifetime)
}

// IsFor reports whether a spoke's certificate names a Shoot.
func IsFor(certificate *x509.Certificate, shoot types.NamespacedName) bool {
	return len(certificate.URIs) == 1 && certificate.URIs[0].String() == spokeURI(shoot).String()
}

// VerifySpoke checks that this authority or a predecessor made a spoke's certificate, and that it is in date.
func (a *Authority) VerifySpoke(certificate *x509.Certificate, now time.Time) error {
	_, err := certificate.Verify(x509.VerifyOptions{Roots: pool(a.lineage...), CurrentTime: now, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}})
	return err
}

// ErrOtherAuthority means that a server's chain does not lead to the pinned CA.
var ErrOtherAuthority = errors.New("its certificate does not come from the pinned CA")

// VerifyGateway checks a server's chain against a pinned CA, and returns the pin of the CA that signs now.
// The host name is not checked: that CA certifies no other server.
func VerifyGateway(chain []*x509.Certificate, pin string, now time.Time) (string, error) {
	anchor := slices.IndexFunc(chain, func(c *x509.Certificate) bool { return c.IsCA && Pin(c) == pin })
	if anchor < 1 {
		return "", ErrOtherAuthority
	}
	verified, err := chain[0].Verify(x509.VerifyOptions{Roots: pool(chain[anchor]), Intermediates: pool(chain[1:anchor]...), CurrentTime: now})
	if err != nil {
		return "", err
	}
	return Pin(verified[0][1]), nil
}

func pool(certificates ...*x509.Certificate) *x509.CertPool {
	all := x509.NewCertPool()
	for _, certificate := range certificates {
		all.AddCert(certificate)
	}
	return all
}

// Encode returns the data of a Secret.
func (a *Authority) Encode() (map[string][]byte, error) {
	key, err := keyutil.MarshalPrivateKeyToPEM(a.key)
	return map[string][]byte{keyKey: key, rootKey: EncodeCertificates(a.root), lineageKey: EncodeCertificates(a.lineage...)}, err
}

// DecodeAuthority reads what Encode returned.
func DecodeAuthority(data map[string][]byte) (*Authority, error) {
	key, err := ParseKey(data[keyKey])
	if err != nil {
		return nil, fmt.Errorf("key %s: %w", keyKey, err)
	}
	chains := map[string][]*x509.Certificate{}
	for _, name := range []string{rootKey, lineageKey} {
		if chains[name], err = cert.ParseCertsPEM(data[name]); err != nil {
			return nil, fmt.Errorf("key %s: %w", name, err)
		}
		if first := chains[name][0]; !first.IsCA || !key.PublicKey.Equal(first.PublicKey) {
			return nil, fmt.Errorf("key %s: it does not start with a CA certificate for %s", name, keyKey)
		}
	}
	return &Authority{key: key, root: chains[rootKey][0], lineage: chains[lineageKey]}, nil
}
