package spoke

import (
	"context"
	"crypto/ecdsa"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/go-logr/logr/funcr"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/crds"
	"github.com/trellis-hub/trellis/internal/gateway"
	"github.com/trellis-hub/trellis/internal/join"
	"github.com/trellis-hub/trellis/internal/names"
	"github.com/trellis-hub/trellis/internal/ownership"
	"github.com/trellis-hub/trellis/internal/registry"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
	"github.com/trellis-hub/trellis/internal/scheme"
	"github.com/trellis-hub/trellis/internal/tunnel"
)

// One API server is both the platform and every spoke's cluster. The tests share the CA's Secret, so they run in turn.
var (
	servers *clusters.Set
	admin   client.Client
)

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	os.Exit(sandboxtest.Main(m, sandboxtest.Options{SkipOnboarding: true, SkipControllers: true}, &servers, func(ctx context.Context, set *clusters.Set) (err error) {
		if admin, err = client.New(set.Platform.Config(), client.Options{Scheme: scheme.New()}); err != nil {
			return err
		}
		if err := admin.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: common.HubNamespace}}); err != nil {
			return err
		}
		return crds.Platform.Apply(ctx, admin, nil)
	}))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("error %v, want one with %q", err, text)
	}
}

// world is a gateway with a CA of its own, and the clock that it shares with its spokes.
type world struct {
	*testing.T
	gateway     *gateway.Gateway
	address     string
	stopGateway func()
	ahead       atomic.Int64
}

func newWorld(t *testing.T) *world {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	check(t, err)
	check(t, listener.Close())
	check(t, client.IgnoreNotFound(admin.Delete(t.Context(), named(&corev1.Secret{}, gateway.AuthorityKey))))
	w := &world{T: t, address: listener.Addr().String()}
	w.startGateway()
	return w
}

func named[T client.Object](object T, key types.NamespacedName) T {
	object.SetNamespace(key.Namespace)
	object.SetName(key.Name)
	return object
}

func (w *world) now() time.Time { return time.Now().Add(time.Duration(w.ahead.Load())) }

func (w *world) startGateway() {
	ctx, cancel := context.WithCancel(w.Context())
	platform, err := cluster.New(servers.Platform.Config(), func(o *cluster.Options) { o.Scheme = scheme.New() })
	check(w.T, err)
	leader := &ownership.Sole{}
	leader.Set(true)
	g, err := gateway.New(ctx, gateway.Options{Addr: w.address, URL: "https://" + w.address, Platform: platform, Ownership: leader, Logger: logr.Discard(), Now: w.now})
	check(w.T, err)
	var running sync.WaitGroup
	for _, start := range []func(context.Context) error{platform.Start, g.Start} {
		running.Go(func() {
			if err := start(ctx); err != nil {
				w.Error(err)
			}
		})
		platform.GetCache().WaitForCacheSync(ctx)
	}
	w.gateway, w.stopGateway = g, func() { cancel(); running.Wait() }
	w.Cleanup(w.stopGateway)
}

func (w *world) key(name string) types.NamespacedName {
	return types.NamespacedName{Namespace: metav1.NamespaceDefault, Name: names.Join(name, w.Name())}
}

func (w *world) notice() join.Notice {
	notice, err := join.ReadNotice(w.Context(), admin)
	check(w.T, err)
	return notice
}

func (w *world) invite(name string, rejoin bool) join.Token {
	_, token, err := join.Issue(w.Context(), admin, w.notice(), join.Request{Shoot: w.key(name), Expires: w.now().Add(time.Hour), Rejoin: rejoin})
	check(w.T, err)
	return token
}

func (w *world) shoot(name string) *fleet.Shoot {
	shoot := &fleet.Shoot{}
	check(w.T, admin.Get(w.Context(), w.key(name), shoot))
	return shoot
}

// config is for a spoke that keeps its key under the given name.
func (w *world) config(secret string, token *join.Token) Config {
	config := Config{Cluster: servers.Platform.Config(), Namespace: metav1.NamespaceDefault, SecretName: w.key(secret).Name}
	if token != nil {
		config.JoinToken = token.Encode()
	}
	return config
}

// agent returns a spoke that the test moves step by step.
func (w *world) agent(secret string, token *join.Token) *agent {
	a, err := newAgent(w.config(secret, token), w.now)
	check(w.T, err)
	check(w.T, a.recall(w.Context()))
	return a
}

type running struct {
	stop  func()
	ended chan error

	mu  sync.Mutex
	log strings.Builder
}

func (w *world) run(config Config) *running {
	ctx, cancel := context.WithCancel(w.Context())
	r := &running{ended: make(chan error, 1)}
	config.Logger = funcr.New(func(_, line string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.log.WriteString(line + "\n")
	}, funcr.Options{})
	var group sync.WaitGroup
	group.Go(func() { r.ended <- run(ctx, config, w.now) })
	r.stop = func() { cancel(); group.Wait() }
	w.Cleanup(r.stop)
	return r
}

func (w *world) awaitLog(r *running, text string) {
	w.Helper()
	sandboxtest.Eventually(w, func() error {
		r.mu.Lock()
		defer r.mu.Unlock()
		if !strings.Contains(r.log.String(), text) {
			return fmt.Errorf("%q is not in the spoke's log:\n%s", text, &r.log)
		}
		return nil
	})
}

// join starts a spoke for a new Shoot, and waits for its tunnel.
func (w *world) join(name string) *running {
	token := w.invite(name, false)
	r := w.run(w.config(name, &token))
	w.awaitTunnel(name)
	return r
}

func (w *world) awaitTunnel(name string) (endpoint registry.Endpoint) {
	w.Helper()
	sandboxtest.Eventually(w, func() error {
		found, outcome := w.gateway.Endpoint(w.Context(), w.shoot(name))
		if !outcome.IsDone() {
			return fmt.Errorf("%s: %s", outcome.Reason, outcome.Message)
		}
		endpoint = found
		_, err := w.asHub(endpoint)
		return err
	})
	return endpoint
}

// asHub returns whom the API server takes the hub for.
func (w *world) asHub(endpoint registry.Endpoint) (string, error) {
	transport := &http.Transport{DialContext: endpoint.Config.Dial, Protocols: new(http.Protocols)}
	transport.Protocols.SetUnencryptedHTTP2(true)
	defer transport.CloseIdleConnections()
	return whoAmI(w.Context(), &rest.Config{Host: endpoint.Config.Host, Transport: transport})
}

func whoAmI(ctx context.Context, config *rest.Config) (string, error) {
	c, err := client.New(config, client.Options{Mapper: admin.RESTMapper()})
	if err != nil {
		return "", err
	}
	review := &authenticationv1.SelfSubjectReview{}
	err = c.Create(ctx, review)
	return review.Status.UserInfo.Username, err
}

// person returns the way to a shoot through the gateway, for a new account with every right.
func (w *world) person(shoot, name string) *rest.Config {
	account, token := named(&corev1.ServiceAccount{}, w.key(name)), &authenticationv1.TokenRequest{}
	check(w.T, admin.Create(w.Context(), account))
	check(w.T, admin.Create(w.Context(), &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: account.Name}, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: "cluster-admin"},
		Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: account.Namespace, Name: account.Name}},
	}))
	check(w.T, admin.SubResource("token").Create(w.Context(), account, token))
	config := w.stranger(shoot)
	config.BearerToken = token.Status.Token
	sandboxtest.Eventually(w, func() error {
		if code, body := w.request(config, "/api/v1/namespaces/default", nil); code != http.StatusOK {
			return fmt.Errorf("%d %s", code, body)
		}
		return nil
	})
	return config
}

func (w *world) stranger(shoot string) *rest.Config {
	return &rest.Config{Host: tunnel.RouteShoots.URL(w.notice().URL, w.key(shoot)), TLSClientConfig: rest.TLSClientConfig{CAData: []byte(w.notice().CA)}}
}

func (w *world) open(config *rest.Config, path string, header http.Header) *http.Response {
	w.Helper()
	c, err := rest.HTTPClientFor(config)
	check(w.T, err)
	request, err := http.NewRequestWithContext(w.Context(), http.MethodGet, config.Host+path, http.NoBody)
	check(w.T, err)
	if header != nil {
		request.Header = header
	}
	response, err := c.Do(request)
	check(w.T, err)
	return response
}

func (w *world) request(config *rest.Config, path string, header http.Header) (int, string) {
	w.Helper()
	response := w.open(config, path, header)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	check(w.T, err)
	return response.StatusCode, string(body)
}

func keyOf(s state) *ecdsa.PrivateKey {
	key, _ := s.certificate.PrivateKey.(*ecdsa.PrivateKey)
	return key
}
