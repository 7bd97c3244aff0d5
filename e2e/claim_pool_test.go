//go:build e2e

package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

const everyShoot = "source: {pool: {shootSelector: {matchExpressions: [{key: name, operator: Exists}]}}}"

func TestClaimsRace(t *testing.T) {
	t.Parallel()
	f := harness.Private(t, harness.Options{Shoots: 3})
	class := harness.Named[fleet.ShootClass]("", "dev")
	a, b := newTenant(t, f, "team-a"), newTenant(t, f, "team-b")
	counts := func(t *testing.T, want string) {
		t.Helper()
		harness.Eventually(t, func() error {
			harness.Check(t, f.Platform.Refresh(t, class))
			s := class.Status
			return sameAs("the class's counts", fmt.Sprintf("%d bound, %d waiting, %d free, %d released", s.Bound, s.Waiting, s.Free, s.Released), want)
		})
	}
	// boundClaims returns the claims by shoot, once each has a shoot or has been told that there is none.
	boundClaims := func(t *testing.T) (bound map[string]*fleet.ShootClaim) {
		t.Helper()
		harness.Eventually(t, func() error {
			claims := &fleet.ShootClaimList{}
			harness.Check(t, f.Platform.List(t.Context(), claims))
			bound = map[string]*fleet.ShootClaim{}
			for i := range claims.Items {
				claim := &claims.Items[i]
				switch ready := claim.Status.Current(common.ConditionReady, claim.Generation); {
				case ready != nil && ready.Reason == "Bound":
					shoot := bindingOfClaim(t, f, claim).Taken().ShootRef.Name
					if bound[shoot] != nil {
						t.Fatalf("%s is bound to both %s and %s", shoot, bound[shoot].Name, claim.Name)
					}
					bound[shoot] = claim
				case ready == nil || ready.Reason != "NoFreeShoot":
					return fmt.Errorf("claim %s: %+v", claim.Name, ready)
				}
			}
			return nil
		})
		return bound
	}
	var bound map[string]*fleet.ShootClaim
	var backup *fleet.ShootBinding

	harness.Step(t, "20 claims on 3 shoots bind exactly 3, with the hub killed among them", func(t *testing.T) {
		applyClass(t, f, "dev", everyShoot)
		counts(t, "0 bound, 0 waiting, 3 free, 0 released")
		var group sync.WaitGroup
		for i := range 20 {
			group.Go(func() {
				claim := harness.Named[fleet.ShootClaim](a.namespace, fmt.Sprint("app-", i))
				claim.Spec.ClassName = "dev"
				if err := a.Create(t.Context(), claim); err != nil {
					t.Error(err)
				}
			})
		}
		watch, err := f.Platform.Watch(t.Context(), &fleet.ShootBindingList{}, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}})
		harness.Check(t, err)
		for event := range watch.ResultChan() {
			if binding, ok := event.Object.(*fleet.ShootBinding); ok && binding.Spec.Seat != nil {
				break
			}
		}
		f.Hub.Kill()
		watch.Stop()
		group.Wait()
		f.Hub.Start(t)
		counts(t, "3 bound, 17 waiting, 0 free, 0 released")
		harness.Eventually(t, func() error {
			bound = boundClaims(t)
			return sameAs("the bound shoots", strings.Join(slices.Sorted(maps.Keys(bound)), " "), "shoot-1 shoot-2 shoot-3")
		})
	})
	harness.Step(t, "a released shoot waits for an operator, and then a waiting claim gets it", func(t *testing.T) {
		backup = bindingOfClaim(t, f, bound["shoot-1"])
		f.Trellis(t, "offer", "shoot-1").MustFail(t, "still has Shoot default/shoot-1")
		harness.Contains(t, f.MustTrellis(t, "why", "shoot-1").Stdout, "ShootBinding "+backup.Name+": Exclusive")
		a.remove(t, bound["shoot-1"])
		counts(t, "2 bound, 17 waiting, 0 free, 1 released")
		harness.Contains(t, f.MustTrellis(t, "status").Stdout, "Ready (Released)", "Ready (Exclusive)")
		harness.Contains(t, f.MustTrellis(t, "why", "shoot-1").Stdout, "released by team-a/"+bound["shoot-1"].Name)
		f.MustTrellis(t, "offer", "shoot-1")
		counts(t, "3 bound, 16 waiting, 0 free, 0 released")
	})
	harness.Step(t, "the first tenant's binding, restored from a backup, does not join the next", func(t *testing.T) {
		backup.UID, backup.ResourceVersion = "", ""
		harness.Check(t, f.Platform.Create(t.Context(), backup))
		f.AwaitNotReady(t, backup, "ShootGone")
		harness.Check(t, f.Platform.Delete(t.Context(), backup))
		f.Platform.AwaitGone(t, backup)
		counts(t, "3 bound, 16 waiting, 0 free, 0 released")
	})
	harness.Step(t, "or the operator passes it to one team", func(t *testing.T) {
		a.remove(t, bound["shoot-2"])
		f.MustTrellis(t, "offer", "shoot-2", "--to", b.namespace)
		claim := b.claim(t, "late", "dev")
		b.await(t, claim, "Bound")
		harness.Check(t, sameAs("the shoot", bindingOfClaim(t, f, claim).Taken().ShootRef.Name, "shoot-2"))
	})
	harness.Step(t, "a Shoot that loses its mark is not handed out", func(t *testing.T) {
		shoot := harness.Named[fleet.Shoot](harness.Namespace, "shoot-3")
		mark := fleet.AnnotationTenantPrefix + bindingOfClaim(t, f, bound["shoot-3"]).Name
		f.Platform.Annotate(t, shoot, mark, "")
		harness.Eventually(t, func() error {
			harness.Check(t, f.Platform.Refresh(t, shoot))
			return sameAs("the mark", shoot.Annotations[mark], "Exclusive")
		})
		harness.Eventually(t, func() error { return sameAs("the number of bound claims", len(boundClaims(t)), 3) })
	})
	harness.Step(t, "a binding from an older backup goes back to the shoot that has its mark, and takes no second", func(t *testing.T) {
		a.remove(t, bound["shoot-3"])
		f.MustTrellis(t, "offer", "shoot-3", "--to", b.namespace)
		lost := bindingOfClaim(t, f, harness.Named[fleet.ShootClaim](b.namespace, "late"))
		older := &fleet.ShootBinding{ObjectMeta: metav1.ObjectMeta{Name: lost.Name, Labels: lost.Labels}, Spec: *lost.Spec.DeepCopy()}
		older.Spec.Seat.ShootRef.Name, older.Spec.Seat.TakenAt, older.Spec.Seat.ClusterID = "shoot-3", nil, ""
		f.Hub.Kill()
		f.Platform.Edit(t, lost, func() { lost.Finalizers = nil })
		harness.Check(t, f.Platform.Delete(t.Context(), lost))
		harness.Check(t, f.Platform.Create(t.Context(), older))
		f.Hub.Start(t)
		f.AwaitReady(t, older)
		harness.Check(t, sameAs("the shoot", older.Taken().ShootRef.Name, "shoot-2"))
	})
	harness.Step(t, "a class in use stays, and goes with its tenants' namespaces", func(t *testing.T) {
		harness.Check(t, f.Platform.Delete(t.Context(), class))
		f.AwaitNotReady(t, class, "InUse")
		for _, n := range []tenant{a, b} {
			harness.Check(t, f.Platform.Delete(t.Context(), harness.Named[corev1.Namespace]("", n.namespace)))
		}
		f.Platform.AwaitGone(t, class)
		f.Platform.AwaitGone(t, harness.Named[corev1.Namespace]("", a.namespace))
		f.AwaitReady(t, harness.Named[fleet.Shoot](harness.Namespace, "shoot-1"))
	})
}

func TestClaimLifecycle(t *testing.T) {
	t.Parallel()
	f := harness.Private(t, harness.Options{Shoots: 1, Onboarding: true})
	cluster, shoot := f.Shoots[0], harness.Named[fleet.Shoot](harness.Namespace, "shoot-1")
	applyClass(t, f, "dev", everyShoot+`, namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: team-a}}, maxClaimsPerNamespace: 1, maxClaimTTL: 100h,
  extensions: [{type: store, providerConfig: {zone: dev}}], access: {clusterRoles: [view, edit], maxTTL: 8h}`)
	setRoles := func(t *testing.T, roles ...string) {
		class := harness.Named[fleet.ShootClass]("", "dev")
		f.Platform.Edit(t, class, func() { class.Spec.Access.ClusterRoles = roles })
	}
	a, b := newTenant(t, f, "team-a"), newTenant(t, f, "team-b")
	ttl := func(d time.Duration) *metav1.Duration { return &metav1.Duration{Duration: d} }
	var claim *fleet.ShootClaim
	var access *fleet.AccessClaim
	var holder tokenHolder

	harness.Step(t, "tenants see what is open to them, and the rest is denied with the reason", func(t *testing.T) {
		a.awaitCatalog(t, "v1.")
		harness.Contains(t, a.trellis(t, "catalog").Must(t).Stdout, "dev", "Exclusive", "view,edit", "8h", "store")
		b.trellis(t, "catalog").MustFail(t, "no class is open to namespace team-b")
		a.trellis(t, "claim", "app", "--class", "prod").MustFail(t, "choose one of dev")
		harness.Contains(t, b.await(t, b.claim(t, "app", "dev"), "Denied"), "not open to namespace team-b")
		harness.Contains(t, a.await(t, a.claim(t, "long", "dev", func(s *fleet.ShootClaimSpec) { s.TTL = ttl(101 * time.Hour) }), "Denied"), "longer than the 100h")
		a.await(t, a.claim(t, "early", "later"), "ClassNotFound")
		a.trellis(t, "claim", "app", "--extension", "gpu").MustFail(t, "does not offer the extension gpu; it offers store")
	})
	harness.Step(t, "an edit is judged again, and the claim mirrors its shoot", func(t *testing.T) {
		depot{f, harness.Namespace}.serve(t, "store", false)
		harness.Respond(t, cluster, "store")
		harness.Contains(t, a.trellis(t, "claim", "app", "--extension", "store", "--wait").Must(t).Stderr, "app is ready: Kubernetes v1.")
		claim = harness.Named[fleet.ShootClaim](a.namespace, "app")
		harness.Eventually(t, func() error {
			a.await(t, claim, "Bound")
			return sameAs("what is installed", fmt.Sprint(claim.Status.Installed), "[{store 0.1.0 true }]")
		})
		harness.Check(t, f.Platform.Refresh(t, shoot))
		harness.Check(t, sameAs("the extension's configuration", providerText(shoot.Spec.Extensions[0].ProviderConfig), `{"zone":"dev"}`))
		harness.Check(t, sameAs("the lifetime", claim.Status.ExpiresAt.Sub(claim.CreationTimestamp.Time), 100*time.Hour))
		harness.Contains(t, a.await(t, a.claim(t, "second", "dev"), "Denied"), "allows a namespace 1 claims")

		a.trellis(t, "claim", "app", "--wait").Must(t)
		a.await(t, claim, "Bound")
		harness.Check(t, sameAs("the extensions after a run without the flag", fmt.Sprint(claim.Spec.Extensions), "[{store}]"))

		a.trellis(t, "claim", "app", "--extension", "store,gpu").MustFail(t, "You keep the cluster")
		a.trellis(t, "claim", "app", "--extension=", "--wait").Must(t)
		depot{f, harness.Namespace}.awaitNoInstallations(t, shoot.Name)
	})
	harness.Step(t, "a ttl that is denied can be taken back, and no other", func(t *testing.T) {
		a.trellis(t, "claim", "app", "--ttl", "1000h").MustFail(t, "ttl can only grow")
		class := harness.Named[fleet.ShootClass]("", "dev")
		f.Platform.Edit(t, class, func() { class.Spec.MaxClaimsPerNamespace = new(int32(2)) })
		a.trellis(t, "claim", "long", "--ttl", "2h").Must(t)
		a.trellis(t, "claim", "long", "--ttl", "1h").MustFail(t, "ttl can only grow")
		a.trellis(t, "claim", "long", "--ttl", "1000h").MustFail(t, "longer than the 100h")
		a.trellis(t, "claim", "long", "--ttl", "100h").Must(t)
		long := harness.Named[fleet.ShootClaim](a.namespace, "long")
		a.await(t, long, "NoFreeShoot")
		harness.Check(t, sameAs("the lifetime", long.Status.ExpiresAt.Sub(long.CreationTimestamp.Time), 100*time.Hour))
		a.remove(t, long)
		f.Platform.Edit(t, class, func() { class.Spec.MaxClaimsPerNamespace = new(int32(1)) })
	})
	harness.Step(t, "access has the role, follows rotation, and leaves a tenant's own Secret alone", func(t *testing.T) {
		harness.Contains(t, a.await(t, a.access(t, "root", "app", "cluster-admin"), "Denied"), "it offers view, edit")
		a.trellis(t, "kubeconfig", "app", "--cluster-role", "view", "--ttl", "9h").MustFail(t, "longer than the 8h")
		own := harness.Named[corev1.Secret](a.namespace, "read-kubeconfig")
		harness.Check(t, f.Onboarding.Create(t.Context(), own))
		access = a.access(t, "read", "app", "view")
		a.await(t, access, "SecretInTheWay")
		harness.Check(t, f.Onboarding.Delete(t.Context(), own))
		f.Onboarding.Annotate(t, access, "example.org/retry", "now")
		holder = a.holder(t, access)
		holder.awaitRights(t, map[string]bool{"list pods": true, "create pods default": false})

		requests := &fleet.AccessRequestList{}
		harness.Check(t, f.Platform.List(t.Context(), requests, client.HasLabels{fleet.LabelBinding}))
		f.Platform.Annotate(t, harness.Named[corev1.Secret](harness.Namespace, requests.Items[0].Status.SecretRef.Name), fleet.AnnotationRenewAt, "now")
		harness.Eventually(t, func() error {
			return sameAs("whether the token is new", a.holder(t, access).token != holder.token, true)
		})
	})
	harness.Step(t, "a denial is for good, but a slip in the class can be undone", func(t *testing.T) {
		f.Onboarding.Annotate(t, access, common.AnnotationPaused, "true")
		setRoles(t, "cluster-admin")
		a.await(t, access, "Revoked")
		holder.awaitRefused(t)
		setRoles(t, "view", "cluster-admin")
		f.Onboarding.Annotate(t, access, common.AnnotationPaused, "")
		holder = a.holder(t, access)
		holder.awaitWorks(t)
		a.await(t, harness.Named[fleet.AccessClaim](a.namespace, "root"), "Denied")
	})
	harness.Step(t, "an emptied onboarding cluster keeps the shoot, and a restored claim has it again", func(t *testing.T) {
		binding := bindingOfClaim(t, f, claim)
		f.Hub.Stop(t)
		for _, object := range []client.Object{claim, access} {
			f.Onboarding.Edit(t, object, func() { object.SetFinalizers(nil) })
			harness.Check(t, f.Onboarding.Delete(t.Context(), object))
		}
		f.Hub.Start(t)
		f.Await(t, binding, fleet.ConditionClaimMissing, metav1.ConditionTrue, "")
		holder.awaitRefused(t)

		// The deletion of an earlier claim of that name comes back first.
		f.Hub.Stop(t)
		earlier := a.claim(t, "app", "dev")
		f.Onboarding.Edit(t, earlier, func() { earlier.Finalizers = []string{common.Finalizer} })
		harness.Check(t, a.Delete(t.Context(), earlier))
		f.Hub.Start(t)
		f.Onboarding.AwaitGone(t, earlier)

		// The backup is old: by its ttl, the claim has ended.
		claim = a.claim(t, "app", "dev", func(s *fleet.ShootClaimSpec) { s.TTL = ttl(time.Millisecond) })
		a.await(t, claim, "Bound")
		if now := bindingOfClaim(t, f, claim); now.UID != binding.UID || !now.Spec.ExpiresAt.Equal(binding.Spec.ExpiresAt) {
			t.Errorf("the binding was %+v and is %+v", binding.Spec, now.Spec)
		}
		access = a.access(t, "read", "app", "view")
		holder = a.holder(t, access)
	})
	harness.Step(t, "a deletion revokes first, and says so while the shoot is down", func(t *testing.T) {
		cluster.Stop()
		harness.Contains(t, a.await(t, claim, "ShootNotReady"), "Unreachable")
		harness.Check(t, a.Delete(t.Context(), claim))
		a.await(t, claim, "RevocationPending")
		a.await(t, access, "RevocationPending")
		if seen := a.kubectl(t, "", "get", "trellis-tenant,events", "-o", "yaml").Must(t).Stdout; strings.Contains(seen, "127.0.0.1") || strings.Contains(seen, shoot.Name) {
			t.Errorf("the tenant sees the platform:\n%s", seen)
		}
		harness.Check(t, f.Platform.Refresh(t, shoot))
		harness.Check(t, sameAs("the release mark", shoot.Annotations[fleet.AnnotationReleased], ""))

		harness.Check(t, cluster.Start(t.Context()))
		f.Onboarding.AwaitGone(t, claim)
		harness.Check(t, sameAs("whether the token works", holder.listPods(t) == nil, false))
		f.Onboarding.AwaitGone(t, harness.Named[corev1.Secret](a.namespace, "read-kubeconfig"))
		harness.Check(t, f.Platform.Refresh(t, shoot))
		harness.Check(t, sameAs("the release mark", shoot.Annotations[fleet.AnnotationReleased], "team-a/app"))
		a.await(t, harness.Named[fleet.ShootClaim](a.namespace, "second"), "Denied")
	})
	harness.Step(t, "a claim expires while the onboarding cluster is down, and stays so", func(t *testing.T) {
		f.MustTrellis(t, "offer", shoot.Name)
		claim = a.claim(t, "brief", "dev", func(s *fleet.ShootClaimSpec) { s.TTL = ttl(time.Hour) })
		a.await(t, claim, "Bound")
		binding := bindingOfClaim(t, f, claim)
		// An hour passes.
		f.Hub.Stop(t)
		past := metav1.NewTime(time.Now().Add(-time.Minute).Truncate(time.Second))
		f.Platform.Edit(t, binding, func() { binding.Spec.ExpiresAt = &past })
		claim.Status.ExpiresAt = &past
		harness.Check(t, f.Onboarding.Status().Update(t.Context(), claim))
		f.Onboarding.Stop()
		f.Hub.Start(t)
		f.Platform.AwaitGone(t, binding)

		harness.Check(t, f.Onboarding.Start(t.Context()))
		f.MustTrellis(t, "offer", shoot.Name)
		a.await(t, claim, "Expired")
	})
	harness.Step(t, "a bound Shoot that an operator deletes takes its kubeconfigs along", func(t *testing.T) {
		claim = a.claim(t, "last", "dev")
		access = a.access(t, "last", "last", "view")
		holder = a.holder(t, access)
		harness.Check(t, f.Platform.Delete(t.Context(), shoot))
		a.await(t, claim, "ShootGone")
		a.await(t, access, "ShootGone")
		f.Onboarding.AwaitGone(t, harness.Named[corev1.Secret](a.namespace, "last-kubeconfig"))
		f.Platform.AwaitGone(t, shoot)
		holder.awaitRefused(t)
		a.remove(t, claim, access)
	})
}
