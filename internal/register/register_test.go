package register

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/crds"
	"github.com/trellis-hub/trellis/internal/kubeconfigfile"
	"github.com/trellis-hub/trellis/internal/rootaccount"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
	"github.com/trellis-hub/trellis/internal/scheme"
)

var (
	set      *clusters.Set
	platform client.Client
)

func TestMain(m *testing.M) {
	os.Exit(sandboxtest.Main(m, sandboxtest.Options{Shoots: 1, SkipOnboarding: true, Audit: true}, &set, func(ctx context.Context, s *clusters.Set) (err error) {
		if platform, err = client.New(s.Platform.Config(), client.Options{Scheme: scheme.New()}); err != nil {
			return err
		}
		return crds.Platform.Apply(ctx, platform, nil)
	}))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, path string) *kubeconfigfile.Context {
	t.Helper()
	from, err := kubeconfigfile.Load(path, "", nil)
	check(t, err)
	return from
}

// register deletes the Shoot when the test ends. With no hub, there is no finalizer.
func register(t *testing.T, req Request) (*fleet.Shoot, []byte) {
	t.Helper()
	result, err := Register(t.Context(), platform, req)
	check(t, err)
	t.Cleanup(func() { check(t, client.IgnoreNotFound(platform.Delete(context.Background(), result.Shoot))) })
	var secret corev1.Secret
	check(t, platform.Get(t.Context(), key(result.Shoot.Spec.Connection.Kubeconfig.SecretRef.Name), &secret))
	if got := secret.Labels[fleet.LabelCredentialFor]; got != req.Shoot.Name {
		t.Errorf("the Secret is labelled for %q", got)
	}
	return result.Shoot, secret.Data[fleet.KubeconfigKey]
}

func key(name string) client.ObjectKey { return client.ObjectKey{Namespace: "default", Name: name} }

func identityOf(t *testing.T, kubeconfig []byte) string {
	t.Helper()
	config, err := clientcmd.RESTConfigFromKubeConfig(kubeconfig)
	check(t, err)
	id, err := rootaccount.Identify(t.Context(), config)
	check(t, err)
	return id
}

func writes(t *testing.T) int {
	t.Helper()
	count := 0
	for _, cluster := range set.All() {
		all, err := cluster.Writes(t.Context())
		check(t, err)
		count += len(slices.DeleteFunc(all, func(w clusters.Write) bool { return w.User != clusters.AdminUser || w.DryRun }))
	}
	return count
}

func TestFilesAndPluginsStayOnThisMachine(t *testing.T) {
	dir, admin := t.TempDir(), set.Shoots[0].Config()
	other, err := rootaccount.Create(t.Context(), admin, key("someone-else"))
	check(t, err)
	credential := `{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":{"token":"` + other.Token + `"}}`
	check(t, os.WriteFile(filepath.Join(dir, "ca.crt"), admin.CAData, 0o600))
	check(t, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{"c": {Server: admin.Host, CertificateAuthority: "ca.crt", TLSServerName: "localhost"}},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{"u": {Exec: &clientcmdapi.ExecConfig{
			APIVersion: "client.authentication.k8s.io/v1", Command: "echo", Args: []string{credential}, InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
		}}},
		Contexts: map[string]*clientcmdapi.Context{"x": {Cluster: "c", AuthInfo: "u"}},
	}, filepath.Join(dir, "config")))

	shoot, stored := register(t, Request{Shoot: key("plugin"), From: load(t, filepath.Join(dir, "config"))})
	for _, private := range []string{other.Token, "exec:", "ca.crt"} {
		if bytes.Contains(stored, []byte(private)) {
			t.Errorf("the stored kubeconfig holds %.20q", private)
		}
	}
	if !bytes.Contains(stored, []byte("tls-server-name: localhost")) {
		t.Error("the stored kubeconfig lacks tls-server-name")
	}
	if got := identityOf(t, stored); got != shoot.Annotations[fleet.AnnotationClusterID] {
		t.Errorf("the cluster is %s, and the annotations are %v", got, shoot.Annotations)
	}
}

func TestAgainReplacesOnlyTheToken(t *testing.T) {
	req := Request{Shoot: key("again"), From: load(t, set.Shoots[0].KubeconfigPath), Labels: map[string]string{"env": "dev", "region": "eu"}}
	before, oldKubeconfig := register(t, req)
	before.Spec.Provider = &fleet.Component{Type: "aws"}
	check(t, platform.Update(t.Context(), before))

	req.Labels = map[string]string{"env": "prod"}
	after, newKubeconfig := register(t, req)
	if diff := cmp.Diff(map[string]string{"env": "prod", "region": "eu"}, after.Labels) + cmp.Diff(before.Spec, after.Spec); diff != "" || after.UID != before.UID {
		t.Errorf("the Shoot changed:\n%s", diff)
	}
	shoot, err := client.New(set.Shoots[0].Config(), client.Options{})
	check(t, err)
	var tokens corev1.SecretList
	check(t, shoot.List(t.Context(), &tokens, client.InNamespace(rootaccount.Namespace)))
	exists := func(kubeconfig []byte) bool {
		return slices.ContainsFunc(tokens.Items, func(s corev1.Secret) bool { return bytes.Contains(kubeconfig, s.Data[corev1.ServiceAccountTokenKey]) })
	}
	if exists(oldKubeconfig) || !exists(newKubeconfig) {
		t.Errorf("the old token exists: %t; the new one: %t", exists(oldKubeconfig), exists(newKubeconfig))
	}
}

func TestAnotherSecretIsLeftAlone(t *testing.T) {
	foreign := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "taken"}}
	check(t, platform.Create(t.Context(), foreign))
	register(t, Request{Shoot: key("taken"), From: load(t, set.Shoots[0].KubeconfigPath)})
	var now corev1.Secret
	check(t, platform.Get(t.Context(), key("taken"), &now))
	if now.ResourceVersion != foreign.ResourceVersion {
		t.Error("the Secret was written")
	}
}

func TestRefusalsWriteNothing(t *testing.T) {
	cluster, another := load(t, set.Shoots[0].KubeconfigPath), load(t, set.Platform.KubeconfigPath)
	original, _ := register(t, Request{Shoot: key("original"), From: cluster})
	before := writes(t)
	for _, tc := range []struct {
		name string
		req  Request
		want string
	}{
		{"a second name", Request{Shoot: client.ObjectKey{Namespace: "kube-public", Name: "copy"}, From: cluster}, "default/original"},
		{"another cluster", Request{Shoot: key("original"), From: another}, "--accept-new-cluster"},
		{"no such namespace", Request{Shoot: client.ObjectKey{Namespace: "nowhere", Name: "new"}, From: another}, "nowhere"},
		{"a name that the CRD refuses", Request{Shoot: key(strings.Repeat("x", 64)), From: another}, ""},
	} {
		_, err := Register(t.Context(), platform, tc.req)
		if err == nil || !strings.Contains(err.Error(), tc.want) || errors.Is(err, ErrDuplicate) != (tc.req.From == cluster) {
			t.Errorf("%s: got %v, want %q", tc.name, err, tc.want)
		}
	}
	if after := writes(t); after != before {
		t.Errorf("the refusals made %d writes", after-before)
	}

	moved, stored := register(t, Request{Shoot: key("original"), From: another, AcceptNewCluster: true})
	if id := identityOf(t, stored); moved.AcceptedClusterID() != id || original.AcceptedClusterID() == id {
		t.Errorf("the Shoot accepts %s, and its kubeconfig leads to %s", moved.AcceptedClusterID(), id)
	}
}
