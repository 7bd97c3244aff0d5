package peers

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
)

// +kubebuilder:rbac:roleName=platform,groups="",namespace=trellis-system,resources=secrets,verbs=get;create

// secretKey names the Secret by which replicas know each other. To delete it is to rotate it.
var secretKey = types.NamespacedName{Namespace: common.HubNamespace, Name: "trellis-peer-key"}

const (
	seedKey      = "seed"
	minSeedBytes = 16
	keyLifetime  = 5 * time.Second
)

var errStranger = errors.New("the other end does not have the replicas' key")

// sharedKey is read when a connection is made, so a hub with one replica never has it.
type sharedKey struct {
	client client.Client

	mu     sync.Mutex
	config *tls.Config
	err    error
	readAt time.Time
}

func (k *sharedKey) current(ctx context.Context) (*tls.Config, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if time.Since(k.readAt) > keyLifetime {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), dialTimeout)
		defer cancel()
		if config, err := k.read(ctx); err == nil {
			k.config, k.err = config, nil
		} else if k.config == nil {
			k.err = fmt.Errorf("the replicas' key in Secret %s: %w", secretKey, err)
		}
		k.readAt = time.Now()
	}
	return k.config, k.err
}

func (k *sharedKey) read(ctx context.Context) (*tls.Config, error) {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: secretKey.Namespace, Name: secretKey.Name}}
	err := k.client.Get(ctx, secretKey, secret)
	if apierrors.IsNotFound(err) {
		secret.Data = map[string][]byte{seedKey: []byte(rand.Text())}
		if err = k.client.Create(ctx, secret); apierrors.IsAlreadyExists(err) {
			err = k.client.Get(ctx, secretKey, secret)
		}
	}
	if err != nil {
		return nil, err
	}
	if len(secret.Data[seedKey]) < minSeedBytes {
		return nil, errors.New("it is damaged; delete it")
	}
	return mutualTLS(sha256.Sum256(secret.Data[seedKey]))
}

// mutualTLS is for both ends, each of which accepts only its own key.
func mutualTLS(seed [ed25519.SeedSize]byte) (*tls.Config, error) {
	key := ed25519.NewKeyFromSeed(seed[:])
	public, _ := key.Public().(ed25519.PublicKey)
	certificate, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, public, key)
	return &tls.Config{
		MinVersion: tls.VersionTLS13, Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}},
		// The key is checked below, in place of a chain.
		ClientAuth: tls.RequireAnyClientCert, InsecureSkipVerify: true, SessionTicketsDisabled: true,
		VerifyConnection: func(connection tls.ConnectionState) error {
			if len(connection.PeerCertificates) == 0 || !public.Equal(connection.PeerCertificates[0].PublicKey) {
				return errStranger
			}
			return nil
		},
	}, err
}

func (k *sharedKey) serverConfig() *tls.Config {
	return &tls.Config{MinVersion: tls.VersionTLS13, GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		return k.current(hello.Context())
	}}
}

func (k *sharedKey) dial(ctx context.Context, network, address string) (net.Conn, error) {
	config, err := k.current(ctx)
	if err != nil {
		return nil, err
	}
	return (&tls.Dialer{NetDialer: &net.Dialer{Timeout: dialTimeout}, Config: config}).DialContext(ctx, network, address)
}
