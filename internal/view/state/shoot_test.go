package state

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

func TestAPauseDoesNotHideALostShoot(t *testing.T) {
	for _, row := range []struct {
		condition metav1.Condition
		want      State
	}{
		{metav1.Condition{Type: common.ConditionReady, Status: metav1.ConditionTrue, Reason: "Connected"}, Paused},
		{metav1.Condition{Type: common.ConditionReady, Status: metav1.ConditionFalse, Reason: "Connecting"}, Paused},
		{metav1.Condition{Type: common.ConditionReady, Status: metav1.ConditionFalse, Reason: "Unreachable"}, Progressing},
		{metav1.Condition{Type: common.ConditionReady, Status: metav1.ConditionFalse, Reason: "ClusterNotFound"}, Progressing},
		{metav1.Condition{Type: common.ConditionStalled, Status: metav1.ConditionTrue, Reason: "Unauthorized"}, Failed},
	} {
		shoot := &fleet.Shoot{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{common.AnnotationPaused: "true"}}}
		shoot.Status.Conditions = []metav1.Condition{row.condition}
		if have := OfShoot(shoot); have.State != row.want || IsLost(have) != (row.want != Paused) {
			t.Errorf("%s while paused is %v", row.condition.Reason, have)
		}
	}
}
