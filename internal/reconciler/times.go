package reconciler

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

// CreatedAt returns when an object was first made, which a restore from a backup does not change if it was recorded.
func CreatedAt(object metav1.Object) time.Time {
	created := object.GetCreationTimestamp().Time
	if recorded, err := time.Parse(time.RFC3339, object.GetAnnotations()[fleet.AnnotationCreatedAt]); err == nil && recorded.Before(created) {
		return recorded
	}
	return created
}

// Stamp writes a time as annotations and messages have it.
func Stamp(at time.Time) string { return at.UTC().Format(time.RFC3339) }

// HasPassed reports whether a time that may be nil is now or earlier.
func HasPassed(at *metav1.Time) bool { return at != nil && !time.Now().Before(at.Time) }

// By returns the outcome with its next pass no later than a time that may be nil. Use it only if that time was still ahead when the pass began.
func (o Outcome) By(at *metav1.Time) Outcome {
	if at == nil {
		return o
	}
	return o.Within(time.Until(at.Time))
}
