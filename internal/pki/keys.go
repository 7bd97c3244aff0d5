// Package pki makes and checks the certificates of the gateway and its spokes.
package pki

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"

	"k8s.io/client-go/util/keyutil"
)

// NewKey returns a P-256 key.
func NewKey() (*ecdsa.PrivateKey, error) { return ecdsa.GenerateKey(elliptic.P256(), rand.Reader) }

// ParseKey reads a key in PEM.
func ParseKey(data []byte) (*ecdsa.PrivateKey, error) {
	parsed, err := keyutil.ParsePrivateKeyPEM(data)
	if err != nil {
		return nil, err
	}
	key, ok := parsed.(*ecdsa.PrivateKey)
	if !ok {
		return nil, errors.New("it is not an ECDSA key")
	}
	return key, nil
}

// EncodeCertificates returns certificates in PEM.
func EncodeCertificates(certificates ...*x509.Certificate) []byte {
	var data []byte
	for _, certificate := range certificates {
		data = append(data, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw})...)
	}
	return data
}

// Hash names some bytes, such as a public key or a secret, without giving them away.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return "sha256:" + hex.EncodeToString(sum[:])
}

// Pin is the hash of a certificate's public key. It stays the same when the key is certified again.
func Pin(certificate *x509.Certificate) string { return Hash(certificate.RawSubjectPublicKeyInfo) }

// NewRequest returns a certificate request, in DER, which proves that its sender holds the key.
func NewRequest(key *ecdsa.PrivateKey) ([]byte, error) {
	return x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{}, key)
}

// Request is a key whose holder has asked for a certificate. Nothing else of the request is believed.
type Request struct {
	Pin string
	key *ecdsa.PublicKey
}

// ParseRequest checks what NewRequest made.
func ParseRequest(der []byte) (Request, error) {
	request, err := x509.ParseCertificateRequest(der)
	if err != nil {
		return Request{}, fmt.Errorf("the certificate request is unreadable: %w", err)
	}
	key, ok := request.PublicKey.(*ecdsa.PublicKey)
	if !ok || key.Curve != elliptic.P256() {
		return Request{}, errors.New("the certificate request is not for an ECDSA P-256 key")
	}
	if err := request.CheckSignature(); err != nil {
		return Request{}, fmt.Errorf("the certificate request is not signed by its key: %w", err)
	}
	encoded, err := x509.MarshalPKIXPublicKey(key)
	return Request{Pin: Hash(encoded), key: key}, err
}
