package installation

import (
	"errors"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/release"
)

// These labels are on the records of running fleets. Another goal would upgrade every release, and another owner would make it foreign.
func TestRecordLabelsKeepTheirFormat(t *testing.T) {
	p := &pass{
		installation: &install.ControllerInstallation{
			ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "eu-1-dns"},
			Spec:       install.ControllerInstallationSpec{InputsDigest: "inputs", RevisionRef: &common.Reference{Name: "dns"}},
		},
		revision: &install.DeploymentRevision{},
	}
	p.revision.Spec.Helm.Chart.Digest = "sha256:chart"
	if got, want := p.goal(), "5f7158db77801531d2dafee4444c6b82"; got != want {
		t.Errorf("the goal is %s, want %s", got, want)
	}
	if got, want := p.releaseSlot().Installation, "8a3cd9153989fad30baee48a070a7b35"; got != want {
		t.Errorf("the owner is %s, want %s", got, want)
	}
}

func TestAHoldOutlastsAnObjectThatCannotBeRead(t *testing.T) {
	for lookErr, held := range map[error]bool{nil: false, errors.New("too many requests"): true} {
		p := &pass{installation: &install.ControllerInstallation{}, slot: &slot{running: &running{objects: []tracked{{}}}}, looked: true, lookErr: lookErr}
		p.target.Shoot = &fleet.Shoot{}
		p.installation.Status.Hold = &install.Hold{Object: "Deployment app/app", Until: metav1.NewTime(time.Now().Add(time.Hour))}
		if p.noteHold(t.Context()); p.held().IsDone() == held {
			t.Errorf("after a look with the error %v, the hold is %v", lookErr, p.installation.Status.Hold)
		}
	}
}

func TestHealthStandsWhileAFailedUpgradeIsTriedAgain(t *testing.T) {
	for _, row := range []struct {
		why     string
		failure *failure
		want    metav1.ConditionStatus
	}{
		{"a first try may change anything", nil, metav1.ConditionUnknown},
		{"so may one at another goal", &failure{goal: "older", cause: release.RenderFailed}, metav1.ConditionUnknown},
		{"a second try must not make status flicker", &failure{goal: "goal", cause: release.RenderFailed}, metav1.ConditionTrue},
	} {
		t.Run(row.why, func(t *testing.T) {
			p := &pass{installation: &install.ControllerInstallation{}, slot: &slot{action: &action{goal: "goal"}, failure: row.failure}}
			valid := reconciler.Done("Valid", "")
			reconciler.Report(p.installation, install.ConditionHealthy, reconciler.Done("Healthy", ""))
			p.summarize(valid, p.slot.progress("goal", reconciler.Waiting("Deploying", "")), reconciler.Silent())
			if got := reconciler.Current(p.installation, install.ConditionHealthy).Status; got != row.want {
				t.Errorf("Healthy is %s, want %s", got, row.want)
			}
		})
	}
}
