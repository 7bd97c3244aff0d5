//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

const exampleChartPath = "../examples/charts/hello"

// registerCluster runs `trellis register`, with the label name=NAME, and returns the Ready Shoot.
func registerCluster(t *testing.T, f *harness.Fleet, namespace, name string, cluster *harness.Cluster) *fleet.Shoot {
	t.Helper()
	f.MustTrellis(t, "register", name, "-n", namespace, "--from-kubeconfig", cluster.KubeconfigPath, "-l", "name="+name)
	shoot := harness.Named[fleet.Shoot](namespace, name)
	f.AwaitReady(t, shoot)
	return shoot
}

// writeShoot creates a Secret and a Shoot as GitOps would, with the label name=NAME.
func writeShoot(t *testing.T, f *harness.Fleet, name string, kubeconfig []byte) *fleet.Shoot {
	t.Helper()
	secret := harness.Named[corev1.Secret](harness.Namespace, name)
	secret.Data = map[string][]byte{fleet.KubeconfigKey: kubeconfig}
	harness.Check(t, f.Platform.Create(t.Context(), secret))
	shoot := harness.Named[fleet.Shoot](harness.Namespace, name)
	shoot.Labels = map[string]string{"name": name}
	shoot.Spec.Connection.Kubeconfig = &fleet.KubeconfigConnection{SecretRef: fleet.SecretKeyReference{Reference: common.Reference{Name: name}}}
	harness.Check(t, f.Platform.Create(t.Context(), shoot))
	return shoot
}

func removeShoot(t *testing.T, f *harness.Fleet, shoot *fleet.Shoot) {
	t.Helper()
	harness.Check(t, f.Platform.Delete(t.Context(), shoot))
	f.Platform.AwaitGone(t, shoot)
}

func storedKubeconfig(t *testing.T, f *harness.Fleet, namespace, name string) []byte {
	t.Helper()
	secret := harness.Named[corev1.Secret](namespace, name)
	harness.Check(t, f.Platform.Refresh(t, secret))
	return secret.Data[fleet.KubeconfigKey]
}

func storeKubeconfig(t *testing.T, f *harness.Fleet, name string, kubeconfig []byte) {
	t.Helper()
	secret := harness.Named[corev1.Secret](harness.Namespace, name)
	f.Platform.Edit(t, secret, func() { secret.Data[fleet.KubeconfigKey] = kubeconfig })
}

func adminKubeconfig(t *testing.T, cluster *harness.Cluster) []byte {
	t.Helper()
	data, err := os.ReadFile(cluster.KubeconfigPath)
	harness.Check(t, err)
	return data
}

func clusterIdentity(t *testing.T, cluster *harness.Cluster) string {
	t.Helper()
	namespace := harness.Named[corev1.Namespace]("", metav1.NamespaceSystem)
	harness.Check(t, cluster.Refresh(t, namespace))
	return string(namespace.UID)
}

// installExampleOn installs the example chart on one shoot, and returns the Deployment that it makes there.
func installExampleOn(t *testing.T, f *harness.Fleet, name, shoot string, flags ...string) *appsv1.Deployment {
	t.Helper()
	f.MustTrellis(t, append([]string{"install", name, exampleChartPath, "-l", "name=" + shoot, "--wait", "--timeout", "2m"}, flags...)...)
	return harness.Named[appsv1.Deployment](name, name)
}

func installationsOfShoot(t *testing.T, f *harness.Fleet, shoot *fleet.Shoot) []install.ControllerInstallation {
	t.Helper()
	list := &install.ControllerInstallationList{}
	harness.Check(t, f.Platform.List(t.Context(), list, client.InNamespace(shoot.Namespace)))
	return slices.DeleteFunc(list.Items, func(i install.ControllerInstallation) bool { return i.Spec.ShootRef.Name != shoot.Name })
}

// awaitNoHubAccounts waits until a cluster has none of the hub's accounts or bindings.
func awaitNoHubAccounts(t *testing.T, cluster *harness.Cluster) {
	t.Helper()
	harness.Eventually(t, func() error {
		accounts, bindings := &corev1.ServiceAccountList{}, &rbacv1.ClusterRoleBindingList{}
		harness.Check(t, cluster.List(t.Context(), accounts, client.InNamespace("trellis-access")))
		harness.Check(t, cluster.List(t.Context(), bindings))
		for _, account := range accounts.Items {
			if account.Name != "default" {
				return fmt.Errorf("the ServiceAccount %s is left", account.Name)
			}
		}
		for _, binding := range bindings.Items {
			if strings.HasPrefix(binding.Name, "trellis") {
				return fmt.Errorf("the ClusterRoleBinding %s is left", binding.Name)
			}
		}
		return nil
	})
}

// eventReasonsOf lists the reasons of the events about an object on the platform.
func eventReasonsOf(t *testing.T, f *harness.Fleet, object client.Object) []string {
	t.Helper()
	events := &corev1.EventList{}
	harness.Check(t, f.Platform.List(t.Context(), events, client.MatchingFields{"involvedObject.uid": string(object.GetUID())}))
	var reasons []string
	for _, event := range events.Items {
		reasons = append(reasons, event.Reason)
	}
	return reasons
}
