package clusteraccess

import (
	"context"
	"fmt"
	"net/http"
	"reflect"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

const (
	// The hub renews a token with at least five minutes to spare.
	rereadAfter = time.Minute
	// Requests to the shoot wait for a read, so a platform that hangs must not hold them for long.
	readTimeout = 5 * time.Second
)

// secretToken follows the token in an AccessRequest's Secret.
type secretToken struct {
	platform client.Reader
	secret   types.NamespacedName

	mu            sync.Mutex
	token         string
	readAt        time.Time
	first, latest clientcmdapi.Cluster
	// requestVersion is the AccessRequest's, which changes with each renewal.
	requestVersion string
}

// config reads the Secret for the first time.
func (s *secretToken) config(ctx context.Context) (*rest.Config, error) {
	if err := s.read(ctx); err != nil {
		return nil, err
	}
	config, err := clientcmd.NewDefaultClientConfig(clientcmdapi.Config{}, &clientcmd.ConfigOverrides{ClusterInfo: s.first}).ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("kubeconfig in Secret %s: %w", s.secret, err)
	}
	config.QPS = -1
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return &authorizer{tokens: s, next: next} })
	return config, nil
}

// read takes only a server and a token, so that the Secret cannot name a file or a program.
func (s *secretToken) read(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	secret := &corev1.Secret{}
	if err := s.platform.Get(ctx, s.secret, secret); err != nil {
		return fmt.Errorf("reading Secret %s: %w", s.secret, err)
	}
	stored, err := clientcmd.Load(secret.Data[fleet.KubeconfigKey])
	if err != nil {
		// The library's error may quote the token.
		return fmt.Errorf("the key %s of Secret %s is not a kubeconfig", fleet.KubeconfigKey, s.secret)
	}
	current := stored.Contexts[stored.CurrentContext]
	if current == nil || stored.Clusters[current.Cluster] == nil || stored.AuthInfos[current.AuthInfo] == nil {
		return fmt.Errorf("kubeconfig in Secret %s: its current context is incomplete", s.secret)
	}
	cluster := stored.Clusters[current.Cluster]
	s.latest = clientcmdapi.Cluster{
		Server:                   cluster.Server,
		TLSServerName:            cluster.TLSServerName,
		CertificateAuthorityData: cluster.CertificateAuthorityData,
		InsecureSkipTLSVerify:    cluster.InsecureSkipTLSVerify,
		ProxyURL:                 cluster.ProxyURL,
	}
	if s.readAt.IsZero() {
		s.first = s.latest
	}
	// One server's token is never sent to another.
	if s.readAt = time.Now(); reflect.DeepEqual(s.first, s.latest) {
		s.token = stored.AuthInfos[current.AuthInfo].Token
	}
	return nil
}

// current returns the token, reading it again if it is old or is the one that the shoot refused.
func (s *secretToken) current(ctx context.Context, refused string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.token == refused || time.Since(s.readAt) > rereadAfter {
		// While the platform is down, the token in hand may well still work.
		if s.read(ctx) != nil {
			s.readAt = time.Now()
		}
	}
	return s.token
}

// moved reports whether the Secret now names another endpoint.
func (s *secretToken) moved(ctx context.Context, requestVersion string) bool {
	s.current(ctx, "")
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.requestVersion != requestVersion && s.read(ctx) == nil {
		s.requestVersion = requestVersion
	}
	return !reflect.DeepEqual(s.first, s.latest)
}

type authorizer struct {
	tokens *secretToken
	next   http.RoundTripper
}

// RoundTrip sends a refused request once more if there is a newer token.
// That includes 403: a deleted account has no rights at once, but is still recognised for some seconds.
func (a *authorizer) RoundTrip(request *http.Request) (*http.Response, error) {
	token := a.tokens.current(request.Context(), "")
	response, err := a.next.RoundTrip(bearing(request, token))
	if err != nil || response.StatusCode != http.StatusUnauthorized && response.StatusCode != http.StatusForbidden {
		return response, err
	}
	renewed := a.tokens.current(request.Context(), token)
	if renewed == token || request.Body != nil && request.GetBody == nil {
		return response, nil
	}
	_ = response.Body.Close()
	again := bearing(request, renewed)
	if request.GetBody != nil {
		if again.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	return a.next.RoundTrip(again)
}

func bearing(request *http.Request, token string) *http.Request {
	request = utilnet.CloneRequest(request)
	request.Header.Set("Authorization", "Bearer "+token)
	return request
}
