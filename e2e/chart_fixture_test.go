//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/kubeconfig"
)

// awaitRights waits until a user has all of the rights, as Cluster.May takes them, or none.
func awaitRights(t *testing.T, cluster *harness.Cluster, user string, want bool, rights ...string) {
	t.Helper()
	harness.Eventually(t, func() error {
		for _, right := range rights {
			if cluster.May(t, user, right) != want {
				return fmt.Errorf("%s on %s: %s: want allowed=%t", user, cluster.Name, right, want)
			}
		}
		return nil
	})
}

func kubeconfigOfAccount(t *testing.T, cluster *harness.Cluster, namespace, account string) []byte {
	t.Helper()
	content, err := kubeconfig.WithToken(cluster.Name, cluster.Config(), cluster.Token(t, namespace, account))
	harness.Check(t, err)
	return content
}

func deploymentOfChart(t *testing.T, cluster *harness.Cluster, namespace, name string) *appsv1.Deployment {
	t.Helper()
	deployment := harness.Named[appsv1.Deployment](namespace, name)
	harness.Check(t, cluster.Refresh(t, deployment))
	return deployment
}

// checkRestricted has the API server judge a Deployment's Pod by the restricted standard.
func checkRestricted(t *testing.T, cluster *harness.Cluster, namespace, name string) {
	t.Helper()
	cluster.Kubectl(t, "label", "namespace", namespace, "pod-security.kubernetes.io/enforce=restricted").Must(t)
	pod := harness.Named[corev1.Pod](namespace, name)
	pod.Spec = deploymentOfChart(t, cluster, namespace, name).Spec.Template.Spec

	lax := pod.DeepCopy()
	lax.Spec.Containers[0].SecurityContext = nil
	var refusal error
	harness.Eventually(t, func() error {
		if refusal = cluster.Create(t.Context(), lax.DeepCopy(), client.DryRunAll); refusal == nil {
			return fmt.Errorf("namespace %s does not enforce the standard", namespace)
		}
		return nil
	})
	harness.Contains(t, refusal.Error(), "violates PodSecurity")
	harness.Check(t, cluster.Create(t.Context(), pod, client.DryRunAll))
}

// commandsAs returns a way to run the CLI with only the ClusterRole trellis-ROLE.
func commandsAs(t *testing.T, f *harness.Fleet, role string) func(...string) harness.Result {
	t.Helper()
	f.Platform.Kubectl(t, "create", "serviceaccount", role).Must(t)
	f.Platform.Kubectl(t, "create", "clusterrolebinding", role, "--clusterrole", "trellis-"+role, "--serviceaccount", "default:"+role).Must(t)
	awaitRights(t, f.Platform, "system:serviceaccount:default:"+role, true, "list shoots.fleet.trellis.dev")
	path := harness.WriteFile(t, "kubeconfig", string(kubeconfigOfAccount(t, f.Platform, "default", role)))
	return func(args ...string) harness.Result { return f.Trellis(t, append(args, "--kubeconfig", path)...) }
}
