//go:build e2e

package e2e

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
	xp "github.com/trellis-hub/trellis/internal/crossplane"
	"github.com/trellis-hub/trellis/internal/crossplane/packages"
	"github.com/trellis-hub/trellis/internal/demand"
	simulator "github.com/trellis-hub/trellis/internal/sandbox/crossplane"
)

// The same steps run against the simulator's own CRDs, and against Crossplane's real ones of v1.20 and then v2.3.
func TestCrossplaneLifecycle(t *testing.T) {
	t.Parallel()
	f := harness.Private(t, harness.Options{Shoots: 2, HubValues: []string{"enable={crossplane}"}})
	for _, name := range []string{"core", "simulated", "real", "unused"} {
		putPullSecret(t, f, name+"-login", name)
	}
	f.Apply(t, "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: trellis-system, name: authorities}, data: {ca.crt: first}}")
	config := demoCatalogue(t, f)
	f.Platform.Edit(t, config, func() {
		spec := &config.Spec
		for i := range spec.Versions {
			spec.Versions[i].PullSecretRefs = []common.Reference{{Name: "core-login"}}
		}
		spec.CABundleRef = &services.ConfigMapKeyReference{Reference: common.Reference{Name: "authorities"}}
		spec.Providers = []services.CataloguePackage{
			offeredPackage("provider-helm", "", "v1.0.0", "v1.1.0", "v1.2.0-missing"), offeredPackage("provider-sql", "", "v1.0.0-broken"),
			offeredPackage("provider-private-simulated", "simulated-login", "v1.0.0"), offeredPackage("provider-private-real", "real-login", "v1.0.0"),
			offeredPackage("provider-unused", "unused-login", "v1.0.0"),
		}
		spec.Functions = []services.CataloguePackage{offeredPackage("function-patch", "", "v1.0.0")}
		spec.Configurations = []services.CataloguePackage{offeredPackage("configuration-with-dependency", "", "v1.0.0")}
	})
	f.AwaitReady(t, config)

	harness.Together(t, map[string]func(*testing.T){
		"simulated": func(t *testing.T) {
			crossplaneLifecycle(t, newCrossplaneUser(t, f, "simulated", f.Shoots[0]))
		},
		"real": func(t *testing.T) {
			if _, err := os.Stat(realCrossplaneCRDs); err != nil {
				t.Skipf("Crossplane's real CRDs are not part of this repository: %v", err)
			}
			harness.Check(t, simulator.UseCRDs(t.Context(), f.Shoots[1].Config(), realCrossplaneCRDs))
			crossplaneLifecycle(t, newCrossplaneUser(t, f, "real", f.Shoots[1]))
		},
	})
}

func crossplaneLifecycle(t *testing.T, u *crossplaneUser) {
	const (
		helm, function, configuration = "provider-helm:v1.1.0", "function-patch:v1.0.0", "configuration-with-dependency:v1.0.0"
		image                         = "example.org/crossplane/crossplane:v"
	)
	f, private := u.fleet, "provider-private-"+u.namespace
	var firstRevision string

	harness.Step(t, "an unknown version installs nothing, and lists what is on offer", func(t *testing.T) {
		u.order(t, "9.9.9", "provider-helm:v1.0.0")
		u.awaitMessage(t, xp.ReasonNotOffered, "on offer: 1.20.11, 2.0.8, 2.1.4")
		u.awaitComponents(t, "crossplane 9.9.9/ NotOffered", "provider-helm v1.0.0/ WaitingForCrossplane")
		u.awaitPullSecrets(t)
	})
	harness.Step(t, "packages wait for Crossplane, and no bad one holds up another", func(t *testing.T) {
		u.order(t, "1.20.11", "provider-helm:v1.0.0", "provider-sql:v1.0.0-broken", "provider-nothing:v1", private+":v1.0.0", function)
		u.awaitComponents(t, "crossplane 1.20.11/1.20.11 Ready", "provider-helm v1.0.0/v1.0.0 Ready", "provider-sql v1.0.0-broken/ Unhealthy",
			"provider-nothing v1/ NotOffered", private+" v1.0.0/v1.0.0 Ready", "function-patch v1.0.0/v1.0.0 Ready")
		u.awaitMessage(t, xp.ReasonNotOffered, "there is no Provider provider-nothing; on offer: provider-helm, provider-sql")
		for _, write := range u.shoot.HubWrites(t) {
			if write.Group == packages.Group && (write.Code >= 400 || !strings.Contains(write.ImpersonatedUser, "crossplane")) {
				t.Errorf("a package was written too early, or not by the service's account: %+v", write)
			}
		}
		u.checkDiscreet(t)
	})
	harness.Step(t, "only the secrets in use are copied, and they follow rotation and repair", func(t *testing.T) {
		u.awaitPullSecrets(t, "core", u.namespace)
		putPullSecret(t, f, u.namespace+"-login", "rotated")
		u.awaitPullSecrets(t, "core", "rotated")
		harness.Check(t, u.shoot.Delete(t.Context(), harness.Named[corev1.Secret](xp.Namespace, xp.CopyName(common.Reference{Name: "core-login"}))))
		u.awaitPullSecrets(t, "core", "rotated")
		get := func(args ...string) string {
			return u.shoot.Kubectl(t, append([]string{"get", "-n", xp.Namespace, "-o", "yaml"}, args...)...).Must(t).Stdout
		}
		harness.Contains(t, get("serviceaccount/crossplane"), xp.CopyName(common.Reference{Name: "core-login"}))
		harness.Contains(t, get("configmap/"+xp.CABundleName), "ca.crt: first")
		harness.Contains(t, get("providers.pkg.crossplane.io/provider-helm"), "name: "+packages.RuntimeConfigName)
		harness.Contains(t, get("deploymentruntimeconfigs/"+packages.RuntimeConfigName), "SSL_CERT_DIR")
	})
	harness.Step(t, "a failed pull is not ready, although Crossplane 1 still calls it healthy", func(t *testing.T) {
		u.order(t, "1.20.11", "provider-helm:v1.2.0-missing")
		u.awaitComponents(t, "crossplane 1.20.11/1.20.11 Ready", "provider-helm v1.2.0-missing/v1.0.0 Installing")
		u.awaitPackages(t, "provider-helm:v1.2.0-missing")
		u.awaitPullSecrets(t, "core")
	})
	harness.Step(t, "minor versions go up one at a time, and never down", func(t *testing.T) {
		firstRevision = u.instance(t).Spec.Assigned[0].Source
		u.order(t, "2.1.4", helm)
		u.awaitMessage(t, xp.ReasonSkippedMinor, "from 1.20.11, order 2.0.8, then 2.1.4")
		u.awaitComponents(t, "crossplane 2.1.4/1.20.11 SkippedMinorVersion", "provider-helm v1.1.0/v1.1.0 Ready")
		u.awaitImage(t, image+"1.20.11")
		u.order(t, "2.0.8", helm, function, configuration)
		u.await(t, u.object, xp.ReasonReady)
		u.order(t, "1.20.11", helm, function, configuration)
		u.awaitMessage(t, xp.ReasonDowngrade, "has had Crossplane 2.0.8")
		u.awaitImage(t, image+"2.0.8")
	})
	harness.Step(t, "not even for an installation from an old backup", func(t *testing.T) {
		instance := u.instance(t)
		installation := harness.Named[install.ControllerInstallation](harness.Namespace, demand.InstallationName(u.shoot.Name, install.Release{Namespace: xp.Namespace, Name: xp.ReleaseName}))
		f.Platform.Annotate(t, instance, common.AnnotationPaused, "true")
		f.Await(t, instance, common.ConditionPaused, metav1.ConditionTrue, "")
		f.Platform.Edit(t, installation, func() { installation.Spec.RevisionRef.Name = firstRevision })
		f.AwaitNotReady(t, installation, "MinorDowngrade")
		u.awaitImage(t, image+"2.0.8")
		f.Platform.Annotate(t, instance, common.AnnotationPaused, "")
	})
	harness.Step(t, "a provider stays while it has managed resources, in any namespace", func(t *testing.T) {
		u.create(t, "helm", "Widget", "name: one")
		u.create(t, "helm", "Widget", "name: two")
		u.create(t, "helm.m", "Widget", "name: three, namespace: default")
		u.order(t, "2.0.8", configuration)
		u.awaitMessage(t, xp.ReasonResourcesExist, "2 Widget.helm.sim.crossplane.io")
		u.awaitMessage(t, xp.ReasonResourcesExist, "1 Widget.helm.m.sim.crossplane.io")
		u.awaitComponents(t, "crossplane 2.0.8/2.0.8 Ready", "configuration-with-dependency v1.0.0/v1.0.0 Ready", "provider-helm /v1.1.0 ManagedResourcesExist")
	})
	harness.Step(t, "and while they cannot be counted", func(t *testing.T) {
		crd := harness.Named[apiextensionsv1.CustomResourceDefinition]("", "widgets.helm.sim.crossplane.io")
		// Else the simulator would mend the CRD.
		u.shoot.Kubectl(t, "annotate", "providers.pkg.crossplane.io,providerrevisions", "--all", "sandbox.trellis.dev/hold=true").Must(t)
		u.shoot.Edit(t, crd, func() { crd.Spec.Versions[0].Served = false })
		u.shoot.Kubectl(t, "delete", "widgets.helm.m.sim.crossplane.io", "three").Must(t)
		u.awaitMessage(t, xp.ReasonResourcesUnknown, "widgets.helm.sim.crossplane.io cannot be counted")
		u.shoot.Edit(t, crd, func() { crd.Spec.Versions[0].Served = true })
		u.shoot.Kubectl(t, "annotate", "providers.pkg.crossplane.io,providerrevisions", "--all", "sandbox.trellis.dev/hold-").Must(t)
		u.await(t, u.object, xp.ReasonResourcesExist)
		u.shoot.Kubectl(t, "delete", "widgets.helm.sim.crossplane.io", "--all").Must(t)
		u.awaitComponents(t, "crossplane 2.0.8/2.0.8 Ready", "configuration-with-dependency v1.0.0/v1.0.0 Ready")
	})
	harness.Step(t, "Crossplane stays for a dependency's resources, and then takes the dependency with it", func(t *testing.T) {
		u.create(t, "dependency", "Widget", "name: one")
		u.create(t, "configuration-with-dependency", "XGadget", "name: one")
		harness.Check(t, u.Delete(t.Context(), u.object))
		u.awaitMessage(t, xp.ReasonResourcesExist, "1 XGadget.configuration-with-dependency.sim.crossplane.io, 1 Widget.dependency.sim.crossplane.io")
		u.checkDiscreet(t)
		u.shoot.Kubectl(t, "delete", "widgets.dependency.sim.crossplane.io,xgadgets.configuration-with-dependency.sim.crossplane.io", "--all").Must(t)
		onboardingOf(f).AwaitGone(t, u.object)
		u.awaitPackages(t)
		u.awaitPullSecrets(t)
		u.shoot.AwaitGone(t, crossplaneDeployment())
		harness.Eventually(t, func() error {
			requests := &fleet.AccessRequestList{}
			err := f.Platform.List(t.Context(), requests)
			left := slices.ContainsFunc(requests.Items, func(request fleet.AccessRequest) bool {
				return request.Spec.ShootRef.Name == u.shoot.Name && strings.HasPrefix(request.Labels[fleet.LabelController], "crossplane")
			})
			return errors.Join(err, sameAs("the service still has an account", left, false))
		})
	})
	harness.Step(t, "a new order cannot go below what the CRDs have stored", func(t *testing.T) {
		u.order(t, "1.20.11", helm)
		u.awaitMessage(t, xp.ReasonDowngrade, "has had Crossplane 2.0.8")
		u.order(t, "2.1.4", helm)
		u.await(t, u.object, xp.ReasonReady)
		u.awaitImage(t, image+"2.1.4")
	})
	harness.Step(t, "a Shoot's deletion uninstalls if its policy says so, behind the same guard", func(t *testing.T) {
		shoot, instance := harness.Named[fleet.Shoot](harness.Namespace, u.shoot.Name), u.instance(t)
		u.create(t, "helm", "Widget", "name: one")
		f.Platform.Edit(t, shoot, func() { shoot.Spec.DeletionPolicy = fleet.DeletionPolicyUninstall })
		harness.Check(t, f.Platform.Delete(t.Context(), shoot))
		f.AwaitNotReady(t, instance, xp.ReasonResourcesExist)
		u.shoot.Kubectl(t, "delete", "widgets.helm.sim.crossplane.io", "--all").Must(t)
		f.Platform.AwaitGone(t, shoot)
		u.awaitPackages(t)
		u.shoot.AwaitGone(t, crossplaneDeployment())
		u.remove(t, u.object)
	})
}
