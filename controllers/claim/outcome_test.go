package claim

import (
	"errors"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

func TestAFaultDoesNotReplaceADenial(t *testing.T) {
	claim, fault := &fleet.ShootClaim{}, tenancy.Hide(t.Context(), errors.New("the platform is down"))
	reconciler.SetCondition(claim, common.ConditionReady, metav1.ConditionFalse, fleet.ReasonDenied, "no")
	if outcome := keepingDenial(claim, fault); !outcome.IsSilent() {
		t.Errorf("a denied claim gets %+v, and would be judged again", outcome)
	}
	claim.Generation++
	if outcome := keepingDenial(claim, fault); outcome != fault {
		t.Errorf("an edited claim gets %+v", outcome)
	}
}
