//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

// No spoke runs here: the hub holds a token of the spoke's account, which shows that its rights are enough.
func TestSpokeChart(t *testing.T) {
	t.Parallel()
	const name, user = "trellis-spoke", "system:serviceaccount:trellis-spoke:trellis-spoke"
	f := harness.Private(t, harness.Options{Shoots: 1, Unregistered: true})
	cluster := f.Shoots[0]
	upgrade := func(t *testing.T, flags ...string) corev1.PodTemplateSpec {
		args := []string{"upgrade", "--install", name, harness.Chart(name), "--namespace", name, "--create-namespace", "--reset-values"}
		cluster.Helm(t, append(args, flags...)...).Must(t)
		return deploymentOfChart(t, cluster, name, name).Spec.Template
	}
	var shoot *fleet.Shoot

	harness.Step(t, "secrets stay out of the Pod, and a new token replaces it", func(t *testing.T) {
		first := upgrade(t, "--set-string", "joinToken=first-token")
		if equality.Semantic.DeepEqual(first, upgrade(t, "--set-string", "joinToken=second-token")) {
			t.Error("a new token left the Pod as it was")
		}
		digest := "sha256:" + strings.Repeat("0", 64)
		pod := upgrade(t, "--set-string", "joinToken=third-token,proxy.httpsProxy=http://user:hunter2@proxy.test,proxy.noProxy=.corp,image.digest="+digest, "--set", "networkPolicy.enabled=true")
		if text := pod.String(); strings.Contains(text, "hunter2") || strings.Contains(text, "third-token") {
			t.Errorf("the Pod holds a secret: %s", text)
		}
		harness.Contains(t, pod.String(), "trellis@"+digest, "$(KUBERNETES_SERVICE_HOST),.corp", "trellis-spoke-proxy")
		token := harness.Named[corev1.Secret](name, "trellis-spoke-join")
		harness.Check(t, cluster.Refresh(t, token))
		harness.Check(t, sameAs("the token", string(token.Data["token"]), "third-token"))
		checkRestricted(t, cluster, name, name)
	})
	harness.Step(t, "a first plan needs the wide rights", func(t *testing.T) {
		shoot = writeShoot(t, f, "edge", kubeconfigOfAccount(t, cluster, name, name))
		f.AwaitReady(t, shoot)
		plan := f.Trellis(t, "plan", "web", exampleChartPath, "--release-namespace", "default")
		if plan.ExitCode != 1 || strings.Contains(plan.String(), "forbidden") {
			t.Fatalf("want a plan with changes:\n%s", plan)
		}
	})
	harness.Step(t, "without them the account does only the hub's own work", func(t *testing.T) {
		upgrade(t, "--set", "planBeforeFirstInstall=false")
		awaitRights(t, cluster, user, false,
			"get secrets default", "get secrets trellis-spoke other", "create pods default", "delete namespaces kube-system kube-system",
			"impersonate users", "impersonate groups", "impersonate serviceaccounts kube-system", "create serviceaccounts/token kube-system")
		awaitRights(t, cluster, user, true,
			"create secrets trellis-spoke", "update secrets trellis-spoke trellis-spoke", "update namespaces trellis-access trellis-access")
		harness.Contains(t, f.Trellis(t, "plan", "web", exampleChartPath).String(), "forbidden")
	})
	earlier := len(cluster.HubWrites(t))
	harness.Step(t, "install, plan, access and an extension work", func(t *testing.T) {
		cluster.AwaitExists(t, installExampleOn(t, f, "web", "edge"))
		if plan := f.Trellis(t, "plan", "web", exampleChartPath, "-l", "name=edge", "--set", "message=next"); plan.ExitCode != 1 {
			t.Errorf("want a plan with changes:\n%s", plan)
		}
		request := viewRequest("people", "edge")
		request.Spec.CreateNamespaces = []string{"apps"}
		rules := []rbacv1.PolicyRule{{APIGroups: []string{"apps"}, Resources: []string{"deployments"}, Verbs: []string{"patch"}}}
		request.Spec.Permissions = []fleet.Permission{{Namespace: "apps", Rules: rules}, {Rules: rules}}
		grantAccess(t, f, request).awaitWorks(t)
		f.Platform.Edit(t, request, func() { request.Spec.Permissions[0].Rules[0].Verbs = []string{"delete"} })
		f.AwaitReady(t, request)

		s := deliveryScene{depot: depot{f, harness.Namespace}, first: harness.Respond(t, cluster, "store")}
		s.serve(t, "store", false)
		s.setExtensions(t, "edge", fleet.Extension{Type: "store"})
		f.Await(t, shoot, fleet.ConditionExtensionsReady, "True", "")
		removeShoot(t, f, shoot)
	})
	harness.Step(t, "the deletion left nothing, and nothing was denied", func(t *testing.T) {
		cluster.AwaitGone(t, harness.Named[corev1.Namespace]("", "trellis-access"))
		bindings := &rbacv1.ClusterRoleBindingList{}
		harness.Check(t, cluster.List(t.Context(), bindings))
		if i := slices.IndexFunc(bindings.Items, func(b rbacv1.ClusterRoleBinding) bool { return strings.HasPrefix(b.Name, "trellis:") }); i >= 0 {
			t.Errorf("the ClusterRoleBinding %s is left", bindings.Items[i].Name)
		}
		for _, write := range cluster.HubWrites(t)[earlier:] {
			if write.Code == http.StatusForbidden && write.ImpersonatedUser == "" {
				t.Errorf("denied: %s", write)
			}
		}
	})
	harness.Step(t, "an upgrade makes the cluster ready to join again", func(t *testing.T) {
		upgrade(t, "--set", "planBeforeFirstInstall=false")
		awaitRights(t, cluster, user, true, "impersonate serviceaccounts trellis-access")
	})
	harness.Step(t, "an uninstall takes the rights, and leaves the accounts' namespace", func(t *testing.T) {
		cluster.Helm(t, "uninstall", name, "--namespace", name).Must(t)
		awaitRights(t, cluster, user, false, "create clusterrolebindings.rbac.authorization.k8s.io")
		namespace := harness.Named[corev1.Namespace]("", "trellis-access")
		harness.Check(t, cluster.Refresh(t, namespace))
		harness.Check(t, sameAs("the phase", namespace.Status.Phase, corev1.NamespaceActive))
	})
	harness.Step(t, "a namespace that register made is used as it is", func(t *testing.T) {
		cluster.Kubectl(t, "delete", "namespace", "trellis-access").Must(t)
		registerCluster(t, f, harness.Namespace, "direct", cluster)
		upgrade(t)
		awaitRights(t, cluster, user, true, "impersonate serviceaccounts trellis-access")
	})
}

func TestSpokeChartJoins(t *testing.T) {
	t.Parallel()
	const name = "trellis-spoke"
	f := harness.Private(t, harness.Options{Shoots: 1, Unregistered: true, Gateway: true})
	cluster := f.Shoots[0]
	upgrade := func(flags ...string) {
		args := []string{"upgrade", "--install", name, harness.Chart(name), "--namespace", name, "--create-namespace", "--set", fmt.Sprint("ports.health=", harness.FreePort(t))}
		cluster.Helm(t, append(args, flags...)...).Must(t)
	}
	f.Platform.AwaitExists(t, harness.Named[corev1.ConfigMap](common.HubNamespace, "trellis-gateway"))
	token := commandsAs(t, f, "operator")("join-token", "edge", "-l", "name=edge", "-o", "token").Must(t).Stdout
	upgrade("--set-string", "joinToken="+strings.TrimSpace(token))
	spoke := f.NewPod(t, cluster, name, name, harness.PodOptions{})
	spoke.Start(t)
	spoke.AwaitReady(t)
	f.AwaitReady(t, harness.Named[fleet.Shoot](harness.Namespace, "edge"))

	// Once joined, it does without the token's Secret.
	spoke.Stop(t)
	upgrade()
	cluster.AwaitGone(t, harness.Named[corev1.Secret](name, "trellis-spoke-join"))
	spoke.Start(t)
	spoke.AwaitReady(t)
	cluster.AwaitExists(t, installExampleOn(t, f, "web", "edge"))
}
