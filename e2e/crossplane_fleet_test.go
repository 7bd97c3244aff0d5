//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/charts/chartstest"
	xp "github.com/trellis-hub/trellis/internal/crossplane"
	"github.com/trellis-hub/trellis/internal/revisions"
	simulator "github.com/trellis-hub/trellis/internal/sandbox/crossplane"
)

// crossplaneFleet has a separate onboarding cluster, and two tenants who run Crossplane 2.0.8.
type crossplaneFleet struct {
	*harness.Fleet
	config *services.ProviderConfig
	a, b   *crossplaneUser
}

const stockCrossplaneImage = "example.org/crossplane/crossplane:v2.0.8"

func TestCrossplaneFleet(t *testing.T) {
	t.Parallel()
	f := &crossplaneFleet{Fleet: harness.Private(t, harness.Options{Shoots: 3, Onboarding: true, HubValues: []string{"enable={crossplane}"}})}
	f.config = demoCatalogue(t, f.Fleet)
	f.a, f.b = newCrossplaneUser(t, f.Fleet, "team-a", f.Shoots[0]), newCrossplaneUser(t, f.Fleet, "team-b", f.Shoots[1])

	harness.Step(t, "there is none without a claim, on a shared shoot, or against the catalogue's trust", f.refusals)
	harness.Step(t, "the catalogue reports faults and usage, and serves the rest", f.catalogueStatus)
	harness.Step(t, "an edit goes by waves, while a tenant's change does not wait", f.waves)
	harness.Step(t, "a bad edit is taken back, and goes no further", f.badEdit)
	harness.Step(t, "a withdrawn version keeps running, and keeps getting its secrets", f.withdrawal)
	harness.Step(t, "a restored platform changes nothing in a shoot", f.platformRestore)
	harness.Step(t, "a restored onboarding cluster removes and downgrades nothing", f.onboardingRestore)
	harness.Step(t, "an operator can let go of a provider that has resources", f.orphaning)
	harness.Step(t, "an instance that is deleted by hand comes back, and removes nothing", f.deletionByHand)
	harness.Step(t, "the catalogue cannot be deleted while it is in use", func(t *testing.T) {
		harness.Check(t, f.Platform.Delete(t.Context(), f.config))
		harness.Contains(t, f.AwaitNotReady(t, f.config, "InUse").Message, "2 CrossplaneInstances")
	})
	harness.Step(t, "a namespace's deletion revokes access first, and ends without the onboarding cluster", f.namespaceDeletion)
	harness.Step(t, "a Shoot's deletion orphans by default, and the last instance frees the catalogue", f.shootDeletion)
}

func (f *crossplaneFleet) edit(t *testing.T, change func(*services.ProviderConfigSpec)) {
	t.Helper()
	f.Platform.Edit(t, f.config, func() { change(&f.config.Spec) })
}

func (f *crossplaneFleet) revisions(t *testing.T, want int) {
	t.Helper()
	harness.Eventually(t, func() error {
		all, err := revisions.Of(t.Context(), f.Platform, xp.RevisionOwner)
		return errors.Join(err, sameAs("the number of revisions", len(all), want))
	})
}

func (f *crossplaneFleet) refusals(t *testing.T) {
	applyClass(t, f.Fleet, "small", `source: {pool: {shootSelector: {matchLabels: {name: shoot-3}}, shared: {capacity: 2, quota: {pods: "5"}}}}, namespaceSelector: {}`)
	stray := harness.Named[services.Crossplane]("team-a", "part")
	stray.Spec.Version = "2.0.8"
	harness.Check(t, f.a.Create(t.Context(), stray))
	f.a.await(t, stray, "ClaimNotFound")
	f.a.claim(t, "part", "small")
	f.a.await(t, stray, "SharedCluster")
	f.a.remove(t, stray)

	putPullSecret(t, f.Fleet, "helm-login", "first")
	f.edit(t, func(spec *services.ProviderConfigSpec) {
		spec.Providers[0].PullSecretRefs = []common.Reference{{Name: "helm-login"}}
	})
	shoot := harness.Named[fleet.Shoot](harness.Namespace, "shoot-1")
	f.Platform.Edit(t, shoot, func() { shoot.Spec.Trust = fleet.TrustTenant })
	f.AwaitReady(t, f.config)
	f.a.order(t, "2.0.8", "provider-helm:v1.0.0")
	f.a.awaitMessage(t, xp.ReasonNotOffered, "this kind of cluster")
	f.a.awaitPullSecrets(t)
	f.edit(t, func(spec *services.ProviderConfigSpec) {
		spec.Trust = []fleet.Trust{fleet.TrustOperator, fleet.TrustTenant}
	})
	f.a.await(t, f.a.object, xp.ReasonReady)
}

func (f *crossplaneFleet) catalogueStatus(t *testing.T) {
	repository := chartstest.NewRepository(t, chartstest.Options{})
	repository.Push("crossplane", "2.0.9", chartstest.Archive(t, simulator.Chart("2.0.9")))
	f.edit(t, func(spec *services.ProviderConfigSpec) {
		spec.Versions = append(spec.Versions,
			services.CoreVersion{Version: "2.0.9", Chart: install.ChartSource{URL: repository.URL("crossplane")}},
			services.CoreVersion{Version: "2.0.10", Chart: install.ChartSource{URL: repository.URL("crossplane")}},
			services.CoreVersion{Version: "2.2.0", Chart: spec.Versions[0].Chart})
		spec.Providers = append(spec.Providers, offeredPackage("provider-sql", "absent-login", "v1.0.0"))
	})
	harness.Eventually(t, func() error {
		f.AwaitNotReady(t, f.config, "InvalidEntries")
		return sameAs("the number of problems", len(f.config.Status.Problems), 3)
	})
	harness.Contains(t, strings.Join(f.config.Status.Problems, "\n"), "Crossplane 2.0.10: chart:", "Crossplane 2.2.0: its chart has version 1.20.11", "absent-login does not exist")
	f.b.order(t, "2.0.10")
	f.b.await(t, f.b.object, xp.ReasonUnavailable)
	f.b.checkDiscreet(t)
	f.b.order(t, "2.0.9", "provider-helm:v1.0.0")
	f.b.await(t, f.b.object, xp.ReasonReady)
	f.b.order(t, "2.0.8", "provider-helm:v1.0.0")
	f.b.await(t, f.b.object, xp.ReasonReady)

	f.edit(t, func(spec *services.ProviderConfigSpec) {
		spec.Versions, spec.Providers = spec.Versions[:3], spec.Providers[:2]
	})
	harness.Eventually(t, func() error {
		f.AwaitReady(t, f.config)
		status := f.config.Status
		return sameAs("the usage", fmt.Sprintf("%d/%d %v %d", status.ReadyInstances, status.Instances, status.Usage, status.Usage[0].Instances), "2/2 [Crossplane 2.0.8 Provider provider-helm v1.0.0] 2")
	})
	f.revisions(t, 3)
	name := f.a.instance(t).Name
	harness.Contains(t, f.MustTrellis(t, "status").Stdout, "Crossplane/"+name, "2.0.8")
	harness.Contains(t, f.MustTrellis(t, "why", "shoot-1").Stdout, "Crossplane "+name+" 2.0.8 (release crossplane-system/crossplane): Ready")
}

func (f *crossplaneFleet) waves(t *testing.T) {
	const mirrored = "mirror.example.org/crossplane:v2.0.8"
	f.edit(t, func(spec *services.ProviderConfigSpec) {
		spec.Versions[1].Image = &services.Image{Repository: "mirror.example.org/crossplane"}
		spec.Rollout = &install.RolloutPolicy{Waves: []install.Wave{
			{Name: "canary", ShootSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"name": "shoot-1"}}}, {Name: "rest", Approval: install.ApprovalManual},
		}}
	})
	_, approval, _ := strings.Cut(f.AwaitNotReady(t, f.config, "AwaitingApproval").Message, "add ")
	edition, _, _ := strings.Cut(approval, "/")
	harness.Check(t, sameAs("what awaits approval", f.config.Status.AwaitingApproval, edition+"/rest"))
	f.a.awaitImage(t, mirrored)
	f.b.order(t, "2.0.8", "provider-helm:v1.1.0")
	f.b.await(t, f.b.object, xp.ReasonReady)
	f.b.awaitImage(t, stockCrossplaneImage)
	f.Platform.Shell(t, t.TempDir(), awaitOnDashboard(t, f.Fleet, "/approvals", `kubectl annotate .*=`+edition+"/rest")).Must(t)
	f.AwaitReady(t, f.config)
	f.b.awaitImage(t, mirrored)
	f.revisions(t, 3)
}

func (f *crossplaneFleet) badEdit(t *testing.T) {
	untouched := f.b.instance(t).Generation
	f.edit(t, func(spec *services.ProviderConfigSpec) {
		spec.Versions[1].Image.Tag, spec.Rollout.Waves[1].Approval = "v2.0.8-broken", install.ApprovalAutomatic
		spec.Rollout.ProgressDeadline = &metav1.Duration{Duration: 3 * time.Second}
	})
	harness.Contains(t, f.AwaitNotReady(t, f.config, "RolloutHalted").Message, f.a.instance(t).Name)
	f.AwaitReady(t, f.a.instance(t))
	f.a.awaitImage(t, "mirror.example.org/crossplane:v2.0.8")
	f.edit(t, func(spec *services.ProviderConfigSpec) { spec.Versions[0].Availability = services.Deprecated })
	f.AwaitNotReady(t, f.config, "RolloutHalted")
	harness.Check(t, sameAs("the generation of the other instance", f.b.instance(t).Generation, untouched))
	f.edit(t, func(spec *services.ProviderConfigSpec) { spec.Versions[1].Image.Tag, spec.Rollout = "", nil })
	f.AwaitReady(t, f.config)
}

func (f *crossplaneFleet) withdrawal(t *testing.T) {
	f.edit(t, func(spec *services.ProviderConfigSpec) {
		spec.Providers[0].Versions[0].Availability = services.Withdrawn
	})
	f.a.awaitMessage(t, xp.ReasonReady, "Provider provider-helm v1.0.0 is withdrawn")
	putPullSecret(t, f.Fleet, "helm-login", "second")
	f.a.awaitPullSecrets(t, "second")
	f.b.order(t, "2.0.8", "provider-helm:v1.0.0")
	f.b.awaitMessage(t, xp.ReasonNotOffered, "is withdrawn; on offer: v1.1.0")
	f.b.awaitPackages(t, "provider-helm:v1.1.0")
	harness.Eventually(t, func() error {
		catalog := harness.Named[fleet.Catalog]("team-b", fleet.CatalogName)
		if err := f.Onboarding.Refresh(t, catalog); err != nil {
			return err
		}
		if items := fmt.Sprint(catalog.Spec.Items); !strings.Contains(items, "provider-helm [v1.1.0] []") || !strings.Contains(items, "[2.0.8 2.1.4] [1.20.11]") {
			return fmt.Errorf("the Catalog has %s", items)
		}
		return nil
	})
	f.b.order(t, "2.0.8", "provider-helm:v1.1.0", "provider-kubernetes:v1.0.0")
	f.b.await(t, f.b.object, xp.ReasonReady)
}

// restoreObject replaces an object as a backup tool would: with a new UID, and without status.
func restoreObject(t *testing.T, cluster *harness.Cluster, object client.Object, change func()) {
	t.Helper()
	cluster.Edit(t, object, func() { object.SetFinalizers(nil) })
	harness.Check(t, cluster.Delete(t.Context(), object))
	object.SetUID("")
	object.SetResourceVersion("")
	change()
	harness.Check(t, cluster.Create(t.Context(), object))
}

func (f *crossplaneFleet) platformRestore(t *testing.T) {
	f.Hub.Stop(t)
	before, installations := len(f.a.shoot.HubWrites(t)), &install.ControllerInstallationList{}
	harness.Check(t, f.Platform.List(t.Context(), installations, client.MatchingLabels{install.LabelShoot: "shoot-1"}))
	instance := f.a.instance(t)
	for _, object := range []client.Object{instance, &installations.Items[0], f.config} {
		restoreObject(t, f.Platform, object, func() {})
	}
	f.Hub.Start(t)
	f.AwaitReady(t, instance)
	f.AwaitReady(t, f.config)
	f.a.awaitComponents(t, "crossplane 2.0.8/2.0.8 Ready", "provider-helm v1.0.0/v1.0.0 Ready")
	if writes := f.a.shoot.HubWrites(t)[before:]; len(writes) > 0 {
		t.Errorf("the hub wrote to the shoot: %+v", writes)
	}
}

func (f *crossplaneFleet) onboardingRestore(t *testing.T) {
	b := f.b
	f.edit(t, func(spec *services.ProviderConfigSpec) { spec.Providers[0].Versions[0].Availability = services.Offered })
	f.Hub.Stop(t)
	// The deletion of an earlier object of that name comes back first.
	earlier := b.object.DeepCopy()
	restoreObject(t, f.Onboarding, earlier, func() { earlier.Finalizers = []string{common.Finalizer} })
	harness.Check(t, f.Onboarding.Delete(t.Context(), earlier))
	f.Hub.Start(t)
	f.Onboarding.AwaitGone(t, earlier)
	harness.Check(t, sameAs("whether the instance is being deleted", b.instance(t).DeletionTimestamp != nil, false))

	f.Hub.Stop(t)
	b.object.ObjectMeta = metav1.ObjectMeta{Namespace: earlier.Namespace, Name: earlier.Name}
	b.object.Spec = crossplaneSpec("2.0.8", "provider-helm:v1.0.0")
	harness.Check(t, f.Onboarding.Create(t.Context(), b.object))
	f.Hub.Start(t)
	b.awaitMessage(t, "Restored", "Provider provider-helm v1.1.0 is kept")
	b.order(t, "2.0.8", "provider-helm:v1.0.0", "function-patch-and-transform:v0.9.0")
	b.awaitComponents(t, "crossplane 2.0.8/2.0.8 Ready", "provider-helm v1.0.0/v1.1.0 Restored", "function-patch-and-transform v0.9.0/v0.9.0 Ready", "provider-kubernetes /v1.0.0 Restored")
	b.order(t, "2.0.8", "provider-helm:v1.1.0", "provider-kubernetes:v1.0.0")
	b.await(t, b.object, xp.ReasonReady)
	b.awaitPackages(t, "provider-helm:v1.1.0", "provider-kubernetes:v1.0.0")
}

func (f *crossplaneFleet) orphaning(t *testing.T) {
	b := f.b
	b.create(t, "kubernetes", "Widget", "name: one")
	b.order(t, "2.0.8", "provider-helm:v1.1.0")
	b.await(t, b.object, xp.ReasonResourcesExist)
	f.Platform.Annotate(t, b.instance(t), services.AnnotationRemoval, services.RemovalOrphan)
	b.await(t, b.object, xp.ReasonReady)
	b.awaitPackages(t, "provider-helm:v1.1.0", "provider-kubernetes:v1.0.0")
}

func (f *crossplaneFleet) deletionByHand(t *testing.T) {
	instance, before := f.a.instance(t), len(f.a.shoot.HubWrites(t))
	deleted := instance.UID
	harness.Check(t, f.Platform.Delete(t.Context(), instance))
	harness.Eventually(t, func() error {
		f.AwaitReady(t, instance)
		return sameAs("it is the deleted instance", instance.UID == deleted, false)
	})
	for _, write := range f.a.shoot.HubWrites(t)[before:] {
		if write.Resource != "serviceaccounts" && write.Group != rbacv1.GroupName {
			t.Errorf("the hub changed more than its account: %+v", write)
		}
	}
}

func (f *crossplaneFleet) namespaceDeletion(t *testing.T) {
	a := f.a
	binding, instance, requests := bindingOfClaim(t, f.Fleet, a.shootClaim), a.instance(t), &fleet.AccessRequestList{}
	a.await(t, a.access(t, "view", "app", "view"), "Granted")
	harness.Check(t, f.Platform.List(t.Context(), requests, client.MatchingLabels{fleet.LabelBinding: binding.Name}))
	// Access does not count as revoked until the request is gone.
	const delay = "test.trellis.dev/delay"
	request := &requests.Items[0]
	f.Platform.Edit(t, request, func() { controllerutil.AddFinalizer(request, delay) })
	a.create(t, "helm", "Widget", "name: one")
	harness.Check(t, f.Onboarding.Delete(t.Context(), harness.Named[corev1.Namespace]("", a.namespace)))
	harness.Eventually(t, func() error {
		err := errors.Join(f.Onboarding.Refresh(t, a.object), f.Platform.Refresh(t, binding))
		ready := a.object.Status.Current(common.ConditionReady, a.object.Generation)
		if ready == nil || ready.Reason != xp.ReasonRevokingAccess || a.object.DeletionTimestamp.IsZero() || binding.DeletionTimestamp.IsZero() {
			return errors.Join(err, fmt.Errorf("the condition Ready is %+v", ready))
		}
		return err
	})
	harness.Check(t, sameAs("the instance is being deleted", !a.instance(t).DeletionTimestamp.IsZero(), false))

	f.Onboarding.Stop()
	harness.Eventually(t, func() error {
		err := f.Platform.Refresh(t, request)
		return errors.Join(err, sameAs("the request's finalizers", fmt.Sprint(request.Finalizers), "["+delay+"]"))
	})
	f.Platform.Edit(t, request, func() { request.Finalizers = nil })
	harness.Contains(t, f.Await(t, binding, services.ConditionRemoved, metav1.ConditionFalse, xp.ReasonResourcesExist).Message, "1 Widget.helm.sim.crossplane.io")
	a.awaitPackages(t, "provider-helm:v1.0.0")
	f.Platform.Annotate(t, instance, services.AnnotationRemoval, services.RemovalForce)
	f.Platform.AwaitGone(t, binding)
	a.awaitPackages(t)
	a.awaitPullSecrets(t)
	a.shoot.AwaitGone(t, crossplaneDeployment())
	harness.Check(t, f.Onboarding.Start(t.Context()))
	f.Onboarding.AwaitGone(t, a.object)
}

func (f *crossplaneFleet) shootDeletion(t *testing.T) {
	shoot := harness.Named[fleet.Shoot](harness.Namespace, "shoot-2")
	harness.Check(t, f.Platform.Delete(t.Context(), shoot))
	f.Platform.AwaitGone(t, shoot)
	f.b.remove(t, f.b.object)
	f.b.awaitPackages(t, "provider-helm:v1.1.0", "provider-kubernetes:v1.0.0")
	f.b.shoot.AwaitExists(t, crossplaneDeployment())
	f.Platform.AwaitGone(t, f.config)
	f.revisions(t, 0)
}
