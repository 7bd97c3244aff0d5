//go:build e2e

package e2e

import (
	"encoding/base64"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

// kubeconfigOfAll has a context for each cluster, a second one for the first, and two that do not work.
func kubeconfigOfAll(t *testing.T, clusters []*harness.Cluster) string {
	config := clientcmdapi.NewConfig()
	for _, cluster := range clusters {
		config.Clusters[cluster.Name] = serverOfCluster(cluster)
		config.AuthInfos[cluster.Name] = &clientcmdapi.AuthInfo{ClientCertificateData: cluster.Config().CertData, ClientKeyData: cluster.Config().KeyData}
		config.Contexts["arn:aws:eks:eu-west-1:1:cluster/"+cluster.Name] = &clientcmdapi.Context{Cluster: cluster.Name, AuthInfo: cluster.Name}
	}
	first := clusters[0].Name
	config.AuthInfos["expired"] = &clientcmdapi.AuthInfo{Token: "expired"}
	config.Contexts["a-login"] = &clientcmdapi.Context{Cluster: first, AuthInfo: "expired"}
	config.Contexts["dangling"] = &clientcmdapi.Context{Cluster: "gone"}
	config.Contexts["twin"] = &clientcmdapi.Context{Cluster: first, AuthInfo: first}
	path := filepath.Join(t.TempDir(), "config")
	harness.Check(t, clientcmd.WriteToFile(*config, path))
	return path
}

func TestAReadOnlyFleetIsImportedAndPlanned(t *testing.T) {
	t.Parallel()
	const password = "correct-horse"
	f := harness.Private(t, harness.Options{Shoots: 2, Unregistered: true})
	one, two := f.Shoots[0], f.Shoots[1]
	shop := addonOn(t, f, "shop")
	// Charts leave many fields null, which the server blanks or defaults.
	workload := strings.Replace(workloadTemplate, "resources: {requests: {cpu: 0.5}}", "resources:\n        imagePullPolicy:", 1)
	files := chartTree{"templates/app.yaml": workload, "templates/secret.yaml": `
apiVersion: v1
kind: Secret
metadata: {name: app}
stringData: {password: {{ .Values.password | quote }}, generated: {{ randAlphaNum 16 | quote }}}`}
	helmInstall := []string{"install", "shop", "-n", "shop", "--create-namespace", "--set", "password=" + password}
	one.Helm(t, append(helmInstall, shop.chart("1.0.0", files), "--set", "message=null")...).Must(t)
	two.Helm(t, append(helmInstall, shop.chart("1.1.0", files), "--set", "image=app:2", "--server-side=false")...).Must(t)
	one.ApplyYAML(t, "apiVersion: v1\nkind: Service\nmetadata: {name: app, namespace: default}\nspec: {ports: [{port: 80}]}").Must(t)

	// Flux keeps a record in the namespace of its HelmRelease.
	record := harness.Named[corev1.Secret]("shop", "sh.helm.release.v1.shop.v1")
	harness.Check(t, two.Refresh(t, record))
	harness.Check(t, two.Delete(t.Context(), record))
	record.ObjectMeta = metav1.ObjectMeta{Namespace: "default", Name: record.Name, Labels: record.Labels}
	harness.Check(t, two.Create(t.Context(), record))

	contexts := kubeconfigOfAll(t, f.Shoots)
	harness.Step(t, "a whole kubeconfig is registered, past what fails", func(t *testing.T) {
		result := f.Trellis(t, "register", "--all-contexts", "--from-kubeconfig", contexts, "--read-only", "--wait").MustFail(t, "2 of 5 contexts failed", "a-login: ", "dangling: ")
		harness.Contains(t, result.Stdout, "[5/5]", "twin: skipped", "2 registered, 1 skipped, 2 failed.", "default/shoot-1 is Ready", "default/shoot-2 is Ready")
	})
	// Registering has asked what the new token may do, which the audit log takes for a write.
	registered := map[*harness.Cluster]int{one: len(one.HubWrites(t)), two: len(two.HubWrites(t))}
	wantUntouched := func(t *testing.T, cluster *harness.Cluster) {
		t.Helper()
		if writes := cluster.HubWrites(t)[registered[cluster]:]; len(writes) > 0 {
			t.Errorf("%s is read-only, and got %v", cluster.Name, writes)
		}
	}

	var objects string
	harness.Step(t, "the import has no secret, and plans as no change", func(t *testing.T) {
		result := f.MustTrellis(t, "import", "--all", "--prepare")
		harness.Contains(t, result.Stderr, "Imported 2 releases as 1 registration.", "Service default/app", "--adopt")
		objects = result.Stdout
		if all := result.Stdout + result.Stderr; strings.Contains(all, password) || strings.Contains(all, base64.StdEncoding.EncodeToString([]byte(password))) {
			t.Errorf("the password is printed:\n%s", all)
		}
		harness.Contains(t, f.MustTrellis(t, "plan", "--filename", harness.WriteFile(t, "fleet.yaml", objects)).Stdout, "No release would change. 2 would be adopted as they are.")
	})
	harness.Step(t, "an edit of it plans as a diff", func(t *testing.T) {
		result := f.Trellis(t, "plan", "--filename", harness.WriteFile(t, "edited.yaml", strings.Replace(objects, "app:2", "app:3", 1)))
		if harness.Contains(t, result.Stdout, "image: app:3", "1 to change", "1 would be adopted"); result.ExitCode != 1 {
			t.Errorf("want the exit code 1: %s", result)
		}
	})
	harness.Step(t, "an install and a request for access fail at once", func(t *testing.T) {
		f.Trellis(t, "access", one.Name, "--cluster-role", "view", "--ttl", "1h").MustFail(t, "without --read-only")
		f.Trellis(t, "install", "extra", addonOn(t, f, "extra").chart("1.0.0", nil), "--wait").MustFail(t, "every selected shoot is read-only")
		wantUntouched(t, one)
	})
	harness.Step(t, "registered again, a shoot is managed, and the other holds nothing up", func(t *testing.T) {
		harness.Contains(t, f.MustTrellis(t, "register", one.Name, "--from-kubeconfig", one.KubeconfigPath, "--wait").Stdout, "now managed")
		extra := addonOn(t, f, "extra")
		extra.awaitRollout()
		f.Platform.Kubectl(t, "label", "shoot", one.Name, "ring=canary").Must(t)
		f.Platform.Kubectl(t, "patch", "controllerregistration", "extra", "--type=merge", "-p",
			"spec: {rollout: {waves: [{name: canary, shootSelector: {matchLabels: {ring: canary}}}, {name: rest}]}}").Must(t)
		result := f.MustTrellis(t, "install", "extra", extra.chart("1.0.0", nil), "--set", "message=again", "--wait")
		harness.Contains(t, result.Stdout, "1 of 2 shoots ready, 1 read-only", "Read-only")
		harness.Contains(t, f.MustTrellis(t, "rollout", "status", "extra", "--watch").Stdout, "wave rest: Waiting", "Ready: 1 of 2 shoots")
		extra.uninstall()
	})
	harness.Step(t, "by an AccessRequest, or with the user's contexts, the import is the same", func(t *testing.T) {
		for _, flags := range [][]string{nil, {"--from-kubeconfig", contexts}} {
			result := f.MustTrellis(t, append([]string{"import", one.Name, two.Name}, flags...)...)
			if result.Stdout != objects || strings.Contains(result.Stderr, "Not looked at") {
				t.Errorf("with %q: %s", flags, result)
			}
		}
	})
	harness.Step(t, "applied, it adopts the managed shoot's release alone", func(t *testing.T) {
		f.Platform.ApplyYAML(t, objects, "--server-side").Must(t)
		shop := addonOn(t, f, "shop")
		shop.awaitRollout()
		shop.wantHistory(one, "1 superseded, 2 deployed")
		// The chart's default would be back if the null had been lost on the way.
		shop.awaitMessage(one, "")

		removeShoot(t, f, harness.Named[fleet.Shoot](harness.Namespace, two.Name))
		wantUntouched(t, two)
	})
	harness.Step(t, "made read-only again, it revokes its access, and the requests can go", func(t *testing.T) {
		request := viewRequest("earlier", one.Name)
		holder := grantAccess(t, f, request)
		holder.awaitWorks(t)
		f.MustTrellis(t, "register", one.Name, "--from-kubeconfig", one.KubeconfigPath, "--read-only", "--yes", "--wait")
		holder.awaitRefused(t)
		harness.Check(t, f.Platform.Delete(t.Context(), request))
		f.Platform.AwaitGone(t, request)
	})
}
