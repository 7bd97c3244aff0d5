package hardware_test

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	infrastructure "github.com/trellis-hub/trellis/api/infrastructure/v1alpha1"
	"github.com/trellis-hub/trellis/internal/metal"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/hardware"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
	"github.com/trellis-hub/trellis/internal/scheme"
)

const namespace = "inventory"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// site has hosts, and nothing of Cluster API or the hub.
type site struct {
	client.WithWatch
	set  *clusters.Set
	stop func()
}

func openSite(t *testing.T, dir string) *site {
	t.Helper()
	set := sandboxtest.Start(t, sandboxtest.Options{Dir: dir, SkipOnboarding: true})
	c, err := client.NewWithWatch(set.Platform.Config(), client.Options{Scheme: scheme.New()})
	check(t, err)
	check(t, client.IgnoreAlreadyExists(c.Create(t.Context(), hardware.CRD())))
	sandboxtest.Eventually(t, func() error { return hardware.AddHosts(t.Context(), c, namespace, 3) })
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- hardware.RunBooting(ctx, c, set) }()
	s := &site{WithWatch: c, set: set, stop: sync.OnceFunc(func() {
		cancel()
		check(t, <-ended)
		set.Stop()
	})}
	t.Cleanup(s.stop)
	return s
}

func (s *site) editHost(t *testing.T, name string, spec metal.HostSpec) {
	t.Helper()
	host := &metal.BareMetalHost{}
	check(t, s.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, host))
	before := host.DeepCopy()
	host.Spec = spec
	check(t, s.Patch(t.Context(), host, client.MergeFrom(before)))
}

func (s *site) provision(t *testing.T, name string) {
	t.Helper()
	s.editHost(t, name, metal.HostSpec{Online: true, Image: &infrastructure.Image{URL: "image"}, UserData: &corev1.SecretReference{Name: name}})
}

func (s *site) deprovision(t *testing.T, name string) {
	t.Helper()
	s.editHost(t, name, metal.HostSpec{})
	s.await(t, name, metal.StateAvailable, "")
}

type file struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

func (s *site) setUserData(t *testing.T, name string, files []file) {
	t.Helper()
	data, err := yaml.Marshal(map[string][]file{"write_files": files})
	check(t, err)
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Data: map[string][]byte{"userData": data}}
	check(t, client.IgnoreAlreadyExists(s.Create(t.Context(), secret.DeepCopy())))
	check(t, s.Update(t.Context(), secret))
}

// await waits for a state, and for an error with the text, or else for none.
func (s *site) await(t *testing.T, name, state, fault string) {
	t.Helper()
	sandboxtest.Eventually(t, func() error {
		host := &metal.BareMetalHost{}
		check(t, s.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, host))
		if message := host.Status.ErrorMessage; host.Status.Provisioning.State != state || !strings.Contains(message, fault) || fault == "" && message != "" {
			return fmt.Errorf("%s is %s with the error %q, not %s with %q", name, host.Status.Provisioning.State, message, state, fault)
		}
		return nil
	})
}

func (s *site) workload(t *testing.T, port int) client.Client {
	t.Helper()
	sandboxtest.Eventually(t, func() error {
		if s.set.Booted(port) == nil {
			return errors.New("the cluster has not booted")
		}
		return nil
	})
	c, err := client.New(s.set.Booted(port).Config(), client.Options{})
	check(t, err)
	return c
}

func awaitNodes(t *testing.T, c client.Client, want string) {
	t.Helper()
	sandboxtest.Eventually(t, func() error {
		nodes := &corev1.NodeList{}
		check(t, c.List(t.Context(), nodes))
		var have []string
		for _, node := range nodes.Items {
			have = append(have, fmt.Sprint(node.Name, "=", node.Status.Conditions[0].Status))
		}
		if strings.Join(have, " ") != want {
			return fmt.Errorf("the Nodes are %v, not %s", have, want)
		}
		return nil
	})
}

// authority writes the user data of one cluster.
type authority struct {
	endpoint, hash string
	keys           []file
}

func newAuthority(t *testing.T, port int) authority {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	ca, err := cert.NewSelfSignedCACert(cert.Config{CommonName: "kubernetes"}, key)
	check(t, err)
	certPEM, certErr := cert.EncodeCertificates(ca)
	keyPEM, keyErr := keyutil.MarshalPrivateKeyToPEM(key)
	check(t, errors.Join(certErr, keyErr))
	const dir = "/etc/kubernetes/pki/"
	return authority{
		endpoint: fmt.Sprint("127.0.0.1:", port), hash: fmt.Sprintf("sha256:%x", sha256.Sum256(ca.RawSubjectPublicKeyInfo)),
		keys: []file{{dir + "ca.crt", string(certPEM)}, {dir + "ca.key", string(keyPEM)}, {dir + "sa.key", string(keyPEM)}},
	}
}

func (a authority) initData() []file {
	return append([]file{{"/run/kubeadm/kubeadm.yaml", "kind: ClusterConfiguration\ncontrolPlaneEndpoint: " + a.endpoint + "\n---\nkind: InitConfiguration\n"}}, a.keys...)
}

func (a authority) joinData(token string, controlPlane bool) []file {
	files := []file{{
		"/run/kubeadm/kubeadm-join-config.yaml",
		fmt.Sprintf("kind: JoinConfiguration\ndiscovery: {bootstrapToken: {apiServerEndpoint: %q, token: %s, caCertHashes: [%q]}}\n", a.endpoint, token, a.hash),
	}}
	if !controlPlane {
		return files
	}
	files[0].Content += "controlPlane: {}\n"
	return append(files, a.keys...)
}
