package spoke

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ecdsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/trellis-hub/trellis/internal/pki"
	"github.com/trellis-hub/trellis/internal/tunnel"
)

const requestTimeout = 30 * time.Second

// caller makes requests of the gateway as one membership.
type caller struct {
	membership
	client *http.Client
	// signer is the pin of the CA that the gateway has shown to be its latest.
	signer atomic.Pointer[string]
}

func (a *agent) newCaller(m membership) (*caller, error) {
	c := &caller{membership: m}
	c.gateway = cmp.Or(a.gatewayURL, m.gateway)
	dialer := &net.Dialer{Timeout: requestTimeout}
	transport := &http.Transport{
		Proxy: a.proxy, DialContext: dialer.DialContext, DisableKeepAlives: true,
		TLSClientConfig: &tls.Config{
			MinVersion: tls.VersionTLS13,
			// The chain is checked below, against the pin and not the system's CAs.
			InsecureSkipVerify: true,
			VerifyConnection: func(connection tls.ConnectionState) error {
				signer, err := pki.VerifyGateway(connection.PeerCertificates, m.pin, a.now())
				c.signer.Store(&signer)
				return err
			},
		},
	}
	if m.certificate != nil {
		transport.TLSClientConfig.Certificates = []tls.Certificate{*m.certificate}
	}
	request, err := http.NewRequest(http.MethodGet, c.gateway, http.NoBody)
	if err != nil {
		return nil, fatal{fmt.Errorf("the gateway's URL: %w", err)}
	}
	if proxy, err := a.proxy(request); err == nil && proxy != nil && proxy.Scheme == "https" {
		// This is used for the first hop alone, which has an ordinary certificate.
		transport.DialTLSContext = (&tls.Dialer{NetDialer: dialer}).DialContext
	}
	c.client = &http.Client{Transport: transport, Timeout: requestTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return c, nil
}

// apply asks for a certificate for a key.
func (c *caller) apply(ctx context.Context, key *ecdsa.PrivateKey, secret string) (*tls.Certificate, error) {
	proof, err := pki.NewRequest(key)
	if err != nil {
		return nil, err
	}
	body, err := json.Marshal(tunnel.Application{Secret: secret, Request: proof})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, tunnel.RouteCertificate.URL(c.gateway, c.shoot), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := c.client.Do(request)
	if err != nil {
		return nil, c.explain(err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, tunnel.RefusalIn(response)
	}
	var grant tunnel.Grant
	if err := json.NewDecoder(io.LimitReader(response.Body, tunnel.MaxMessageBytes)).Decode(&grant); err != nil {
		return nil, fmt.Errorf("reading the gateway's answer: %w", err)
	}
	leaf, err := x509.ParseCertificate(grant.Certificate)
	if err != nil || !key.PublicKey.Equal(leaf.PublicKey) {
		return nil, errors.New("the gateway's answer is no certificate for the spoke's key")
	}
	return &tls.Certificate{Certificate: [][]byte{leaf.Raw}, Leaf: leaf, PrivateKey: key}, nil
}

func (c *caller) dial(ctx context.Context) (*tunnel.Exit, error) {
	exit, err := tunnel.Dial(ctx, c.client, tunnel.RouteTunnel.URL(c.gateway, c.shoot))
	return exit, c.explain(err)
}

func (c *caller) explain(err error) error {
	if errors.Is(err, pki.ErrOtherAuthority) {
		return fmt.Errorf("%s is not the gateway that the join token was made for: %w; the token is another hub's, something on the way ends TLS, or the hub has lost its CA", c.gateway, pki.ErrOtherAuthority)
	}
	return err
}
