package state

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// GraceEnd is when the deletion of a bucket or an entry may begin. It is zero if no grace period has begun.
func GraceEnd(object metav1.Object, lifecycle install.BackupLifecycle) time.Time {
	deleted := object.GetDeletionTimestamp()
	if deleted == nil || lifecycle.DeletionGracePeriod == nil {
		return time.Time{}
	}
	return deleted.Add(lifecycle.DeletionGracePeriod.Duration)
}
