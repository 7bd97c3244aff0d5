//go:build e2e

package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/onboarding"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
)

func TestInit(t *testing.T) {
	t.Parallel()
	// The harness has not prepared a shoot, so that serves as the onboarding cluster. No hub has applied CRDs.
	f := harness.Private(t, harness.Options{Shoots: 1, HubStopped: true})
	cluster := f.Shoots[0]
	run := func(t *testing.T, flags ...string) harness.Result {
		return f.Trellis(t, append([]string{"init", "--onboarding-kubeconfig", cluster.KubeconfigPath}, flags...)...)
	}
	writes := func(t *testing.T) int {
		onPlatform, err := f.Platform.Writes(t.Context())
		harness.Check(t, err)
		onCluster, err := cluster.Writes(t.Context())
		harness.Check(t, err)
		return len(slices.DeleteFunc(append(onPlatform, onCluster...), func(w clusters.Write) bool {
			return w.DryRun || w.Code == http.StatusForbidden || w.User == clusters.ControllerManagerUser || w.User == clusters.SimulatorUser
		}))
	}
	token := func(t *testing.T) string {
		return holderOfKubeconfig(t, storedKubeconfig(t, f, common.HubNamespace, onboarding.DefaultSecret)).token
	}

	harness.Step(t, "bad input and dry runs write nothing", func(t *testing.T) {
		f.Platform.Kubectl(t, "create", "secret", "generic", "taken", "--namespace", common.HubNamespace).Must(t)
		powerless := harness.WriteFile(t, "kubeconfig", string(kubeconfigOfAccount(t, cluster, "default", "default")))
		before := writes(t)
		f.Trellis(t, "init").MustFail(t, "missing --onboarding-kubeconfig")
		f.Trellis(t, "init", "--onboarding-kubeconfig", "absent.yaml").MustFail(t, "absent.yaml")
		f.Trellis(t, "init", "--onboarding-kubeconfig", f.Platform.KubeconfigPath).MustFail(t, "this is the platform cluster")
		f.Trellis(t, "init", "--onboarding-kubeconfig", powerless).MustFail(t, powerless, "forbidden")
		run(t, "--enable", "cluster-profile").MustFail(t, `no part "cluster-profile"`, "cluster-profiles")
		run(t, "--secret", "Not_A_Name").MustFail(t, "--secret")
		run(t, "--secret", "taken").MustFail(t, "on the platform cluster", "Secret trellis-system/taken", "not made by trellis init")
		checked := run(t, "--dry-run", "-o", "yaml").Must(t)
		harness.Contains(t, checked.Stdout, "kind: ServiceAccount", "name: trellis-tenant")
		harness.Check(t, sameAs("the offline output", f.MustTrellis(t, "init", "--dry-run", "-o", "yaml").Stdout, checked.Stdout))
		harness.Check(t, sameAs("the number of writes", writes(t), before))
	})
	harness.Step(t, "it works before the hub's namespace exists, and grants little", func(t *testing.T) {
		f.Platform.Helm(t, "uninstall", "trellis-hub", "--namespace", common.HubNamespace).Must(t)
		f.Platform.Kubectl(t, "delete", "namespace", common.HubNamespace).Must(t)
		result := run(t, "--enable", "cluster-profiles", "-o", "yaml").Must(t)
		harness.Contains(t, result.Stderr, "--set onboarding.kubeconfigSecret=trellis-onboarding")
		if strings.Contains(result.String(), token(t)) || strings.Contains(result.Stdout, "\ndata:") {
			t.Error("the output holds the token")
		}
		if stored := string(storedKubeconfig(t, f, common.HubNamespace, onboarding.DefaultSecret)); strings.Contains(stored, "client-") {
			t.Error("the administrator's credentials were stored")
		}
		awaitRights(t, cluster, onboarding.Username, true, "watch namespaces")
		// Kubeconfigs go to any tenant's namespace, and RBAC cannot select Secrets by label.
		awaitRights(t, cluster, onboarding.Username, true, "get secrets default")
		awaitRights(t, cluster, onboarding.Username, false, "create namespaces", "get configmaps default", "create serviceaccounts/token default", "create pods default", "create rolebindings.rbac.authorization.k8s.io default")
		checkTenantRole(t, cluster)
	})
	harness.Step(t, "a second run writes nothing", func(t *testing.T) {
		before := writes(t)
		run(t).Must(t)
		harness.Check(t, sameAs("the number of writes", writes(t), before))
	})
	harness.Step(t, "it takes back rights that were added", func(t *testing.T) {
		role := harness.Named[rbacv1.ClusterRole]("", "trellis-hub-onboarding")
		cluster.Edit(t, role, func() {
			role.Rules = append(role.Rules, rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"pods"}, Verbs: []string{"create"}})
		})
		awaitRights(t, cluster, onboarding.Username, true, "create pods default")
		harness.Contains(t, run(t).Must(t).Stdout, "Wrote ClusterRole trellis-hub-onboarding.")
		awaitRights(t, cluster, onboarding.Username, false, "create pods default")
	})
	harness.Step(t, "a deleted token is replaced, and the hub runs with the new one", func(t *testing.T) {
		old := token(t)
		harness.Check(t, cluster.Delete(t.Context(), harness.Named[corev1.Secret](onboarding.Namespace, onboarding.TokenSecret)))
		harness.Contains(t, run(t).Must(t).Stdout, "Restart a hub")
		if token(t) == old {
			t.Error("the token is the same")
		}
		f.Hub.Values = []string{"onboarding.kubeconfigSecret=" + onboarding.DefaultSecret}
		f.Hub.Start(t)
		f.Hub.AwaitMetric(t, 1, "trellis_onboarding_up")
	})
}
