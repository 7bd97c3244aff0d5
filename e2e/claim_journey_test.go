//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/sandbox/demo"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

const crossplaneOrder = `
apiVersion: services.trellis.dev/v1alpha1
kind: Crossplane
metadata: {name: app}
spec: {version: 2.1.4, providers: [{name: provider-helm, version: v1.1.0}]}`

func TestTenantJourney(t *testing.T) {
	t.Parallel()
	for name, separate := range map[string]bool{"two clusters": true, "one cluster in both roles": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := harness.Private(t, harness.Options{Shoots: 1, Onboarding: separate, HubValues: []string{"enable={crossplane}"}})
			harness.Check(t, demo.EnsureCatalogue(t.Context(), f.Platform))
			applyClass(t, f, "dev", everyShoot+", access: {clusterRoles: [view]}")
			travel(t, newTenant(t, f, "team-a"))
			checkNothingIsLeft(t, f)
		})
	}
}

// travel has a tenant's token and kubectl, and nothing else.
func travel(t *testing.T, n tenant) {
	n.awaitCatalog(t, "provider-helm")
	n.kubectl(t, "", "apply", "-f", "../examples/tenants/claims.yaml").Must(t)
	n.kubectl(t, crossplaneOrder, "apply", "-f", "-").Must(t)
	n.kubectl(t, "", "wait", "--for=condition=Ready", "--timeout=2m", "shootclaim/app", "accessclaim/read-only", "crossplane/app").Must(t)

	content := n.kubectl(t, "", "get", "secret", "read-only-kubeconfig", "-o", "go-template={{base64decode .data.kubeconfig}}").Must(t).Stdout
	env := []string{"KUBECONFIG=" + harness.WriteFile(t, "kubeconfig", content), "KUBECACHEDIR=" + t.TempDir()}
	deployments := func() harness.Result {
		return harness.Run(t, harness.Command{Path: sandboxtest.Kubectl(t), Args: []string{"get", "deployments", "-n", "crossplane-system"}, Env: env})
	}
	harness.Contains(t, deployments().Must(t).Stdout, "crossplane-rbac-manager")
	running := n.kubectl(t, "", "get", "crossplane", "app", "-o", "jsonpath={range .status.components[*]}{.name}={.runningVersion} {end}").Must(t).Stdout
	harness.Contains(t, running, "crossplane=2.1.4", "provider-helm=v1.1.0")

	n.kubectl(t, "", "delete", "--timeout=2m", "shootclaim/app").Must(t)
	deployments().MustFail(t)
	n.kubectl(t, "", "delete", "--timeout=2m", "accessclaim/read-only", "crossplane/app").Must(t)
	harness.Check(t, sameAs("what the tenant has left", n.kubectl(t, "", "get", "trellis-tenant,secrets", "-o", "name").Must(t).Stdout, "catalog.fleet.trellis.dev/trellis\n"))
}

func checkNothingIsLeft(t *testing.T, f *harness.Fleet) {
	bindings, requests, installations, instances := &fleet.ShootBindingList{}, &fleet.AccessRequestList{}, &install.ControllerInstallationList{}, &services.CrossplaneInstanceList{}
	for _, list := range []client.ObjectList{bindings, installations, instances} {
		harness.Check(t, f.Platform.List(t.Context(), list))
	}
	harness.Check(t, f.Platform.List(t.Context(), requests, client.HasLabels{fleet.LabelBinding}))
	deployments, records := &appsv1.DeploymentList{}, &corev1.SecretList{}
	harness.Check(t, f.Shoots[0].List(t.Context(), deployments))
	harness.Check(t, f.Shoots[0].List(t.Context(), records, client.InNamespace("crossplane-system")))
	left := fmt.Sprint(len(bindings.Items), len(requests.Items), len(installations.Items), len(instances.Items), len(deployments.Items), len(records.Items))
	harness.Check(t, sameAs("the bindings, requests, installations, instances, Deployments and Secrets that are left", left, "0 0 0 0 0 0"))
}
