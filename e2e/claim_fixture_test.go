//go:build e2e

package e2e

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/kubeconfig"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

// tenant holds a token with the role trellis-tenant in one namespace, and nothing else.
type tenant struct {
	client.Client
	namespace string
	env       []string
}

func onboardingOf(f *harness.Fleet) *harness.Cluster { return cmp.Or(f.Onboarding, f.Platform) }

func newTenant(t *testing.T, f *harness.Fleet, namespace string) tenant {
	t.Helper()
	cluster, binding := onboardingOf(f), harness.Named[rbacv1.RoleBinding](namespace, "tenant")
	binding.RoleRef = rbacv1.RoleRef{Kind: "ClusterRole", Name: "trellis-tenant"}
	binding.Subjects = []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: "tenant"}}
	for _, object := range []client.Object{harness.Named[corev1.Namespace]("", namespace), harness.Named[corev1.ServiceAccount](namespace, "tenant"), binding} {
		harness.Check(t, cluster.Create(t.Context(), object))
	}
	content, err := kubeconfig.Renamed(kubeconfigOfAccount(t, cluster, namespace, "tenant"), "onboarding", namespace)
	harness.Check(t, err)
	config, err := clientcmd.RESTConfigFromKubeConfig(content)
	harness.Check(t, err)
	config.QPS = -1
	var c client.Client
	harness.Eventually(t, func() (err error) {
		if c, err = client.New(config, client.Options{Scheme: cluster.Scheme()}); err != nil {
			return err
		}
		return c.List(t.Context(), &fleet.ShootClaimList{}, client.InNamespace(namespace))
	})
	dir := harness.WriteFiles(t, map[string]string{"kubeconfig": string(content)})
	return tenant{Client: c, namespace: namespace, env: []string{"KUBECONFIG=" + dir + "/kubeconfig", "KUBECACHEDIR=" + dir}}
}

func (n tenant) trellis(t *testing.T, args ...string) harness.Result {
	t.Helper()
	return harness.Run(t, harness.Command{Path: harness.Binary(t), Args: args, Env: n.env})
}

func (n tenant) kubectl(t *testing.T, stdin string, args ...string) harness.Result {
	t.Helper()
	return harness.Run(t, harness.Command{Path: sandboxtest.Kubectl(t), Args: args, Env: n.env, Stdin: stdin})
}

func (n tenant) awaitCatalog(t *testing.T, text string) {
	t.Helper()
	harness.Eventually(t, func() error {
		if result := n.trellis(t, "catalog"); !strings.Contains(result.Stdout, text) {
			return fmt.Errorf("%q is not in the catalog:\n%s", text, result)
		}
		return nil
	})
}

func (n tenant) claim(t *testing.T, name, class string, changes ...func(*fleet.ShootClaimSpec)) *fleet.ShootClaim {
	t.Helper()
	claim := harness.Named[fleet.ShootClaim](n.namespace, name)
	claim.Spec.ClassName = class
	for _, change := range changes {
		change(&claim.Spec)
	}
	harness.Check(t, n.Create(t.Context(), claim))
	return claim
}

func (n tenant) access(t *testing.T, name, shootClaim, role string, changes ...func(*fleet.AccessClaimSpec)) *fleet.AccessClaim {
	t.Helper()
	claim := harness.Named[fleet.AccessClaim](n.namespace, name)
	claim.Spec = fleet.AccessClaimSpec{ShootClaimRef: common.Reference{Name: shootClaim}, ClusterRole: role}
	for _, change := range changes {
		change(&claim.Spec)
	}
	harness.Check(t, n.Create(t.Context(), claim))
	return claim
}

// await waits for a reason of Ready, and returns the message. It updates object.
func (n tenant) await(t *testing.T, object harness.Object, reason string) (message string) {
	t.Helper()
	harness.Eventually(t, func() error {
		if err := harness.Refresh(t, n, object); err != nil {
			return err
		}
		ready := object.CommonStatus().Current(common.ConditionReady, object.GetGeneration())
		if ready == nil || ready.Reason != reason {
			return fmt.Errorf("%T %s: want the reason %s, have %+v", object, object.GetName(), reason, ready)
		}
		message = ready.Message
		return nil
	})
	return message
}

func (n tenant) secret(t *testing.T, ref *common.Reference, key string) []byte {
	t.Helper()
	secret := harness.Named[corev1.Secret](n.namespace, ref.Name)
	harness.Check(t, n.Get(t.Context(), client.ObjectKeyFromObject(secret), secret))
	return secret.Data[key]
}

func (n tenant) holder(t *testing.T, claim *fleet.AccessClaim) tokenHolder {
	t.Helper()
	n.await(t, claim, "Granted")
	return holderOfKubeconfig(t, n.secret(t, claim.Status.SecretRef, fleet.KubeconfigKey))
}

func (n tenant) remove(t *testing.T, objects ...client.Object) {
	t.Helper()
	for _, object := range objects {
		harness.Check(t, n.Delete(t.Context(), object))
	}
	for _, object := range objects {
		harness.AwaitGone(t, n, object)
	}
}

func bindingOfClaim(t *testing.T, f *harness.Fleet, claim *fleet.ShootClaim) *fleet.ShootBinding {
	t.Helper()
	binding := harness.Named[fleet.ShootBinding]("", tenancy.BindingKey(types.NamespacedName{Namespace: claim.Namespace, Name: claim.Name}).Name)
	harness.Check(t, f.Platform.Refresh(t, binding))
	return binding
}

func classYAML(name, spec string) string {
	return fmt.Sprintf("apiVersion: fleet.trellis.dev/v1alpha1\nkind: ShootClass\nmetadata: {name: %s}\nspec: {%s}", name, spec)
}

func applyClass(t *testing.T, f *harness.Fleet, name, spec string) {
	t.Helper()
	f.Apply(t, classYAML(name, spec))
	f.AwaitReady(t, harness.Named[fleet.ShootClass]("", name))
}
