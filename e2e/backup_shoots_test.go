//go:build e2e

package e2e

import (
	"errors"
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

// TestBackupsOutliveTheirShoot registers one cluster again and again, each time in a namespace of its own.
func TestBackupsOutliveTheirShoot(t *testing.T) {
	t.Parallel()
	const bucketKind, entryKind = extensions.KindBackupBucket, extensions.KindBackupEntry
	f := harness.Private(t, harness.Options{Shoots: 1, Unregistered: true})
	cluster := f.Shoots[0]
	controller := harness.Respond(t, cluster, "store")
	depot{Fleet: f}.serve(t, "store", false)

	// equip gives everything one name, and asks for the data to be destroyed on deletion.
	equip := func(t *testing.T, name string, policy fleet.DeletionPolicy) (depot, *fleet.Shoot, *install.BackupBucket, *install.BackupEntry) {
		d := depot{f, name}
		harness.Check(t, f.Platform.Create(t.Context(), harness.Named[corev1.Namespace]("", name)))
		shoot := registerCluster(t, f, name, name, cluster)
		d.setToken(t, "keys", "keys-token-1")
		f.Platform.Edit(t, shoot, func() {
			shoot.Spec.DeletionPolicy, shoot.Spec.Extensions = policy, []fleet.Extension{{Type: "store", CredentialsRef: &common.Reference{Name: "keys"}}}
		})
		bucket, entry := d.bucket(t, name, name, extensions.DataDelete), d.entry(t, name, name, name, extensions.DataDelete)
		f.AwaitReady(t, entry)
		f.Await(t, shoot, fleet.ConditionExtensionsReady, metav1.ConditionTrue, "")
		f.AwaitReady(t, &installationsOfShoot(t, f, shoot)[0])
		return d, shoot, bucket, entry
	}
	checkUninstalled := func(t *testing.T, name string) {
		checkFinalized(t, controller, bucketKind, name, extensions.DataRetain)
		checkFinalized(t, controller, entryKind, name, extensions.DataRetain)
		checkNotInShoot(t, cluster, harness.Named[extensions.Extension]("", "store"))
		checkNotInShoot(t, cluster, harness.Named[appsv1.Deployment]("store", "store"))
		awaitCredentialCopies(t, cluster, bucketKind, name)
		awaitCredentialCopies(t, cluster, entryKind, name)
		awaitCredentialCopies(t, cluster, extensions.KindExtension, "store")
	}
	checkUntouched := func(t *testing.T, name string) {
		bucket, entry := harness.Named[extensions.BackupBucket]("", name), harness.Named[extensions.BackupEntry]("", name)
		harness.Check(t, errors.Join(cluster.Refresh(t, bucket), cluster.Refresh(t, entry),
			sameAs("the bucket's policy", bucket.Spec.DeletionPolicy, extensions.DataRetain), sameAs("the entry's policy", entry.Spec.DeletionPolicy, extensions.DataRetain)))
		checkFinalized(t, controller, bucketKind, name)
		checkFinalized(t, controller, entryKind, name)
	}

	harness.Step(t, "Uninstall retains the data, even of a deleted bucket that waits for its entry", func(t *testing.T) {
		d, shoot, bucket, entry := equip(t, "uninstalled", fleet.DeletionPolicyUninstall)
		harness.Check(t, f.Platform.Delete(t.Context(), bucket))
		f.AwaitNotReady(t, bucket, "HasEntries")
		removeShoot(t, f, shoot)
		checkUninstalled(t, "uninstalled")
		f.AwaitNotReady(t, entry, "ShootNotFound")
		d.discard(t, entry)
		f.Platform.AwaitGone(t, bucket)
		harness.Eventually(t, func() error {
			return sameAs("a warning", slices.Contains(eventReasonsOf(t, f, entry), "DataLeftBehind"), true)
		})
	})
	harness.Step(t, "the deletion of the namespace uninstalls, and retains the data", func(t *testing.T) {
		d, _, _, _ := equip(t, "swept", fleet.DeletionPolicyUninstall)
		d.discard(t, harness.Named[corev1.Namespace]("", "swept"))
		checkUninstalled(t, "swept")
	})
	harness.Step(t, "Orphan leaves the shoot as it is", func(t *testing.T) {
		d, shoot, bucket, entry := equip(t, "orphaned", fleet.DeletionPolicyOrphan)
		removeShoot(t, f, shoot)
		d.discard(t, entry, bucket)
		checkUntouched(t, "orphaned")
		harness.Check(t, cluster.Refresh(t, harness.Named[extensions.Extension]("", "store")))
	})
	harness.Step(t, "an unreachable shoot holds a deletion until it is abandoned", func(t *testing.T) {
		cluster.Helm(t, "uninstall", "store", "-n", "store").Must(t)
		d, shoot, bucket, entry := equip(t, "lost", fleet.DeletionPolicyUninstall)
		cluster.Stop()
		f.AwaitNotReady(t, bucket, "ShootNotReady")
		f.Await(t, bucket, install.ConditionProvisioned, metav1.ConditionTrue, "")
		harness.Check(t, f.Platform.Delete(t.Context(), entry))
		harness.Contains(t, f.AwaitNotReady(t, entry, "ShootNotReady").Message, fleet.AnnotationAbandon)
		f.Platform.Annotate(t, shoot, fleet.AnnotationAbandon, "true")
		f.Platform.AwaitGone(t, entry)
		d.discard(t, bucket, shoot)
		harness.Check(t, cluster.Start(t.Context()))
		checkUntouched(t, "lost")
	})
}
