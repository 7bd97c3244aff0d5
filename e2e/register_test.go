//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientauthv1 "k8s.io/client-go/pkg/apis/clientauthentication/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

// credentialPlugin writes a script that prints a cluster's admin credentials, and leaves PATH.ran behind.
func credentialPlugin(t *testing.T, path string, cluster *harness.Cluster) *clientcmdapi.AuthInfo {
	t.Helper()
	const apiVersion = "client.authentication.k8s.io/v1"
	credential, err := json.Marshal(clientauthv1.ExecCredential{
		TypeMeta: metav1.TypeMeta{APIVersion: apiVersion, Kind: "ExecCredential"},
		Status:   &clientauthv1.ExecCredentialStatus{ClientCertificateData: string(cluster.Config().CertData), ClientKeyData: string(cluster.Config().KeyData)},
	})
	harness.Check(t, err)
	harness.Check(t, os.WriteFile(path, fmt.Appendf(nil, "#!/bin/sh\n: >\"$0.ran\"\ncat <<'END'\n%s\nEND\n", credential), 0o700))
	return &clientcmdapi.AuthInfo{Exec: &clientcmdapi.ExecConfig{APIVersion: apiVersion, Command: path, InteractiveMode: clientcmdapi.NeverExecInteractiveMode}}
}

func serverOfCluster(cluster *harness.Cluster) *clientcmdapi.Cluster {
	return &clientcmdapi.Cluster{Server: cluster.Config().Host, CertificateAuthorityData: cluster.Config().CAData}
}

// asWindowsWritesIt returns text as UTF-16 with a byte order mark and CRLF.
func asWindowsWritesIt(text string) (data []byte) {
	for _, unit := range utf16.Encode([]rune("\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"))) {
		data = append(data, byte(unit), byte(unit>>8))
	}
	return data
}

func TestRegisterAndKubeconfigs(t *testing.T) {
	t.Parallel()
	plugins := t.TempDir()
	allowed := filepath.Join(plugins, "allowed")
	f := harness.Private(t, harness.Options{Shoots: 1, Unregistered: true, HubFlags: []string{"--allow-exec-plugin", allowed}})
	cluster, admin := f.Shoots[0], f.Shoots[0].Config()
	shoot := harness.Named[fleet.Shoot](harness.Namespace, "one")

	harness.Step(t, "a broken file is named with its field, and changes nothing", func(t *testing.T) {
		before, err := cluster.Writes(t.Context())
		harness.Check(t, err)
		good := string(adminKubeconfig(t, cluster))
		for _, row := range []struct{ why, content, want string }{
			{"not YAML", "clusters: [\n", "line"},
			{"another kind of file", "apiVersion: v1\nkind: Pod\n", "not a kubeconfig"},
			{"a pasted certificate", strings.Replace(good, "certificate-authority-data: ", "certificate-authority-data: x!", 1), "certificate-authority-data"},
			{"a context that is gone", strings.Replace(good, "current-context: shoot-1", "current-context: gone", 1), "gone"},
		} {
			t.Run(row.why, func(t *testing.T) {
				f.Trellis(t, "register", "one", "--from-kubeconfig", harness.WriteFile(t, "broken.yaml", row.content)).MustFail(t, "broken.yaml", row.want)
			})
		}
		f.Platform.Kubectl(t, "get", "shoot/one", "secret/one").MustFail(t, `shoots.fleet.trellis.dev "one" not found`, `secrets "one" not found`)
		after, err := cluster.Writes(t.Context())
		harness.Check(t, err)
		for _, write := range after[len(before):] {
			if strings.Contains(write.Name+write.Namespace, "trellis") {
				t.Errorf("bad input led to %s", write)
			}
		}
	})
	harness.Step(t, "several contexts, file paths and anchors, as Windows writes them", func(t *testing.T) {
		dir := harness.WriteFiles(t, map[string]string{
			"pki/ca": string(admin.CAData), "pki/cert": string(admin.CertData), "pki/key": string(admin.KeyData),
			"config": string(asWindowsWritesIt(`---
---
kind: Config
apiVersion: v1
clusters: [{name: &name work, cluster: {server: "` + admin.Host + `", certificate-authority: pki/ca}}]
users: [{name: me, user: {client-certificate: pki/cert, client-key: pki/key}}]
contexts: [{name: home, context: {cluster: gone, user: me}}, {name: *name, context: {cluster: *name, user: me}}]
`)),
		})
		register := []string{"register", "one", "--from-kubeconfig", filepath.Join(dir, "config"), "-l", "name=one", "--wait"}
		f.Trellis(t, register...).MustFail(t, "home", "work")
		result := f.MustTrellis(t, append(register, "--from-context", "work")...)
		harness.Contains(t, result.Stdout, "cluster-admin", "does not expire", "is Ready")

		version, err := cluster.Clientset.Discovery().ServerVersion()
		harness.Check(t, err)
		if f.AwaitReady(t, shoot); shoot.Status.KubernetesVersion != version.GitVersion || shoot.Status.ClusterID != clusterIdentity(t, cluster) {
			t.Errorf("status is %+v", shoot.Status)
		}
	})
	harness.Step(t, "registering again, by an exec plugin, replaces the token and keeps the installations", func(t *testing.T) {
		deployment := installExampleOn(t, f, "web", "one")
		harness.Check(t, cluster.Refresh(t, deployment))
		installation, uid := installationsOfShoot(t, f, shoot)[0], deployment.UID
		old := holderOfKubeconfig(t, storedKubeconfig(t, f, harness.Namespace, "one"))

		viaPlugin := harness.Kubeconfig(t, serverOfCluster(cluster), credentialPlugin(t, filepath.Join(plugins, "local"), cluster))
		f.MustTrellis(t, "register", "one", "--from-kubeconfig", harness.WriteFile(t, "eks.yaml", string(viaPlugin)))
		stored := storedKubeconfig(t, f, harness.Namespace, "one")
		if text := string(stored); strings.Contains(text, "exec:") || strings.Contains(text, "client-key") || strings.Contains(text, old.token) {
			t.Error("the stored kubeconfig has the user's credentials, or the old token")
		}
		// A token that a Secret holds has no expiry.
		tokens := &corev1.SecretList{}
		harness.Check(t, cluster.List(t.Context(), tokens, client.InNamespace("trellis-access")))
		if len(tokens.Items) != 1 || string(tokens.Items[0].Data["token"]) != holderOfKubeconfig(t, stored).token {
			t.Errorf("the cluster has %d token Secrets, want only that of the stored token", len(tokens.Items))
		}

		old.awaitUnknown(t)
		installExampleOn(t, f, "web", "one", "--set", "message=again")
		harness.Check(t, cluster.Refresh(t, deployment))
		if now := installationsOfShoot(t, f, shoot); len(now) != 1 || now[0].UID != installation.UID || deployment.UID != uid {
			t.Error("the installation or its workload was made anew")
		}
	})
	harness.Step(t, "the installer works under its own account", func(t *testing.T) {
		var seen bool
		for _, write := range cluster.HubWrites(t) {
			if write.Namespace == "web" {
				if seen = true; !strings.Contains(write.ImpersonatedUser, "trellis-access:default-installer-one") {
					t.Errorf("%s was not made as the account of an AccessRequest", write)
				}
			}
		}
		if !seen {
			t.Error("the audit log has no write of the install")
		}
	})

	withFile := func(edit func(*clientcmdapi.Cluster, *clientcmdapi.AuthInfo)) []byte {
		server, user := serverOfCluster(cluster), &clientcmdapi.AuthInfo{Token: "s3cret"}
		edit(server, user)
		return harness.Kubeconfig(t, server, user)
	}
	file, forbidden := harness.WriteFile(t, "file", "s3cret"), filepath.Join(plugins, "forbidden")
	for i, row := range []struct {
		why        string
		kubeconfig []byte
		want       string
	}{
		{"a stored kubeconfig cannot send a file as the token", withFile(func(_ *clientcmdapi.Cluster, u *clientcmdapi.AuthInfo) { u.TokenFile = file }), "tokenFile"},
		{"nor read one as the CA", withFile(func(c *clientcmdapi.Cluster, _ *clientcmdapi.AuthInfo) { c.CertificateAuthority = file }), "certificate-authority:"},
		{"nor run a plugin that the hub does not allow", harness.Kubeconfig(t, serverOfCluster(cluster), credentialPlugin(t, forbidden, cluster)), "--allow-exec-plugin"},
		{"a fault is reported without the token", []byte("users: [{name: a, user: {token: s3cret}}, {name: a, user: {token: s3cret}}]"), "used twice"},
	} {
		harness.Step(t, row.why, func(t *testing.T) {
			refused := writeShoot(t, f, fmt.Sprint("refused-", i), row.kubeconfig)
			message := f.Await(t, refused, common.ConditionStalled, metav1.ConditionTrue, "InvalidKubeconfig").Message
			harness.Contains(t, message, "Secret default/"+refused.Name, row.want)
			if _, err := os.Stat(forbidden + ".ran"); err == nil || strings.Contains(message, "s3cret") {
				t.Errorf("the plugin has run, or the message has the token: %s", message)
			}
			removeShoot(t, f, refused)
		})
	}

	harness.Step(t, "register refuses a cluster a second time, naming the first", func(t *testing.T) {
		f.Trellis(t, "register", "two", "--from-kubeconfig", cluster.KubeconfigPath).MustFail(t, "default/one")
		f.Platform.Kubectl(t, "get", "shoot", "two").MustFail(t, "not found")
	})
	harness.Step(t, "so does the hub, until the first goes; this one runs an allowed plugin", func(t *testing.T) {
		second := writeShoot(t, f, "a-second", harness.Kubeconfig(t, serverOfCluster(cluster), credentialPlugin(t, allowed, cluster)))
		harness.Contains(t, f.AwaitNotReady(t, second, "DuplicateCluster").Message, "default/one")

		// After a restart they race, and the second sorts first.
		f.Hub.Kill()
		f.Platform.Edit(t, second, func() { second.Spec.Trust = fleet.TrustTenant })
		f.Hub.Start(t)
		f.AwaitNotReady(t, second, "DuplicateCluster")

		removeShoot(t, f, shoot)
		grantAccess(t, f, viewRequest("by-plugin", second.Name)).awaitWorks(t)
		f.AwaitReady(t, second)
	})
}
