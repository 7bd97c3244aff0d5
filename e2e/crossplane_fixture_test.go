//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
	xp "github.com/trellis-hub/trellis/internal/crossplane"
	"github.com/trellis-hub/trellis/internal/crossplane/packages"
	"github.com/trellis-hub/trellis/internal/sandbox/demo"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

const (
	realCrossplaneCRDs = "../../shared/data/crossplane"
	packageRegistry    = "registry.example.org/packages/"
)

// crossplaneUser is a tenant with a claimed shoot, which the test also sees as its administrator.
type crossplaneUser struct {
	tenant
	fleet      *harness.Fleet
	shoot      *harness.Cluster
	shootClaim *fleet.ShootClaim
	object     *services.Crossplane
}

func newCrossplaneUser(t *testing.T, f *harness.Fleet, namespace string, shoot *harness.Cluster) *crossplaneUser {
	t.Helper()
	applyClass(t, f, namespace, fmt.Sprintf("source: {pool: {shootSelector: {matchLabels: {name: %s}}}}, namespaceSelector: {}, access: {clusterRoles: [view]}", shoot.Name))
	u := &crossplaneUser{tenant: newTenant(t, f, namespace), fleet: f, shoot: shoot}
	u.shootClaim = u.claim(t, "app", namespace)
	u.await(t, u.shootClaim, "Bound")
	return u
}

// crossplaneSpec takes packages as NAME:VERSION, and tells their kinds from their names.
func crossplaneSpec(version string, ordered ...string) services.CrossplaneSpec {
	spec := services.CrossplaneSpec{Version: version}
	lists := map[string]*[]services.Package{"provider": &spec.Providers, "function": &spec.Functions, "configuration": &spec.Configurations}
	for _, text := range ordered {
		name, version, _ := strings.Cut(text, ":")
		kind, _, _ := strings.Cut(name, "-")
		*lists[kind] = append(*lists[kind], services.Package{Name: name, Version: version})
	}
	return spec
}

// order creates the Crossplane, or replaces its spec.
func (u *crossplaneUser) order(t *testing.T, version string, ordered ...string) {
	t.Helper()
	u.object = harness.Named[services.Crossplane](u.namespace, "app")
	err := u.Get(t.Context(), client.ObjectKeyFromObject(u.object), u.object)
	before := u.object.DeepCopy()
	if u.object.Spec = crossplaneSpec(version, ordered...); apierrors.IsNotFound(err) {
		err = u.Create(t.Context(), u.object)
	} else if err == nil {
		err = u.Patch(t.Context(), u.object, client.MergeFrom(before))
	}
	harness.Check(t, err)
}

// awaitComponents waits until status has exactly these, each as "NAME WANTED/RUNNING REASON".
func (u *crossplaneUser) awaitComponents(t *testing.T, want ...string) {
	t.Helper()
	harness.Eventually(t, func() error {
		if err := onboardingOf(u.fleet).Refresh(t, u.object); err != nil {
			return err
		}
		var have []string
		for _, c := range u.object.Status.Components {
			have = append(have, fmt.Sprintf("%s %s/%s %s", c.Name, c.WantedVersion, c.RunningVersion, c.Reason))
		}
		return sameAs("the components", strings.Join(have, "; "), strings.Join(want, "; "))
	})
}

// awaitMessage waits until Ready has a reason, and a message with the text.
func (u *crossplaneUser) awaitMessage(t *testing.T, reason, text string) {
	t.Helper()
	harness.Eventually(t, func() error {
		if message := u.await(t, u.object, reason); !strings.Contains(message, text) {
			return fmt.Errorf("%q is missing from %q", text, message)
		}
		return nil
	})
}

func (u *crossplaneUser) instance(t *testing.T) *services.CrossplaneInstance {
	t.Helper()
	instance := harness.Named[services.CrossplaneInstance]("", tenancy.BindingKey(client.ObjectKeyFromObject(u.object)).Name)
	harness.Check(t, u.fleet.Platform.Refresh(t, instance))
	return instance
}

func (u *crossplaneUser) packageClient() packages.Client {
	return packages.NewClient(u.shoot.Clientset.Discovery().RESTClient())
}

// awaitPackages waits until the shoot has exactly these, each as NAME:TAG.
func (u *crossplaneUser) awaitPackages(t *testing.T, want ...string) {
	t.Helper()
	harness.Eventually(t, func() error {
		live, _, err := u.packageClient().List(t.Context())
		var have []string
		for _, pkg := range live {
			_, tag := packages.Split(pkg.Spec.Package)
			have = append(have, pkg.Name+":"+tag)
		}
		slices.Sort(have)
		return errors.Join(err, sameAs("the shoot's packages", fmt.Sprint(have), fmt.Sprint(want)))
	})
}

// awaitPullSecrets waits until the shoot's pull secrets have exactly these passwords.
func (u *crossplaneUser) awaitPullSecrets(t *testing.T, want ...string) {
	t.Helper()
	harness.Eventually(t, func() error {
		secrets := &corev1.SecretList{}
		err := u.shoot.List(t.Context(), secrets, client.InNamespace(xp.Namespace), client.MatchingFields{"type": string(corev1.SecretTypeDockerConfigJson)})
		var have []string
		for _, secret := range secrets.Items {
			_, password, _ := strings.Cut(string(secret.Data[corev1.DockerConfigJsonKey]), `"password":"`)
			have = append(have, strings.TrimRight(password, `"}`))
		}
		slices.Sort(have)
		return errors.Join(err, sameAs("the shoot's pull secrets", fmt.Sprint(have), fmt.Sprint(want)))
	})
}

func crossplaneDeployment() *appsv1.Deployment {
	return harness.Named[appsv1.Deployment](xp.Namespace, xp.ReleaseName)
}

func (u *crossplaneUser) awaitImage(t *testing.T, want string) {
	t.Helper()
	harness.Eventually(t, func() error {
		deployment := crossplaneDeployment()
		if err := u.shoot.Refresh(t, deployment); err != nil {
			return err
		}
		return sameAs("Crossplane's image", deployment.Spec.Template.Spec.Containers[0].Image, want)
	})
}

// create makes an object of a kind that a package has just brought.
func (u *crossplaneUser) create(t *testing.T, group, kind, metadata string) {
	t.Helper()
	harness.Eventually(t, func() error {
		result := u.shoot.ApplyYAML(t, fmt.Sprintf("{apiVersion: %s.sim.crossplane.io/v1alpha1, kind: %s, metadata: {%s}}", group, kind, metadata))
		return sameAs("kubectl's complaint", result.Stderr, "")
	})
}

// checkDiscreet fails if the tenant's object or events name anything of the platform.
func (u *crossplaneUser) checkDiscreet(t *testing.T) {
	t.Helper()
	seen := onboardingOf(u.fleet).Kubectl(t, "get", "crossplanes,events", "-n", u.namespace, "-o", "yaml").Must(t).Stdout
	for _, secret := range []string{common.HubNamespace, "127.0.0.1", "example.org", "-login", u.shoot.Name} {
		if strings.Contains(seen, secret) {
			t.Errorf("the tenant can see %q in:\n%s", secret, seen)
		}
	}
}

func putPullSecret(t *testing.T, f *harness.Fleet, name, password string) {
	t.Helper()
	f.Apply(t, fmt.Sprintf(`{apiVersion: v1, kind: Secret, type: kubernetes.io/dockerconfigjson, metadata: {namespace: %s, name: %s},
  stringData: {.dockerconfigjson: '{"auths":{"registry.example.org":{"password":"%s"}}}'}}`, common.HubNamespace, name, password))
}

func offeredPackage(name, pullSecret string, versions ...string) services.CataloguePackage {
	entry := services.CataloguePackage{Name: name, Repository: packageRegistry + name}
	if pullSecret != "" {
		entry.PullSecretRefs = []common.Reference{{Name: pullSecret}}
	}
	for _, version := range versions {
		entry.Versions = append(entry.Versions, services.PackageVersion{Version: version})
	}
	return entry
}

// demoCatalogue returns the sandbox's, of Crossplane 1.20.11, 2.0.8 and 2.1.4, once it is ready.
func demoCatalogue(t *testing.T, f *harness.Fleet) *services.ProviderConfig {
	t.Helper()
	harness.Check(t, demo.EnsureCatalogue(t.Context(), f.Platform))
	config := harness.Named[services.ProviderConfig]("", services.ProviderConfigName)
	f.AwaitReady(t, config)
	return config
}
