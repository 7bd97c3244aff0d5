package installation

import (
	"slices"
	"time"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/pershoot"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

// A fleet-wide change is limited by the platform's API server, so steps that are usually brief are reported only if they last.
const (
	quietAfterMove   = 10 * time.Second
	quietAfterDeploy = time.Second
)

var routineSteps = []string{"WaitingForRollout", pershoot.ReasonWaitingForAccess, "Deploying"}

func (*handler) AreNumerous() {}

func (p *pass) unlessBrief(outcome reconciler.Outcome) reconciler.Outcome {
	var until time.Time
	switch {
	case outcome.Reason == "Progressing" && p.slot != nil:
		until = p.slot.deployedAt.Add(quietAfterDeploy)
	case slices.Contains(routineSteps, outcome.Reason) && reconciler.Current(p.installation, common.ConditionReady) == nil:
		until = lastMoved(p.installation).Add(quietAfterMove)
	}
	// A clock that was set back must not silence an installation for long.
	if left := time.Until(until); left > 0 && left <= quietAfterMove {
		return reconciler.Silent().Within(left)
	}
	return outcome
}

func lastMoved(installation *install.ControllerInstallation) time.Time {
	if move := installation.Spec.Move; move != nil {
		return move.At.Time
	}
	return installation.CreationTimestamp.Time
}
