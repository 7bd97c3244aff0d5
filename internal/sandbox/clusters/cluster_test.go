package clusters_test

import (
	"bytes"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

func TestKubeconfigsLeadToSeparateClusters(t *testing.T) {
	dir := filepath.Dir(fleet.Platform.KubeconfigPath)
	identities, authorities := sets.New[types.UID](), sets.New[string]()
	for _, name := range []string{"platform.kubeconfig", "onboarding.kubeconfig", "shoots/shoot-1.kubeconfig"} {
		info, err := os.Stat(filepath.Join(dir, name))
		check(t, err)
		if info.Mode() != 0o600 {
			t.Errorf("%s has mode %s, want 0600", name, info.Mode())
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		check(t, err)
		config, err := clientcmd.RESTConfigFromKubeConfig(data)
		check(t, err)
		if config.CAFile+config.CertFile+config.KeyFile != "" {
			t.Errorf("%s refers to other files", name)
		}
		system, err := connect(t, config).CoreV1().Namespaces().Get(t.Context(), metav1.NamespaceSystem, get)
		check(t, err)
		identities.Insert(system.UID)
		authorities.Insert(string(config.CAData))
	}
	if identities.Len() != 3 || authorities.Len() != 3 {
		t.Errorf("got %d identities and %d CAs, want 3 of each", identities.Len(), authorities.Len())
	}
}

func TestTokenHasItsRoleInItsClusterOnly(t *testing.T) {
	t.Parallel()
	ctx, shoot := t.Context(), fleet.Shoots[0]
	admin := connect(t, shoot.Config())
	namespace := newNamespace(t, admin)
	_, err := admin.CoreV1().ServiceAccounts(namespace).Create(ctx, &corev1.ServiceAccount{ObjectMeta: named("reader")}, create)
	check(t, err)
	_, err = admin.RbacV1().RoleBindings(namespace).Create(ctx, &rbacv1.RoleBinding{
		ObjectMeta: named("reader"),
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "view"},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: "reader"}},
	}, create)
	check(t, err)
	request, err := admin.CoreV1().ServiceAccounts(namespace).CreateToken(ctx, "reader", &authenticationv1.TokenRequest{}, create)
	check(t, err)

	configMaps := connect(t, withToken(shoot, request.Status.Token)).CoreV1().ConfigMaps(namespace)
	sandboxtest.Eventually(t, func() error {
		root, err := configMaps.Get(ctx, "kube-root-ca.crt", get)
		if err == nil && root.Data["ca.crt"] != string(shoot.Config().CAData) {
			return errors.New("the published CA is not the cluster's")
		}
		return err
	})
	if _, err := configMaps.Create(ctx, configMap("denied"), create); !apierrors.IsForbidden(err) {
		t.Errorf("a viewer's write: %v, want Forbidden", err)
	}
	if _, err := connect(t, withToken(fleet.Platform, request.Status.Token)).ServerVersion(); !apierrors.IsUnauthorized(err) {
		t.Errorf("the token in another cluster: %v, want Unauthorized", err)
	}
}

func TestLegacyTokenSecretIsFilled(t *testing.T) {
	t.Parallel()
	ctx, shoot := t.Context(), fleet.Shoots[0]
	core := connect(t, shoot.Config()).CoreV1()
	secrets := core.Secrets(metav1.NamespaceDefault)
	secret, err := secrets.Create(ctx, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "token-", Annotations: map[string]string{corev1.ServiceAccountNameKey: "default"}},
		Type:       corev1.SecretTypeServiceAccountToken,
	}, create)
	check(t, err)
	sandboxtest.Eventually(t, func() error {
		filled, err := secrets.Get(ctx, secret.Name, get)
		if err != nil {
			return err
		}
		if !bytes.Equal(filled.Data["ca.crt"], shoot.Config().CAData) {
			return errors.New("the Secret lacks the cluster's CA")
		}
		// Anonymous requests may not read discovery.
		_, err = connect(t, withToken(shoot, string(filled.Data["token"]))).ServerGroups()
		return err
	})
}

func TestGarbageIsCollected(t *testing.T) {
	t.Parallel()
	ctx, clients := t.Context(), connect(t, fleet.Platform.Config())
	configMaps := clients.CoreV1().ConfigMaps(newNamespace(t, clients))
	owner, err := configMaps.Create(ctx, configMap("owner"), create)
	check(t, err)
	dependent := configMap("dependent")
	dependent.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "ConfigMap", Name: owner.Name, UID: owner.UID}}
	_, err = configMaps.Create(ctx, dependent, create)
	check(t, err)

	check(t, configMaps.Delete(ctx, owner.Name, metav1.DeleteOptions{}))
	sandboxtest.Eventually(t, func() error {
		_, err := configMaps.Get(ctx, dependent.Name, get)
		return gone(err)
	})
}

func TestNamespaceDeletionFinishes(t *testing.T) {
	t.Parallel()
	ctx, clients := t.Context(), connect(t, fleet.Platform.Config())
	namespace := newNamespace(t, clients)
	_, err := clients.CoreV1().ConfigMaps(namespace).Create(ctx, configMap("content"), create)
	check(t, err)

	check(t, clients.CoreV1().Namespaces().Delete(ctx, namespace, metav1.DeleteOptions{}))
	sandboxtest.Eventually(t, func() error {
		_, err := clients.CoreV1().Namespaces().Get(ctx, namespace, get)
		return gone(err)
	})
}

func TestOutageKeepsAddressAndData(t *testing.T) {
	t.Parallel()
	ctx, cluster := t.Context(), fleet.Onboarding
	clients := connect(t, cluster.Config())
	namespace := newNamespace(t, clients)

	cluster.Stop()
	if _, err := connect(t, cluster.Config()).CoreV1().Namespaces().Get(ctx, namespace, get); !utilnet.IsConnectionRefused(err) {
		t.Errorf("a request during the outage: %v, want a refused connection", err)
	}
	before, err := cluster.Writes(ctx)
	check(t, err)

	squatter, err := net.Listen("tcp", strings.TrimPrefix(cluster.Config().Host, "https://"))
	check(t, err)
	wantError(t, cluster.Start(ctx), "another program took its port")
	check(t, squatter.Close())

	check(t, cluster.Start(ctx))
	_, err = clients.CoreV1().ConfigMaps(namespace).Create(ctx, configMap("after"), create)
	check(t, err)
	after, err := cluster.Writes(ctx)
	check(t, err)
	if len(before) == 0 || len(after) <= len(before) || after[0] != before[0] {
		t.Errorf("the writes did not continue across the outage: %v, then %v", before, after)
	}
	// A new namespace gets its account only if the controllers are back too.
	fresh := newNamespace(t, clients)
	sandboxtest.Eventually(t, func() error {
		_, err := clients.CoreV1().ServiceAccounts(fresh).Get(ctx, "default", get)
		return err
	})
}
