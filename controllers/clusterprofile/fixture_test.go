package clusterprofile_test

import (
	"io"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcmdv1 "k8s.io/client-go/tools/clientcmd/api/v1"
	inventory "sigs.k8s.io/cluster-inventory-api/apis/v1alpha1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

// offer is an access provider that leads to the target cluster.
func offer(name string) inventory.AccessProvider {
	config := set.Shoots[0].Config()
	return inventory.AccessProvider{Name: name, Cluster: clientcmdv1.Cluster{Server: config.Host, CertificateAuthorityData: config.CAData}}
}

func createProfile(t *testing.T, namespace, name string, offers ...inventory.AccessProvider) *inventory.ClusterProfile {
	t.Helper()
	profile := &inventory.ClusterProfile{ObjectMeta: named(namespace, name)}
	profile.Spec.ClusterManager.Name = "other-manager"
	must(t, platform.Create(t.Context(), profile))
	profile.Status.AccessProviders = offers
	must(t, platform.Status().Update(t.Context(), profile))
	return profile
}

// createProfileShoot makes a Shoot whose credential is the Secret of its own name, or else a plugin.
func createProfileShoot(t *testing.T, namespace, name, profile string, withSecret bool) *fleet.Shoot {
	t.Helper()
	shoot := &fleet.Shoot{ObjectMeta: named(namespace, name)}
	shoot.Spec.Connection.ClusterProfile = &fleet.ClusterProfileConnection{Reference: common.Reference{Name: profile}}
	if withSecret {
		shoot.Spec.Connection.ClusterProfile.CredentialsRef = &common.Reference{Name: name}
	}
	must(t, platform.Create(t.Context(), shoot))
	return shoot
}

// createDirectShoot makes a Shoot that connects once storeKubeconfig has been called for it.
func createDirectShoot(t *testing.T, namespace, name string) *fleet.Shoot {
	t.Helper()
	shoot := &fleet.Shoot{ObjectMeta: named(namespace, name)}
	shoot.Spec.Connection.Kubeconfig = &fleet.KubeconfigConnection{SecretRef: fleet.SecretKeyReference{Reference: common.Reference{Name: name}}}
	must(t, platform.Create(t.Context(), shoot))
	return shoot
}

// storeKubeconfig gives a Shoot the target's kubeconfig, with another address.
func storeKubeconfig(t *testing.T, shoot *fleet.Shoot, server string) {
	t.Helper()
	data, err := os.ReadFile(set.Shoots[0].KubeconfigPath)
	must(t, err)
	createSecret(t, shoot, map[string][]byte{fleet.KubeconfigKey: []byte(strings.ReplaceAll(string(data), set.Shoots[0].Config().Host, server))})
}

func createSecret(t *testing.T, shoot *fleet.Shoot, data map[string][]byte) *corev1.Secret {
	t.Helper()
	secret := &corev1.Secret{ObjectMeta: named(shoot.Namespace, shoot.Name), Data: data}
	must(t, platform.Create(t.Context(), secret))
	return secret
}

func adminCertificate() map[string][]byte {
	config := set.Shoots[0].Config()
	return map[string][]byte{corev1.TLSCertKey: config.CertData, corev1.TLSPrivateKeyKey: config.KeyData}
}

func adminToken(t *testing.T) string {
	t.Helper()
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: "default", GenerateName: "admin-"}}
	must(t, target.Create(t.Context(), account))
	must(t, target.Create(t.Context(), binding("cluster-admin", rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: account.Namespace, Name: account.Name})))
	request := &authenticationv1.TokenRequest{}
	must(t, target.SubResource("token").Create(t.Context(), account, request))
	return request.Status.Token
}

// relay is a second address of the target cluster, which counts connections and can play dead.
type relay struct {
	url      string
	accepted atomic.Int32
	// refuse drops new connections, and hold leaves them unanswered.
	refuse, hold atomic.Bool
}

func newRelay(t *testing.T) *relay {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	r := &relay{url: "https://" + listener.Addr().String()}
	go func() {
		for {
			in, err := listener.Accept()
			if err != nil {
				return
			}
			r.accepted.Add(1)
			go r.serve(in)
		}
	}()
	return r
}

func (r *relay) serve(in net.Conn) {
	defer in.Close()
	if r.refuse.Load() {
		return
	}
	if r.hold.Load() {
		_, _ = io.Copy(io.Discard, in)
		return
	}
	out, err := net.Dial("tcp", strings.TrimPrefix(set.Shoots[0].Config().Host, "https://"))
	if err != nil {
		return
	}
	go func() {
		defer out.Close()
		_, _ = io.Copy(out, in)
	}()
	_, _ = io.Copy(in, out)
}
