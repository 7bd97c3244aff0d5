package harness

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/utils/ptr"
)

const accountDir = "/var/run/secrets/kubernetes.io/serviceaccount"

// Token returns a token of a ServiceAccount that outlasts any test.
func (c *Cluster) Token(t testing.TB, namespace, account string) string {
	t.Helper()
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(24 * time.Hour / time.Second))}}
	request, err := c.Clientset.CoreV1().ServiceAccounts(namespace).CreateToken(t.Context(), account, request, metav1.CreateOptions{})
	Check(t, err)
	return request.Status.Token
}

func (p *Pod) write(t testing.TB, dir string, files map[string][]byte) {
	t.Helper()
	Check(t, os.MkdirAll(filepath.Join(p.root(), dir), 0o700))
	for name, content := range files {
		path := filepath.Join(p.root(), dir, name)
		Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		Check(t, os.WriteFile(path, content, 0o600))
	}
}

func (p *Pod) writeAccount(t testing.TB) {
	t.Helper()
	p.write(t, accountDir, map[string][]byte{
		corev1.ServiceAccountTokenKey:     []byte(p.cluster.Token(t, p.deployment.Namespace, p.template.Spec.ServiceAccountName)),
		corev1.ServiceAccountRootCAKey:    p.cluster.Config().CAData,
		corev1.ServiceAccountNamespaceKey: []byte(p.deployment.Namespace),
	})
}

// TokenFile is where the process reads its account's token. A test can replace it, as a kubelet does.
func (p *Pod) TokenFile() string {
	return filepath.Join(p.root(), accountDir, corev1.ServiceAccountTokenKey)
}

func (p *Pod) writeKubeconfig(t testing.TB) string {
	t.Helper()
	const name = "pod"
	path := filepath.Join(p.root(), "kubeconfig")
	Check(t, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: p.cluster.Config().Host, CertificateAuthority: filepath.Join(p.root(), accountDir, corev1.ServiceAccountRootCAKey)}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {TokenFile: p.TokenFile()}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name, Namespace: p.deployment.Namespace}},
		CurrentContext: name,
	}, path))
	return path
}

func (p *Pod) writeVolumes(t testing.TB) {
	t.Helper()
	volumes := map[string]corev1.VolumeSource{}
	for _, volume := range p.template.Spec.Volumes {
		volumes[volume.Name] = volume.VolumeSource
	}
	for _, mount := range p.container().VolumeMounts {
		var files map[string][]byte
		switch volume := volumes[mount.Name]; {
		case mount.SubPath != "":
			t.Fatalf("volume %s: a Pod here has no subPath", mount.Name)
		case volume.Secret != nil:
			files = project(t, p.secret(t, volume.Secret.SecretName, volume.Secret.Optional), volume.Secret.Items, volume.Secret.Optional)
		case volume.ConfigMap != nil:
			files = project(t, p.configMap(t, volume.ConfigMap.Name, volume.ConfigMap.Optional), volume.ConfigMap.Items, volume.ConfigMap.Optional)
		case volume.EmptyDir == nil:
			t.Fatalf("volume %s: a Pod here has only secret, configMap and emptyDir", mount.Name)
		}
		p.write(t, mount.MountPath, files)
	}
}

func project(t testing.TB, data map[string][]byte, items []corev1.KeyToPath, optional *bool) map[string][]byte {
	t.Helper()
	if len(items) == 0 {
		return data
	}
	files := map[string][]byte{}
	for _, item := range items {
		if content, found := data[item.Key]; found {
			files[item.Path] = content
		} else if !ptr.Deref(optional, false) {
			t.Fatalf("the Pod needs the key %s, which its Secret or ConfigMap lacks", item.Key)
		}
	}
	return files
}

func (p *Pod) secret(t testing.TB, name string, optional *bool) map[string][]byte {
	t.Helper()
	secret := Named[corev1.Secret](p.deployment.Namespace, name)
	if err := p.cluster.Refresh(t, secret); !apierrors.IsNotFound(err) || !ptr.Deref(optional, false) {
		Check(t, err)
	}
	return secret.Data
}

func (p *Pod) configMap(t testing.TB, name string, optional *bool) map[string][]byte {
	t.Helper()
	configMap := Named[corev1.ConfigMap](p.deployment.Namespace, name)
	if err := p.cluster.Refresh(t, configMap); !apierrors.IsNotFound(err) || !ptr.Deref(optional, false) {
		Check(t, err)
	}
	data := map[string][]byte{}
	for key, text := range configMap.Data {
		data[key] = []byte(text)
	}
	for key, content := range configMap.BinaryData {
		data[key] = content
	}
	return data
}

// inMountNamespace returns a wrapper whose command alone sees root's /var/run in place of the machine's.
func inMountNamespace(root string) []string {
	return []string{"unshare", "--map-root-user", "--mount", "sh", "-c", `mount --bind "$0/var/run" /var/run && exec "$@"`, root}
}

// RequireMountNamespaces skips a test where PodOptions.InCluster cannot work.
func RequireMountNamespaces(t testing.TB) {
	t.Helper()
	line := append(inMountNamespace(WriteFiles(t, map[string]string{"var/run/proof": ""})), "test", "-e", "/var/run/proof")
	if output, err := exec.CommandContext(t.Context(), line[0], line[1:]...).CombinedOutput(); err != nil {
		t.Skipf("this user may not make a mount namespace here: %v: %s", err, output)
	}
}
