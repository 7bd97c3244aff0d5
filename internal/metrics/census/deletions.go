package census

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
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
	add := func(kind string, deleted *metav1.Time, grace *metav1.Duration) {
		if deleted == nil {
			return
		}
		age := now.Sub(deleted.Time)
		if grace != nil {
			if age -= grace.Duration; age < 0 {
				return
			}
		}
		t.count(deletions, kind)
		oldest := oldestDeletion.with(kind)
		t[oldest] = max(t[oldest], age.Truncate(time.Second).Seconds())
	}
	for i := range o.shoots.Items {
		add(kindShoot, o.shoots.Items[i].DeletionTimestamp, nil)
	}
	for i := range o.registrations.Items {
		if registration := &o.registrations.Items[i]; registration.Status.Removals == nil {
			add(kindRegistration, registration.DeletionTimestamp, nil)
		}
	}
	for i := range o.installations.Items {
		add(kindInstallation, o.installations.Items[i].DeletionTimestamp, nil)
	}
	for i := range o.requests.Items {
		add(kindRequest, o.requests.Items[i].DeletionTimestamp, nil)
	}
	for i := range o.bindings.Items {
		add(kindBinding, o.bindings.Items[i].DeletionTimestamp, nil)
	}
	for i := range o.buckets.Items {
		add(kindBucket, o.buckets.Items[i].DeletionTimestamp, o.buckets.Items[i].Spec.DeletionGracePeriod)
	}
	for i := range o.entries.Items {
		add(kindEntry, o.entries.Items[i].DeletionTimestamp, o.entries.Items[i].Spec.DeletionGracePeriod)
	}
}
