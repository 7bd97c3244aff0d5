package crossplane_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/crossplane"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
	"github.com/trellis-hub/trellis/internal/sandbox/workloads"
)

const (
	realCRDs = "../../../../shared/data/crossplane"

	nop       = "example.org/acme/provider-nop:"
	widgetCRD = "widgets.nop.sim.crossplane.io"

	ready     = "Installed=True Healthy=True"
	unhealthy = "Installed=True Healthy=False"
)

func TestPackageManager(t *testing.T) {
	_, noRealCRDs := os.Stat(realCRDs)
	shoots := 3
	if noRealCRDs != nil {
		shoots = 1
	}
	set := sandboxtest.Start(t, sandboxtest.Options{Shoots: shoots, SkipOnboarding: true, Audit: true})

	// Mostly waiting, so all run at once whatever the number of cores.
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() {
		t.Run("built-in CRDs", func(t *testing.T) {
			s := newShoot(t, set.Shoots[0])
			s.idleCore("1.20.11", "image.tag=v1.20.11-broken")
			s.idleCore("1.20.11", `customAnnotations.sandbox\.trellis\.dev/hold=true`)
			s.idleCore("2.3.4", "args={--registry=example.org}")
			s.lifecycle("1.20.11")
			s.outageAndUpgrade()
		})
	})
	for i, version := range []string{"1.20.11", "2.3.4"} {
		wg.Go(func() {
			t.Run("real CRDs of "+version, func(t *testing.T) {
				if noRealCRDs != nil {
					t.Skipf("Crossplane's CRDs are not beside the checkout: %v", noRealCRDs)
				}
				s := newShoot(t, set.Shoots[i+1])
				s.check(crossplane.UseCRDs(t.Context(), s.cluster.Config(), realCRDs))
				s.lifecycle(version)
				if s.await(crds, "providers.pkg.crossplane.io").Annotations["controller-gen.kubebuilder.io/version"] == "" {
					t.Error("the built-in CRD was applied")
				}
			})
		})
	}
}

// idleCore installs a Crossplane that must not start. Init's first write comes
// sooner than Helm can uninstall it.
func (s shoot) idleCore(version, value string) {
	s.install(version, "--set-string", value)
	s.helm("uninstall", "crossplane")
	for _, w := range s.simulatorWrites() {
		if w.Resource != "deployments" {
			s.Fatalf("with %s, the simulator made the write %v", value, w)
		}
	}
}

func (s shoot) lifecycle(version string) {
	v2 := version[0] == '2'
	s.install(version, "--set", "imagePullSecrets={pull},args={--debug},registryCaBundleConfig.name=ca,registryCaBundleConfig.key=ca.crt")
	s.await(runtimeConfigs, "default")
	if s.rootCA() == "" {
		s.Error("init left the CA's Secret empty")
	}
	s.providerVersions(v2)
	s.privateFunction()
	s.configuration()
	s.providerRemoval(v2)
}

func (s shoot) setProvider(tag string) {
	s.Helper()
	s.check(s.apply(providers, "Provider", "nop", "package: '"+nop+tag+"'"))
}

func (s shoot) providerVersions(v2 bool) {
	wantRefs := "CustomResourceDefinition/" + widgetCRD + " CustomResourceDefinition/providerconfigs.nop.sim.crossplane.io"
	wantHealth, wantFailedPull, wantObserved := "Healthy=True", "Installed=False Healthy=True", "0"
	if v2 {
		wantRefs += " ManagedResourceDefinition/widgets.nop.m.sim.crossplane.io"
		wantHealth, wantFailedPull, wantObserved = "RevisionHealthy=True RuntimeHealthy=True", "Installed=False Healthy=False", "1"
	}
	s.setProvider("v1")
	provider := s.awaitPackage(providers, "nop", nop+"v1", ready)
	s.equal("observed generation", fmt.Sprint(provider.Status.Conditions[0].ObservedGeneration), wantObserved)
	first := s.await(providerRevisions, provider.Status.CurrentRevision)
	s.equal("objects", first.refs(), wantRefs)
	s.equal("revision's health", first.conditions(), wantHealth)
	if !regexp.MustCompile(`^nop-[0-9a-f]{12}$`).MatchString(first.Name) || first.Labels["pkg.crossplane.io/package"] != "nop" ||
		!metav1.IsControlledBy(&first, &provider) || len(first.Finalizers) != 1 {
		s.Errorf("the revision has the metadata %+v", first.ObjectMeta)
	}
	crd := s.await(crds, widgetCRD)

	s.setProvider("v2-missing")
	failed := s.awaitPackage(providers, "nop", nop+"v1", wantFailedPull)
	s.equal("reason", failed.Status.Conditions[0].Reason, "UnpackingPackage")

	s.setProvider("v2-broken")
	s.awaitPackage(providers, "nop", nop+"v2-broken", unhealthy)
	s.equal("former revision", s.await(providerRevisions, first.Name).Spec.DesiredState, "Inactive")

	s.setProvider("v3")
	third := s.await(providerRevisions, s.awaitPackage(providers, "nop", nop+"v3", ready).Status.CurrentRevision)
	s.equal("current revision", fmt.Sprint(third.Spec), "{Active 3}")
	s.awaitGone(providerRevisions, first.Name)
	if now := s.await(crds, widgetCRD); now.UID != crd.UID || !metav1.IsControlledBy(&now, &third) {
		s.Errorf("the CRD did not pass to the current revision: %+v", now.ObjectMeta)
	}
}

// privateFunction also holds the provider, which must stay as it is while the function moves on.
func (s shoot) privateFunction() {
	s.patch(providers, "nop", fmt.Sprintf(`{"metadata":{"annotations":{%q:"true"}}}`, workloads.HoldAnnotation))
	s.setProvider("v4")

	const image = "example.org/private/function-a:v1"
	s.check(s.apply(functions, "Function", "a", "package: '"+image+"', packagePullSecrets: [{name: pull}]"))
	refused := s.await(functions, "a", func(o object) bool { return len(o.Status.Conditions) > 0 })
	s.equal("without the pull secret", refused.Status.Conditions[0].Reason, "UnpackingPackage")
	_, err := s.clients.CoreV1().Secrets(crossplane.Namespace).Create(s.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "pull"}}, metav1.CreateOptions{})
	s.check(err)
	s.awaitPackage(functions, "a", image, ready)

	s.equal("held provider", s.await(providers, "nop").Status.CurrentIdentifier, nop+"v3")
	s.patch(providers, "nop", `{"metadata":{"annotations":null}}`)
	s.awaitPackage(providers, "nop", nop+"v4", ready)
}

func (s shoot) configuration() {
	const (
		image      = "example.org/acme/platform-with-dependency:v1"
		composite  = "xgadgets.platform-with-dependency.sim.crossplane.io"
		dependency = "crossplane-contrib-provider-dependency"
	)
	s.check(s.apply(configurations, "Configuration", "platform", "package: '"+image+"'"))
	revision := s.awaitPackage(configurations, "platform", image, ready).Status.CurrentRevision
	s.equal("objects", s.await("configurationrevisions.v1.pkg.crossplane.io", revision).refs(), "CompositeResourceDefinition/"+composite)
	s.await(crds, composite)

	s.remove(configurations, "platform")
	s.awaitGone(crds, composite)
	left := s.await(providers, dependency, func(o object) bool { return o.conditions() == ready })
	if len(left.OwnerReferences)+len(left.Labels) > 0 {
		s.Errorf("the dependency has the metadata %+v", left.ObjectMeta)
	}
}

// providerRemoval strands a resource with a finalizer, which blocks a reinstall.
func (s shoot) providerRemoval(v2 bool) {
	s.check(s.apply(widgets, "Widget", "stuck", ""))
	s.patch(widgets, "stuck", `{"metadata":{"finalizers":["example.org/cloud"]}}`)
	if v2 {
		s.await(crds, "widgets.nop.m.sim.crossplane.io")
	}
	revision := s.await(providers, "nop").Status.CurrentRevision
	s.remove(providers, "nop")
	s.awaitGone(providerRevisions, revision)
	s.awaitGone(crds, "providerconfigs.nop.sim.crossplane.io")
	s.awaitGone(crds, "widgets.nop.m.sim.crossplane.io")
	s.await(widgets, "stuck", func(o object) bool { return o.DeletionTimestamp != nil })

	s.setProvider("v5")
	s.awaitPackage(providers, "nop", nop+"v5", unhealthy)
	s.patch(widgets, "stuck", `{"metadata":{"finalizers":null}}`)
	s.awaitPackage(providers, "nop", nop+"v5", ready)
}

func (s shoot) outageAndUpgrade() {
	ca, before := s.rootCA(), len(s.simulatorWrites())
	s.cluster.Stop()
	s.check(s.cluster.Start(s.Context()))
	// Functions come last in a pass, so this shows that one has seen all else.
	const image = "example.org/acme/function-b:v1"
	s.check(s.apply(functions, "Function", "b", "package: '"+image+"'"))
	s.awaitPackage(functions, "b", image, ready)
	for _, w := range s.simulatorWrites()[before:] {
		if w.Resource != "functions" && w.Resource != "functionrevisions" {
			s.Errorf("a restart caused the write %+v", w)
		}
	}

	s.install("2.3.4")
	s.await(crds, "widgets.nop.m.sim.crossplane.io")
	s.equal("CA after an upgrade", s.rootCA(), ca)
	if err := s.apply(providers, "Provider", "local", "package: 'localhost:5000/a/b:v1'"); !apierrors.IsInvalid(err) {
		s.Errorf("v2 answered a host without a dot with %v", err)
	}

	s.helm("uninstall", "crossplane")
	s.await(providers, "nop")
	s.await(crds, widgetCRD)
}

func (s shoot) simulatorWrites() []clusters.Write {
	writes, err := s.cluster.Writes(s.Context())
	s.check(err)
	return slices.DeleteFunc(writes, func(w clusters.Write) bool { return w.User != clusters.SimulatorUser })
}
