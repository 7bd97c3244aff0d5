package census

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/view/state"
)

const (
	kindShoot        = "Shoot"
	kindRegistration = install.KindControllerRegistration
	kindInstallation = "ControllerInstallation"
	kindRequest      = "AccessRequest"
	kindBinding      = "ShootBinding"
	kindBucket       = extensions.KindBackupBucket
	kindEntry        = extensions.KindBackupEntry
)

// addDeletions leaves out those that wait on purpose: for an approval, or for a grace period.
func (t tally) addDeletions(o *objects, now time.Time) {
	add := func(kind string, deleted *metav1.Time, notBefore ...time.Time) {
		if deleted == nil || slices.ContainsFunc(notBefore, now.Before) {
			return
		}
		t.count(deletions, kind)
		began, oldest := slices.MaxFunc(append(notBefore, deleted.Time), time.Time.Compare), oldestDeletion.with(kind)
		t[oldest] = max(t[oldest], now.Sub(began).Truncate(time.Second).Seconds())
	}
	for i := range o.shoots.Items {
		add(kindShoot, o.shoots.Items[i].DeletionTimestamp)
	}
	for i := range o.registrations.Items {
		if registration := &o.registrations.Items[i]; registration.Status.Removals == nil {
			add(kindRegistration, registration.DeletionTimestamp)
		}
	}
	for i := range o.installations.Items {
		add(kindInstallation, o.installations.Items[i].DeletionTimestamp)
	}
	for i := range o.requests.Items {
		add(kindRequest, o.requests.Items[i].DeletionTimestamp)
	}
	for i := range o.bindings.Items {
		add(kindBinding, o.bindings.Items[i].DeletionTimestamp)
	}
	// A bucket also waits for the grace periods of its entries.
	entryGraces := map[client.ObjectKey][]time.Time{}
	for i := range o.entries.Items {
		entry := &o.entries.Items[i]
		grace, bucket := state.GraceEnd(entry, entry.Spec.BackupLifecycle), client.ObjectKey{Namespace: entry.Namespace, Name: entry.Spec.BucketRef.Name}
		if add(kindEntry, entry.DeletionTimestamp, grace); !grace.IsZero() {
			entryGraces[bucket] = append(entryGraces[bucket], grace)
		}
	}
	for i := range o.buckets.Items {
		bucket := &o.buckets.Items[i]
		add(kindBucket, bucket.DeletionTimestamp, append(entryGraces[client.ObjectKeyFromObject(bucket)], state.GraceEnd(bucket, bucket.Spec.BackupLifecycle))...)
	}
}
