package rollout

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/incident"
)

// IsAway reports whether a shoot can take no change of a source's now, so that every rollout must pass it by.
// An empty source heeds only a hold on the whole shoot.
func IsAway(shoot *fleet.Shoot, source string, now time.Time) bool {
	hold, _ := incident.HoldOn(shoot, source, now)
	return hold != nil || shoot.IsReadOnly() || common.HasFlag(shoot, common.AnnotationPaused) ||
		!meta.IsStatusConditionTrue(shoot.Status.Conditions, common.ConditionReady)
}

// AwaitWindow holds a target unless one of its shoot's maintenance windows is open, or it has none.
func (t *Target) AwaitWindow(shoot *fleet.Shoot, now time.Time) {
	if opens, err := NextWindow(shoot.Spec.MaintenanceWindows, now); err != nil {
		t.Held = err.Error()
	} else if opens.After(now) {
		t.Held, t.HeldUntil = "its maintenance window opens at "+opens.Format(time.RFC3339), opens
	}
}
