package census

import (
	"time"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/view/state"
)

// byException has no Drift, which is counted with its reason.
var byException = map[string]*gauge{state.ExceptionHold: holds, state.ExceptionPin: pins, state.ExceptionHoldRefused: refusedHolds}

func (t tally) addShoot(shoot *fleet.Shoot, installations []*install.ControllerInstallation, now time.Time) {
	verdict := state.OfShoot(shoot)
	t.count(shoots, string(verdict.State), connectionOf(shoot))
	if verdict.State == state.Progressing || verdict.State == state.Failed {
		t.count(shootsNotReady, verdict.Reason)
	}
	for _, exception := range state.ExceptionsOn(shoot, installations, now) {
		if g := byException[exception.Kind]; g != nil {
			t.count(g)
		}
	}
}

func connectionOf(shoot *fleet.Shoot) string {
	switch connection := shoot.Spec.Connection; {
	case connection.Spoke != nil:
		return "spoke"
	case connection.ClusterAPI != nil:
		return "clusterAPI"
	case connection.ClusterProfile != nil:
		return "clusterProfile"
	}
	return "kubeconfig"
}
