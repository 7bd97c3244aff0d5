//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/clusteraccess"
	"github.com/trellis-hub/trellis/e2e/harness"
)

// Each step tries both policies, on a cluster each, so that their waits overlap.
func TestShootDeletion(t *testing.T) {
	t.Parallel()
	f := harness.Private(t, harness.Options{Shoots: 2, Unregistered: true})
	type scenario struct {
		cluster *harness.Cluster
		shoot   *fleet.Shoot
		request *fleet.AccessRequest
		holder  tokenHolder
	}
	// The release, its namespace and the Shoot have one name. The first cluster's policy is the default.
	prepare := func(t *testing.T, namespace string, names ...string) (orphan, uninstall scenario) {
		var both [2]scenario
		for i, name := range names {
			s := scenario{cluster: f.Shoots[i], shoot: registerCluster(t, f, namespace, name, f.Shoots[i]), request: viewRequest(name, name)}
			if i == 1 {
				f.Platform.Edit(t, s.shoot, func() { s.shoot.Spec.DeletionPolicy = fleet.DeletionPolicyUninstall })
			}
			installExampleOn(t, f, name, name)
			s.request.Namespace, s.request.Spec.TTL = namespace, &metav1.Duration{Duration: time.Hour}
			s.holder = grantAccess(t, f, s.request)
			s.holder.awaitWorks(t)
			both[i] = s
		}
		return both[0], both[1]
	}
	checkRelease := func(t *testing.T, s scenario, kept bool) {
		t.Helper()
		name := s.shoot.Name
		for _, result := range []harness.Result{s.cluster.Helm(t, "status", name, "-n", name), s.cluster.Kubectl(t, "get", "deployment", name, "-n", name)} {
			if (result.ExitCode == 0) != kept {
				t.Errorf("want the release kept: %t\n%s", kept, result)
			}
		}
	}

	harness.Step(t, "of the Shoot", func(t *testing.T) {
		orphan, uninstall := prepare(t, harness.Namespace, "orphan", "uninstall")
		// An outside controller asks for access again whenever it finds its request gone.
		outside, err := clusteraccess.New(f.Platform, clusteraccess.Options{Controller: "outside"})
		harness.Check(t, err)
		key := client.ObjectKeyFromObject(orphan.shoot)
		ask := func() bool {
			result, err := outside.Reconcile(t.Context(), key, clusteraccess.Rights{RoleRefs: orphan.request.Spec.RoleRefs})
			harness.Check(t, err)
			return result.Ready
		}
		ask()
		f.AwaitReady(t, harness.Named[fleet.AccessRequest](key.Namespace, outside.RequestKey(key).Name))
		harness.Check(t, f.Platform.Delete(t.Context(), orphan.shoot))
		harness.Eventually(t, func() error {
			if granted, err := ask(), f.Platform.Refresh(t, orphan.shoot); granted || !apierrors.IsNotFound(err) {
				return fmt.Errorf("access is granted: %t; the Shoot reports %+v", granted, orphan.shoot.Status)
			}
			return nil
		})
		_, err = outside.ReconcileDelete(t.Context(), key)
		harness.Check(t, err)
		removeShoot(t, f, uninstall.shoot)
		checkRelease(t, orphan, true)
		checkRelease(t, uninstall, false)
		for _, s := range []scenario{orphan, uninstall} {
			s.holder.awaitRefused(t)
			awaitNoHubAccounts(t, s.cluster)
			f.Platform.AwaitGone(t, harness.Named[corev1.Secret](s.shoot.Namespace, s.shoot.Name))
			f.AwaitNotReady(t, s.request, "ShootNotFound")
			if left, events := installationsOfShoot(t, f, s.shoot), eventReasonsOf(t, f, s.shoot); len(left) > 0 || slices.Contains(events, "AccountsLeftBehind") {
				t.Errorf("%s left %d installations, and has the events %v", s.shoot.Name, len(left), events)
			}
		}
	})
	harness.Step(t, "of the whole namespace, which takes objects in no set order", func(t *testing.T) {
		namespace := harness.Named[corev1.Namespace]("", "doomed")
		harness.Check(t, f.Platform.Create(t.Context(), namespace))
		orphan, uninstall := prepare(t, namespace.Name, "ns-orphan", "ns-uninstall")
		writes := len(orphan.cluster.HubWrites(t))
		harness.Check(t, f.Platform.Delete(t.Context(), namespace))
		f.Platform.AwaitGone(t, orphan.shoot)
		f.Platform.AwaitGone(t, uninstall.shoot)
		checkRelease(t, orphan, true)
		checkRelease(t, uninstall, false)
		for _, write := range orphan.cluster.HubWrites(t)[writes:] {
			if write.Namespace == orphan.shoot.Name {
				t.Errorf("Orphan led to %s", write)
			}
		}
		awaitNoHubAccounts(t, orphan.cluster)
		awaitNoHubAccounts(t, uninstall.cluster)
		f.Platform.AwaitGone(t, namespace)
	})
	harness.Step(t, "when the cluster is gone", func(t *testing.T) {
		orphan, uninstall := prepare(t, harness.Namespace, "gone-orphan", "gone-uninstall")
		for _, s := range []scenario{orphan, uninstall} {
			s.cluster.Stop()
			harness.Check(t, f.Platform.Delete(t.Context(), s.shoot))
		}
		f.Platform.AwaitGone(t, orphan.shoot)
		harness.Eventually(t, func() error {
			if events := eventReasonsOf(t, f, orphan.shoot); !slices.Contains(events, "AccountsLeftBehind") {
				return fmt.Errorf("the events are %v", events)
			}
			return nil
		})

		// The other has waited as long, and goes only once it is abandoned.
		harness.Contains(t, f.AwaitNotReady(t, uninstall.shoot, "RemovingInstallations").Message, "cannot reach", fleet.AnnotationAbandon)
		harness.Check(t, f.Platform.Delete(t.Context(), uninstall.request))
		f.AwaitNotReady(t, uninstall.request, "RevocationPending")
		f.Platform.Annotate(t, uninstall.shoot, fleet.AnnotationAbandon, "true")
		f.Platform.AwaitGone(t, uninstall.shoot)
		f.Platform.AwaitGone(t, uninstall.request)
		harness.Eventually(t, func() error {
			if left := f.Platform.Kubectl(t, "get", "accessrequests", "-A", "-o", "name", "-l", fleet.LabelController).Must(t).Stdout; left != "" {
				return fmt.Errorf("the hub has left %s", left)
			}
			return nil
		})

		// Access that ends while its cluster is not registered is revoked if the cluster returns.
		account := harness.Named[corev1.ServiceAccount]("trellis-access", accountNameOf(orphan.request))
		f.Platform.Annotate(t, orphan.request, fleet.AnnotationCreatedAt, "2020-01-01T00:00:00Z")
		f.AwaitNotReady(t, orphan.request, fleet.ReasonExpired)
		harness.Check(t, orphan.cluster.Start(t.Context()))
		orphan.cluster.AwaitExists(t, account)
		registerCluster(t, f, harness.Namespace, orphan.shoot.Name, orphan.cluster)
		orphan.cluster.AwaitGone(t, account)
	})
}
