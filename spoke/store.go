package spoke

import (
	"context"
	"crypto/ecdsa"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/keyutil"

	"github.com/trellis-hub/trellis/internal/pki"
)

// secretType carries the version of the Secret's format.
const secretType corev1.SecretType = "trellis.dev/spoke-v1"

// Keys of the Secret, beside tls.crt and tls.key.
const (
	gatewayKey  = "gateway"
	pinKey      = "ca-pin"
	shootKey    = "shoot"
	tokenKey    = "join-token-hash"
	joiningKey  = "joining.key"
	joiningHash = "joining-token-hash"
	renewingKey = "renewing.key"
	earlierKey  = "earlier.key"
	earlierCert = "earlier.crt"
)

// membership is a spoke's place in a fleet.
type membership struct {
	gateway, pin string
	shoot        types.NamespacedName
	// tokenHash is that of the token that it came from.
	tokenHash string
	// certificate is nil before the join.
	certificate *tls.Certificate
}

// state is what the Secret holds.
type state struct {
	membership
	// A new key is stored before the gateway hears of it, so that a join or renewal whose answer is lost can be repeated.
	joining, renewing *ecdsa.PrivateKey
	// joiningHash is that of the token for which joining was made.
	joiningHash string
	// earlier is from before the last renewal. A platform that was restored from a backup may know only its key.
	earlier *tls.Certificate
}

// store reads and writes the Secret. Writes fail if another process has written since the last read.
type store struct {
	core   corev1client.CoreV1Interface
	key    types.NamespacedName
	secret *corev1.Secret
}

func newStore(cluster *rest.Config, key types.NamespacedName) (*store, error) {
	cluster = direct(cluster)
	cluster.Timeout = requestTimeout
	core, err := corev1client.NewForConfig(cluster)
	return &store{core: core, key: key}, err
}

// direct keeps HTTPS_PROXY, which is meant for the gateway, from applying to the API server.
func direct(cluster *rest.Config) *rest.Config {
	cluster = rest.CopyConfig(cluster)
	if cluster.Proxy == nil {
		cluster.Proxy = func(*http.Request) (*url.URL, error) { return nil, nil }
	}
	return cluster
}

func (s *store) load(ctx context.Context) (state, error) {
	secret, err := s.core.Secrets(s.key.Namespace).Get(ctx, s.key.Name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		s.secret = &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: s.key.Namespace, Name: s.key.Name}, Type: secretType}
		return state{}, nil
	case err != nil:
		return state{}, fmt.Errorf("reading Secret %s: %w", s.key, err)
	case secret.Type != secretType:
		return state{}, fatal{fmt.Errorf("the Secret %s has type %s, not %s: it belongs to something else, so choose another name", s.key, secret.Type, secretType)}
	}
	s.secret = secret
	stored, err := decode(secret.Data)
	if err != nil {
		return state{}, fatal{fmt.Errorf("the Secret %s is damaged: %w; restore it, or delete it and use `trellis join-token --rejoin`", s.key, err)}
	}
	return stored, nil
}

func decode(data map[string][]byte) (state, error) {
	s := state{joiningHash: string(data[joiningHash])}
	for name, key := range map[string]**ecdsa.PrivateKey{joiningKey: &s.joining, renewingKey: &s.renewing} {
		var err error
		if *key, err = pki.ParseKey(data[name]); err != nil && len(data[name]) > 0 {
			return state{}, fmt.Errorf("key %s: %w", name, err)
		}
	}
	if len(data[corev1.TLSCertKey]) == 0 && len(data[corev1.TLSPrivateKeyKey]) == 0 {
		return s, nil
	}
	certificate, err := tls.X509KeyPair(data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey])
	if err != nil {
		return state{}, err
	}
	// The spoke works without this one, so damage to it stops nothing.
	if earlier, err := tls.X509KeyPair(data[earlierCert], data[earlierKey]); err == nil {
		s.earlier = &earlier
	}
	shoot, _ := cache.ParseObjectName(string(data[shootKey]))
	s.membership = membership{
		gateway: string(data[gatewayKey]), pin: string(data[pinKey]), shoot: shoot.AsNamespacedName(), tokenHash: string(data[tokenKey]), certificate: &certificate,
	}
	if s.gateway == "" || s.pin == "" || shoot.Namespace == "" {
		return state{}, fmt.Errorf("it lacks %s, %s or %s", gatewayKey, pinKey, shootKey)
	}
	return s, nil
}

func encode(s state) (map[string][]byte, error) {
	data := map[string][]byte{}
	var joiningErr, renewingErr, keyErr, earlierErr error
	if s.joining != nil {
		data[joiningHash] = []byte(s.joiningHash)
		data[joiningKey], joiningErr = keyutil.MarshalPrivateKeyToPEM(s.joining)
	}
	if s.renewing != nil {
		data[renewingKey], renewingErr = keyutil.MarshalPrivateKeyToPEM(s.renewing)
	}
	if s.certificate != nil {
		data[gatewayKey], data[pinKey], data[shootKey], data[tokenKey] = []byte(s.gateway), []byte(s.pin), []byte(s.shoot.String()), []byte(s.tokenHash)
		data[corev1.TLSCertKey] = pki.EncodeCertificates(s.certificate.Leaf)
		data[corev1.TLSPrivateKeyKey], keyErr = keyutil.MarshalPrivateKeyToPEM(s.certificate.PrivateKey)
	}
	if s.earlier != nil {
		data[earlierCert] = pki.EncodeCertificates(s.earlier.Leaf)
		data[earlierKey], earlierErr = keyutil.MarshalPrivateKeyToPEM(s.earlier.PrivateKey)
	}
	return data, errors.Join(joiningErr, renewingErr, keyErr, earlierErr)
}

func (s *store) save(ctx context.Context, wanted state) error {
	data, err := encode(wanted)
	if err != nil || maps.EqualFunc(data, s.secret.Data, slices.Equal) {
		return err
	}
	secret := s.secret.DeepCopy()
	secret.Data = data
	if secret.ResourceVersion == "" {
		secret, err = s.create(ctx, secret)
	} else {
		secret, err = s.core.Secrets(s.key.Namespace).Update(ctx, secret, metav1.UpdateOptions{})
	}
	if err != nil {
		return fmt.Errorf("writing Secret %s: %w", s.key, err)
	}
	s.secret = secret
	return nil
}

func (s *store) create(ctx context.Context, secret *corev1.Secret) (*corev1.Secret, error) {
	created, err := s.core.Secrets(s.key.Namespace).Create(ctx, secret, metav1.CreateOptions{})
	if !apierrors.IsNotFound(err) {
		return created, err
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.key.Namespace}}
	if _, err := s.core.Namespaces().Create(ctx, namespace, metav1.CreateOptions{}); err != nil && !apierrors.IsAlreadyExists(err) {
		return nil, err
	}
	return s.core.Secrets(s.key.Namespace).Create(ctx, secret, metav1.CreateOptions{})
}
